"""The check of what is being typed in the lesson editor."""

import asyncio
import re
from dataclasses import replace
from typing import Any

from cachetools import LRUCache
from fastapi import APIRouter, FastAPI, Request
from pydantic import Base64Bytes, BaseModel, ConfigDict, Field

from ...errors import Refusal
from ...i18n import language, phrase
from ...teaching.lessons.images import MAX_IMAGES, MAX_ZIP_BYTES
from ...teaching.lessons.lesson import Step
from ...teaching.lessons.mistakes import Mistake
from ...teaching.publishing.checking import Checked, Checker
from ..http.openapi import problems
from ..http.readers import withholds
from .schemas import MistakeDocument

MAX_WAITING = 8
BUSY = phrase("lesson.editor-busy", "The server is checking other lessons. Try again in a moment.")

router = APIRouter(tags=["Lessons"], strict_content_type=False)


class DraftRequest(BaseModel):
    model_config = ConfigDict(extra="forbid")

    source: str = Field(max_length=2**20, description="The lesson's Markdown.")
    earlier: list[str] = Field(
        [], max_length=2, description="Ids of drafts or lessons whose images it may use."
    )
    images: dict[str, Base64Bytes] = Field(
        {}, max_length=MAX_IMAGES, description="New images in base64, by their names."
    )


class DraftStep(BaseModel):
    line: int = Field(description="Where the step begins, from 1.")
    untried: int = Field(description="Positions of its controls that have no run yet.")
    can_open: bool = Field(description="Whether it can be shown without training.")


class DraftDocument(BaseModel):
    id: str | None = Field(description="Stands for a lesson's id. Null if no step can be found.")
    steps: list[DraftStep]
    mistakes: list[MistakeDocument]
    is_readable: bool = Field(description="Whether `POST /lessons` would take it.")


class Editor:
    """Checks one draft at a time, which leaves the other threads to the class."""

    def __init__(self, app: FastAPI, checker: Checker) -> None:
        self._app, self._checker, self._waiting = app, checker, 0
        # A keystroke changes one step. Lines are kept as counted from the step's own.
        self._checked = LRUCache[Any, Checked](512)

    async def check(self, asked: DraftRequest) -> DraftDocument:
        if self._waiting >= MAX_WAITING:
            raise Refusal(429, BUSY(), retry_after=1)
        self._waiting += 1
        try:
            async with self._app.state.reading_lesson:
                return await self._check(asked)
        except Mistake as mistake:
            only = [MistakeDocument.of(mistake)]
            return DraftDocument(id=None, steps=[], mistakes=only, is_readable=False)
        finally:
            self._waiting -= 1

    async def _check(self, asked: DraftRequest) -> DraftDocument:
        source, draft = re.sub(r"\r\n?", "\n", asked.source), self._app.state.lessons.draft
        id, file, mistakes = await asyncio.to_thread(draft, source, asked.earlier, asked.images)
        is_readable, lines, steps = not mistakes, source.split("\n"), []
        ends = [*(step.line - 1 for step in file.lesson.steps[1:]), len(lines)]
        for number, (step, end) in enumerate(zip(file.lesson.steps, ends, strict=True), 1):
            found = await self._check_step(step, hash(tuple(lines[step.line - 1 : end])))
            mistakes += [Mistake(step.line + m.line, m.reason, number) for m in found.mistakes]
            steps.append(DraftStep(line=step.line, untried=found.untried, can_open=found.can_open))
        listed = [MistakeDocument.of(one) for one in sorted(mistakes, key=lambda one: one.line)]
        return DraftDocument(id=id, steps=steps, mistakes=listed, is_readable=is_readable)

    async def _check_step(self, step: Step, text: int) -> Checked:
        private = tuple(withholds(self._app, one) for one in step.reachable_settings())
        key = text, frozenset((await self._checker.stored(step))[1]), private, language()
        if key not in self._checked:
            found = await self._checker.check(step)
            moved = [Mistake(one.line - step.line, one.reason) for one in found.mistakes]
            self._checked[key] = replace(found, mistakes=moved)
        return self._checked[key]


@router.post(
    "/lesson-drafts", responses=problems(413, 422, 429), max_body_size=MAX_ZIP_BYTES * 3 // 2
)
async def check_draft(request: Request, asked: DraftRequest) -> DraftDocument:
    """Find a lesson's mistakes from its text and from the runs that are stored already.

    This trains nothing and stores nothing. Preparing the draft's `id` tries the other stops.
    """
    editor: Editor = request.app.state.editor
    return await editor.check(asked)
