"""``/docs``: the API reference, made from the OpenAPI document. It works offline."""

import re

from fastapi import APIRouter, Request
from fastapi.responses import HTMLResponse
from markupsafe import Markup, escape

from ..engine.requests.links import to_text
from ..engine.requests.schema import allowed, schema
from ..kit.trial import Json
from ..labs.registry import LABS
from .http.openapi import settings_name
from .http.rendering import render
from .labs.descriptions import snippets

router = APIRouter(include_in_schema=False)


def _prose(text: str) -> Markup:
    return Markup(re.sub(r"`+([^`]+)`+", r"<code>\1</code>", str(escape(text))))


def _kind(shape: Json) -> Markup:
    """Describe a schema's type briefly, with a link to each named type."""
    if "$ref" in shape:
        return Markup('<a href="#{0}">{0}</a>').format(shape["$ref"].rpartition("/")[2])
    if "anyOf" in shape:
        return Markup(" | ").join(map(_kind, shape["anyOf"]))
    if "enum" in shape or "const" in shape:
        return escape(" | ".join(shape.get("enum") or [shape["const"]]))
    if "items" in shape:
        return Markup("[{}]").format(_kind(shape["items"]))
    return escape(shape.get("type", "any"))


@router.get("/docs", response_class=HTMLResponse)
def reference(request: Request) -> str:
    whole = request.app.openapi()
    shapes = whole["components"]["schemas"]
    return render(
        request,
        "reference.html",
        operations=[
            (method.upper(), path, operation)
            for path, operations in whole["paths"].items()
            for method, operation in operations.items()
        ],
        settings={
            id: (settings_name(id), schema(experiment.settings)) for id, experiment in LABS.items()
        },
        shapes={name: shape for name, shape in shapes.items() if not name.endswith("Settings")},
        example=snippets(request, next(iter(LABS.values())), {"repeats": 1}).curl,
        prose=_prose,
        kind=_kind,
        allowed=allowed,
        to_text=to_text,
    )
