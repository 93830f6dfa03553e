"""Watching a model learn while a fresh attack is made on it at every frame."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from ...data.content import Content
from ...i18n import _
from ...kit.replay import (
    CurveChart,
    DecisionBoundary,
    Dots,
    Frame,
    Image,
    ImageSet,
    Layout,
    Observation,
    Panel,
    Replay,
    classified,
    right_answers,
    sampled,
)
from ...kit.trial import Row, rounded
from ...ml.adversarial.attacks import Target
from ...ml.adversarial.batch import PassCounts
from ...ml.adversarial.norms import L_INF
from ...ml.arrays import Array
from ...ml.losses import accuracy
from .evaluation import PLANE_POINTS, PLANE_X, PLANE_Y, margins
from .judging import quick_attack
from .settings import AdversarialSettings
from .tasks import AdversarialInputs, Judge, split
from .trial import training_states

DIGITS, DOTS = 4, 100


def _digits(inputs: AdversarialInputs, test: Target, delta: Array) -> Frame:
    x, change, labels = test.clean.x[:DIGITS], delta[:DIGITS], test.labels[:DIGITS]
    largest = inputs.attack_radius if inputs.attack_norm is L_INF else np.abs(change).max()
    magnified = rounded(change / (largest or 1), 2)
    return {
        "clean": classified(x, labels, test.logits()[:DIGITS]),
        "perturbation": ImageSet(list(map(Image, magnified, labels.tolist()))),
        "attacked": classified(x + change, labels, test.logits(delta)[:DIGITS]),
    }


def _reviews(inputs: AdversarialInputs, test: Target, delta: Array) -> Frame:
    groups = [right_answers(test.logits(d)[:DOTS], test.labels[:DOTS]) for d in (None, delta)]
    return {"answers": Dots(groups)}


def _moons(inputs: AdversarialInputs, test: Target, delta: Array) -> Frame:
    points, labels = (part[:PLANE_POINTS] for part in split(inputs)[0])
    target = Target(test.model, points[: len(labels)], labels)
    answers = [target.logits(d).argmax(axis=1) for d in (None, quick_attack(inputs, target).delta)]
    grid = margins(test.model, PLANE_X, PLANE_Y).tolist()
    plane = DecisionBoundary(
        x=(float(PLANE_X[0]), float(PLANE_X[-1])),
        y=(float(PLANE_Y[0]), float(PLANE_Y[-1])),
        # Two significant digits place the boundary well, however large the margins have grown.
        margins=[[float(f"{margin:.2g}") for margin in row] for row in grid],
        points=rounded(points, 2),
        labels=labels.tolist() + [None] * (len(points) - len(labels)),
        fooled=np.flatnonzero(np.not_equal(answers, labels).any(axis=0)).tolist(),
        radius=inputs.attack_radius,
    )
    return {"boundary": plane}


FRAMES: dict[str, Callable[[AdversarialInputs, Target, Array], Frame]] = {
    "handwritten": _digits,
    "moons": _moons,
}


def _attacked_curves(judge: Judge) -> tuple[str, str]:
    """Only a curve that ends at a row's own score may have that column's name."""
    if judge.quick == judge:
        return "robust_accuracy", "adversarial_loss"
    return "quick_robust_accuracy", "quick_adversarial_loss"


def observe(inputs: AdversarialInputs, content: Content | None) -> Iterator[Observation]:
    (rows, labels), test_set = split(inputs, content)
    robust, loss = _attacked_curves(inputs.judge)
    frame = FRAMES.get(inputs.dataset, _reviews)
    for state in sampled(training_states(inputs, content, PassCounts()), inputs.updates):
        test, train = (
            Target(state.model, *test_set),
            Target(state.model, rows[: len(labels)], labels),
        )
        attacked = quick_attack(inputs, test)
        scores = {
            "train_accuracy": accuracy(train.logits(), labels),
            "clean_accuracy": attacked.clean_accuracy,
            robust: attacked.robust_accuracy,
            "clean_loss": round(attacked.clean_loss, 6),
            loss: round(attacked.adversarial_loss, 6),
        }
        yield Observation(state.step, scores, frame(inputs, test, attacked.delta))


def layout(params: AdversarialSettings, rows: Sequence[Row]) -> Layout:
    robust, loss = _attacked_curves(params.judge)
    quick = params.judge.quick != params.judge
    accuracies = {
        robust: _("Accuracy under a quick attack") if quick else _("Accuracy under attack"),
        "clean_accuracy": _("Clean accuracy"),
        "train_accuracy": _("Training accuracy"),
    }
    losses = {
        loss: _("Loss under a quick attack") if quick else _("Loss under attack"),
        "clean_loss": _("Clean loss"),
    }
    fresh = _("At every step shown, the attack is made afresh for the model as it is then.")
    if quick:
        fresh += " " + _("These curves use a quicker attack than the run's own.")
    return Layout(
        [
            CurveChart(_("Accuracy"), accuracies, caption=fresh),
            CurveChart(_("Loss"), losses, "number", fresh),
        ],
        {
            "clean": Panel(_("Test digits, with the model's answer and how sure it is")),
            "perturbation": Panel(_("The attack, magnified: blue adds ink, orange removes it")),
            "attacked": Panel(_("The attacked digits")),
            "answers": Panel(
                _("Probability given to the right answer"),
                _("Each dot is a test review. Left of 50%, the model gets it wrong."),
                [_("Clean"), _("Under attack")],
            ),
            "boundary": Panel(
                _("The boundary between the model's two answers"),
                _(
                    "An attack may move a point anywhere within a circle of radius ε. A ring marks "
                    "each training point that can end up on the wrong side."
                ),
            ),
        },
    )


REPLAY = Replay(observe, layout)
