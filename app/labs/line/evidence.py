"""A run's differences, each judged once for the summary, the charts and the findings alike."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from operator import itemgetter

from ...kit.class_shares import ID_BALANCED
from ...kit.comparisons import SMALLEST_EFFECT, Comparison, Differences, compare
from ...kit.on_the_line import ID, NOTABLE, OOD, ROBUSTNESS
from ...kit.series import Series
from ...kit.trial import Row

# Models have skill if they are clearly the first of these above chance, or the second in any case.
LEAST_SKILL, PLAIN_SKILL = 0.05, 0.1
SMALLEST_SHIFT = 0.03  # A smaller difference between two sources' tests is put down to luck.
# Rows that agree in these differ only in the sources of their training texts.
SETUP = itemgetter("repeat", "model", "n_train")


def most_like(rows: Series, candidates: Series) -> Series:
    """Under the index of each row, the candidate of its repeat that is most like it.

    That is the same kind of model at the same size, if there is one.
    """
    same, by_repeat = {SETUP(row): row for row in candidates}, candidates.by("repeat")

    def likest(row: Row) -> Row | None:
        def unlikeness(other: Row) -> tuple[bool, bool, int]:
            surplus = other["n_train"] - row["n_train"]
            return other["model"] != row["model"], surplus < 0, abs(surplus)

        others = by_repeat.get(row["repeat"], ())
        return same.get(SETUP(row)) or min(others, key=unlikeness, default=None)

    return Series({index: found for index, row in rows.rows.items() if (found := likest(row))})


def gains(mixture: Series, controls: Series, column: str) -> Differences:
    """What the models of one mixture gain over their `controls`."""
    paired = [index for index in mixture.rows if index in controls.rows]
    ours, theirs = (Series({i: side.rows[i] for i in paired}) for side in (mixture, controls))
    return ours.minus(theirs, column)


@dataclass(frozen=True)
class Evidence:
    """A run's rows in groups. Each row also has its tests' `chance` levels.

    usual: the models that make the line.
    mixed: the mixtures' models, by mixture.
    families: the labels of the mixtures that a sentence may choose among.
    pretrained: the pretrained model and its control, which are neither.
    controls: under the index of a mixed row, the unmixed model to compare it with.
    matched: whether those are of the rows' own kind and size, or only the nearest.
    """

    usual: Series
    mixed: dict[str, Series]
    families: Sequence[Sequence[str]]
    pretrained: dict[str, Series]
    controls: Series
    matched: bool

    @cached_property
    def largest(self) -> Series:
        return self.usual.largest("n_train")

    @cached_property
    def at_chance(self) -> bool:
        """Whether no kind of model on the line beats the commonest answer.

        Where one class is most of a test, skill shows in balanced accuracy sooner than in accuracy.
        """
        kinds = self.largest.by("model")
        leads = {model: one.minus(one, ID, "chance") for model, one in kinds.items()}
        skills = compare(leads, LEAST_SKILL).values()
        balanced = [
            one.mean(ID_BALANCED) - one.mean("balanced_chance")
            for one in kinds.values()
            if ID_BALANCED in one.first
        ]
        best = max([*(skill.mean for skill in skills), *balanced], default=1)
        return best < PLAIN_SKILL and all(skill.sign <= 0 for skill in skills)

    @cached_property
    def shift(self) -> Comparison:
        """ID less OOD accuracy, over all the models that make the line."""
        return self.usual.against(self.usual, ID, OOD, SMALLEST_SHIFT)

    @cached_property
    def change(self) -> Comparison:
        """OOD less ID accuracy, at the largest size."""
        return self.largest.against(self.largest, OOD, ID, SMALLEST_SHIFT)

    @cached_property
    def by_model(self) -> dict[str, Comparison]:
        """Each kind's height. A repeat's luck moves the line's models too, so it is taken out."""
        if not len(level := self.usual.values(ROBUSTNESS)):
            return {}

        def judged(kinds: Mapping[str, Series]) -> dict[str, Comparison]:
            apart = {model: one.minus(self.usual, ROBUSTNESS) for model, one in kinds.items()}
            return compare({model: d + level.mean() for model, d in apart.items()}, NOTABLE)

        found = judged(self.usual.by("model"))
        for model, one in self.pretrained.items():
            found |= judged({model: one})
        return found

    def heights(self, size: int | None = None) -> dict[str, Comparison]:
        """Each mixture's height, over all its sizes or at one."""
        return self._by_mixture(
            lambda one: (one.where(n_train=size) if size else one).values(ROBUSTNESS), NOTABLE
        )

    @cached_property
    def by_mixture(self) -> dict[str, Comparison]:
        return self.heights()

    @cached_property
    def ood_gain(self) -> dict[str, Comparison]:
        return self._by_mixture(lambda one: gains(one, self.controls, OOD))

    @cached_property
    def id_gain(self) -> dict[str, Comparison]:
        return self._by_mixture(lambda one: gains(one, self.controls, ID))

    def _by_mixture(
        self, differences: Callable[[Series], Differences], least: float = SMALLEST_EFFECT
    ) -> dict[str, Comparison]:
        """A mixture that has no such difference is left out."""
        known = {label: d for label, one in self.mixed.items() if len(d := differences(one))}
        judged: dict[str, Comparison] = {}
        for family in self.families:
            judged |= compare({label: known[label] for label in family if label in known}, least)
        return {label: judged[label] for label in known}
