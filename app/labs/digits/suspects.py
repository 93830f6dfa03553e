"""`label-noise` on an upload. It spoils no labels, and lists those that look wrong already."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import wraps
from typing import Any, TypeVar, cast, get_args

from ...data.datasets import Datasets
from ...data.synthetic.digit_images import Dataset
from ...errors import SettingsError
from ...i18n import _
from ...kit import charts
from ...kit.cards import Card, Gallery, Pixels, Span, Text, nonempty
from ...kit.claims import Findings, note, qualified
from ...kit.corpus import checked_sources
from ...kit.parts import Analysis, Measure, Resolved, Result, Trained, Trial
from ...kit.series import Series
from ...kit.tables import about_table, checked_table
from ...kit.trial import Row
from ...ml import wrong_labels
from .judging import Judged
from .methods import CREDIBLE
from .settings import LabelNoiseSettings
from .tasks import DigitInputs, Draw

F = TypeVar("F", bound=Callable[..., Any])
Found = Result[LabelNoiseSettings, Judged]

USED = ("dataset", "threshold", "seed")
RELIABLE = (
    0.85  # Judges that agree with fewer of the labels that they keep raise many false alarms.
)

SUSPECTS = note(
    "label-noise.suspects",
    "Labels that look wrong: {count:,} of {total:,}. The most doubtful is row {row}, which is "
    "labelled “{label}” and looks like “{suggested}”.",
)
NO_SUSPECTS = note("label-noise.no-suspects", "None of the {total:,} labels looks wrong.")
WEAK_JUDGES = note(
    "label-noise.weak-judges",
    "The judges predict only {agreement:.0%} of the labels, so expect false alarms and misses.",
)
READ_THEM = note(
    "label-noise.read-them",
    "A rare but correct row can look wrong too, so read the suspects before you change any. They "
    "are under Download.",
)


def is_upload(params: LabelNoiseSettings) -> bool:
    return params.dataset not in get_args(Dataset)


def either(on_digits: F, on_upload: Callable[..., Any]) -> F:
    """One part of the lab, from two that take the settings or a `Result` first."""

    @wraps(on_digits)
    def chosen(first: Any, *others: Any) -> Any:
        part = on_upload if is_upload(getattr(first, "params", first)) else on_digits
        return part(first, *others)

    return cast(F, chosen)


def resolve(params: LabelNoiseSettings, datasets: Datasets) -> Resolved[LabelNoiseSettings]:
    table, titles = checked_table(params, datasets)
    checked_sources(table, fewest=1)
    if not ((upload := datasets.describe(params.dataset)) and upload.is_numbered):
        problem = _("This table was stored without its row numbers. Upload the file again.")
        raise SettingsError({"dataset": problem})
    # Settings that do nothing here go back to their defaults, so that they start no other run.
    used = params.with_defaults(threshold=1.0).model_dump(include=set(USED))
    unused = [name for name in type(params).model_fields if name not in USED]
    return Resolved(type(params)(**used), {"dataset": titles}, unused)


def plan(params: LabelNoiseSettings, datasets: Datasets) -> list[Trial[DigitInputs]]:
    table = about_table(params.dataset, datasets)
    assert table
    still = {"train_shift": 0, "test_shift": 0, "test_flips": 0, "repeat": 0}
    draw = Draw(dataset="handwritten", seed=params.seed, **still)
    no_network: Row = dict.fromkeys(["hidden", "steps", "learning_rate", "decay"], 0)
    inputs = DigitInputs(draw=draw, table=params.dataset, threshold=params.threshold, **no_network)
    rows = sum(map(table.total, table.counts))
    learning = (
        min(rows, wrong_labels.MOST_LEARNT) * (2e-5 + 2e-7 * table.words) * table.classes**0.5
    )
    labels = {"rate": 0.0, "method": CREDIBLE, "cleaned": True, "hidden": 0, "repeat": 0}
    return [Trial(labels, inputs, min(0.05 + learning + 5e-5 * rows, 9.5), params.dataset)]


def analysis(
    params: LabelNoiseSettings, trained: Sequence[Trained[Any]], datasets: Datasets
) -> Analysis[Judged]:
    [model] = trained
    found: Judged = model.details["judged"]
    summary = {"suspects": len(found["suspects"]), "labelled": sum(found["counts"])}
    return Analysis([model.row], summary, [], found)


def listed(result: Found) -> list[Row]:
    """The rows of ``suspects.csv``."""
    names = result.details["classes"]
    return [
        {"row": row, "label": names[int(label)], "suggested": names[int(suggested)], "score": score}
        for row, label, suggested, score in result.details["suspects"]
    ]


def findings(result: Found) -> Findings:
    found, total = listed(result), result.summary["labelled"]
    agreement = result.rows[0]["test_accuracy"]
    is_weak = agreement < RELIABLE * (1 - len(found) / total)
    caveats = [WEAK_JUDGES(agreement=agreement)] if is_weak else []
    if not found:
        yield qualified(NO_SUSPECTS(total=total), *caveats)
        return
    first = {name: found[0][name] for name in ("row", "label", "suggested")}
    # A row's number is stored as text, which only those who may read the rows are given.
    first["row"] = f"{first['row']:,}"
    yield qualified(SUSPECTS(count=len(found), total=total, **first), *caveats)
    yield READ_THEM()


def figures(result: Found) -> list[charts.Chart]:
    doubted = Counter(suspect[1] for suspect in result.details["suspects"])
    shares = [doubted[c] / max(count, 1) for c, count in enumerate(result.details["counts"])]
    names, title = charts.shortened(result.details["classes"]), _("Labels that look wrong")
    bars = charts.bars(title, names, shares, charts.style(1).colour, "") | {"showlegend": False}
    across = charts.axis(_("Share of the rows with that label"), charts.SHARE)
    caption = _("Each row is judged by models that never saw it. The examples show the suspects.")
    picture = charts.figure([bars], across, charts.rows_axis())
    return [charts.Chart("suspects", title, picture, caption, None)]


def examples(result: Found) -> list[Gallery]:
    cards = []
    for suspect, shown in zip(listed(result), result.details["shown"], strict=False):
        title = _("Row {row}: “{label}”").format(**suspect)
        block = Text([Span(shown)]) if isinstance(shown, str) else Pixels(shown, title)
        caption = _("It looks like “{suggested}”. Score {score:.2f}.").format(**suspect)
        cards.append(Card([block], title, caption))
    return nonempty(Gallery(_("The most doubtful rows"), cards))


def measures(result: Found) -> list[Measure]:
    label = _("Labels that the judges predict")
    return Series.of(result.rows).measure("agreement", label, "test_accuracy")
