"""What is stored of a run of each digit experiment, and how its rows are grouped."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, TypedDict

import numpy as np

from ...data.datasets import Datasets
from ...i18n import N_, _
from ...kit.charts import style
from ...kit.comparisons import Comparison, Differences, compare
from ...kit.intervals import as_json
from ...kit.methods import AUGMENTATIONS, CLEANERS
from ...kit.parts import Analysis, Measure, Result, Trained
from ...kit.series import Arm, Series, arm_measures, each_against, highest, with_folds
from ...kit.trial import Json, Row, rounded
from .methods import BUILT_IN, CREDIBLE, NAMES, SHIFT_AND_FLIP
from .settings import (
    AugmentationSettings,
    LabelNoiseSettings,
    PreprocessingSettings,
    SampleSizeSettings,
)
from .trial import History, Picture, TrialDetails

TEST, TRAIN = "test_accuracy", "train_accuracy"
RAW, STEPS = "raw_test_accuracy", "steps_to_learn"
CLEANING_SCORES = ("flag_precision", "flag_recall")

Networks = Sequence[Trained[TrialDetails]]


class Copies(TypedDict):
    """Some copies that one transform made of the first training image."""

    shift: int
    flips: int
    pictures: list[Picture]


class Details(TypedDict, total=False):
    """`train` and `test` hold a few images. The rest needs a network that did not diverge.

    drawing: the test image that the probe opens with.
    history: for each named series, its accuracies during training.
    confusion, mistakes: those of the largest training set, in `sample-size`.
    made: the copies, in `augmentation`.
    rate, flagged: the highest rate of label noise and what cleaning dropped, in `label-noise`.
    trials: what each row's trial kept. Only findings get it, and it is not stored.
    own: for each method that is not built in, some images that it made or dropped.
    processed: for each method, the `test` images as its network sees them, in `preprocessing`.
    """

    train: list[Picture]
    test: list[Picture]
    drawing: Picture
    history: dict[str, History]
    confusion: list[list[float]]
    mistakes: list[Picture]
    made: list[Copies]
    rate: float
    flagged: list[Picture]
    trials: list[TrialDetails]
    own: dict[str, list[Picture]]
    processed: dict[str, list[list[float]]]


SampleSizeResult = Result[SampleSizeSettings, Details]
AugmentationResult = Result[AugmentationSettings, Details]
LabelNoiseResult = Result[LabelNoiseSettings, Details]
PreprocessingResult = Result[PreprocessingSettings, Details]


def _uncleaned_rows(trained: Networks) -> list[Row]:
    """The rows of an experiment that never cleans, without the scores of cleaning."""
    return [{k: v for k, v in model.row.items() if k not in CLEANING_SCORES} for model in trained]


def own_methods(series: Series) -> dict[str, Series]:
    """The augmentations or cleaners that a script or a plug-in brought."""
    return {id: one for id, one in series.by("method").items() if id not in BUILT_IN}


def _gain(judged: Comparison | None) -> Json | None:
    """A summary gives the very interval that a finding's verdict rests on."""
    return as_json(judged.estimate if judged else None)


def _images(model: Trained[TrialDetails]) -> Details:
    return Details(train=model.details["train"], test=model.details["test"])


def _history(series: Series, trained: Networks) -> History:
    """Both accuracies at each checkpoint, averaged over the repeats."""
    each = [model.details["history"] for model in series.select(trained)]
    return History(
        train=rounded(np.mean([one["train"] for one in each], axis=0), 3),
        test=rounded(np.mean([one["test"] for one in each], axis=0), 3),
    )


def _telling_image(compared: Iterable[Series], trained: Networks) -> Picture:
    """A test image that the worst network misreads and, if possible, the best one does not."""
    ranked = sorted((trained[one.index] for one in compared if one), key=lambda m: m.row[TEST])
    worst, best = ranked[0].details, ranked[-1].details
    hard = [picture["shades"] for picture in best["mistakes"]]
    telling = [picture for picture in worst["mistakes"] if picture["shades"] not in hard]
    return (telling or worst["mistakes"] or worst["test"])[0]


# sample-size


def by_size(rows: Sequence[Row]) -> dict[int, Series]:
    return dict(sorted(Series.of(rows).by("n_train").items()))


def extreme_sizes(rows: Sequence[Row]) -> dict[int, Series]:
    """The smallest and the largest training set that have a score."""
    sizes = by_size(rows)
    return {size: one for size, one in sizes.items() if size in (min(sizes), max(sizes))}


def sample_size(
    params: SampleSizeSettings, trained: Networks, datasets: Datasets
) -> Analysis[Details]:
    rows = _uncleaned_rows(trained)
    for row in rows:
        row["n_train"] //= params.recipe["copies"]  # A size counts real images, and no copies.
        row["gap"] = None if row["diverged"] else row[TRAIN] - row[TEST]
    details = _images(max(trained, key=lambda model: model.row["n_train"]))
    if ends := extreme_sizes(rows):
        largest = ends[max(ends)].select(trained)
        counts = np.sum([model.details["confusion"] for model in largest], axis=0)
        details["confusion"] = rounded(counts / counts.sum(axis=1, keepdims=True), 3)
        details["drawing"] = _telling_image(ends.values(), trained)
        details["mistakes"] = largest[0].details["mistakes"]
        details["history"] = {str(size): _history(one, trained) for size, one in ends.items()}
    sizes = [{"n_train": n, **one.summary(TRAIN, TEST, "gap")} for n, one in by_size(rows).items()]
    return Analysis(rows, {"by_size": sizes}, [], details)


def sample_size_measures(result: SampleSizeResult) -> list[Measure]:
    scored, sizes = Series.of(result.rows), result.params.sizes
    small, large = scored.where(n_train=min(sizes)), scored.where(n_train=max(sizes))
    return [
        *large.measure("most", _("Test accuracy with the most images"), TEST),
        *small.measure("fewest", _("Test accuracy with the fewest images"), TEST),
        *large.measure("train", _("Training accuracy with the most images"), TRAIN),
    ]


# augmentation


class Transform(NamedTuple):
    """How a copy is made. Only the built-in method has a `shift` and `flips`."""

    method: str
    shift: int | None = None
    flips: int | None = None


class Recipe(NamedTuple):
    """A transform, and how many copies it makes of each image."""

    method: str = "none"
    copies: int = 1
    shift: int | None = 0
    flips: int | None = 0

    @property
    def transform(self) -> Transform:
        return Transform(self.method, self.shift, self.flips)


def transforms(params: AugmentationSettings) -> list[Transform]:
    options: dict[str, Sequence[Any]] = {"none": [], SHIFT_AND_FLIP: params.transforms}
    return [Transform(id, **one) for id in params.methods for one in options.get(id, [{}])]


def recipes(params: AugmentationSettings) -> list[Recipe]:
    """A single unaltered copy is left out, since that is the control."""
    made = [Recipe(copies=n, **one._asdict()) for one in transforms(params) for n in params.copies]
    return [recipe for recipe in made if recipe != Recipe(SHIFT_AND_FLIP)]


def transform_name(transform: Transform) -> str:
    if transform.method != SHIFT_AND_FLIP:
        return _(AUGMENTATIONS[transform.method].label)
    return _("Shift {shift}, flips {flips}").format(**transform._asdict())


def made_by(transform: Transform, series: Series) -> Series:
    """The control is also the single copy of a transform that changes nothing."""
    if transform == (SHIFT_AND_FLIP, 0, 0):
        return series.where(shift=0, flips=0)
    return series.where(**transform._asdict())


def unaugmented(rows: Sequence[Row]) -> Series:
    return Series.of(rows).where(method="none")


def by_recipe(rows: Sequence[Row]) -> dict[Recipe, Series]:
    """The recipes that have a score, apart from the one that augments nothing."""
    groups = Series.of(rows).by(*Recipe._fields).items()
    return {Recipe(*values): one for values, one in groups if values != Recipe()}


def fullest_recipes(rows: Sequence[Row]) -> dict[Recipe, Series]:
    """Each transform's recipe with the most copies, the most accurate first."""
    recipes = by_recipe(rows)
    last = {one.transform: one for one in sorted(recipes, key=lambda one: one.copies)}
    ranked = sorted(last.values(), key=lambda recipe: -recipes[recipe].mean(TEST))
    return {recipe: recipes[recipe] for recipe in ranked}


def with_and_without_copies(rows: Sequence[Row]) -> list[Series]:
    return [unaugmented(rows), *list(fullest_recipes(rows).values())[:1]]


def recipe_gains(rows: Sequence[Row]) -> dict[Recipe, Comparison]:
    """Over no augmentation. Findings pick among the fullest recipes, so those are one family."""
    plain, fullest = unaugmented(rows), fullest_recipes(rows)
    gains = {recipe: one.minus(plain, TEST) for recipe, one in by_recipe(rows).items()}
    others = {recipe: gain for recipe, gain in gains.items() if recipe not in fullest}
    return compare({recipe: gains[recipe] for recipe in fullest}) | compare(others)


def augmentation(
    params: AugmentationSettings, trained: Networks, datasets: Datasets
) -> Analysis[Details]:
    rows = _uncleaned_rows(trained)
    gains = recipe_gains(with_folds(rows, trained))
    entries = [
        {**recipe._asdict(), **one.summary(TRAIN, TEST), "gain": _gain(gains[recipe])}
        for recipe, one in by_recipe(rows).items()
    ]
    summary = {"unaugmented": unaugmented(rows).summary(TRAIN, TEST), "by_recipe": entries}
    first_repeat = [model for model in trained if model.row["repeat"] == rows[0]["repeat"]]
    made = {
        (model.row["shift"], model.row["flips"]): model.details["made"]
        for model in sorted(first_repeat, key=lambda model: model.row["copies"])
        if model.row["shift"] or model.row["flips"]
    }
    details = _images(trained[0])
    details["made"] = [Copies(shift=s, flips=f, pictures=p) for (s, f), p in made.items()]
    if own := own_methods(Series(dict(enumerate(rows)))):
        details["own"] = {id: trained[one.index].details["made"] for id, one in own.items()}
    if Series.of(rows):
        details["drawing"] = _telling_image(with_and_without_copies(rows), trained)
    return Analysis(rows, summary, [], details)


def augmentation_measures(result: AugmentationResult) -> list[Measure]:
    label = _("Test accuracy with the most copies, at shift {shift} and flips {flips}")
    own = _("{method}: test accuracy with the most copies")
    fullest = Series.of(result.rows).where(copies=max(result.params.copies))
    found = []
    for transform in transforms(result.params):
        id, name = transform.method, own.format(method=transform_name(transform))
        if id == SHIFT_AND_FLIP:
            values = transform._asdict()
            id, name = "shift-{shift}-flips-{flips}".format(**values), label.format(**values)
        found += made_by(transform, fullest).measure(id, name, TEST)
    plain = unaugmented(result.rows)
    return found + plain.measure("plain", _("Test accuracy without augmentation"), TEST)


# label-noise


REMEDY_NAMES = {"noisy": N_("Not cleaned"), "cleaned": N_("Cleaned"), "wider": N_("Wider network")}
OWN = "cleaned."  # Before the id of a cleaner that is not built in, which may itself be "wider".


def remedy_name(remedy: str) -> str:
    return _(REMEDY_NAMES.get(remedy) or CLEANERS[remedy.removeprefix(OWN)].label)


def by_remedy(params: LabelNoiseSettings, series: Series) -> dict[str, Series]:
    """The plain networks ("noisy"), those on each cleaner's labels, and any wider ones."""
    remedies = {
        "noisy": series.where(cleaned=False, hidden=params.hidden),
        "cleaned": series.where(method=CREDIBLE),
        **{OWN + id: one for id, one in own_methods(series).items()},
    }
    if params.widen > 1:
        remedies["wider"] = series.where(hidden=params.hidden * params.widen)
    return remedies


def by_rate(params: LabelNoiseSettings, rows: Sequence[Row]) -> dict[float, dict[str, Series]]:
    rates = sorted(Series.of(rows).by("rate").items())
    return {rate: by_remedy(params, series) for rate, series in rates}


def remedy_gains(rates: dict[float, dict[str, Series]]) -> dict[str, dict[float, Comparison]]:
    """What each remedy adds to the plain network.

    Its gains at all the rates are one family. The cleaners that are not built in share one.
    """
    families: dict[str, dict[tuple[str, float], Differences]] = defaultdict(dict)
    for rate, each in rates.items():
        for name, one in each.items():
            if name != "noisy":
                family = OWN if name.startswith(OWN) else name
                families[family][name, rate] = one.minus(each["noisy"], TEST)
    gains: dict[str, dict[float, Comparison]] = defaultdict(dict)
    for differences in families.values():
        for (name, rate), gain in compare(differences).items():
            gains[name][rate] = gain
    return gains


def label_noise(
    params: LabelNoiseSettings, trained: Networks, datasets: Datasets
) -> Analysis[Details]:
    rows = [model.row for model in trained]
    rates = by_rate(params, with_folds(rows, trained))
    gains = remedy_gains(rates)
    entries = [
        {
            **{column: one.first[column] for column in ("rate", "method", "cleaned", "hidden")},
            **one.summary(TRAIN, TEST, *CLEANING_SCORES),
            "gain": None if name == "noisy" else _gain(gains[name][rate]),
        }
        for rate, remedies in rates.items()
        for name, one in remedies.items()
        if one
    ]
    details = _images(max(trained, key=lambda model: model.row["rate"]))
    if rates:
        noisiest = rates[max(rates)]
        cleaned = noisiest["cleaned"]
        details["rate"] = max(rates)
        details["drawing"] = _telling_image(noisiest.values(), trained)
        details["history"] = {name: _history(one, trained) for name, one in noisiest.items() if one}
        details["flagged"] = trained[cleaned.index].details["flagged"] if cleaned else []
        if own := own_methods(Series.of(rows).largest("rate")):
            details["own"] = {id: trained[one.index].details["flagged"] for id, one in own.items()}
    return Analysis(rows, {"by_rate": entries}, [], details)


def label_noise_measures(result: LabelNoiseResult) -> list[Measure]:
    labels = {
        "noisy": _("Test accuracy with the most label noise"),
        "cleaned": _("Test accuracy with the most label noise, after cleaning"),
        "wider": _("Test accuracy with the most label noise and a wider network"),
    }
    noisiest = Series.of(result.rows).where(rate=max(result.params.rates))
    remedies = by_remedy(result.params, noisiest).items()
    found, own = [], _("{method}: test accuracy with the most label noise")
    for name, one in remedies:
        found += one.measure(name, labels.get(name) or own.format(method=remedy_name(name)), TEST)
    return found


# preprocessing


def by_method(rows: Sequence[Row], *, augmented: bool) -> dict[str, Arm]:
    """The methods that have a score with copies, or those that have one without."""
    scored, name = Series.of(rows), _("{method}, with copies") if augmented else "{method}"
    return {
        id: Arm(
            one.rows,
            f"{id}-copies" if augmented else id,
            label,
            name.format(method=_(label)),
            style(k),
        )
        for k, (id, label) in enumerate(NAMES.items())
        if (one := scored.where(method=id, augmented=augmented))
    }


def all_arms(rows: Sequence[Row]) -> list[Arm]:
    return [arm for on in (False, True) for arm in by_method(rows, augmented=on).values()]


def first_and_best(rows: Sequence[Row]) -> list[Arm]:
    """The plainest network, and the most accurate of the others."""
    arms = all_arms(rows)
    return [arms[0], highest(arms[1:], TEST)] if arms[1:] else arms


def always_learns(arm: Arm) -> bool:
    """A mean of the steps would flatter a method if it left out the repeats that never learnt."""
    return None not in arm.column(STEPS)


def gains_from_copies(rows: Sequence[Row]) -> dict[str, Comparison]:
    """What copies add to each method."""
    without, copied = (by_method(rows, augmented=on) for on in (False, True))
    return compare({id: copied[id].minus(without[id], TEST) for id in without if id in copied})


def method_gains(rows: Sequence[Row]) -> dict[str, Comparison]:
    """What each arm adds to plain training, by the arm's id."""
    without, copied = (by_method(rows, augmented=on) for on in (False, True))
    if not (plain := without.pop("none", None)):
        return {}
    taught = copied.pop("none", None)
    gains = each_against(without.values(), plain, TEST) | each_against(copied.values(), plain, TEST)
    if taught:
        gains[taught] = gains_from_copies(rows)["none"]
    return {arm.id: gain for arm, gain in gains.items()}


def preprocessing(
    params: PreprocessingSettings, trained: Networks, datasets: Datasets
) -> Analysis[Details]:
    rows = _uncleaned_rows(trained)
    gains = method_gains(with_folds(rows, trained))
    entries = [
        {
            **{column: arm.first[column] for column in ("method", "augmented")},
            **arm.summary(TRAIN, TEST, RAW),
            STEPS: as_json(arm.estimate(STEPS) if always_learns(arm) else None),
            "gain": _gain(gains.get(arm.id)),
        }
        for arm in all_arms(rows)
    ]
    # A method's pictures are those of its earliest network, which has no copies if it has finished.
    first_repeat = [model for model in trained if model.row["repeat"] == rows[0]["repeat"]]
    details = _images(trained[0])
    details["processed"] = {m.row["method"]: m.details["processed"] for m in first_repeat[::-1]}
    if compared := first_and_best(rows):
        details["drawing"] = _telling_image(compared, trained)
    return Analysis(rows, {"by_method": entries}, [], details)


def preprocessing_measures(result: PreprocessingResult) -> list[Measure]:
    """Students guess the first, so plain training does not come first."""
    arms = sorted(all_arms(result.rows), key=lambda arm: (arm.id != "centre", arm.id == "none"))
    labels = {TEST: N_("{method}: test accuracy")}
    if result.params.focus == "mistake":
        labels = {RAW: N_("{method}: accuracy on raw test images")} | labels
    return arm_measures(arms, labels)
