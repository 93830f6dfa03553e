"""Fit the line to one group of a table, and measure every model against it."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from statistics import fmean

from ...data.datasets import Datasets
from ...i18n import Message, _, phrase
from ...labkit.experiment import Analysis, Measure, Result, Trained
from ...labkit.on_the_line import LOOSE, fit_and_score, off_the_line
from ...labkit.spread import Estimate, estimate, grouped
from ...labkit.trial import Json, Row
from ...ml.line_fit import Axis
from .settings import IMAGENET, TableSettings

# A table does not say how large its tests were. This is half an example in a thousand.
MARGIN = 0.0005
GROUPS_TOLD = 4

NO_ROWS = phrase("table.no_rows", "No model has an accuracy in both {id} and {ood}.")
LEFT_OUT = phrase(
    "table.left_out",
    "Models without an accuracy in {id} or {ood} are left out: {count:,} in all, such as {names}.",
)
SAME_COLUMN = phrase(
    "table.same_column",
    "Both axes show {id}, so every model lies on y = x. Choose another OOD test to see a shift.",
)
NO_LINE = phrase(
    "table.no_line",
    "There is no line: it takes at least three models that differ in accuracy on {id}, and the "
    "models chosen for it give only {count}.",
)
LOOSE_LINE = phrase(
    "table.loose",
    "Accuracy on {id} says little about accuracy on {ood} here: the models follow a line only "
    "loosely (R² = {r2:.2f}). Read distances from it with care.",
)
LINE = phrase(
    "table.line",
    "Accuracy on {id} predicts accuracy on {ood}: {count:,} models fall near one line "
    "(R² = {r2:.3f}).",
)
LINE_AND_GROUP = phrase(
    "table.line_and_group",
    "From {id} to {ood}, {count:,} models fall near one line (R² = {r2:.3f}). “{group}” lies "
    "{points:.0f} points above it on average.",
)
ABOVE = phrase("table.above", "“{group}” lies {points:.1f} points above the line on average.")
BELOW = phrase("table.below", "“{group}” lies {points:.1f} points below the line on average.")
LEVEL = phrase(
    "table.level", "“{group}” shows no clear difference from the line ({points:+z.1f} points)."
)
DROP = phrase(
    "table.drop",
    "The models that make the line average {at_home:.1%} on {id} and {shifted:.1%} on {ood}.",
)
EXTRAPOLATED = phrase(
    "table.extrapolated",
    "Models outside the range of {id} accuracy that the line was fitted to: {below:,} to its left "
    "and {above:,} to its right. Their effective robustness is an extrapolation.",
)
GUESSED_GROUPS = phrase(
    "table.guessed_groups",
    "What each timm model was trained on is guessed from its name, so some are in the wrong group.",
)
FEWER_CLASSES = phrase(
    "table.fewer_classes",
    "ImageNet-R has only 200 classes, while accuracy on ImageNet is over all 1,000, because "
    "OpenCLIP reports nothing else. So y = x is no fair comparison here.",
)


def summarise(params: TableSettings, trained: Sequence[Trained], datasets: Datasets) -> Analysis:
    table = datasets.accuracies(params.dataset)
    names = table.text[params.name_column]
    groups = table.text[params.group_column] if params.group_column else [""] * table.row_count
    ids, oods = table.accuracy[params.id_column], table.accuracy[params.ood_column]
    known = [None not in pair for pair in zip(ids, oods, strict=True)]
    kept = [place for place, whole in enumerate(known) if whole]
    rows: list[Row] = [
        {
            "model": names[place],
            "group": groups[place],
            "baseline": params.baseline_group in ("", groups[place]),
            "id_accuracy": ids[place],
            "ood_accuracy": oods[place],
        }
        for place in kept
    ]
    points = [(row["id_accuracy"], row["ood_accuracy"]) for row in rows if row["baseline"]]
    rows, line, details = fit_and_score(Axis(params.scale, MARGIN), points, rows)
    means = {
        group: {**asdict(mean), "count": len(members)}
        for group, members in grouped(rows, "group").items()
        if (mean := estimate(row["effective_robustness"] for row in members))
    }
    # As in `line`: each model against the line, and each kind of training data.
    by_model = {
        model: asdict(mean)
        for model, members in grouped(rows, "model").items()
        if (mean := estimate(row["effective_robustness"] for row in members))
    }
    summary = {**line, "by_model": by_model, "by_mixture": means}
    tests = {"id": params.test_name(params.id_column), "ood": params.test_name(params.ood_column)}
    findings = list(_findings(params, rows, summary, tests)) if rows else [NO_ROWS(**tests)]
    if missing := [name for name, whole in zip(names, known, strict=True) if not whole]:
        some = [name[:60] for name in missing[:5]]
        findings.append(LEFT_OUT(count=len(missing), names=some, **tests))
    facts = {name: [values[place] for place in kept] for name, values in table.details.items()}
    return Analysis(rows, summary, findings, {**details, "facts": facts})


def group_means(summary: Json) -> dict[str, Estimate]:
    return {g: Estimate(e["mean"], e["low"], e["high"]) for g, e in summary["by_mixture"].items()}


def _findings(
    params: TableSettings, rows: Sequence[Row], summary: Json, tests: dict[str, str]
) -> Iterator[Message]:
    fitted = [row for row in rows if row["baseline"]]
    reach = {row["id_accuracy"] for row in fitted}
    if params.id_column == params.ood_column:
        yield SAME_COLUMN(id=tests["id"])
        return
    if summary["r2"] is None:
        yield NO_LINE(id=tests["id"], count=len(reach))
        return
    means = group_means(summary)
    others = [group for group in means if group != params.baseline_group and len(means) > 1]
    others.sort(key=lambda group: (off_the_line(means[group]) <= 0, -abs(means[group].mean)))
    line = {"count": len(fitted), "r2": summary["r2"], **tests}
    if summary["r2"] < LOOSE:
        yield LOOSE_LINE(**line)
    elif others and off_the_line(means[others[0]]) > 0:
        best = others.pop(0)
        yield LINE_AND_GROUP(group=params.group_term(best), points=100 * means[best].mean, **line)
    else:
        yield LINE(**line)
    for group in others[:GROUPS_TOLD]:
        side = off_the_line(means[group])
        sentence = {1: ABOVE, 0: LEVEL, -1: BELOW}[side]
        yield sentence(group=params.group_term(group), points=100 * means[group].mean * (side or 1))
    yield DROP(
        at_home=fmean(row["id_accuracy"] for row in fitted),
        shifted=fmean(row["ood_accuracy"] for row in fitted),
        **tests,
    )
    lowest, highest = min(reach), max(reach)
    below = sum(row["id_accuracy"] < lowest for row in rows)
    above = sum(row["id_accuracy"] > highest for row in rows)
    if below or above:
        yield EXTRAPOLATED(below=below, above=above, id=tests["id"])
    if params.dataset == IMAGENET:
        if params.group_column:
            yield GUESSED_GROUPS()
        if "r" in (params.id_column, params.ood_column):
            yield FEWER_CLASSES()


def measures(result: Result[TableSettings]) -> list[Measure]:
    params, found = result.params, []
    test = params.test_name(params.ood_column)
    for group, rows in grouped(result.rows, "group").items():
        label = (
            _("Mean accuracy of “{group}” on {test}") if group else _("Mean accuracy on {test}")
        ).format(group=params.group_name(group), test=test)
        if mean := estimate(row["ood_accuracy"] for row in rows):
            found.append((not rows[0]["baseline"], Measure(f"group:{group}", label, mean)))
    return [measure for _later, measure in sorted(found, key=lambda pair: pair[0])]
