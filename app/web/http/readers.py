"""Who may read an upload's rows: the lecturer, its owners, and everyone once they are shared."""

import json
import re
from collections.abc import Callable, Iterable

from fastapi import FastAPI, Request, Response

from ...data.lecturer_key import new_key
from ...data.uploads.owners import Owners
from ...engine.runs.snapshot import Snapshot, uploads_of
from ...kit.trial import Json
from .cookies import read_cookie, set_cookie
from .lecturer import is_lecturer

OWNER_HEADER, OWNER_COOKIE = "shiftlab-owner", "owner"


def owners(app: FastAPI) -> Owners:
    found: Owners = app.state.owners
    return found


def _owner_keys(request: Request) -> list[str]:
    """Only a key of the form that the server makes counts, so none is easy to guess."""
    sent = request.headers.get(OWNER_HEADER, ""), read_cookie(request, OWNER_COOKIE)
    return [key for key in sent if re.fullmatch(r"[0-9a-f]{48}", key)]


def make_owner(request: Request, response: Response, id: str) -> str:
    """Return the sender's key. One key serves all their uploads, so a browser has one cookie."""
    keys = _owner_keys(request) or [new_key()]
    for key in keys:
        owners(request.app).add(id, key)
    set_cookie(request, response, OWNER_COOKIE, keys[-1])
    return keys[0]


def is_owner(request: Request, id: str) -> bool:
    """The lecturer counts as an owner of every upload."""
    keys = _owner_keys(request)
    return is_lecturer(request) or any(owners(request.app).owns(id, key) for key in keys)


def may_read(request: Request, ids: Iterable[str]) -> bool:
    return all(owners(request.app).is_shared(id) or is_owner(request, id) for id in ids)


def withholds(app: FastAPI, settings: Json) -> bool:
    """Whether these settings name an upload whose rows are not shared."""
    return not all(map(owners(app).is_shared, uploads_of(json.dumps(settings))))


async def for_anyone(request: Request) -> None:
    """A route depends on this if its answer is made to be passed on, as a report is."""
    request.state.for_anyone = True


def view_for(request: Request, run: Snapshot) -> Callable[[Snapshot], Snapshot]:
    """Return what turns each state of this run into what the sender may read of it."""
    if may_read(request, run.uploads) and not getattr(request.state, "for_anyone", False):
        return Snapshot.whole
    return lambda state: public(request.app, state)


def public(app: FastAPI, run: Snapshot) -> Snapshot:
    """The run as anyone may read it."""
    if not withholds(app, run.params):
        return run.whole()
    uploads = filter(None, map(app.state.datasets.describe, run.uploads))
    return run.knowing(name for upload in uploads for name in upload.public_names)
