"""The rows of one method, or of one variant of it, over the repeats."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from ...i18n import _
from ...labkit.charts import GREY, Style, style
from ...labkit.spread import Estimate, difference, over_repeats
from ...labkit.trial import Row
from .methods import METHODS
from .settings import AdversarialSettings
from .tasks import TASKS
from .variants import VARIANT_NAMES, variant

# The two that are always on show get the two strongest colours. Grey is for the control.
_ORDER = ("pgd", "standard", "free_at", "yopo", "fgsm", "fgm", "freelb", "smart", "llr", "vat")
LOOKS = {key: style(i) for i, key in enumerate(_ORDER)} | {"noise": Style(GREY, "bowtie", "dot")}


@dataclass(frozen=True)
class Series:
    """`rows` did not diverge, and `index` is the place of the first among all the run's rows.

    A `twin` was trained with the compared switch the other way.
    """

    params: AdversarialSettings
    method: str
    variant: str | None
    rows: list[Row]
    index: int

    @property
    def id(self) -> str:
        return f"{self.method}.{self.variant}" if self.variant else self.method

    @property
    def twin(self) -> bool:
        return self.variant not in (None, variant(self.params))

    @property
    def counted(self) -> str:
        """The method's name with its numbers, such as YOPO-3-3."""
        method = METHODS[self.method]
        counts = (str(getattr(self.params, f"{self.method}_{name}")) for name in method.counts)
        return "-".join([method.name, *counts])

    @property
    def borrows_l2(self) -> bool:
        return METHODS[self.method].l2 and TASKS[self.params.dataset].norm.name != "L2"

    def name(self, *, counted: bool = False) -> str:
        text = _(self.counted if counted else METHODS[self.method].name)
        if self.borrows_l2:
            text = _("{method} (L2)").format(method=text)
        if self.variant:
            detail = _(VARIANT_NAMES[self.variant])
            text = _("{method}, {variant}").format(method=text, variant=detail)
        return text

    @property
    def look(self) -> Style:
        look = LOOKS[self.method]
        hollow = replace(look, symbol=f"{look.symbol}-open", dash="longdashdot")
        return hollow if self.twin else look

    @property
    def passes(self) -> float:
        """A pass is one forward and one backward evaluation."""
        return float(self.rows[0]["forward_passes"] + self.rows[0]["backward_passes"]) / 2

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


def series(params: AdversarialSettings, rows: Sequence[Row]) -> list[Series]:
    """In the order of the family's story, whichever models have finished."""
    places: dict[tuple[str, str | None], list[int]] = {}
    for index, row in enumerate(rows):
        if not row["diverged"]:
            places.setdefault((row["method"], row["variant"]), []).append(index)
    found = [
        Series(params, method, which, [rows[i] for i in indices], indices[0])
        for (method, which), indices in places.items()
    ]
    return sorted(found, key=lambda one: (list(METHODS).index(one.method), one.twin))


def standard(among: Sequence[Series]) -> Series | None:
    return next((one for one in among if one.method == "standard"), None)


def best(among: Sequence[Series], column: str) -> Series | None:
    """Of the methods that perturb their inputs. The control counts only when it is alone."""
    others = [one for one in among if one.method != "standard"]
    return max(others, key=lambda one: (one.method != "noise", one.mean(column)), default=None)
