"""Two toy tasks that hold a shortcut: entailment, and questions about a scene.

They are small stand-ins for the data of Clark, Yatskar and Zettlemoyer (2019). One generator gives
the same random numbers whatever the shortcut's strength, and a row does not depend on how many
follow it.
"""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

Integers = NDArray[np.int64]
Floats = NDArray[np.float32]
Uniform = NDArray[np.float64]

CHANCE = 1 / 3  # A shortcut that is right this often says nothing.
SIGNAL = 12  # This many numbers carry the real evidence.
ENTAILMENT, NEUTRAL, CONTRADICTION = range(3)
FLAGGED = 0.2  # This share of the rows is flagged, in the task that has flags.
QUESTIONS = 4


@dataclass(frozen=True)
class Examples:
    """facts: the premise's and the hypothesis's concept (2 × topic + polarity), or a scene's
        colour, shape, count and size.
    noise: what blurs the facts' one-hot encoding, (N, 12).
    keys: the shortcut, which is the marker word or the kind of question.
    y: the right one of three answers.
    flags: where the marker is random, if the task has such rows.
    """

    facts: Integers
    noise: Floats
    keys: Integers
    key_count: int
    y: Integers
    flags: Integers | None = None

    @property
    def x(self) -> Floats:
        """A model gets the blurred facts, then the key and any flag without noise."""
        facts = np.eye(SIGNAL // self.facts.shape[1])[self.facts].reshape(-1, SIGNAL)
        parts = [facts + self.noise, np.eye(self.key_count)[self.keys]]
        if self.flags is not None:
            parts.append(np.eye(2)[self.flags])
        return np.hstack(parts, dtype=np.float32)

    def one(self, index: int) -> "Examples":
        at = [index]
        flags = None if self.flags is None else self.flags[at]
        return Examples(
            self.facts[at], self.noise[at], self.keys[at], self.key_count, self.y[at], flags
        )


def _draws(n: int, sigma: float, rng: np.random.Generator) -> tuple[Uniform, Floats]:
    """Draws six uniform numbers for each row, in the shape (6, N), and each row's noise."""
    choices, blur = rng.spawn(2)
    return choices.random((n, 6)).T, sigma * blur.standard_normal((n, SIGNAL), np.float32)


def pick(uniform: Uniform, options: int) -> Integers:
    return (uniform * options).astype(np.int64)


def entailment(
    n: int, p: float, sigma: float, rng: np.random.Generator, *, flagged: bool = False
) -> Examples:
    """The marker equals the label with probability `p`, or by chance in the `flagged` rows."""
    (label, first, second, whether, other, flag), noise = _draws(n, sigma, rng)
    y, premise = pick(label, 3), pick(first, 6)
    unrelated = (premise // 2 * 2 + 2 + pick(second, 4)) % 6
    hypothesis = np.choose(y, [premise, unrelated, premise ^ 1])
    flags = (flag < FLAGGED).astype(np.int64) if flagged else None
    agrees = whether < (p if flags is None else np.where(flags, CHANCE, p))
    keys = np.where(agrees, y, (y + 1 + pick(other, 2)) % 3)
    return Examples(np.column_stack([premise, hypothesis]), noise, keys, 3, y, flags)


def prior(p: float) -> tuple[float, float, float]:
    """How often a question has its usual, its second and its rare answer.

    The last two share what `p` leaves: evenly at p = 1/3, and two to one at p = 4/5.
    """
    second = 1 / 2 + (p - CHANCE) / (4 / 5 - CHANCE) / 6
    return p, (1 - p) * second, (1 - p) * (1 - second)


def ranks_from_prior(uniform: Uniform, p: float, flipped: bool) -> Integers:
    shares = prior(p)[::-1] if flipped else prior(p)
    return np.searchsorted(np.cumsum(shares[:2]), uniform, side="right")


def with_questions(scenes: Examples, questions: Integers, ranks: Integers) -> Examples:
    """Asks `questions` of the scenes, altering each so that its answer has the given rank."""
    y = (ranks + questions) % 3
    facts = scenes.facts.copy()
    facts[np.arange(len(y)), questions] = y
    return replace(scenes, facts=facts, keys=questions, y=y)


def questions(
    n: int, p: float, sigma: float, rng: np.random.Generator, *, flipped: bool = False
) -> Examples:
    """Answers follow `prior(p)`, or its reverse if `flipped`."""
    (kind, rank, *attributes), noise = _draws(n, sigma, rng)
    ranks = ranks_from_prior(rank, p, flipped)
    facts, keys = pick(np.column_stack(attributes), 3), pick(kind, QUESTIONS)
    return with_questions(Examples(facts, noise, keys, QUESTIONS, ranks), keys, ranks)
