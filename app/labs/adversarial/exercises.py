"""Somebody's own attack on one of a run's models, and their own defence under its attack."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from ...data.content import Content
from ...data.datasets import Datasets
from ...errors import Refusal
from ...harness.adversarial import attack_materials, defence_materials
from ...harness.files import HandIn, Materials
from ...harness.returns import check_within
from ...i18n import _, phrase
from ...kit.entries import Scores
from ...kit.exercises import Exercise, Rivals, Task, share_of
from ...kit.parts import Trial
from ...kit.trial import Row, Weights
from ...ml.adversarial.attacks import PGD_STEPS, Target, fgsm
from ...ml.adversarial.ball import Ball
from .analysis import AdversarialResult, defences, without_twins
from .judging import attack, searched
from .methods import ATTACKS, DEFENCES, NORM_NAMES
from .plan import plan, seconds
from .tasks import AdversarialInputs, data_of, split, task_of, untrained
from .trial import hyperparameters

CLEAN, FGSM, PGD, ROBUST = "clean_accuracy", "fgsm_accuracy", "pgd_accuracy", "robust_accuracy"
DEFENCE_COLUMNS = ROBUST, CLEAN, PGD, FGSM, "ood_accuracy"
PGD_7_PASSES = 8.5

NO_RADIUS = phrase(
    "exercise.no-radius", "The radius is 0 in this run, so nothing may be moved. Raise ε above 0."
)


def _browser_seconds(inputs: AdversarialInputs, passes: float, examples: int) -> float:
    """Fitted to Pyodide's times on one 2.6 GHz core."""
    task = task_of(inputs.dataset)
    weights = sum(a * b for a, b in pairwise(task.sizes(inputs.hidden)))
    per_example = 2.5 * task.pass_seconds / task.batch_size + 2.7e-9 * weights
    return passes * (1.5e-4 + examples * per_example)


def _under_pgd(row: Row) -> float | None:
    """A run whose own attack is PGD has no other column for it."""
    found: float | None = row.get(PGD, row[ROBUST])
    return found


def _attack_task(
    result: AdversarialResult, row: int, trial: Trial[AdversarialInputs], datasets: Datasets
) -> Task[AdversarialInputs]:
    if not (inputs := trial.inputs).attack_radius:
        raise Refusal(409, NO_RADIUS())
    description = _(
        "Fool the model that was trained by “{method}”. Each test example may move by "
        "{radius:g} in the {norm} norm. The lower its accuracy, the better your attack."
    ).format(
        method=_(DEFENCES[inputs.method].label),
        radius=inputs.attack_radius,
        norm=_(NORM_NAMES[inputs.attack_norm.name]),
    )
    slowness = _browser_seconds(inputs, PGD_STEPS, 500)
    return Task(replace(trial, seconds=0.05), description, slowness, "hidden")


def _attacked(
    inputs: AdversarialInputs, content: Content | None, weights: Weights
) -> tuple[Target, Ball]:
    model = untrained(inputs, content).with_theta(weights["theta"])
    target = Target(model, *data_of(inputs, content).test)
    rng = inputs.stream("attack")
    return target, Ball(target.clean, inputs.attack_norm, inputs.attack_radius, rng)


def _to_attack(inputs: AdversarialInputs, content: Content | None, weights: Weights) -> Materials:
    return attack_materials(*_attacked(inputs, content, weights))


def _judge_attack(
    inputs: AdversarialInputs, content: Content | None, weights: Weights, hand_in: HandIn
) -> Scores:
    target, ball = _attacked(inputs, content, weights)
    delta = hand_in.array("delta", ball.mask.shape, np.float32)
    check_within(delta, ball)
    found = target.evaluate(delta)
    return {ROBUST: share_of(found.robust), CLEAN: share_of(found.correct)}


def _attacks(result: AdversarialResult, row: int) -> Rivals:
    scores = result.rows[row]
    known = {"fgsm": scores[FGSM], "pgd": _under_pgd(scores), scores["attack"]: scores[ROBUST]}
    named = {_(ATTACKS[id].label): accuracy for id, accuracy in known.items()}
    rows = {
        name: {ROBUST: value} for name, value in {_("No attack"): scores[CLEAN], **named}.items()
    }
    caption = _("Every attack meets the same model, trained by “{method}”, on the same test.")
    return Rivals([ROBUST], rows, caption.format(method=_(DEFENCES[scores["method"]].label)))


def _strongly_judged(inputs: AdversarialInputs) -> AdversarialInputs:
    """However weak the run's own attack is, this one has at least the usual effort."""
    strong = {"attack": "strong", "steps": max(inputs.judge.steps, PGD_STEPS), "checks": False}
    return inputs.model_copy(update={"judge": inputs.judge.model_copy(update=strong)})


def _defence_task(
    result: AdversarialResult, row: int, trial: Trial[AdversarialInputs], datasets: Datasets
) -> Task[AdversarialInputs]:
    """It trains as PGD would. The row's own method may ignore ε and other settings."""
    if not (result.params.epsilon and trial.inputs.attack_radius):
        raise Refusal(409, NO_RADIUS())
    trials = plan(result.params.model_copy(update={"methods": ["pgd"]}), datasets)
    like = next(one for one in trials if one.inputs.repeat == trial.inputs.repeat)
    inputs = like.inputs
    description = _(
        "Train a model in {updates:,} updates, with a radius of {radius:g}. The server then "
        "attacks it with the worst of four attacks. The higher its accuracy, the better."
    ).format(updates=inputs.updates, radius=inputs.epsilon)
    judging = seconds(_strongly_judged(inputs).model_copy(update={"updates": 0}), None)
    batch_size = task_of(inputs.dataset).batch_size
    slowness = _browser_seconds(inputs, PGD_7_PASSES * inputs.updates, batch_size)
    return Task(replace(like, seconds=judging), description, slowness, "updates")


def _to_defend(inputs: AdversarialInputs, content: Content | None, weights: Weights) -> Materials:
    model, (rows, labels) = untrained(inputs, content), split(inputs, content)[0]
    hyper, rng = hyperparameters(inputs), inputs.stream("training")
    return defence_materials(model, rows, labels, hyper, rng)


def _judge_defence(
    inputs: AdversarialInputs, content: Content | None, weights: Weights, hand_in: HandIn
) -> Scores:
    start, data = untrained(inputs, content), data_of(inputs, content)
    model = start.with_theta(hand_in.array("theta", start.theta.shape, np.float32))
    target, shifted = Target(model, *data.test), Target(model, *data.shifted)
    if not (np.isfinite(target.logits()).all() and np.isfinite(target.loss_gradient()).all()):
        return dict.fromkeys(DEFENCE_COLUMNS)
    strong = attack(_strongly_judged(inputs), target)
    hits = (
        strong.robust,
        strong.correct,
        attack(inputs, target, name="pgd").robust,
        searched(inputs, target, fgsm).robust,
        shifted.logits().argmax(axis=1) == shifted.labels,
    )
    return dict(zip(DEFENCE_COLUMNS, map(share_of, hits), strict=True))


def _defences(result: AdversarialResult, row: int) -> Rivals:
    params, repeat = result.params, result.rows[row]["repeat"]
    arms = without_twins(defences(params, [one for one in result.rows if one["repeat"] == repeat]))
    rows = {arm.counted_name: arm.first | {PGD: _under_pgd(arm.first)} for arm in arms}
    caption = _("All have the same data, initial weights, updates and attack, from one repeat.")
    if params.attack == "strong" and params.attack_steps >= PGD_STEPS:
        return Rivals([ROBUST, CLEAN], rows, caption)
    weaker = _("This run does not use the full strong attack, so all are compared under PGD.")
    return Rivals([PGD, CLEAN], rows, f"{caption} {weaker}")


EXERCISES = {
    "attack": Exercise(
        (ROBUST, CLEAN),
        _attack_task,
        _to_attack,
        _judge_attack,
        _attacks,
        on_model=True,
        lower_is_better=True,
    ),
    "defence": Exercise(DEFENCE_COLUMNS, _defence_task, _to_defend, _judge_defence, _defences),
}
