"""The summary of a run, and what it says."""

from collections.abc import Iterator
from math import sqrt

from ... import kit
from ...kit.sentences import Message, effect, note, qualified, term, unclear
from ...ml.shift.diagnosis import LEVEL
from .names import TESTS, class_name, column_name, value_name
from .settings import POINTS, REMEDIES, ShiftSettings

Result = kit.Result[ShiftSettings]

LITTLE_OVERLAP, LEAST_DROP, LEAST_GAIN = 0.1, 0.02, 0.01
FLAWLESS = 0.99
NO_BETTER = 0.02  # An accuracy within this of always giving one answer is no better than that.

KINDS = {
    "none": unclear("shift.none", "No shift was found: the two sources look alike."),
    "covariate": effect(
        "shift.covariate",
        "This is covariate shift: the inputs have moved, and no change was found in the rule.",
    ),
    "label": effect(
        "shift.label",
        "This is label shift: the class shares have changed, and no change was found in how each "
        "class looks.",
    ),
    "concept": effect(
        "shift.concept",
        "This is concept shift: the rule has changed, and no change was found in the inputs.",
    ),
    "mixed": effect(
        "shift.mixed", "This is a mixed shift: the inputs have moved, and the rule has changed too."
    ),
    "unknown": effect(
        "shift.unknown", "The sources differ, but these rows cannot tell what kind of shift it is."
    ),
}
INPUTS_MOVED = effect("shift.inputs_moved", "The inputs have moved.")
INPUTS_ALIKE = unclear("shift.inputs_alike", "No change was found in the inputs.")
NO_LABELS = note(
    "shift.no_labels",
    "Without the target's labels, a changed rule cannot be seen, and accuracy cannot be measured.",
)
CHANGED_SHARES = note(
    "shift.changed_shares", "“{name}” is {before:.0%} of the source and {after:.0%} of the target."
)
DROP = note("shift.drop", "Accuracy goes from {theirs:.0%} to {ours:.0%}: {verdict}.")
STEADY = note(
    "shift.steady", "Accuracy is {theirs:.0%} on the source and {ours:.0%} on the target."
)
OWN_DROP = note(
    "shift.own_drop", "Your model's accuracy goes from {theirs:.0%} to {ours:.0%}: {verdict}."
)
MEMORISED = note(
    "shift.memorised",
    "If it was trained on the source's rows, it may only have memorised them. Leave their "
    "predictions empty, and keep those of rows that it never saw.",
)
STAND_IN = note(
    "shift.stand_in",
    "The remedies are tried on a logistic regression, which scores {ours:.0%} on the target.",
)
HELPED = effect("shift.helped", "“{remedy}” lifts it to {ours:.0%}.")
NONE_HELPED = unclear("shift.none_helped", "No remedy clearly helps.")
HURT = effect("shift.hurt", "A remedy can hurt: “{remedy}” takes {theirs:.0%} to {ours:.0%}.")
ONE_ANSWER = note(
    "shift.one_answer",
    "But always answering “{name}” scores {share:.0%}, so that shows little skill.",
)
APART = note(
    "shift.apart",
    "The sources barely overlap ({overlap:.0%}), so weights are unreliable: the source has few "
    "rows like the target's.",
)
APART_YET_GAINS = note(
    "shift.apart_yet_gains",
    "The sources barely overlap ({overlap:.0%}), so weights cannot be trusted to help: their "
    "{ours:.0%} here rests on about {worth:,.0f} of the source's rows.",
)
COPIES = note(
    "shift.copies", "Rows that are exact copies of others were counted once, leaving out {count:,}."
)
SPIKE = note(
    "shift.spike",
    "“{column}” is exactly {value} in {source:.0%} of the source's rows and {target:.0%} of the "
    "target's. Check whether that stands for “not measured”.",
)
DIFFER = effect("shift.differ", "On held-out rows, the sources differ in {tests}.")
MOVED = effect("shift.moved", "What moved most is “{column}”.")
SLICE = effect(
    "shift.slice",
    "Of {tried:,} slices, accuracy fell most surely where “{column}” is {values}: from "
    "{theirs:.0%} to {ours:.0%}.",
)
WEIGHTS = note("shift.weights", "With weights, the source's {rows:,} rows are worth {worth:,.0f}.")
SHARES = note(
    "shift.shares",
    "“{name}” is {before:.0%} of the source. Without labels, it is estimated at {estimate:.0%} of "
    "the target, which is right only under label shift.",
)
HALVES = note("shift.halves", "One source plays both parts, so its rows were split at random.")


def summary(result: Result) -> kit.Json:
    """The diagnosis, and the accuracies of the model that it is about."""
    trials = result.details["trials"]
    found: kit.Json = next((dict(one["diagnosis"]) for one in trials if "diagnosis" in one), {})
    if not found:
        return {"kind": None}
    plain = kit.Series.of(result.rows).where(remedy="none")
    columns = ["id_accuracy", "ood_accuracy"][: len(found["class_shares"])]
    before, after = [*(found["own_accuracy"] or map(plain.mean, columns)), None][:2]
    estimates = [one["shares"] for one in trials if "shares" in one]
    return found | {
        "id_accuracy": before,
        "ood_accuracy": after,
        "drop": None if after is None else before - after,
        "one_answer": None if after is None else max(found["class_shares"][1]),
        "estimated_shares": [sum(c) / len(c) for c in zip(*estimates, strict=True)] or None,
    }


def findings(result: Result) -> Iterator[Message]:
    found, params = result.summary, result.params
    by_remedy = kit.Series.of(result.rows).by("remedy")
    differ = [name for name, p in found["p_values"].items() if p is not None and p < LEVEL]
    moved = [one for one in found["moved"] if one["is_clear"] and differ]
    caveats = [_apart(found, by_remedy)] if found["overlap"] < LITTLE_OVERLAP else []
    if found.get("copies"):
        caveats.append(COPIES(count=found["copies"]))
    if params.dataset != POINTS and params.train_source == params.test_source:
        caveats.append(HALVES())
    if found["drop"] is None:
        yield qualified(INPUTS_MOVED() if differ else INPUTS_ALIKE(), NO_LABELS(), *caveats)
    else:
        outcome, harms = _remedies(result, by_remedy)
        changed = [_changed_shares(result)] if "y" in differ else []
        yield qualified(KINDS[found["kind"]](), *changed, *outcome, *caveats)
        yield from harms
        if differ:
            yield DIFFER(tests=[term(TESTS[name]) for name in differ])
    for one in moved[:1]:
        yield MOVED(column=column_name(params.dataset, one["column"]))
    for one in [one for one in moved if one["spike"] is not None][:2]:
        source, target = (shares[one["spike"]] for shares in one["shares"])
        name, value = column_name(params.dataset, one["column"]), one["values"][one["spike"]]
        yield SPIKE(column=name, value=value, source=source, target=target)
    for one in found["slices"][:1]:
        name, (theirs, ours) = column_name(params.dataset, one["column"]), one["accuracy"]
        values, tried = value_name(one["values"]), found["slices_tried"]
        yield SLICE(tried=tried, column=name, values=values, theirs=theirs, ours=ours)
    if weighted := by_remedy.get("importance"):
        yield WEIGHTS(rows=found["training_rows"], worth=weighted.mean("effective_sample_size"))
    if estimate := found["estimated_shares"]:
        before = found["class_shares"][0]
        c = max(range(len(before)), key=lambda c: estimate[c] - before[c])
        name = class_name(params.dataset, found["classes"][c])
        yield SHARES(name=name, before=before[c], estimate=estimate[c])


def _changed_shares(result: Result) -> Message:
    """It names the class that has grown most."""
    before, after = result.summary["class_shares"]
    c = max(range(len(before)), key=lambda c: after[c] - before[c])
    name = class_name(result.params.dataset, result.summary["classes"][c])
    return CHANGED_SHARES(name=name, before=before[c], after=after[c])


def _apart(found: kit.Json, by_remedy: dict[str, kit.Series]) -> Message:
    """Weights may gain all the same, and the sentence must not deny what the chart shows."""
    if (weighted := by_remedy.get("importance")) and found["drop"] is not None:
        ours, worth = weighted.mean("ood_accuracy"), weighted.mean("effective_sample_size")
        if ours - by_remedy["none"].mean("ood_accuracy") >= LEAST_GAIN:
            return APART_YET_GAINS(overlap=found["overlap"], ours=ours, worth=worth)
    return APART(overlap=found["overlap"])


def _remedies(
    result: Result, by_remedy: dict[str, kit.Series]
) -> tuple[list[Message], list[Message]]:
    """The rest of the headline, and what did harm. The oracle is a yardstick, and no remedy."""
    found, plain = result.summary, by_remedy["none"]
    tried = {name: one for name, one in by_remedy.items() if name not in ("none", "oracle")}
    gains = kit.compare({name: one.minus(plain, "ood_accuracy") for name, one in tried.items()})
    before, after, untreated = (
        found["id_accuracy"],
        found["ood_accuracy"],
        plain.mean("ood_accuracy"),
    )
    if found["own_accuracy"]:
        # Agresti and Caffo's 95% interval for the difference of two shares.
        pairs = zip((before, after), found["row_counts"], strict=True)
        shares = [((share * n + 1) / (n + 2), n + 2) for share, n in pairs]
        margin = 1.96 * sqrt(sum(p * (1 - p) / n for p, n in shares))
        change = kit.Comparison(after - before, margin, repeats_help=False)
        said = [OWN_DROP(theirs=before, ours=after, verdict=change)]
        # Memorising shows as a drop with no shift, or as hardly a mistake on the source.
        if change.sign < 0 and (found["kind"] == "none" or before > FLAWLESS):
            said.append(MEMORISED())
        said += [STAND_IN(ours=untreated)] if tried else []
    else:
        change = plain.against(plain, "ood_accuracy", "id_accuracy", LEAST_DROP)
        said = [DROP(theirs=before, ours=after, verdict=change)]
        if not change.sign and abs(change.mean) < LEAST_DROP:
            said = [STEADY(theirs=before, ours=after)]
    if helped := [name for name, gain in gains.items() if gain.sign > 0]:
        # Labels cost money, so a remedy that needs none is named if it does nearly as well.
        best = max(helped, key=lambda name: gains[name].mean * (0.75 if name == "labels" else 1))
        ours, shares_now = tried[best].mean("ood_accuracy"), found["class_shares"][1]
        said.append(HELPED(remedy=term(REMEDIES[best]), ours=ours))
        if ours < found["one_answer"] + NO_BETTER:
            name = class_name(
                result.params.dataset, found["classes"][shares_now.index(max(shares_now))]
            )
            said.append(ONE_ANSWER(name=name, share=found["one_answer"]))
    elif tried and found["kind"] != "none":
        said.append(NONE_HELPED())
    harms = [
        HURT(remedy=term(REMEDIES[name]), theirs=untreated, ours=tried[name].mean("ood_accuracy"))
        for name, gain in gains.items()
        if gain.sign < 0 and found["kind"] != "none"
    ]
    return said, harms
