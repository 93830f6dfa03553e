"""The settings of `shift`, and how they are fitted to the data."""

from dataclasses import replace
from math import sqrt
from typing import Any, Literal, get_args

from ... import kit
from ...kit import tables
from ...kit.sentences import N_

Remedy = Literal["none", "importance", "prior", "labels", "oracle"]
REMEDIES = {
    "none": N_("No remedy"),
    "importance": N_("Importance weights"),
    "prior": N_("Corrected class shares"),
    "labels": N_("A few target labels"),
    "oracle": N_("Trained on the target"),
}
POINTS, HOSPITALS = "points", "hospitals"
SLIDERS = ("covariate", "label", "concept")
FEWEST_ROWS, USUAL_ROWS, MOST_ROWS = 20, 5000, 20_000
# A source's sample holds at most this many numbers or words, and by default a quarter of that.
MOST_CELLS = 4_000_000

_DATA, _REMEDIES = N_("The two sources"), N_("The remedies")


def _slider(label: str, help: str) -> Any:
    return kit.setting(0.0, label, help, main=True, step=0.05, ge=0, le=1)


class ShiftSettings(kit.TrainingSettings):
    dataset: str = kit.setting(
        POINTS,
        N_("Data"),
        N_("Made-up points, real patients or reviews, or your own table."),
        main=True,
        labels={POINTS: N_("Points in the plane"), **tables.PUBLIC_TABLES},
        upload=("features", "texts"),
        resets=("train_source", "test_source", "size"),
        max_length=32,
    )
    covariate: float = _slider(
        N_("Covariate shift"), N_("Moves where the target's inputs fall. The rule stays.")
    )
    label: float = _slider(
        N_("Label shift"), N_("Makes one class commoner in the target. Each class looks the same.")
    )
    concept: float = _slider(
        N_("Concept shift"), N_("Turns the target's rule, until at 1 every label is flipped.")
    )
    train_source: str = tables.source_setting("train", "cleveland", group=_DATA)
    test_source: str = tables.source_setting("test", "hungary", group=_DATA)
    zero_as_missing: bool = kit.setting(
        False,
        N_("Read a cholesterol of 0 as missing"),
        N_("Two hospitals wrote 0 where they had not measured it."),
        group=_DATA,
    )
    size: int = kit.count(
        1000,
        N_("Rows from each source"),
        N_("More rows show a smaller shift. A source that has fewer gives them all."),
        group=_DATA,
        scale="log",
        ge=FEWEST_ROWS,
        le=MOST_ROWS,
    )
    ood_labels: Literal["used", "hidden"] = kit.setting(
        "used",
        N_("The target's labels"),
        N_("New data often has no labels yet. Hide them to see what can still be told."),
        group=_DATA,
        labels={"used": N_("Use them"), "hidden": N_("Hide them")},
    )
    remedies: list[Remedy] = kit.several(
        list(get_args(Remedy)),
        N_("Remedies"),
        N_("Each is set against no remedy. The last two need the target's labels."),
        group=_REMEDIES,
        labels=REMEDIES,
    )
    prior_method: Literal["em", "confusion"] = kit.setting(
        "em",
        N_("Estimate the class shares by"),
        N_("Both ways use only the target's inputs, and none of its labels."),
        group=_REMEDIES,
        labels={"em": N_("Saerens' EM"), "confusion": N_("Lipton's confusion matrix")},
    )
    n_labels: int = kit.count(
        50,
        N_("Labelled target rows"),
        N_("How many labels “A few target labels” may use. It never sees those it is tested on."),
        group=_REMEDIES,
        scale="log",
        ge=2,
        le=1000,
    )


def resolve(given: ShiftSettings, datasets: tables.Datasets) -> kit.Resolved[ShiftSettings]:
    unused = [] if given.dataset == HOSPITALS else ["zero_as_missing"]
    if given.dataset == POINTS:
        found = kit.Resolved(given, unused=[*unused, "train_source", "test_source"])
    else:
        found, table = tables.with_table(given, datasets)
        params = found.params
        largest = max(table.total(params.train_source), table.total(params.test_source))
        most = max(FEWEST_ROWS, min(MOST_ROWS, largest, int(MOST_CELLS / table.words)))
        usual = max(FEWEST_ROWS, min(USUAL_ROWS, int(MOST_CELLS / 4 / table.words)))
        fitted: kit.Json = {"size": min(params.with_defaults(size=usual).size, most)}
        if params.test_source in table.unlabelled:
            fitted["ood_labels"], unused = "hidden", [*unused, "ood_labels"]
        limits, params = {"size": (FEWEST_ROWS, most)}, params.model_copy(update=fitted)
        found = replace(found, params=params, unused=[*unused, *SLIDERS], limits=limits)
    possible = list(REMEDIES)[: 3 if found.params.ood_labels == "hidden" else None]
    remedies = [name for name in possible if name in ("none", *given.remedies)]
    return replace(found, params=found.params.model_copy(update={"remedies": remedies}))


def own_presets(params: ShiftSettings, datasets: tables.Datasets) -> dict[str, kit.Json | None]:
    """An upload's shift is whatever it is, so only its labels can be hidden."""
    if params.dataset in (POINTS, *tables.PUBLIC_TABLES):
        return {}
    table = tables.about_table(params.dataset, datasets)
    is_bare = table and params.test_source in table.unlabelled
    return {
        "no-labels": {"test_source": params.test_source} if is_bare else {"ood_labels": "hidden"}
    }


def seconds(params: ShiftSettings, datasets: tables.Datasets) -> float:
    table = tables.about_table(params.dataset, datasets)
    width, classes = (table.words, table.classes) if table else (2, 2)
    return 0.01 + params.size * (1e-5 + 4e-7 * width) * sqrt(classes)
