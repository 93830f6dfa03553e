"""What a grid shows, in sentences."""

from collections import Counter
from collections.abc import Iterable

from ...kit.analysis import ONE_REPEAT
from ...kit.claims import Findings, claims, effect, no_effect, note, unclear, versus
from ...kit.comparisons import Comparison
from ...kit.trial import Json
from .cells import Cells, Varied
from .contrasts import Contrast, gains, pairs_along

GAINS_TOLD = 6

UNFINISHED = note(
    "grid.unfinished",
    "So far {done} of {total} runs have finished. The findings wait for the rest.",
)
IDLE = no_effect(
    "grid.idle",
    "“{setting}” has no effect on “{score}” here: each of its values gives the very same models "
    "and tests.",
)
ONLY_PICKS = no_effect(
    "grid.only-picks",
    "“{setting}” only decides which models there are. Any model that two of its values share is "
    "the very same.",
)
UNREACHED = no_effect(
    "grid.unreached",
    "“{setting}” has no effect on {arms}: there, each of its values gives the very same models and "
    "tests.",
)
GAIN_DEPENDS = effect(
    "grid.gain-depends",
    "What “{arm}” gains over “{control}” depends on the settings: {high:+z.1f} points with "
    "{best}, but {low:+z.1f} with {worst}.",
)
GAIN_SPANS = unclear(
    "grid.gain-spans",
    "“{arm}” gains between {low:+z.1f} and {high:+z.1f} points over “{control}”. These runs "
    "cannot tell whether that depends on the settings.",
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


def strongest(contrasts: Iterable[Contrast]) -> Contrast:
    """The largest clear contrast, or else the largest that is undecided, or else the largest."""
    rank = {"effect": 2, "unclear": 1}
    return max(contrasts, key=lambda one: (rank.get(one.judged.verdict, 0), abs(one.judged.mean)))


def _numbers(grid: Cells, one: Contrast) -> Json:
    size = {"points": 100 * one.judged.mean, "margin": 100 * one.judged.margin}
    shared = {model.repeat for model in one.models[0]}
    ours, theirs = (
        c.repeats.filter(lambda r: r["repeat"] in shared) for c in (one.ours, one.theirs)
    )
    return {"arm": one.ours.arm, **versus(ours, theirs, grid.score, one.judged), **size}


def _once_each(contrasts: Iterable[Contrast]) -> list[Contrast]:
    """Several runs give the very same contrast where they share both of its sides."""
    firsts: dict[object, Contrast] = {}
    for one in contrasts:
        firsts.setdefault(one.models, one)
    return list(firsts.values())


def _by_arms(contrasts: Iterable[Contrast]) -> list[list[Contrast]]:
    groups: dict[tuple[str, str], list[Contrast]] = {}
    for one in contrasts:
        groups.setdefault((one.ours.arm, one.theirs.arm), []).append(one)
    return list(groups.values())


def _gains(grid: Cells, by_arms: list[list[Contrast]]) -> Findings:
    """Follow the arm with the strongest gain through the grid."""
    chief = strongest(one for own in by_arms for one in own)
    names = {"arm": chief.ours.arm, "control": chief.theirs.arm}
    own = _once_each(next(own for own in by_arms if chief in own))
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
    elif own[1:] and chief.judged.verdict != "none":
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


def _idle(grid: Cells, varied: Varied) -> Findings:
    """A setting whose values plan equal trials has no effect, and chance plays no part."""
    pairs = pairs_along(grid, varied)
    reached = {pair.ours.arm for pair in pairs if not pair.is_same}
    unreached = list(dict.fromkeys(p.ours.arm for p in pairs if p.ours.arm not in reached))
    if pairs and not reached:
        index = grid.varied.index(varied)
        by_value = {
            frozenset(m for cell in grid.cells if cell.place[index] == at for m in cell.models)
            for at in range(len(varied.values))
        }
        if len(by_value) == 1:
            yield IDLE(setting=varied.title, score=grid.score_label)
        else:
            yield ONLY_PICKS(setting=varied.title)
    elif 0 < len(unreached) <= GAINS_TOLD:
        yield UNREACHED(setting=varied.title, arms=[f"“{arm}”" for arm in unreached])


def _compared(grid: Cells, contrasts: list[Contrast]) -> Findings:
    """First a setting that does nothing, then what is clear, and last what no setting reaches."""
    idle = [finding for varied in grid.varied for finding in _idle(grid, varied)]
    yield from (finding for finding in idle if finding["code"] == IDLE.code)
    by_arms = _by_arms(gains(contrasts).values())
    reached = [own for own in by_arms if len(own) == 1 or len(_once_each(own)) > 1]
    topics = [list(_gains(grid, reached))] if reached else []
    for varied in grid.varied:
        if changes := [one for one in contrasts if one.along is varied and not one.is_same]:
            topics.append(list(_change(grid, varied, strongest(changes))))
    for topic in sorted(topics, key=lambda topic: claims(topic)[0]["verdict"] != "effect"):
        yield from topic
    yield from (finding for finding in idle if finding["code"] != IDLE.code)
    if by_arms and not reached:
        yield from _gains(grid, by_arms)


def findings(grid: Cells, contrasts: list[Contrast]) -> Findings:
    if grid.is_partial:
        yield UNFINISHED(done=grid.done, total=grid.planned)
        return
    means = [cell.mean.mean for cell in grid.cells if cell.mean]
    yield from (compared := list(_compared(grid, contrasts)))
    contrasts = _once_each(one for one in contrasts if not one.is_same)
    if contrasts[1:]:
        counts = Counter(one.judged.verdict for one in contrasts)
        verdicts = {name: counts[name] for name in ("effect", "none", "unclear")}
        yield FAMILY(count=len(contrasts), **verdicts)
    elif means and not compared:
        yield UNPAIRED(low=min(means), high=max(means))
    if missing := len(grid.cells) - len(means):
        yield NO_SCORE(score=grid.score_label, count=missing, total=len(grid.cells))
    if grid.others:
        yield OTHERS(settings=[f"“{title}”" for title in grid.others])
    if contrasts and all(cell.count <= 1 for cell in grid.cells):
        yield ONE_REPEAT()
