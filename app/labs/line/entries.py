"""Somebody's own classifier: the texts that it gets, and its place beside the line."""

from dataclasses import replace
from math import hypot

import numpy as np

from ...data.content import Content, without_model
from ...data.streams import stream
from ...kit.charts import Chart
from ...kit.corpus import REAL
from ...kit.entries import Entry, Exam, Marks, Scores, exam_of
from ...kit.intervals import Estimate, proportion
from ...kit.on_the_line import ID, OOD, ROBUSTNESS, Band, accuracies, fit_and_score
from ...kit.parts import OwnModels
from ...ml.line_fit import Axis, Line, Vector
from .analysis import LineResult, baseline, line_points
from .figures import figures
from .tasks import TOY, class_names, held_out, training_texts
from .trial import LineInputs

# The shares of the best model's errors that `if_leaked` goes by.
FEW_ERRORS, HARDLY_ANY_ERRORS, AS_MANY_ERRORS = 1 / 2, 1 / 3, 3 / 4


def _largest(result: LineResult) -> int:
    """A plan begins with the first repeat's models on the training source alone."""
    most = max(result.params.sizes)
    return next(index for index, row in enumerate(result.rows) if row["n_train"] == most)


def exam(inputs: LineInputs, content: Content | None) -> Exam:
    draw, table = inputs.draw, without_model(content)
    home, shifted = (held_out(draw, one, table) for one in (draw.train_source, draw.test_source))
    tests = {
        ID: (home.texts, home.labels),
        OOD: (shifted.texts, None if inputs.ood_labels == "hidden" else shifted.labels),
    }
    train = training_texts(draw, inputs.parts, table)
    rng, uploaded = stream(draw.seed, draw.repeat, "exam"), draw.dataset not in (TOY, REAL)
    return exam_of(class_names(table), train, tests, rng, uploaded=uploaded)


def _axis(result: LineResult) -> Axis:
    return Axis(result.params.scale, result.details["margin"])


def _band(result: LineResult, reaching: Vector) -> Band | None:
    """The line's band, as far as these (ID, OOD) pairs reach. The stored one may end too soon."""
    return fit_and_score(_axis(result), line_points(result.rows), reaching)[1]["band"]


def _robustness(result: LineResult, id: Estimate, ood: Estimate) -> Estimate | None:
    """The interval allows for the luck of both tests and for the line's band.

    On each side, the three margins add in quadrature (Zou and Donner's method, MOVER).
    """
    summary, axis = result.summary, _axis(result)
    if summary["slope"] is None or not (band := _band(result, np.array([[id.mean, ood.mean]]))):
        return None
    line = Line(axis, summary["slope"], summary["intercept"], summary["r2"])
    expected = float(line.predict(id.mean))
    by_id = np.sort(line.predict(np.array([id.low, id.high]))) - expected
    by_line = axis.accuracy([band["low"][0], band["high"][0]]) - expected
    by_ood, height = np.array([ood.low, ood.high]) - ood.mean, ood.mean - expected
    below, above = hypot(by_ood[0], by_id[1], by_line[1]), hypot(by_ood[1], by_id[0], by_line[0])
    return Estimate(height, height - below, height + above)


def score(result: LineResult, marks: Marks) -> Scores:
    tested = {column: proportion(int(hits.sum()), len(hits)) for column, hits in marks.items()}
    return with_height(result, {ID: tested[ID], OOD: tested.get(OOD)})


def with_height(result: LineResult, scores: Scores) -> Scores:
    id, ood = scores[ID], scores[OOD]
    return scores | {ROBUSTNESS: _robustness(result, id, ood) if id and ood else None}


def if_leaked(result: LineResult, scores: Scores) -> Scores | None:
    """A table's tests are rows of a file that its owner may well have trained on.

    Such a model makes far fewer errors than the line's best on the ID test and on that alone, or
    else hardly any on either test. The made-up reviews are drawn afresh, and cannot be known.
    """
    rivals = baseline(result.rows).where(repeat=0)
    if result.params.dataset == TOY or not rivals:
        return None
    best, id, ood = max(rivals, key=lambda row: row[ID]), scores[ID], scores[OOD]

    def errs_less(score: Estimate | None, rival: float, share: float) -> bool:
        return bool(score and (score.low or 0) > rival and 1 - score.mean <= share * (1 - rival))

    only_at_home = not ood or 1 - ood.mean > AS_MANY_ERRORS * (1 - best[OOD])
    leaked = errs_less(id, best[ID], FEW_ERRORS if only_at_home else HARDLY_ANY_ERRORS)
    leaked |= errs_less(ood, max(best[ID], best[OOD] or 0), HARDLY_ANY_ERRORS)
    return scores | {ROBUSTNESS: None} if leaked else None


def _figures(result: LineResult, entry: Entry) -> list[Chart]:
    id, ood = entry.scores[ID], entry.scores[OOD]
    if id and ood and result.details["band"]:
        band = _band(result, np.vstack([accuracies(result.rows), [id.mean, ood.mean]]))
        result = replace(result, details={**result.details, "band": band})
    return figures(result, entry)


OWN_MODELS = OwnModels(
    _largest,
    exam,
    score,
    _figures,
    {"baseline": False, "repeat": 0},
    (ID, OOD, ROBUSTNESS),
    if_leaked,
    with_height,
)
