"""What a grid shows, in sentences."""

from collections import Counter
from collections.abc import Iterable

from ..labkit.analysis import ONE_REPEAT
from ..labkit.claims import Findings, effect, note, unclear, versus
from ..labkit.comparisons import Comparison
from ..labkit.trial import Json
from .cells import Cells, Varied
from .contrasts import Contrast, gains

GAINS_TOLD = 6

GAIN_DEPENDS = effect(
    "grid.gain-depends",
    "What “{arm}” gains over “{control}” depends on the settings: {high:+z.1f} points with "
    "{best}, but {low:+z.1f} with {worst}.",
)
GAIN_SPANS = unclear(
    "grid.gain-spans",
    "“{arm}” gains between {low:+z.1f} and {high:+z.1f} points over “{control}”. The grid cannot "
    "tell whether that depends on the settings.",
)
GAIN = note(
    "grid.gain",
    "With {where}, “{arm}” scores {ours:.1%} against {theirs:.1%} for “{control}” "
    "({points:+z.1f} ± {margin:.1f} points): {verdict}.",
)
CHANGE = note(
    "grid.change",
    "Changing “{setting}” from {before} to {after} takes “{arm}” from {theirs:.1%} to {ours:.1%} "
    "({points:+z.1f} ± {margin:.1f} points): {verdict}.",
)
CHANGE_WHERE = note(
    "grid.change-where",
    "With {where}, changing “{setting}” from {before} to {after} takes “{arm}” from {theirs:.1%} "
    "to {ours:.1%} ({points:+z.1f} ± {margin:.1f} points): {verdict}.",
)
FAMILY = note(
    "grid.family",
    "These are picked from {count:,} contrasts, paired by repeat, whose margins hold for all "
    "at once. Clear: {effect:,}. Too small to matter: {none:,}. Undecided: {unclear:,}.",
)
UNPAIRED = note(
    "grid.unpaired",
    "The means run from {low:.1%} to {high:.1%}. No two share repeats, so no difference is judged.",
)
NO_SCORE = note(
    "grid.no-score",
    "“{score}” is missing for {count:,} of {total:,} arms, because their training diverged or they "
    "are not tested in that way.",
)
OTHERS = note(
    "grid.others",
    "The runs also differ in {settings}, so a difference between them may come from that.",
)
NO_FOLDS = note(
    "grid.no-folds",
    "Some of these runs were stored by an older version. If they test on a table of real data, the "
    "margins leave out the luck of its rows, and are too narrow. Another seed gives new runs.",
)


def strongest(contrasts: Iterable[Contrast]) -> Contrast:
    """The largest clear contrast, or else the largest that is undecided, or else the largest."""
    rank = {"effect": 2, "unclear": 1}
    return max(contrasts, key=lambda one: (rank.get(one.judged.verdict, 0), abs(one.judged.mean)))


def _numbers(grid: Cells, one: Contrast) -> Json:
    size = {"points": 100 * one.judged.mean, "margin": 100 * one.judged.margin}
    means = versus(one.ours.repeats, one.theirs.repeats, grid.score, one.judged)
    return {"arm": one.ours.arm, **means, **size}


def _is_constant(contrasts: list[Contrast]) -> bool:
    """Whether several runs give the very same gain, as they do when they share both models."""
    return len(contrasts) > 1 and len({one.judged.mean for one in contrasts}) == 1


def _gains(grid: Cells, contrasts: list[Contrast]) -> Findings:
    """Follow the arm with the strongest gain through the grid, of those that the grid affects."""
    by_arms: dict[tuple[str, str], list[Contrast]] = {}
    for one in contrasts:
        by_arms.setdefault((one.ours.arm, one.theirs.arm), []).append(one)
    affected = [one for own in by_arms.values() if not _is_constant(own) for one in own]
    chief = strongest(affected or contrasts)
    names = {"arm": chief.ours.arm, "control": chief.theirs.arm}
    own = by_arms[chief.ours.arm, chief.theirs.arm]
    ranked = sorted(own, key=lambda one: one.judged.mean)
    worst, best = ranked[0], ranked[-1]
    ends = {"low": 100 * worst.judged.mean, "high": 100 * best.judged.mean}
    # All the margins hold at once, so two gains differ if their intervals do not meet.
    spread = Comparison(
        best.judged.mean - worst.judged.mean, best.judged.margin + worst.judged.margin
    )
    if spread.sign:
        places = {"best": grid.where(best.ours.place), "worst": grid.where(worst.ours.place)}
        yield GAIN_DEPENDS(**names, **ends, **places)
    elif own[1:] and affected and chief.judged.verdict != "none":
        yield GAIN_SPANS(**names, **ends)
    for one in own:
        if len(own) <= GAINS_TOLD or any(one is told for told in (chief, best, worst)):
            where = grid.where(one.ours.place)
            yield GAIN(where=where, control=one.theirs.arm, **_numbers(grid, one))


def _change(grid: Cells, varied: Varied, one: Contrast) -> Findings:
    index = grid.varied.index(varied)
    before, after = (varied.labels[cell.place[index]] for cell in (one.theirs, one.ours))
    told = {"setting": varied.title, "before": before, "after": after, **_numbers(grid, one)}
    where = grid.where(one.ours.place, without=varied)
    yield CHANGE_WHERE(where=where, **told) if where else CHANGE(**told)


def findings(grid: Cells, contrasts: list[Contrast]) -> Findings:
    means = [cell.mean.mean for cell in grid.cells if cell.mean]
    if against_controls := list(gains(contrasts).values()):
        yield from _gains(grid, against_controls)
    for varied in grid.varied:
        if changes := [one for one in contrasts if one.along is varied]:
            yield from _change(grid, varied, strongest(changes))
    if contrasts[1:]:
        counts = Counter(one.judged.verdict for one in contrasts)
        verdicts = {name: counts[name] for name in ("effect", "none", "unclear")}
        yield FAMILY(count=len(contrasts), **verdicts)
    elif means and not contrasts:
        yield UNPAIRED(low=min(means), high=max(means))
    if missing := len(grid.cells) - len(means):
        yield NO_SCORE(score=grid.score_label, count=missing, total=len(grid.cells))
    if grid.others:
        yield OTHERS(settings=[f"“{title}”" for title in grid.others])
    if contrasts and grid.lack_folds:
        yield NO_FOLDS()
    if contrasts and all(cell.count <= 1 for cell in grid.cells):
        yield ONE_REPEAT()
