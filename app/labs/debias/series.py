"""The rows of one method, or of +H at one weight, over the repeats."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from ...i18n import _
from ...labkit.charts import DASHES, GREY, SYMBOLS, Style, style
from ...labkit.spread import Estimate, difference, estimate, over_repeats
from ...labkit.trial import Row
from .methods import METHODS, Method
from .settings import DebiasSettings

ID, OOD, BALANCED = "id_accuracy", "ood_accuracy", "balanced_accuracy"
# A model this much worse where the shortcut holds than where it says nothing goes against it.
CONTRARY = 0.05
TIE = 0.005
LOOKS = {
    "none": style(1),
    "reweight": style(4),
    "bias_product": style(0),
    "learned_mixin": replace(style(3), dash="solid"),
    "learned_mixin_h": replace(style(2), dash="dash"),
    "unbiased": Style(GREY, "star", "dash"),
}


@dataclass(frozen=True)
class Series:
    """`rows` did not diverge, and `indices` are their places among all the run's rows."""

    params: DebiasSettings
    key: str
    weight: float | None
    rows: list[Row]
    indices: list[int]

    @property
    def method(self) -> Method:
        return METHODS[self.key]

    @property
    def one_of_several(self) -> bool:
        return self.weight is not None and len(self.params.entropy_weights) > 1

    @property
    def id(self) -> str:
        return f"{self.key}@{self.weight}" if self.one_of_several else self.key

    @property
    def label(self) -> str:
        """For a `term`. A weight's label reads the same in every language."""
        return f"+H (w = {self.weight:g})" if self.one_of_several else self.method.name

    @property
    def name(self) -> str:
        return _(self.label)

    @property
    def look(self) -> Style:
        if self.weight is None or not self.one_of_several:
            return LOOKS[self.key]
        weights = sorted(self.params.entropy_weights)
        place, last = weights.index(self.weight), len(weights) - 1
        # From green to violet as the weight grows.
        ends = zip(bytes.fromhex("009e73"), bytes.fromhex("8f5be6"), strict=True)
        colour = bytes(round(a + (b - a) * place / last) for a, b in ends).hex()
        dash = DASHES[(place + 2) % len(DASHES)]
        return Style(f"#{colour}", SYMBOLS[place], dash)

    def estimate(self, column: str) -> Estimate:
        found = over_repeats(self.rows, column)
        assert found is not None
        return found

    def mean(self, column: str) -> float:
        return self.estimate(column).mean

    def beats(self, other: "Series", column: str) -> int:
        """1 if clearly higher, −1 if clearly lower, else 0."""
        gap = difference(self.rows, other.rows, column)
        return gap.sign if gap else 0

    def exceeds(self, column: str, other: str, by: float) -> bool:
        """Whether one of its columns is clearly above another, and on average `by` that much."""
        gap = estimate(row[column] - row[other] for row in self.rows)
        return gap is not None and gap.sign > 0 and gap.mean >= by

    @property
    def contrary(self) -> bool:
        """It has learned the opposite shortcut."""
        return self.method.debiases and self.exceeds(BALANCED, ID, CONTRARY)


def series(params: DebiasSettings, rows: Sequence[Row]) -> list[Series]:
    """In the order of the lesson, whichever models have finished."""
    places: dict[tuple[str, float | None], list[int]] = {}
    for index, row in enumerate(rows):
        if not row["diverged"]:
            places.setdefault((row["method"], row["entropy_weight"]), []).append(index)
    found = [
        Series(params, key, weight, [rows[i] for i in indices], indices)
        for (key, weight), indices in places.items()
    ]
    return sorted(found, key=lambda one: (list(METHODS).index(one.key), one.weight or 0))


def find(among: Sequence[Series], key: str) -> Series | None:
    return next((one for one in among if one.key == key), None)


def highest(among: Sequence[Series], column: str) -> Series:
    return max(among, key=lambda one: one.mean(column))


def best(among: Sequence[Series]) -> Series | None:
    """The simplest debiased model that ties for the best OOD accuracy.

    The opposite shortcut is no way to win.
    """
    debiased = [one for one in among if one.method.debiases]
    fair = [one for one in debiased if not one.contrary] or debiased
    top = max((one.mean(OOD) for one in fair), default=0)
    return next((one for one in fair if one.mean(OOD) >= top - TIE), None)


def by_weight(among: Sequence[Series]) -> dict[float, Series]:
    """The gated models by rising entropy weight. Learned-mixin is the weight 0."""
    return {one.weight or 0.0: one for one in among if one.method.gated}
