"""The pages: a lab, and a stored run."""

from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache, partial
from typing import Any
from urllib.parse import parse_qsl

from fastapi import APIRouter, Request, Response
from markupsafe import Markup

from ...engine.requests import links
from ...engine.requests.request import missing_methods
from ...engine.requests.wording import setting_texts
from ...engine.runs.run import Run
from ...engine.runs.snapshot import uploads_of
from ...errors import ShiftlabError
from ...i18n import _, language, listed, use_language
from ...kit.lab import Lab
from ...kit.questions import offered
from ...kit.trial import Json
from ...labs.registry import LABS
from ...teaching.lessons.markdown import to_html
from ..http.addresses import loopback_only, public_base, root
from ..http.assets import asset_url
from ..http.lookups import FoundLab, FoundRun
from ..http.readers import may_read
from ..http.rendering import chosen_language, environment, page_link, render
from ..runs.routes import cached_response
from .descriptions import describe, resolution

router = APIRouter(include_in_schema=False)

PRESET = Markup('<a class="preset" href="{href}" data-preset="{id}">{title}</a>')
LAB_LINK = Markup('<a href="{href}">{title}</a>')


@router.get("/lab/{experiment}")
async def lab(request: Request, experiment: FoundLab) -> Response:
    return await _once(request, partial(_linked_page, request, experiment))


@router.get("/r/{run}")
async def stored_run(request: Request, run: FoundRun) -> Response:
    params = run.params if isinstance(run.params, dict) else run.params.model_dump()
    return await _once(request, partial(_stored_page, request, run, params), str(params))


async def _once(request: Request, make: Callable[[bool], str], settings: str = "") -> Response:
    """A hall opens one link, and planning its run for each of them would be half of the work.

    `make` is told whether the visitor may read the rows of every upload that the link names.
    """
    query = tuple(request.query_params.multi_items())
    datasets, named = request.app.state.datasets, f"{query}{settings}"
    held = datasets.cache_key(named)
    whole = may_read(request, filter(datasets.describe, uploads_of(named)))
    key = "page", request.scope["path"], query, public_base(request), held, whole
    return await cached_response(request, key, lambda: make(whole).encode(), "text/html")


def _linked_page(request: Request, experiment: Lab[Any], whole: bool) -> str:
    given, ignored = links.read(
        experiment, request.query_params.multi_items(), request.app.state.datasets
    )
    resolved = resolution(request, experiment, given, whole=whole)
    return _lab_page(request, experiment, ignored, resolution=resolved.model_dump(mode="json"))


def _stored_page(request: Request, run: Run, params: Json, whole: bool) -> str:
    # The run is shown as it was stored, whatever becomes of this: it only tells the controls
    # which other values they could offer.
    offers, frozen = None, _why_frozen(run.experiment, params)
    if not frozen:
        with suppress(ShiftlabError):
            found = resolution(request, run.experiment, params, whole=whole)
            offers = found.model_dump(mode="json")
    texts = setting_texts(run.experiment, params, offers["labels"] if offers else {})
    stored = {"id": run.id, "params": params, "texts": texts, "query": links.write(params)}
    return _lab_page(request, run.experiment, {}, frozen, resolution=offers, stored=stored)


def _why_frozen(experiment: Lab[Any], params: Json) -> str:
    """Why a stored run's settings cannot be changed, if they cannot."""
    if experiment.id not in LABS:
        return _("Its lab came from a plug-in that is no longer installed.")
    if LABS[experiment.id] is not experiment:
        return _("The plug-in behind its lab has been edited since.")
    if missing := missing_methods(experiment, params):
        return _("It uses {methods}, which this server does not have.").format(
            methods=listed(missing)
        )
    return ""


def _lab_page(
    request: Request, experiment: Lab[Any], ignored: dict[str, str], frozen: str = "", **data: Any
) -> str:
    datasets, query = request.app.state.datasets, request.query_params
    info = describe(experiment, datasets)
    pin, unusable = None, _labelled(ignored, info.settings_schema)
    if "view.pin" in query:
        pairs = parse_qsl(query["view.pin"], keep_blank_values=True)
        given, dropped = links.read(experiment, pairs, datasets)
        pin = {"given": given, "query": links.write(given)}
        unusable += [
            (_("{setting}, in the pinned run").format(setting=label), why)
            for label, why in _labelled(dropped, info.settings_schema)
        ]
    presets, explanation = _fragments(
        experiment, root(request), language(), chosen_language(request)
    )
    view = {name.removeprefix("view."): query[name] for name in query if name.startswith("view.")}
    return render(
        request,
        "lab.html",
        experiment=info,
        view=view,
        modes=[mode for mode in ("guess", "embed", "present") if _is_on(view.get(mode))],
        frozen=frozen,
        is_installed=experiment.id in LABS,
        ignored=unusable,
        presets=presets,
        questions=offered(experiment.questions),
        explanation=explanation,
        data={
            "experiment": info.model_dump(mode="json", by_alias=True),
            "pin": pin,
            "base": public_base(request),
            "loopback": loopback_only(request),
            "key": request.app.state.settings.access_key,
            "samples": _samples(request, info.settings_schema),
            **data,
        },
    )


def _labelled(ignored: dict[str, str], schema: Json) -> list[tuple[str, str]]:
    """Name each ignored setting as its control does. An unknown one keeps the link's name."""
    fields = schema["properties"]
    return [(fields.get(name, {}).get("title", name), why) for name, why in ignored.items()]


def _is_on(flag: str | None) -> bool:
    return flag is not None and flag.lower() not in ("0", "false")


def _samples(request: Request, schema: Json) -> dict[str, str]:
    kinds = [kind for field in schema["properties"].values() for kind in field.get("x-uploads", ())]
    return {kind: asset_url(request, f"samples/{kind}.csv") for kind in kinds}


@lru_cache(maxsize=128)
def _fragments(
    experiment: Lab[Any], prefix: str, code: str, chosen: str | None
) -> tuple[dict[str, Markup], Markup]:
    """The preset buttons and the explanation, which are the same for every visitor."""
    lab_id = experiment.id

    def lab_link(other: str) -> Markup:
        href = page_link(prefix, f"/lab/{other}", chosen)
        return LAB_LINK.format(href=href, title=_(LABS[other].title))

    def link(query: str) -> str:
        return page_link(prefix, f"/lab/{lab_id}", chosen, query)

    with use_language(code):
        presets = {
            preset.id: PRESET.format(
                href=link(links.write(preset.settings)),
                id=preset.id,
                title=_(preset.title),
            )
            for preset in experiment.presets
        }
        if LABS.get(lab_id) is experiment and not experiment.is_plugin:
            explanation = environment.get_template(f"explanations/{lab_id}.html").render(
                experiment.explanation(), preset=presets.__getitem__, lab_link=lab_link, link=link
            )
        else:
            explanation = to_html(_(experiment.about))
    return presets, Markup(explanation)
