"""What is stored of a run: means over the repeats, priors, gates and a few examples."""

from collections.abc import Sequence
from dataclasses import asdict
from functools import lru_cache
from math import ceil

import numpy as np

from ...data.datasets import Datasets
from ...i18n import N_, _
from ...labkit.experiment import Analysis, Measure, Result, Trained
from ...labkit.spread import estimate
from ...labkit.trial import Json
from ...ml.debiasing.bias_only import counts
from ...ml.losses import accuracy
from .findings import findings
from .plan import data
from .series import BALANCED, ID, OOD, Series, best, by_weight, find, highest, series
from .settings import DebiasSettings
from .specimens import specimen
from .tasks import TEST_SIZE, TESTS, Data
from .trial import SCORES, SPECIMENS

BINS, SAMPLES = 25, 4
MEASURES = {
    OOD: N_("Accuracy once the shortcut breaks: {method}"),
    ID: N_("Accuracy while the shortcut holds: {method}"),
    BALANCED: N_("Accuracy on the balanced test: {method}"),
}


@lru_cache(maxsize=256)  # a running run is summarised many times
def _stage_one(drawn: Data) -> tuple[dict[str, float], Json]:
    """The bias-only model's accuracies, and how often each key has each answer."""
    rows = {split: drawn.draw(split, TEST_SIZE) for split in TESTS}
    rows["train"] = drawn.draw("train", drawn.train_size)
    table = drawn.bias_only(rows["train"])[0]
    scores = {f"{s}_accuracy": accuracy(table[rows[s].keys], drawn.labels(rows[s])) for s in TESTS}
    seen = {s: counts(r.keys, r.y, (r.key_count, 3)) for s, r in rows.items()}
    return scores, seen


def _bias_only(params: DebiasSettings, repeats: Sequence[int]) -> tuple[Json, Json]:
    scores, seen = zip(*(_stage_one(data(params, repeat)) for repeat in repeats), strict=True)
    means = {column: estimate(found[column] for found in scores) for column in scores[0]}
    priors = {}
    for split in ("train", "ood"):
        total = np.sum([found[split] for found in seen], axis=0)
        priors[split] = (total / total.sum(axis=1, keepdims=True).clip(1)).round(4).tolist()
    return {column: asdict(mean) for column, mean in means.items() if mean}, priors


def _gates(everything: Sequence[Series], trained: Sequence[Trained]) -> Json:
    """Histograms on shared bins, pooled over the repeats."""
    pooled = {
        one.id: {
            group: np.concatenate([trained[i].details["gates"][group] for i in one.indices])
            for group in trained[one.indices[0]].details["gates"]
        }
        for one in everything
        if one.method.gated
    }
    if not pooled:
        return {}
    widest = max(np.quantile(groups["mean"], 0.995) for groups in pooled.values())
    top = max(2, ceil(2 * widest) / 2)
    edges = np.linspace(0, top, BINS + 1)
    shares = {
        key: {
            group: (np.histogram(gates.clip(0, top), edges)[0] / len(gates)).round(4).tolist()
            for group, gates in groups.items()
        }
        for key, groups in pooled.items()
    }
    return {"edges": edges.round(4).tolist(), "shares": shares}


def _samples(drawn: Data, split: str) -> list[Json]:
    """The first row of each kind, and then whichever come first."""
    rows = drawn.draw(split, min(SPECIMENS, drawn.train_size))
    kinds = rows.keys if drawn.task == "vqa" else rows.y
    if rows.flags is not None:
        kinds = np.where(rows.flags, 3, kinds)
    firsts = np.unique(kinds, return_index=True)[1].tolist()
    chosen = list(dict.fromkeys([*firsts, *range(SAMPLES)]))[:SAMPLES]
    return [specimen(drawn, rows, index) for index in chosen]


def _compared(params: DebiasSettings, present: Sequence[Series]) -> tuple[Series, Series]:
    """The two models that the headline is about: the one to start from, and the one to look at."""
    gated, mixing = list(by_weight(present).values()), [one for one in present if one.method.mixes]
    if params.focus != "accuracy" and len(gated) > 1:
        fairest = highest(gated, BALANCED)
        overshoots = params.focus == "penalty" and fairest is not gated[-1]
        return fairest if overshoots else gated[0], gated[-1]
    top = best(mixing) or best(present) or present[-1]
    if params.shared_answers and mixing:
        top = highest(mixing, "off_topic")
    return find(present, "none") or present[0], top


def _featured(
    params: DebiasSettings, everything: Sequence[Series], trained: Sequence[Trained]
) -> Json:
    """The OOD example, of the first few, that best shows how the two compared models differ."""
    repeat = min(one.rows[0]["repeat"] for one in everything)
    pair = _compared(params, [one for one in everything if one.rows[0]["repeat"] == repeat])
    base, top = (trained[one.indices[0]].details["opinions"] for one in pair)
    drawn = data(params, repeat)
    rows = drawn.draw("ood", SPECIMENS)
    labels = drawn.labels(rows)

    # The example goes the way that the balanced test does, whether that is a gain or a loss.
    sign = -1 if pair[1].mean(BALANCED) < pair[0].mean(BALANCED) else 1

    def contrast(index: int) -> float:
        return sign * float(top["main"][index][labels[index]] - base["main"][index][labels[index]])

    index = max(range(SPECIMENS), key=contrast)
    return {
        "pair": list(dict.fromkeys(one.indices[0] for one in pair)),
        "index": index,
        "specimen": specimen(drawn, rows, index) | {"label": int(labels[index])},
        "base": base["main"][index],
        "top": {name: values[index] for name, values in top.items()},
    }


def summarise(params: DebiasSettings, trained: Sequence[Trained], datasets: Datasets) -> Analysis:
    rows = [model.row for model in trained]
    everything = series(params, rows)
    bias_only, priors = _bias_only(params, sorted({row["repeat"] for row in rows}))
    by_method = {
        one.id: {c: asdict(one.estimate(c)) for c in SCORES if one.rows[0][c] is not None}
        for one in everything
    }
    summary: Json = {"bias_only": bias_only, "by_method": by_method, "chosen_weight": None}
    if len(gated := list(by_weight(everything).values())) > 1:
        chosen = {split: highest(gated, f"{split}_accuracy").weight or 0.0 for split in TESTS}
        summary["chosen_weight"] = chosen
    details = {
        "priors": priors,
        "samples": {split: _samples(data(params, 0), split) for split in ("train", "ood")},
        "gates": _gates(everything, trained),
        "featured": _featured(params, everything, trained) if everything else None,
    }
    return Analysis(rows, summary, findings(params, everything, bias_only), details)


def measures(result: Result[DebiasSettings]) -> list[Measure]:
    everything = series(result.params, result.rows)
    columns = [OOD]
    if len(everything) <= 3:  # a sweep has room for more curves
        columns += [ID, BALANCED] if result.params.task == "vqa" else [ID]
    return [
        Measure(
            f"{one.id}.{column}", _(MEASURES[column]).format(method=one.name), one.estimate(column)
        )
        for column in columns
        for one in everything
    ]
