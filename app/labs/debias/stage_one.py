"""What one repeat's data and bias-only models show, before any main model is trained."""

from dataclasses import dataclass
from threading import Lock
from typing import TypedDict

import numpy as np
from cachetools import LRUCache, cached

from ...data.content import Content
from ...data.datasets import Datasets
from ...kit.class_shares import chance
from ...kit.corpus import fit_to_show
from ...ml.arrays import Array, Labels
from ...ml.debiasing.bias_only import counts
from ...ml.losses import accuracy, one_hot
from .names import number_inputs
from .tasks import TESTS, WORDED, AnyExample, Data, Rows
from .trial import CANDIDATES

SAMPLES, LISTED = 4, 6


class Cue(TypedDict):
    """One of the weak model's inputs, as a `texts.Input`, or the known bias as the kind "known".

    answer: the output that the input goes with most in training.
    train, test: its correlation with the right answer there, and where the shortcut says nothing.
    """

    kind: str
    word: str
    place: int
    answer: int | None
    train: float
    test: float


@dataclass(frozen=True)
class StageOne:
    """known, weak: the accuracies of the table, and of the weak model if there is one.
    chance: the accuracies of always giving each test's commonest answer.
    cut: the share of the tests' texts that are longer than a model reads.
    cues: what the weak model leans on, most first, and then the known bias.
    seen: for each split, how often each key has each answer.
    candidates: the first rows of the OOD test.
    """

    known: dict[str, float]
    weak: dict[str, float]
    chance: dict[str, float]
    cut: float
    cues: list[Cue]
    seen: dict[str, Labels]
    samples: dict[str, list[AnyExample]]
    candidates: list[AnyExample]


def _correlation(a: Array, b: Array) -> float:
    """Between two columns, or between two matrices column by column, pooled."""
    a, b = a - a.mean(axis=0), b - b.mean(axis=0)
    return round(float((a * b).sum() / np.sqrt((a * a).sum() * (b * b).sum() + 1e-9)), 3)


def _cues(
    drawn: Data, weak: Array, known: Array, rows: dict[str, Rows], content: Content | None
) -> list[Cue]:
    both = rows["train"], rows["ood" if drawn.unplanted else "balanced"]
    x, Y = [one.x for one in both], [one_hot(drawn.labels(one), drawn.classes) for one in both]
    inputs = drawn.reader(content).inputs if drawn.task in WORDED else number_inputs(drawn.task)
    # An input matters by how far it moves the logits apart, as it varies from row to row.
    reach = np.ptp(weak[:-1], axis=1) * x[0].std(axis=0)
    used = [i for i in np.argsort(-reach, kind="stable") if reach[i] > 0]
    cues = []
    for i in [i for i in used if fit_to_show(drawn.dataset, inputs[i].word)][:LISTED]:
        answer = int(np.argmax([_correlation(x[0][:, i], column) for column in Y[0].T]))
        train, test = (_correlation(x[s][:, i], Y[s][:, answer]) for s in range(2))
        kind, word, place = inputs[i]
        cues.append(Cue(kind=kind, word=word, place=place, answer=answer, train=train, test=test))
    if not drawn.unplanted:
        train, test = (_correlation(known[both[s].keys], Y[s]) for s in range(2))
        cues.append(Cue(kind="known", word="", place=0, answer=None, train=train, test=test))
    return cues


def _samples(drawn: Data, rows: Rows, examples: list[AnyExample]) -> list[AnyExample]:
    """The first row of each kind, and then whichever come first."""
    kinds = rows.keys if drawn.task == "vqa" else rows.y
    if rows.flags is not None:
        kinds = np.where(rows.flags, 3, kinds)
    firsts = np.unique(kinds, return_index=True)[1].tolist()
    return [examples[i] for i in list(dict.fromkeys([*firsts, *range(len(examples))]))[:SAMPLES]]


# A run is summarised many times while it trains. An upload's id determines its texts.
@cached(LRUCache(128), key=lambda drawn, datasets: drawn, lock=Lock())
def stage_one(drawn: Data, datasets: Datasets) -> StageOne:
    content = datasets.content(drawn.dataset) if drawn.dataset else None
    rows = drawn.tests(content) | {"train": drawn.draw("train", drawn.train_size, content)}

    def scores(model: Data, table: Array) -> dict[str, float]:
        b = {split: model.bias(table, rows[split]) for split in TESTS}
        return {f"{s}_accuracy": accuracy(b[s], drawn.labels(rows[s])) for s in TESTS}

    is_learned = drawn.bias_model == "learned"
    told = drawn.with_known_bias() if is_learned else drawn
    known, weak_scores, cues = told.bias_only(rows["train"])[0], {}, []
    if is_learned:
        weak, balanced = drawn.bias_only(rows["train"])[0], rows["balanced"]
        agreement = accuracy(drawn.bias(weak, balanced), known[balanced.keys].argmax(axis=1))
        weak_scores = scores(drawn, weak) | {"agreement": agreement}
        cues = _cues(drawn, weak, known, rows, content)

    sizes = {"train": min(CANDIDATES, drawn.train_size), "ood": CANDIDATES}
    firsts = {split: drawn.draw(split, n, content) for split, n in sizes.items()}
    examples = {split: drawn.examples(some, content) for split, some in firsts.items()}
    return StageOne(
        scores(told, known),
        weak_scores,
        {f"{split}_accuracy": chance(rows[split].y) for split in TESTS},
        drawn.reader(content).cut if content else 0,
        cues,
        {s: counts(r.keys, r.y, (r.key_count, drawn.answers)) for s, r in rows.items()},
        {split: _samples(drawn, firsts[split], examples[split]) for split in firsts},
        examples["ood"],
    )
