"""What is stored of a run: means over the repeats, curves, and one attacked example."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TypedDict

from ...i18n import N_, Argument, _, term
from ...kit.charts import GREY, SYMBOLS, Style, style
from ...kit.corpus import source_name
from ...kit.intervals import estimate
from ...kit.on_the_line import OOD, FitDetails
from ...kit.parts import Measure, Result, Trained
from ...kit.series import Arm, Series, arm_measures, find, in_first_repeat
from ...kit.trial import Json, Row
from .evaluation import AttackedExample, TrialDetails, score_columns
from .methods import DEFENCES, VARIANT_NAMES
from .settings import AdversarialSettings
from .tasks import TASKS, task_of

CLEAN, ROBUST = "clean_accuracy", "robust_accuracy"
_FOCUS_COLUMNS = {"clean": CLEAN, "swaps": "swap_accuracy", "shift": OOD, "line": OOD}
MEASURES = {
    "robust_accuracy": N_("Accuracy under attack: {method}"),
    "clean_accuracy": N_("Clean accuracy: {method}"),
    "swap_accuracy": N_("Accuracy under word swaps: {method}"),
    "ood_accuracy": N_("Accuracy on the shifted test: {method}"),
    "rescaled_robust_accuracy": N_("Accuracy under attack after rescaling: {method}"),
}
# The two that are always on show get the two strongest colours. Grey is for the control.
_ORDER = ("pgd", "standard", "free_at", "yopo", "fgsm", "fgm", "freelb", "smart", "llr", "vat")
LOOKS = {key: style(i) for i, key in enumerate(_ORDER)} | {
    "noise": Style(GREY, "bowtie", "dot"),
    "trades": Style("#a0693c", "hourglass", "dash"),
}


Point = tuple[float, float | None, float | None]  # These are the fields of an `Estimate`.


class Boundaries(TypedDict):
    """The training points of the moons, and the `Plane.margins` of each arm's first model."""

    margins: dict[str, list[list[float]]]
    points: list[list[float]]
    labels: list[int]


class Details(TypedDict, total=False):
    """Only `curves` and `attack` are there if every model diverged, and only moons have a `plane`.

    curves: for each arm, each of its trials' curves averaged over the repeats.
    specimens: one test example, as the attack on each arm's first model left it.
    pair: the rows of a fragile and of a robust model, which the probe opens with.
    classes: what a table of texts calls them.
    attack: what the checks and the curve by radius used.
    line: the fit to the standard models, if `focus` asks for it.
    """

    curves: dict[str, dict[str, list[Point]]]
    specimens: dict[str, AttackedExample]
    pair: list[int]
    plane: Boundaries
    highlight: list[int]
    classes: list[str]
    line: FitDetails
    attack: str


AdversarialResult = Result[AdversarialSettings, Details]


@dataclass(frozen=True, eq=False)
class Defence(Arm):
    """The repeats of one method, or of one variant of it.

    weight: TRADES's β, and None for any other method.
    twin: it was trained with the compared switch the other way.
    counted: the method's name with its numbers, such as YOPO-3-3.
    counted_name: `name` with those numbers.
    borrows_l2: it trained in an L2 ball although the attack uses another norm.
    """

    method: str
    variant: str | None
    weight: float | None
    twin: bool
    counted: str
    counted_name: str
    borrows_l2: bool

    @property
    def passes(self) -> float:
        """A pass is one forward and one backward evaluation."""
        return float(self.first["forward_passes"] + self.first["backward_passes"]) / 2

    @property
    def variant_term(self) -> Argument:
        """What a stored sentence calls its variant."""
        return term(VARIANT_NAMES[str(self.variant)])


def focus_column(params: AdversarialSettings) -> str:
    """The score that the run is asked about."""
    return _FOCUS_COLUMNS.get(params.focus, ROBUST)


def names_of_tests(params: AdversarialSettings) -> tuple[Argument, Argument]:
    """What a stored sentence calls the clean test and the shifted one."""
    if params.dataset in TASKS:
        return term(N_("Clean test")), term(TASKS[params.dataset].shift)
    home, away = params.train_source, params.test_source
    return source_name(params.dataset, home), source_name(params.dataset, away)


def _defence(params: AdversarialSettings, series: Series) -> Defence:
    key, variant = series.first["method"], series.first["variant"]
    method, look = DEFENCES[key], LOOKS.get(key) or style(DEFENCES.place(key))
    counts = (str(getattr(params, f"{key}_{name}")) for name in method.counts)
    id, label, weight = key, method.label, series.first.get("trades_weight")
    if weight is not None and len(params.trades_weights) > 1:
        written = str(weight).removesuffix(".0")
        id, label = f"{key}-{written}", f"{label} (β = {written})"
        look = replace(look, symbol=SYMBOLS[sorted(params.trades_weights).index(weight)])
    counted = "-".join([label, *counts])
    borrows_l2 = method.l2 and task_of(params.dataset).norm.name != "L2"
    if twin := variant not in (None, params.variant):
        look = replace(look, symbol=f"{look.symbol}-open", dash="longdashdot")

    def in_full(name: str) -> str:
        name = _("{method} (L2)").format(method=name) if borrows_l2 else name
        if variant is None:
            return name
        return _("{method}, {variant}").format(method=name, variant=_(VARIANT_NAMES[variant]))

    arm = series.rows, f"{id}.{variant}" if variant else id, label, in_full(_(label)), look
    return Defence(*arm, key, variant, weight, twin, counted, in_full(_(counted)), borrows_l2)


def defences(params: AdversarialSettings, rows: Sequence[Row]) -> list[Defence]:
    """The arms that have a finished model, in the order of `DEFENCES`."""
    scored = Series.of(rows).where(baseline=False) if params.focus == "line" else Series.of(rows)
    apart = ["method", "variant", *["trades_weight"] * ("trades" in params.methods)]
    arms = [_defence(params, one) for one in scored.by(*apart).values()]
    return sorted(arms, key=lambda arm: (DEFENCES.place(arm.method), arm.weight, arm.twin))


def without_twins(arms: Sequence[Defence]) -> list[Defence]:
    """Twins stand in only while nothing else has finished."""
    return [arm for arm in arms if not arm.twin] or list(arms)


def rivals(arms: Sequence[Defence]) -> list[Defence]:
    """The methods that perturb their inputs."""
    return [arm for arm in arms if arm.method != "standard"]


def best(arms: Sequence[Defence], column: str) -> Defence:
    """The best rival. Random noise counts only when it is alone, and so does standard training."""
    return max(rivals(arms) or arms, key=lambda arm: (arm.method != "noise", arm.mean(column)))


def summary(params: AdversarialSettings, arms: Sequence[Defence]) -> Json:
    columns = score_columns(params.dataset, params.judge)
    return {"by_method": {arm.id: arm.summary(*columns) | {"passes": arm.passes} for arm in arms}}


def details(arms: Sequence[Defence], trained: Sequence[Trained[TrialDetails]]) -> Details:
    found = _single_models(in_first_repeat(arms), trained) if arms else Details()
    found["curves"] = {}
    for arm in arms:
        repeats = [model.details["curves"] for model in arm.select(trained)]
        found["curves"][arm.id] = {name: _curve([r[name] for r in repeats]) for name in repeats[0]}
    return found


def _curve(repeats: Sequence[Sequence[float]]) -> list[Point]:
    points = filter(None, map(estimate, zip(*repeats, strict=True)))
    return [
        (round(e.mean, 4), e.low and round(e.low, 4), e.high and round(e.high, 4)) for e in points
    ]


def _confidence(example: AttackedExample) -> float:
    """The probability of the right answer, clean or attacked, whichever is lower."""
    before, after = example["clean_probabilities"], example["attacked_probabilities"]
    return min(before[example["label"]], after[example["label"]])


def _single_models(arms: Sequence[Defence], trained: Sequence[Trained[TrialDetails]]) -> Details:
    """Pick the test example on which the fragile and the robust model differ most."""
    models = {arm.id: trained[arm.index].details for arm in arms}
    main = without_twins(arms)
    robust = best(main, ROBUST)
    fragile = find(main, "standard") or min(arms, key=lambda arm: arm.mean(ROBUST))
    pairs = list(zip(models[fragile.id]["examples"], models[robust.id]["examples"], strict=True))

    def contrast(place: int) -> tuple[bool, bool, float]:
        weak, strong = pairs[place]
        right = weak["clean_prediction"] == weak["label"]
        return right, not weak.get("unread"), _confidence(strong) - _confidence(weak)

    place = max(range(len(pairs)), key=contrast)
    found = Details(
        specimens={id: model["examples"][place] for id, model in models.items()},
        pair=list(dict.fromkeys([fragile.index, robust.index])),
    )
    if table := models[robust.id].get("table"):
        found["classes"] = table["classes"]
    if planes := {id: plane for id, model in models.items() if (plane := model["plane"])}:
        fullest = max(planes.values(), key=lambda plane: len(plane["points"]))
        margins = {id: plane["margins"] for id, plane in planes.items()}
        found["plane"] = Boundaries(
            margins=margins, points=fullest["points"], labels=fullest["labels"]
        )
    return found


def measures(result: AdversarialResult) -> list[Measure]:
    arms = defences(result.params, result.rows)
    rescaled = result.params.focus == "rescale"
    columns = ["rescaled_robust_accuracy" if rescaled else focus_column(result.params)]
    if len(arms) <= 3:  # A sweep then has space for a second curve for each.
        columns.append(CLEAN if columns == [ROBUST] else ROBUST)
    # Under attack the surprise is the standard model. Elsewhere it is what the others add.
    if result.params.focus not in ("attack", "rescale"):
        arms.sort(key=lambda arm: arm.method in ("standard", "noise"))
    return arm_measures(arms, {column: MEASURES[column] for column in columns})
