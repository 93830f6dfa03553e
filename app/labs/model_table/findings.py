"""What a table shows, in sentences."""

from collections.abc import Iterator, Sequence
from statistics import fmean

from ...data.datasets import Datasets
from ...i18n import Message, phrase
from ...labkit.experiment import Analysis, Trained
from ...labkit.on_the_line import ID, LOOSE, OOD, off_the_line
from ...labkit.trial import Json, Row
from .analysis import Details, complete, group_means, measured
from .settings import IMAGENET, TableSettings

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


def _findings(
    params: TableSettings, rows: Sequence[Row], summary: Json, tests: dict[str, str]
) -> Iterator[Message]:
    fitted = [row for row in rows if row["baseline"]]
    reach = {row[ID] for row in fitted}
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
        at_home=fmean(row[ID] for row in fitted),
        shifted=fmean(row[OOD] for row in fitted),
        **tests,
    )
    lowest, highest = min(reach), max(reach)
    below = sum(row[ID] < lowest for row in rows)
    above = sum(row[ID] > highest for row in rows)
    if below or above:
        yield EXTRAPOLATED(below=below, above=above, id=tests["id"])
    if params.dataset == IMAGENET:
        if params.group_column:
            yield GUESSED_GROUPS()
        if "r" in (params.id_column, params.ood_column):
            yield FEWER_CLASSES()


def summarise(
    params: TableSettings, trained: Sequence[Trained], datasets: Datasets
) -> Analysis[Details]:
    table = datasets.accuracies(params.dataset)
    rows, summary, details = measured(params, table)
    tests = {"id": params.test_name(params.id_column), "ood": params.test_name(params.ood_column)}
    findings = list(_findings(params, rows, summary, tests)) if rows else [NO_ROWS(**tests)]
    models = zip(table.text[params.name_column], complete(params, table), strict=True)
    if missing := [name[:60] for name, whole in models if not whole]:
        findings.append(LEFT_OUT(count=len(missing), names=missing[:5], **tests))
    return Analysis(rows, summary, findings, details)
