"""The Jinja environment, and what every page is given."""

from functools import cache
from importlib.resources import files
from typing import Any

from fastapi import Request
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from ...i18n import LANGUAGES, _, catalogues, language
from ...labs.registry import LABS
from .addresses import root
from .assets import asset_url, imported_by
from .libraries import CARTESIAN_TRACES, libraries, whole_plotly

# Each lab keeps its own ``explanations/``.
_LAB_FOLDERS = [str(path) for path in files("shiftlab.labs").iterdir() if path.is_dir()]

environment = Environment(
    loader=FileSystemLoader([str(files("shiftlab.templates")), *_LAB_FOLDERS]),
    autoescape=True,
    auto_reload=False,
    undefined=StrictUndefined,
    extensions=["jinja2.ext.i18n"],
)
environment.install_gettext_callables(_, None, newstyle=True)  # type: ignore[attr-defined]
environment.policies["ext.i18n.trimmed"] = True
environment.globals["imported_by"] = imported_by
# A schema's order is the order of its controls, so keys stay as they are.
environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}


def chosen_language(request: Request) -> str | None:
    """Return the language that the link asks for, which links from this page pass on."""
    code = request.query_params.get("lang")
    return code if code in LANGUAGES else None


def page_link(prefix: str, path: str, code: str | None, query: str = "") -> str:
    whole = "&".join(filter(None, [query, code and f"lang={code}"]))
    return f"{prefix}{path}?{whole}" if whole else f"{prefix}{path}"


@cache
def script_strings(code: str) -> dict[str, str]:
    """Return the translations for scripts, which are in the catalogues named ``static*.po``."""
    areas = [area for name, area in sorted(catalogues(code).items()) if name.startswith("static")]
    return {text: translation for area in areas for text, translation in area.items()}


def render(request: Request, name: str, **context: Any) -> str:
    """Render a page. The keys of `data`, if given, reach its scripts through core/page.js."""
    prefix, code = root(request), chosen_language(request)
    data = {
        "root": prefix,
        "lang": language(),
        "strings": script_strings(language()),
        "plotly": libraries(request).plotly().url(request),
        "whole_plotly": {"url": whole_plotly().url(request), "unless": CARTESIAN_TRACES},
        **context.pop("data", {}),
    }
    return environment.get_template(name).render(
        request=request,
        root=prefix,
        lang=language(),
        languages=LANGUAGES,
        labs=[(lab.id, _(lab.title)) for lab in LABS.values()],
        asset=lambda path: asset_url(request, path),
        link=lambda path, query="": page_link(prefix, path, code, query),
        data=data,
        **context,
    )
