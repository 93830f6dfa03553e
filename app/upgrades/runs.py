"""A stored run's body in format 1, as format 2 has it.

Format 1 grew over several versions, so a body may have any part of today's shape already. Nothing
that a run shows is changed or removed, and a score that it never measured is not made up.
"""

from collections.abc import Callable, Iterator

from ..kit.intervals import as_json
from ..kit.series import Series
from ..kit.trial import Json

_NO_COPIES = {"copies": 0, "copy_shift": 1, "copy_flips": 0}
# Each setting that a run may lack, with the value under which it was in effect made.
ADDED_SETTINGS: dict[str, Json] = {
    "line": {"ood_labels": "used"},
    "model-table": {"own_name": "", "own_id_accuracy": 0.0, "own_ood_accuracy": 0.0},
    "sample-size": {**_NO_COPIES, "label_noise": 0.0},
    "augmentation": {"label_noise": 0.0, "methods": ["shift_and_flip"]},
    "label-noise": {**_NO_COPIES, "train_size": 400, "methods": ["credible"]},
    "debias": {
        "bias_model": "known",
        "weak_inputs": 4,
        "dataset": "real_reviews",
        "train_source": "imdb",
        "test_source": "imdb",
        "planted_word": "Honestly",
    },
    "adversarial": {
        "attack": "pgd",
        "attack_epsilon": None,
        "attack_norm": "usual",
        "attack_steps": 20,
        "attack_restarts": 1,
        "train_source": "",
        "test_source": "",
        "trades_steps": 5,
        "trades_weights": [6.0],
    },
}


def upgraded_run(lab: str, body: Json) -> Json:
    """`body` is changed in place. Only a finished run has an analysis and recipes."""
    body.setdefault("analysis_revision", 1)
    _fill(body["params"], ADDED_SETTINGS.get(lab, {}))
    if analysis := body["analysis"]:
        analysis["folds"] = analysis.get("folds") or []
        if upgrade := _UPGRADES.get(lab):
            upgrade(body["params"], analysis, body["recipes"])
    return body


def _fill(stored: Json, missing: Json) -> None:
    stored |= missing | stored


def _line(params: Json, analysis: Json, recipes: list[Json]) -> None:
    for recipe in recipes:
        recipe["inputs"]["draw"].setdefault("stratified", False)
    rows = Series.of(analysis["rows"]).where(baseline=False)
    mixed = rows.filter(lambda row: row["model"] in params["mixture_models"])
    by_size = {str(n): dict(_heights(mixed.where(n_train=n))) for n in params["mixture_sizes"]}
    _fill(analysis["details"], {"agreement": None, "by_size": by_size})
    analysis["summary"].setdefault("not_ood", [])


def _heights(rows: Series) -> Iterator[tuple[str, Json]]:
    for mixture, own in rows.by("mixture").items():
        if height := as_json(own.estimate("effective_robustness")):
            yield mixture, height


def _digits(params: Json, analysis: Json, recipes: list[Json]) -> None:
    for inputs in (recipe["inputs"] for recipe in recipes):
        if "source" in inputs:
            inputs["draw"] = inputs.pop("source")


def _augmentation(params: Json, analysis: Json, recipes: list[Json]) -> None:
    _digits(params, analysis, recipes)
    for arm in [*analysis["rows"], *analysis["summary"]["by_recipe"]]:
        is_plain = (arm["copies"], arm["shift"], arm["flips"]) == (1, 0, 0)
        arm.setdefault("method", "none" if is_plain else "shift_and_flip")


def _label_noise(params: Json, analysis: Json, recipes: list[Json]) -> None:
    _digits(params, analysis, recipes)
    for arm in [*analysis["rows"], *analysis["summary"]["by_rate"]]:
        arm.setdefault("method", "credible" if arm["cleaned"] else "none")
    for inputs in (recipe["inputs"] for recipe in recipes):
        inputs.setdefault("cleaner", "none" if inputs["threshold"] is None else "credible")


def _debias(params: Json, analysis: Json, recipes: list[Json]) -> None:
    for recipe in recipes:
        recipe["inputs"].setdefault("stratified", False)
    _fill(analysis["summary"], {"weak_model": None, "chance": None, "audit": None, "cues": []})


def _adversarial(params: Json, analysis: Json, recipes: list[Json]) -> None:
    for recipe in recipes:
        _fill(recipe["inputs"], {"turns": [30], "stratified": recipe["revision"] > 1})
    # The checklist and the curves over the radius were made with a quick attack.
    analysis["details"].setdefault("attack", "fgsm" if params["attack"] == "fgsm" else "pgd")
    for row in analysis["rows"]:
        row.setdefault("attack", params["attack"])
    for scores in [*analysis["rows"], *analysis["summary"]["by_method"].values()]:
        if "source_b_accuracy" in scores:
            scores.setdefault("ood_accuracy", scores["source_b_accuracy"])


_UPGRADES: dict[str, Callable[[Json, Json, list[Json]], None]] = {
    "line": _line,
    "sample-size": _digits,
    "augmentation": _augmentation,
    "label-noise": _label_noise,
    "debias": _debias,
    "adversarial": _adversarial,
}
