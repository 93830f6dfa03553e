"""What a table shows, in sentences."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np

from ...data.datasets import Datasets
from ...data.public.imagenet import SPLITS
from ...data.tables import Accuracies
from ...kit.claims import Findings, effect, no_effect, note, qualified, spoken_of, unclear
from ...kit.on_the_line import FALLING_LINE, ID, LOOSE, ROBUSTNESS
from ...kit.parts import Analysis, Trained
from ...kit.questions import Question, answers
from ...kit.trial import Json
from ...ml.line_fit import Axis
from .analysis import MARGIN, Columns, Details, complete, measured, own_model
from .explaining import explained
from .settings import IMAGENET, TableSettings

GROUPS_TOLD = 4

NO_ROWS = note("table.no_rows", "No model has an accuracy in both {id} and {ood}.")
LEFT_OUT = note(
    "table.left_out",
    "Models without an accuracy in {id} or {ood} are left out: {count:,} in all, such as {names}.",
)
SAME_COLUMN = no_effect(
    "table.same_column",
    "Both axes show {id}, so every model lies on y = x. Choose another OOD test to see a shift.",
)
NO_LINE = note(
    "table.no_line",
    "There is no line: it takes at least three models that differ in accuracy on {id}, and the "
    "models chosen for it give only {count}.",
)
LOOSE_LINE = note(
    "table.loose",
    "Accuracy on {id} says little about accuracy on {ood} here: the models follow a line only "
    "loosely (R² = {r2:.2f}). Read distances from it with care.",
)
LINE = note(
    "table.line",
    "Accuracy on {id} predicts accuracy on {ood}: {count:,} models fall near one line "
    "(R² = {r2:.3f}).",
)
LINE_AND_GROUP = effect(
    "table.line_and_group",
    "From {id} to {ood}, {count:,} models fall near one line (R² = {r2:.3f}). “{group}” lies "
    "{points:.0f} points above it on average.",
)
ABOVE = effect("table.above", "“{group}” lies {points:.1f} points above the line on average.")
BELOW = effect("table.below", "“{group}” lies {points:.1f} points below the line on average.")
LEVEL = unclear(
    "table.level", "“{group}” shows no clear difference from the line ({points:+z.1f} points)."
)
DROP = note(
    "table.drop",
    "The models that make the line average {at_home:.1%} on {id} and {shifted:.1%} on {ood}.",
)
EXTRAPOLATED = note(
    "table.extrapolated",
    "Models outside the range of {id} accuracy that the line was fitted to: {below:,} to its left "
    "and {above:,} to its right. Their effective robustness is an extrapolation.",
)
GUESSED_GROUPS = note(
    "table.guessed_groups",
    "What each timm model was trained on is guessed from its name, so some are in the wrong group.",
)
FEWER_CLASSES = note(
    "table.fewer_classes",
    "ImageNet-R has only 200 classes, while accuracy on ImageNet is over all 1,000, because "
    "OpenCLIP reports nothing else. So y = x is no fair comparison here.",
)
ON_THE_LINE = no_effect(
    "table.on_the_line", "“{group}” keeps to the line, at {points:+z.1f} points on average."
)
DATA_EXPLAINS = effect(
    "table.data_explains",
    "Pretraining data explains more than architecture. Among {count} OpenCLIP models, at equal "
    "accuracy on {id}, it accounts for {data:.0%} of the variance on {ood}, against "
    "{architecture:.0%}.",
)
ARCHITECTURE_EXPLAINS = effect(
    "table.architecture_explains",
    "Architecture explains more than pretraining data. Among {count} OpenCLIP models, at equal "
    "accuracy on {id}, it accounts for {architecture:.0%} of the variance on {ood}, against "
    "{data:.0%}.",
)
EITHER_EXPLAINS = unclear(
    "table.either_explains",
    "Among {count} OpenCLIP models, at equal accuracy on {id}, pretraining data accounts for "
    "{data:.0%} of the variance on {ood}, and architecture for {architecture:.0%}. These models "
    "are too few to be sure which explains more.",
)
GROUP_SPAN = note(
    "table.group_span",
    "On average, the OpenCLIP groups lie from {low:+z.1f} points (“{lowest}”) to {high:+z.1f} "
    "points (“{highest}”) from the line.",
)
NOT_AN_EXPERIMENT = note(
    "table.not_an_experiment",
    "The shares can overlap, since large networks were mostly trained on large data sets. The lead "
    "of data over architecture is {lead:+z.0f} ± {margin:.0f} points of variance. These are "
    "published models and no controlled experiment.",
)
OWN = note(
    "table.own",
    "“{name}” lies {points:+z.1f} points from the line, higher than {lower:,} of the {count:,} "
    "models. Of those that make the line, 95% lie between {low:+z.1f} and {high:+z.1f}.",
)
OWN_EXTRAPOLATED = note(
    "table.own_extrapolated",
    "Its accuracy on {id} is outside their range, so the line is an extrapolation there.",
)
OWN_UNFINISHED = note(
    "table.own_unfinished", "To see “{name}” in the chart, give both of its accuracies."
)


@dataclass(frozen=True)
class Run:
    """What the findings read. `kept` says which of the table's models have both accuracies."""

    params: TableSettings
    table: Accuracies
    kept: Sequence[bool]
    models: Columns
    summary: Json


def _explanation(params: TableSettings, table: Accuracies, summary: Json, tests: Json) -> Findings:
    """Whether data or architecture explains more. It is the same under either grouping."""
    clip = np.array(table.text["group"]) == "zero_shot"
    position = Axis(params.scale, MARGIN).position
    x, y = (
        position(np.array(table.accuracy[c])[clip]) for c in (params.id_column, params.ood_column)
    )
    shares = explained(x, y, *(np.array(table.text[column])[clip].tolist() for column in SPLITS))
    say = {1: DATA_EXPLAINS, 0: EITHER_EXPLAINS, -1: ARCHITECTURE_EXPLAINS}[shares.lead.sign]
    # An adjusted share can fall below zero, which means that the grouping explains nothing.
    told = {"data": max(shares.first, 0), "architecture": max(shares.second, 0)}
    yield say(count=len(x), **told, **tests)
    if means := summary["by_mixture"]:
        ranked = sorted(
            (100 * means[group]["mean"], group) for group in SPLITS[params.group_column]
        )
        (low, lowest), (high, highest) = ranked[0], ranked[-1]
        names = {"lowest": params.group_term(lowest), "highest": params.group_term(highest)}
        yield GROUP_SPAN(low=low, high=high, **names)
    yield NOT_AN_EXPERIMENT(lead=100 * shares.lead.mean, margin=100 * shares.lead.margin)


def _own(params: TableSettings, models: Columns, own: Json | None, tests: Json) -> Findings:
    if own is None:
        if params.own_name.strip() or params.own_id_accuracy or params.own_ood_accuracy:
            yield OWN_UNFINISHED(name=params.own_term)
    elif own[ROBUSTNESS] is not None and params.id_column != params.ood_column:
        low, high = (100 * np.quantile(models.heights[models.fitted], [0.025, 0.975])).tolist()
        rank = {"lower": int(np.sum(models.heights < own[ROBUSTNESS])), "count": len(models.ids)}
        placed = OWN(name=params.own_term, points=100 * own[ROBUSTNESS], low=low, high=high, **rank)
        ids = models.ids[models.fitted]
        is_inside = ids.min() <= own[ID] <= ids.max()
        yield placed if is_inside else qualified(placed, OWN_EXTRAPOLATED(id=tests["id"]))


def _line(params: TableSettings, models: Columns, summary: Json, tests: Json) -> Findings:
    ids, oods = models.ids[models.fitted], models.oods[models.fitted]
    if params.id_column == params.ood_column:
        yield SAME_COLUMN(id=tests["id"])
        return
    if summary["r2"] is None:
        yield NO_LINE(id=tests["id"], count=len(set(ids)))
        return
    heights = models.judged
    others = sorted(heights, key=lambda g: (heights[g].sign <= 0, -abs(heights[g].mean)))
    line = {"count": len(ids), "r2": summary["r2"], **tests}
    if summary["r2"] < LOOSE:
        yield LOOSE_LINE(**line)
    elif summary["slope"] < 0:
        yield FALLING_LINE(**line)
    elif others and heights[others[0]].sign > 0:
        best = others.pop(0)
        yield LINE_AND_GROUP(group=params.group_term(best), points=100 * heights[best].mean, **line)
    else:
        yield LINE(**line)
    for group in others[:GROUPS_TOLD]:
        height = heights[group]
        level = ON_THE_LINE if height.verdict == "none" else LEVEL
        say = {1: ABOVE, 0: level, -1: BELOW}[height.sign]
        yield say(group=params.group_term(group), points=100 * height.mean * (height.sign or 1))
    yield DROP(at_home=fmean(ids), shifted=fmean(oods), **tests)
    below, above = int(np.sum(models.ids < ids.min())), int(np.sum(models.ids > ids.max()))
    if below or above:
        yield EXTRAPOLATED(below=below, above=above, id=tests["id"])
    if params.dataset == IMAGENET:
        if params.group_column:
            yield GUESSED_GROUPS()
        if "r" in (params.id_column, params.ood_column):
            yield FEWER_CLASSES()


def findings(run: Run) -> Findings:
    params, models, summary = run.params, run.models, run.summary
    tests = {"id": params.test_name(params.id_column), "ood": params.test_name(params.ood_column)}
    is_split = params.splits_clip and params.id_column != params.ood_column
    found = list(_explanation(params, run.table, summary, tests) if is_split else ())
    found += _line(params, models, summary, tests) if any(run.kept) else [NO_ROWS(**tests)]
    # One's own model leads only once it is in the chart, and not if the run asks about OpenCLIP.
    place = 0 if "own" in summary and not is_split else 1
    found[place:place] = _own(params, models, summary.get("own"), tests)
    yield from found
    names = zip(run.table.text[params.name_column], run.kept, strict=True)
    if missing := [name[:60] for name, whole in names if not whole]:
        yield LEFT_OUT(count=len(missing), names=missing[:5], **tests)


def summarise(
    questions: Sequence[Question],
    params: TableSettings,
    trained: Sequence[Trained],
    datasets: Datasets,
) -> Analysis[Details]:
    table = datasets.accuracies(params.dataset)
    kept = complete(params, table)
    rows, summary, details, models = measured(params, table, kept)
    if own := own_model(params, models):
        summary["own"] = own
    found, groups = (
        answers(questions, params, Run(params, table, kept, models, summary)),
        models.groups,
    )
    headline = next(one for one in found if one["code"] not in (OWN.code, OWN_UNFINISHED.code))
    named = spoken_of(headline, [(params.group_term(g), groups[g]) for g in groups])
    if params.splits_clip and params.id_column != params.ood_column:
        named = [index for group in SPLITS[params.group_column] for index in groups[group]]
    if named:
        details["highlight"] = [*named, *groups.get(params.baseline_group, ())]
    return Analysis(rows, summary, found, details)
