"""What the API takes and answers about preparing a lesson or a link."""

import math
import time
from typing import Self

from pydantic import BaseModel, Field

from ...engine.runs.documents import Problem
from ...engine.runs.service import Runs
from ...i18n import _, language, say
from ...kit.fields import Settings
from ...teaching.publishing.coverage import DEFAULT_MINUTES, MAX_MINUTES
from ...teaching.publishing.preparing import Preparation, PreparationStatus
from ..http.problems import problem
from ..lessons.schemas import MistakeDocument


class PreparationRequest(Settings):
    target: str = Field(
        max_length=16_000,
        description="A lesson's id or address, or a /lab/ or /r/ link. The host is ignored.",
    )
    minutes: float = Field(
        DEFAULT_MINUTES,
        ge=0,
        le=MAX_MINUTES,
        description="The most work to do, as estimated for one core. The nearest runs come first.",
    )


class PreparationDocument(BaseModel):
    model_config = {"title": "Preparation"}

    id: str
    status: PreparationStatus = Field(description="`planned` until it is first started.")
    combinations: int = Field(description="The runs that the shown controls can reach.")
    runs: int = Field(description="How many of them are taken, nearest first.")
    share: float = Field(description="`runs` over `combinations`.")
    stored: int = Field(description="How many of `runs` the server has already.")
    seconds: float = Field(description="Time on one core for the others, at the server's pace.")
    done: int = Field(description="Runs that are ready with their replays, in this attempt.")
    failed: int = Field(description="Runs that failed, and were passed over.")
    error: Problem | None = Field(description="Why it failed, or why the last of `failed` did.")
    mistakes: list[MistakeDocument] = Field(description="What the runs show wrong in a lesson.")
    kept_until: float | None = Field(description="The Unix time until which its replays are kept.")
    may_stop: bool = Field(description="Whether you alone asked for it, or are the lecturer.")
    summary: str = Field(description="All this in a few sentences.")

    @classmethod
    def of(cls, preparation: Preparation, stored: set[str], runs: Runs, asker: str) -> Self:
        coverage, failure = preparation.coverage, preparation.failure
        left = (point.work for point in coverage.points if point.run not in stored)
        mistakes = preparation.mistakes.get(language(), [])
        reasons = [say(failure.message), *map(str, mistakes)] if failure else []
        document = cls(
            id=coverage.id,
            status=preparation.status,
            combinations=coverage.combinations,
            runs=len(coverage.points),
            share=len(coverage.points) / coverage.combinations if coverage.combinations else 1,
            stored=len(stored),
            seconds=round(sum(map(runs.paces.seconds, left)), 2),
            done=len(preparation.done),
            failed=len(preparation.failed),
            error=problem(failure.status, "\n".join(reasons)) if failure else None,
            mistakes=[MistakeDocument.of(mistake) for mistake in mistakes],
            kept_until=preparation.kept_until,
            may_stop=preparation.may_stop(asker),
            summary="",
        )
        sentences = [document._coverage(), *document._state(runs.pool.size)]
        if preparation.no_python:
            lacking = _("The lesson's exercises cannot run in the page yet. {reason}")
            sentences.append(lacking.format(reason=preparation.no_python))
        document.summary = ("" if language() == "zh" else " ").join(sentences)
        return document

    def _coverage(self) -> str:
        if not self.combinations:
            return _("This lesson has no runs, only words.")
        if self.runs == self.combinations == 1:
            return _("There is one run, since no control leads to another.")
        if self.runs == self.combinations:
            return _("This covers all {runs} runs that the controls can reach (100%).").format(
                runs=self.runs
            )
        # Rounding down never calls a part the whole.
        percent = math.floor(1000 * self.share) / 10
        return _(
            "This covers the nearest {runs} of the {combinations:,} runs that the controls can "
            "reach ({share})."
        ).format(
            runs=self.runs,
            combinations=self.combinations,
            share=f"{percent:g}%" if percent else "< 0.1%",
        )

    def _state(self, workers: int) -> list[str]:
        wait = _duration(self.seconds / max(workers, 1))
        if self.status == "running":
            progress = _("{done} of {runs} are ready, with about {wait} to go.")
            return [progress.format(done=self.done, runs=self.runs, wait=wait)]
        if self.status == "done" and self.kept_until and self.stored >= self.done:
            date = time.strftime("%Y-%m-%d", time.localtime(self.kept_until))
            ready = _("Ready for a class, and kept until at least {date}.").format(date=date)
            passed_over = _("{failed} of the runs failed: {reason}")
            if self.error:
                return [ready, passed_over.format(failed=self.failed, reason=self.error.detail)]
            return [ready]
        if self.mistakes or not self.runs:
            return []
        if self.stored == self.runs:
            return [_("Every run is stored already, so only replays and figures may be left.")]
        if not self.stored:
            return [_("It will take about {wait}.").format(wait=wait)]
        cost = _("The server has {stored} already, and the rest will take about {wait}.")
        return [cost.format(stored=self.stored, wait=wait)]


def _duration(seconds: float) -> str:
    if seconds < 90:
        return _("{count} s").format(count=max(1, round(seconds)))
    return _("{count} minutes").format(count=round(seconds / 60))
