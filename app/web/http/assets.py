"""Our own scripts and styles, served compressed from memory.

Pages name them under a folder that is a hash of their content, so browsers keep them for good.
"""

import hashlib
import posixpath
import re
from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from pathlib import Path

from fastapi import APIRouter, HTTPException, Request, Response

from .addresses import root
from .bodies import Body

# The `mimetypes` module is no use: it reads the Windows registry, where scripts may be plain text.
MEDIA_TYPES = {
    ".js": "text/javascript",
    ".css": "text/css",
    ".svg": "image/svg+xml",
    ".csv": "text/csv",
}
FOR_GOOD = "public, max-age=31536000, immutable"
# A page's style sheets are also served joined, since each request costs a round trip.
JOINED_SHEETS = {
    "css/lab-page.css": (
        "base",
        "workbench",
        "lab",
        "controls",
        "cards",
        "reading",
        "dialogs",
        "entry",
        "class-start",
    ),
    "css/lesson-page.css": (
        "base",
        "cards",
        "dialogs",
        "lesson",
        "lesson-picture",
        "entry",
        "lesson-exercise",
        "lesson-ending",
        "class-start",
    ),
    "css/class-page.css": (
        "base",
        "cards",
        "dialogs",
        "lesson",
        "lesson-picture",
        "class-start",
        "entry",
        "class",
        "lesson-exercise",
        "lesson-ending",
        "class-code",
    ),
    "css/course-page.css": ("base", "dialogs", "class-start", "course"),
    "css/marking-page.css": ("base", "course", "marking"),
}
STATIC_IMPORT = re.compile(r'^(?:import|export) (?:[^";]* from )?"(\.[^"]+)";', re.MULTILINE)

router = APIRouter(include_in_schema=False)


def _sources() -> Iterator[tuple[str, Path]]:
    folder = Path(str(files("shiftlab.static")))
    for path in sorted(folder.rglob("*")):
        if path.suffix in MEDIA_TYPES:
            yield path.relative_to(folder).as_posix(), path


@cache
def assets() -> dict[str, Body]:
    contents = {name: path.read_bytes() for name, path in _sources()}
    for name, sheets in JOINED_SHEETS.items():
        contents[name] = b"\n".join(contents[f"css/{sheet}.css"] for sheet in sheets)
    return {name: Body.of(content) for name, content in contents.items()}


@cache
def imported_by(module: str) -> tuple[str, ...]:
    """List the modules that must arrive before `module` can run.

    A page names them all, or the browser would find them one round trip after another.
    """
    found = [module]
    for name in found:  # The list grows as it is read.
        for path in STATIC_IMPORT.findall(assets()[name].plain.decode()):
            imported = posixpath.normpath(posixpath.join(posixpath.dirname(name), path))
            if imported not in found:
                found.append(imported)
    return tuple(found[1:])


@cache
def _content_hash() -> str:
    return hashlib.sha256(b"".join(body.plain for body in assets().values())).hexdigest()[:12]


def asset_url(request: Request, name: str) -> str:
    return f"{root(request)}/static/{_content_hash()}/{name}"


@router.api_route("/static/{path:path}", methods=["GET", "HEAD"])
async def static(request: Request, path: str) -> Response:
    folder, name = ("", path) if path in assets() else path.partition("/")[::2]
    if name not in assets():
        raise HTTPException(404)
    response = assets()[name].response(request, MEDIA_TYPES[Path(name).suffix])
    if folder == _content_hash():
        response.headers["cache-control"] = FOR_GOOD
    return response
