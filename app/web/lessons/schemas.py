"""What the API takes and answers about lessons."""

from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field

from ...teaching.lessons.lesson import Choice, Guess, Lesson, Numeric, Step, Stop, Unit
from ...teaching.lessons.mistakes import Mistake


class LessonTitle(BaseModel):
    id: str
    title: str


class QuestionDocument(BaseModel):
    kind: Literal["guess", "choice", "goal", "number"]
    prompt: str
    options: list[str] | None = Field(default=None, description="The answers that a choice offers.")
    low: float | None = Field(default=None, description="The least that can be guessed, in `unit`.")
    high: float | None = Field(default=None, description="The most that can be guessed, in `unit`.")
    unit: Unit | None = Field(default=None, description="A guess of 75 `percent` means 75%.")

    @classmethod
    def of(cls, step: Step) -> Self | None:
        match question := step.question:
            case None:
                return None
            case Guess(low=low, high=high):
                unit = step.numbers[question.target].unit
                return cls(kind="guess", prompt=question.prompt, low=low, high=high, unit=unit)
            case Numeric():
                return cls(kind="number", prompt=question.prompt, unit=question.unit)
            case Choice():
                options = [option.text for option in question.options]
                return cls(kind="choice", prompt=question.prompt, options=options)
        return cls(kind="goal", prompt=question.prompt)


class LevelDocument(BaseModel):
    text: str
    credit: float = Field(description="The share of the points that it earns, from 0 to 1.")


class ExerciseDocument(BaseModel):
    kind: str
    starter: str = Field(description="The code that a student starts from.")
    has_solution: bool
    levels: list[LevelDocument] = Field(description="Those short of the goal, the highest first.")

    @classmethod
    def of(cls, step: Step) -> Self | None:
        if not (exercise := step.exercise):
            return None
        levels = [LevelDocument(text=level.text, credit=level.credit) for level in step.levels]
        has_solution = exercise.solution is not None
        return cls(
            kind=exercise.kind, starter=exercise.starter, has_solution=has_solution, levels=levels
        )


class Code(BaseModel):
    source: str = Field(description="Python, as text.")


class StepDocument(BaseModel):
    title: str
    text: str = Field(description="Markdown, in which `{name}` stands for a number of the run.")
    experiment: str | None = Field(description="Null for a step of words alone, which has no run.")
    settings: dict[str, Any] = Field(description="The body that starts this step's run.")
    controls: list[str] = Field(description="The settings that a student can change.")
    stops: dict[str, list[Stop]] = Field(description="The values that each control offers.")
    question: QuestionDocument | None
    written: str | None = Field(
        None,
        description="The prompt of a question to be answered in words, if the step has one.",
        exclude_if=lambda prompt: prompt is None,
    )
    exercise: ExerciseDocument | None = Field(
        None,
        description="The function to write, if the step's goal is reached by one.",
        exclude_if=lambda exercise: exercise is None,
    )

    @classmethod
    def of(cls, step: Step) -> Self:
        return cls(
            title=step.title,
            text=step.text,
            experiment=step.experiment,
            settings=step.settings,
            controls=[control.setting for control in step.controls],
            stops={control.setting: control.stops for control in step.controls},
            question=QuestionDocument.of(step),
            written=step.written,
            exercise=ExerciseDocument.of(step),
        )


class LessonDocument(LessonTitle):
    summary: str
    url: str = Field(description="The lesson's page.")
    steps: list[StepDocument]

    @classmethod
    def of(cls, id: str, lesson: Lesson, base: str) -> Self:
        steps = [StepDocument.of(step) for step in lesson.steps]
        url = f"{base}/lesson/{id}"
        return cls(id=id, title=lesson.title, summary=lesson.summary, url=url, steps=steps)


class Answer(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, allow_inf_nan=False)

    run: str = Field("", max_length=64, description="A finished run of this step, if it has a lab.")
    entry: str = Field("", max_length=64, description="For an exercise, what was handed in.")
    value: float | None = Field(
        None, description="A number, or an option's index from 0. Leave it out for a goal."
    )


class MistakeDocument(BaseModel):
    model_config = {"title": "Mistake"}

    line: int = Field(description="From 1. It is 0 in a lesson that was stored without its lines.")
    step: int | None = Field(description="From 1. Null outside the steps.")
    reason: str
    message: str = Field(description="The reason with its line and step.")

    @classmethod
    def of(cls, mistake: Mistake) -> Self:
        return cls(
            line=mistake.line, step=mistake.step, reason=mistake.reason, message=str(mistake)
        )


class LabLink(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    url: str = Field(max_length=16_000, pattern=r"^[^\x00-\x1f]*$", description="A /lab/ link.")


class StepSource(BaseModel):
    source: str = Field(description="The step as Markdown.")
