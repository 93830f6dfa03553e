"""The twins of the attacks that judge, and of what they are made of."""

from typing import Any

import numpy as np

from ...ml.adversarial import attacks, stronger_attacks
from ...ml.adversarial.attacks import PGD_PATH, PGD_STEPS, Target
from ...ml.adversarial.ball import Ball
from ...ml.arrays import Array, Labels
from .common import BLOCK, F32, NO_LABELS, K, is_matrix, room_for, twin_of
from .defences import climbed, is_plain, is_plain_linf, problem


@twin_of(stronger_attacks.margin_gradient)
def margin_gradient(target: Target, delta: Array | None, wrong: Labels) -> Any:
    model: Any = target.model
    clean = target.clean
    if not is_plain(target) or not is_matrix(clean.features):
        return NotImplemented
    given = *problem(model, clean, delta, target.labels), np.ascontiguousarray(wrong)
    W_T, g = model.first_weights_transposed(clean), np.empty(clean.features.shape, F32)
    return (
        clean.unpool(g)
        if K.attack_gradient((*given, W_T, room_for(model.net), g))
        else NotImplemented
    )


@twin_of(Target.loss_gradient)
def loss_gradient(self: Target, delta: Array | None = None) -> Any:
    return margin_gradient(self, delta, NO_LABELS)


@twin_of(Target.margin)
def margin(self: Target, delta: Array | None = None) -> Any:
    model: Any = self.model
    if not is_plain(self):
        return NotImplemented
    given, out = problem(model, self.clean, delta, self.labels), np.empty(len(self.labels), F32)
    return out if K.margins((*given, room_for(model.net), out)) else NotImplemented


@twin_of(attacks.pgd)
def pgd(target: Target, ball: Ball, *, steps: int = PGD_STEPS) -> Any:
    if not is_plain_linf(target, ball):
        return NotImplemented
    return climbed(target, ball, np.array([PGD_PATH / steps for _ in range(steps)], F32))


@twin_of(stronger_attacks.towards)
def towards(target: Target, ball: Ball, *, rank: int, steps: int) -> Any:
    if not is_plain_linf(target, ball):
        return NotImplemented
    wrong = np.argsort(-target.wrong_logits(target.logits()), axis=1)[:, rank].astype(np.int64)
    return climbed(
        target, ball, np.array([(1 - step / steps) ** 2 for step in range(steps)], F32), wrong
    )


@twin_of(stronger_attacks.keep_what_helps)
def keep_what_helps(target: Target, ball: Ball, delta: Array, signs: Array) -> Any:
    model: Any = target.model
    if not is_plain_linf(target, ball):
        return NotImplemented
    given = *problem(model, target.clean, delta, target.labels), 2 * ball.radius * signs
    room = room_for(model.net), np.empty(signs.shape[1], np.int64), np.empty((2, BLOCK), F32)
    return delta if K.random_search_linf((*given, ball.low, ball.high, *room)) else NotImplemented
