"""A covered picture or a lesson's file, with nothing left in it that gives an answer away.

A lesson's page only has to keep the result out of sight. A class must keep it out of the reply.
"""

from dataclasses import replace

from ...i18n import _
from ...kit.charts import Chart
from ...kit.trial import Json
from .lesson import ChartView, Lesson, Step
from .pictures import Picture

# What shows under the pointer may be any column of a model's row.
UNDER_THE_POINTER = {"customdata", "hovertemplate", "hovertext", "meta"}


def sealed(step: Step, covered: Picture) -> Picture:
    if covered.chart and isinstance(step.view, ChartView):
        covered = replace(covered, chart=_chart(step.view, covered.chart))
    bars = covered.bars and [
        replace(bar, value=None, held_back=True) if bar.guessed else bar for bar in covered.bars
    ]
    return replace(covered, bars=bars, mistakes=[])


def _chart(view: ChartView, chart: Chart) -> Chart:
    """A trace without a name joins other traces' marks, and so ends at those that are held back."""
    data = [_trace(trace) for trace in chart.figure["data"] if trace.get("name")]
    layout = {key: part for key, part in chart.figure["layout"].items() if key != "shapes"}
    if "grid" not in layout:  # In a grid, the annotations are the panels' titles.
        layout.pop("annotations", None)
    for name, change in ("xaxis", view.x), ("yaxis", view.y):
        # Unless the lesson fixes a range, the lab has fitted it around every series.
        if not change.range and layout[name].get("type") != "category":
            layout[name] = {
                k: v for k, v in layout[name].items() if k not in ("range", "autorange")
            }
    return replace(chart, figure={"data": data, "layout": layout}, caption="")


def _trace(trace: Json) -> Json:
    unseen = UNDER_THE_POINTER | (set() if "text" in trace.get("mode", "") else {"text"})
    return {key: part for key, part in trace.items() if key not in unseen} | {"hoverinfo": "skip"}


def without_solutions(source: str, lesson: Lesson) -> str:
    """A lesson's file for a reader who may be a student. Each solution gives way to a note."""
    lines = source.split("\n")
    note = _("Left out. Only this lesson's author and the lecturer get its solutions.")
    for step in reversed(lesson.steps):
        if step.exercise and step.exercise.solution_lines:
            first, last = step.exercise.solution_lines
            lines[first : last - 1] = [f"# {note}"]
    return "\n".join(lines)


def unsolved(lesson: Lesson) -> Lesson:
    """The lesson for a class that a student may have started, to reveal its solutions."""
    steps = [
        replace(step, exercise=replace(step.exercise, solution=None)) if step.exercise else step
        for step in lesson.steps
    ]
    return replace(lesson, steps=steps)
