"""Mixtures of sources: their one written form, their names, and the rows that each source gives."""

from collections.abc import Mapping
from functools import partial

from ...errors import SettingsError, quoted
from ...i18n import _
from ...kit.reasons import Name, choice_names, reason, setting_name
from .settings import LineSettings, Mixture
from .tasks import Parts

WHOLE = 10_000  # shares are kept to a hundredth of a percent
TOLERANCE = 0.002  # lets three shares of 0.333 pass


def checked(params: LineSettings, sources: Mapping[str, str]) -> list[Mixture]:
    """Return the mixtures without shares of zero, so that equal mixtures are equal.

    `sources` maps each source of the data to its label.
    """
    result: list[Mixture] = []
    for index, mixture in enumerate(params.mixtures):
        refusal = partial(reason, index=index, row=index + 1, name=setting_name(params, "mixtures"))
        kept = {source: round(float(share), 4) for source, share in sorted(mixture.items())}
        kept = {source: share for source, share in kept.items() if share}
        if unknown := [quoted(source) for source in mixture if source not in sources]:
            text = _("Row {row} of {name} names {source}, but the sources are {sources}.")
            problem = refusal(
                text, key=unknown[0], source=unknown[0], sources=choice_names(sources)
            )
        elif abs((total := sum(mixture.values())) - 1) > TOLERANCE:
            problem = refusal(
                _("The shares in row {row} of {name} must sum to {whole}, but sum to {total}."),
                whole=Name("1", "100%"),
                total=Name(f"{total:g}", f"{100 * total:g}%"),
            )
        elif (kept := dict.fromkeys(kept, 1.0) if len(kept) == 1 else kept) in result:
            text = _("Row {row} of {name} repeats row {first}. Change or remove it.")
            problem = refusal(text, first=result.index(kept) + 1)
        else:
            result.append(kept)
            continue
        raise SettingsError({"mixtures": problem})
    return result


def in_order(mixture: Mixture, train_source: str) -> list[str]:
    return sorted(mixture, key=lambda source: (source != train_source, source))


def _units(mixture: Mixture) -> dict[str, int]:
    return {source: round(share * WHOLE) for source, share in mixture.items()}


def parts(mixture: Mixture, n: int, train_source: str) -> Parts:
    """Exactly n rows: those left after rounding down go to the largest remainders."""
    units, sources = _units(mixture), in_order(mixture, train_source)
    exact = {source: divmod(n * units[source], sum(units.values())) for source in sources}
    spare = n - sum(rows for rows, _remainder in exact.values())
    rounded_up = sorted(sources, key=lambda source: -exact[source][1])[:spare]
    counts = [(source, exact[source][0] + (source in rounded_up)) for source in sources]
    return tuple(part for part in counts if part[1])


def largest(mixture: Mixture, available: Mapping[str, int]) -> int:
    """The most rows that a mixture can hold before one of its sources runs out."""
    units = _units(mixture)
    return min(available[source] * sum(units.values()) // units[source] for source in units)


def shares(mixture: Mixture) -> str:
    return ",".join(f"{source}={mixture[source]:g}" for source in sorted(mixture))


def label(mixture: Mixture, params: LineSettings) -> str:
    """A mixture in rows and summaries: "A", or "90% A + 10% C", in every language."""
    sources = in_order(mixture, params.train_source)
    if len(sources) == 1:
        return params.named(sources[0])
    return " + ".join(f"{100 * mixture[s]:g}% {params.named(s)}" for s in sources)
