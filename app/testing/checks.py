"""The conformance suite."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from ..data.datasets import Datasets
from ..engine.requests.declaration import check_declaration
from ..engine.requests.request import request
from ..engine.requests.schema import schema
from ..errors import SettingsError, ShiftlabError
from ..kit.analysis import DIVERGED, columns
from ..kit.lab import Lab
from ..kit.trial import Json
from . import pages, trials
from .computing import Computed, Trainer, compute, train_afresh, usual_datasets
from .problems import LabError, noting, require

MOST_MAIN = 5


def check_lab(
    lab: Lab[Any],
    variants: Sequence[Json] = ({},),
    *,
    quick: Json | None = None,
    diverging: Json | None = None,
    limits: bool = True,
    datasets: Datasets | None = None,
    trainer: Trainer = train_afresh,
) -> list[Computed]:
    """Raise a `LabError` that says what to change, or return a run of each variant and question.

    variants: settings that between them reach every kind of trial and every column.
    quick: settings that make any run short. They are laid over the questions' too.
    diverging: settings under which training blows up, if it can.
    limits: whether to try each setting's lowest and highest value, and each of its choices.
    datasets, trainer: as for `compute`.
    """
    datasets, short, runs = datasets or usual_datasets(), quick or {}, []

    @contextmanager
    def trying(*layers: Json, repeats: int = 2) -> Iterator[Computed]:
        settings = {name: value for layer in layers for name, value in layer.items()}
        settings |= {"repeats": repeats} if lab.training else {}
        with noting(f"check_lab was trying {lab.id} with the settings {settings}."):
            yield compute(lab, settings, datasets=datasets, trainer=trainer)

    _check_settings(lab, datasets)
    for variant in variants:
        with trying(variant, short) as run:
            runs.append(run)
            if lab.training:
                trials.check_plan(lab, variant, datasets)
                trials.check_purity(run)
                trials.check_repeats_differ(run)
                trials.check_export(run)
            pages.check_page(run)
            pages.check_stored(run)
            pages.check_probe(run)
            if len(runs) == 1:
                pages.check_stages(run)
                if lab.training:
                    trials.check_replay(run)
        if lab.training:
            with (
                trying(variant, short, {"seed": 0}, repeats=1) as first,
                trying(variant, short, {"seed": 1}, repeats=1) as second,
            ):
                pages.check_compared([first, second])
        if diverging:
            with trying(variant, short, diverging, repeats=1) as run:
                _check_diverged(run)
    for preset in lab.presets:
        with trying(preset.settings, short) as run:
            runs.append(run)
            pages.check_page(run)
            pages.check_stages(run)
    unseen = columns(lab).keys() - {name for run in runs for name in run.rows[0]}
    require(not unseen, f"No run has the columns {sorted(unseen)}. Remove them, or add a variant.")
    for change in _at_the_limits(lab, variants[0] | short, datasets) if limits else ():
        with trying(variants[0], short, change, repeats=1) as run:
            pages.check_page(run)
            pages.check_probe(run)
    return runs


def _check_settings(lab: Lab[Any], datasets: Datasets) -> None:
    try:
        check_declaration(lab, datasets)
    except ShiftlabError as error:
        raise LabError(str(error)) from None
    fields = schema(lab.settings)["properties"]
    for name, field in fields.items():
        require(
            field.get("description"),
            f"The setting {name} needs a label and a line of help. Declare it with kit.setting.",
        )
    main = [name for name, field in fields.items() if "x-main" in field]
    require(len(main) <= MOST_MAIN, f"At most {MOST_MAIN} settings are `main`, and not {main}.")


def _check_diverged(run: Computed) -> None:
    lost = [index for index, row in enumerate(run.rows) if row["diverged"]]
    require(lost, "No model diverged under the settings that were given as `diverging`.")
    score = run.experiment.arms.score
    accuracies = [name for name in run.rows[0] if name.endswith("_accuracy") or name == score]
    for row in run.rows:
        require(
            all(row[name] is None for name in accuracies) == row["diverged"],
            "A model that diverged has None for every accuracy, and no other model has.",
        )
    require(
        DIVERGED(count=len(lost), total=len(run.rows)) in run.analysis.findings[:2],
        "The findings must start by saying that models diverged.",
    )
    pages.drawn(run)
    with noting("Every model that was trained so far had diverged."):
        pages.drawn(run.part(lost))


def _ends(field: Json) -> list[Any]:
    if "anyOf" in field:
        return [value for shape in field["anyOf"] for value in _ends(shape)]
    if field.get("type") == "array":
        return [[value] for value in _ends(field["items"])]
    if field.get("type") == "boolean":
        return [False, True]
    return field.get("enum") or [field[end] for end in ("minimum", "maximum") if end in field]


def _at_the_limits(lab: Lab[Any], settings: Json, datasets: Datasets) -> Iterator[Json]:
    """Each change of one setting to an end of its range that a visitor would not be refused."""
    for name, field in schema(lab.settings)["properties"].items():
        for value in _ends(field) if name not in ("repeats", "seed") else ():
            try:
                request(lab, settings | {name: value}, datasets)
            except SettingsError:
                continue
            yield {name: value}
