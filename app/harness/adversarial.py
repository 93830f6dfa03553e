"""Running an attack or a defence. Beside each is the function that makes its materials."""

from collections.abc import Iterator
from dataclasses import fields, replace
from typing import Any

import numpy as np

from ..ml.adversarial.attacks import Target, fgsm
from ..ml.adversarial.ball import Ball, TableBall
from ..ml.adversarial.batch import Batch
from ..ml.adversarial.inputs import Rows
from ..ml.adversarial.model import Output
from ..ml.adversarial.network_models import NetworkModel, TextModel, VectorModel
from ..ml.adversarial.norms import L2, L_INF, Norm
from ..ml.adversarial.training import Hyperparameters, train_with_defence
from ..ml.arrays import Array, Labels
from ..ml.network import Network
from ..ml.train import final_model
from .attempts import SHOWN, Attempt, Progress, curve, digits, watched
from .files import Materials, seed_of
from .slips import Function, _

NORMS = {norm.name: norm for norm in (L_INF, L2)}
WATCHED = 100  # This many training examples are attacked as training goes on.
MOSTLY = 0.8
_NUMBERS = [f.name for f in fields(Hyperparameters) if f.name not in ("defence", "norm", "ball")]


def _materials(
    kind: str, model: NetworkModel, rows: Rows, labels: Labels, **about: Any
) -> Materials:
    arrays = {"theta": model.theta, "rows": rows, "labels": labels}
    if isinstance(model, TextModel):
        arrays["frequency"], about["normalised"] = model.frequency, model.normalised
    else:
        assert isinstance(model, VectorModel)
        arrays["bounds"] = np.array(model.bounds, float)
    return Materials(kind, {"sizes": model.net.sizes, **about}, arrays)


def _model(materials: Materials) -> NetworkModel:
    about, arrays = materials.about, materials.arrays
    sizes, theta = tuple(about["sizes"]), arrays["theta"].copy()
    if "frequency" in arrays:
        return TextModel(sizes, theta, arrays["frequency"], about["normalised"])
    return VectorModel(Network.of(sizes, theta), tuple(arrays["bounds"].tolist()))


def _advice(target: Target, delta: Array, norm: Norm, radius: float) -> Iterator[str]:
    shares = norm.length(delta) / radius
    if np.mean(target.margin(delta) < target.margin()) > MOSTLY:
        yield _(
            "Your δ makes the model surer of the right answers, so it steps against the gradient. "
            "An attack goes up the loss: check the sign."
        )
    elif shares.max() > 1.05:
        wide = _("Your δ goes {share:.1f} times the radius. `ball.project(delta)` brings it back.")
        yield wide.format(share=shares.max())
    elif 0 < (usual := np.median(shares)) < 0.5:
        timid = _("Your δ uses only {share:.0%} of the radius. It may go all the way.")
        yield timid.format(share=usual)


def _answers(title: str, target: Target, delta: Array) -> list[dict[str, Any]]:
    labels, answers = target.labels[:SHOWN], target.logits(delta).argmax(axis=1)[:SHOWN]
    caption = _("{label}, read as {answer}")
    captions = [caption.format(label=y, answer=a) for y, a in zip(labels, answers, strict=True)]
    return digits(title, target.clean.x + delta, captions, (labels != answers).tolist())


def attack_materials(target: Target, ball: Ball) -> Materials:
    """An attack needs the right answers, so this test comes with its labels."""
    assert isinstance(target.model, NetworkModel)
    about = {"norm": ball.norm.name, "radius": ball.radius, "seed": seed_of(ball.rng)}
    return _materials("attack", target.model, target.rows, target.labels, **about)


def attack(function: Function, materials: Materials, progress: Progress) -> Attempt:
    about, arrays = materials.about, materials.arrays
    target = Target(_model(materials), arrays["rows"], arrays["labels"])
    norm, rng = NORMS[about["norm"]], np.random.default_rng(about["seed"])
    delta = function(target, Ball(target.clean, norm, about["radius"], rng))

    idle = _("Your δ is 0 everywhere, so nothing has been attacked yet.")
    warnings = [*_advice(target, delta, norm, about["radius"])] if delta.any() else [idle]
    along = {i / 10: target.evaluate(i / 10 * delta).robust_accuracy for i in range(11)}
    pictures = _answers(_("Your attacked digits"), target, delta) or [
        curve(_("Along your attack"), _("Share of your δ"), _("Share answered rightly"), along)
    ]
    return Attempt({"delta": delta}, warnings, pictures)


def defence_materials(
    model: NetworkModel,
    rows: Rows,
    labels: Labels,
    hyper: Hyperparameters,
    rng: np.random.Generator,
) -> Materials:
    about = {"norm": hyper.norm.name, "on_table": hyper.ball is TableBall, "seed": seed_of(rng)}
    numbers = {name: getattr(hyper, name) for name in _NUMBERS}
    return _materials("defence", model, rows, labels, numbers=numbers, **about)


def _last_attack(
    model: NetworkModel, rows: Rows, labels: Labels, hyper: Hyperparameters
) -> tuple[Target, Array] | None:
    """Let the defence make one more update, on a copy, to see the last δ that it tries."""
    tried: list[tuple[Target, Array]] = []

    class Overheard(Batch):
        def forward(self, delta: Array | None = None) -> Output:
            if isinstance(delta, np.ndarray) and delta.shape == self.ball.mask.shape:
                tried[:] = [(Target(model, self.rows, self.labels), delta.copy())]
            return super().forward(delta)

    def overheard(batches: Iterator[Batch]) -> Iterator[Array]:
        return hyper.defence(Overheard(b.context, b.rows, b.labels) for b in batches)

    copy, once = model.with_theta(model.theta.copy()), replace(hyper, defence=overheard, steps=1)
    final_model(train_with_defence(copy, rows, labels, once, np.random.default_rng(0)))
    return tried[0] if tried else None


def defence(function: Function, materials: Materials, progress: Progress) -> Attempt:
    about, rows, labels = materials.about, materials.arrays["rows"], materials.arrays["labels"]
    ball = TableBall if about["on_table"] else Ball
    hyper = Hyperparameters(function, NORMS[about["norm"]], ball=ball, **about["numbers"])
    model, rng = _model(materials), np.random.default_rng(about["seed"])
    seen = {}
    states = train_with_defence(model, rows, labels, hyper, rng)
    for state in watched(states, hyper.steps, progress):
        target = Target(model, rows[:WATCHED], labels[:WATCHED])
        seen[state.step] = target.attack(hyper.norm, hyper.radius, rng, fgsm)

    warnings, pictures = [], []
    if seen[hyper.steps].clean_loss > 2 * seen[0].clean_loss:
        warnings.append(
            _(
                "The loss rose during training. Yield the gradient itself: training subtracts it "
                "for you."
            )
        )
    if last := _last_attack(model, rows, labels, hyper):
        warnings += _advice(*last, hyper.norm, hyper.radius)
        pictures += _answers(_("The digits that your defence trains on"), *last)
    held: dict[float, float] = {step: result.robust_accuracy for step, result in seen.items()}
    title = _("Training examples under a one-step attack")
    pictures.append(curve(title, _("Steps taken"), _("Share answered rightly"), held))
    return Attempt({"theta": model.theta}, warnings, pictures)
