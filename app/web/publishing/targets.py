"""What a lecturer names to be prepared or taught: a lesson, or a lab's link."""

import asyncio
import re
from collections.abc import Callable

from fastapi import Request

from ...engine.requests import links
from ...errors import Refusal, SettingsError, quoted
from ...i18n import LANGUAGES, _, use_language
from ...teaching.lessons.lesson import Lesson
from ...teaching.lessons.store import BUILT_IN
from ..http.lookups import found_run
from ..lessons.routes import lesson_store


async def read_target(request: Request, target: str) -> tuple[str, str | None]:
    """Return a lesson's id and None, or a lab's id and its link. A host is ignored."""
    path, _mark, query = target.strip().partition("#")[0].partition("?")
    if "/" not in path:
        path = f"/lesson/{path}"
    if not (found := re.search(r"(?:^|/)(lesson|lab|r)/([^/]+)/?$", path)):
        raise _not_a_target(target)
    kind, name = found.groups()
    if kind == "r":
        run = await found_run(request, name)
        options = [pair for pair in query.split("&") if pair.startswith("view.")]
        name, query = run.experiment.id, "&".join([links.write(run.params), *options])
    if kind != "lesson":
        return name, f"/lab/{name}?{query}"
    try:
        await asyncio.to_thread(lesson_store(request).get, name)
    except Refusal:
        if re.fullmatch(r"[0-9a-f]{32}", name):
            raise
        raise _not_a_target(name) from None
    return name, None


async def in_each_language(read: Callable[[], Lesson]) -> dict[str, Lesson]:
    """`read` may block."""
    lessons = {}
    for code in LANGUAGES:
        with use_language(code):
            lessons[code] = await asyncio.to_thread(read)
    return lessons


def _not_a_target(target: str) -> SettingsError:
    problem = _(
        "“{target}” is neither a lesson nor a link. Give one of {names}, an uploaded lesson's "
        "address, or a link with /lab/ or /r/ in it."
    )
    # The query is left out, since it may hold the access key.
    shown = quoted(target.partition("?")[0])
    return SettingsError({"target": problem.format(target=shown, names=", ".join(BUILT_IN))})
