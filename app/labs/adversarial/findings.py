"""What the numbers say. The headline answers whatever `focus` and `compare` ask."""

from collections.abc import Callable, Sequence
from itertools import pairwise

from ...i18n import Message, term
from ...labkit.spread import estimate
from . import phrases as says
from .methods import NAMES
from .series import Series, best, standard
from .settings import SWITCHES, AdversarialSettings
from .tasks import TASKS
from .variants import VARIANT_NAMES
from .words import RESCALING

ROBUST = "robust_accuracy"
FOCUS_COLUMNS = {"clean": "clean_accuracy", "swaps": "swap_accuracy", "shift": "source_b_accuracy"}
GUESSING_MARGIN = 0.1


def _name(one: Series) -> dict[str, str]:
    return term(NAMES[one.method])


def _variant(one: Series) -> dict[str, str]:
    return term(VARIANT_NAMES[str(one.variant)])


def _versus(one: Series, other: Series, column: str) -> dict[str, object]:
    verdict = term(says.GAINS[one.beats(other, column)])
    return {"ours": one.mean(column), "theirs": other.mean(column), "verdict": verdict}


def _main(everything: Sequence[Series]) -> list[Series]:
    return [one for one in everything if not one.twin] or list(everything)


def _twin(one: Series, everything: Sequence[Series]) -> Series | None:
    return next((t for t in everything if t.method == one.method and t is not one), None)


def _attack(everything: Sequence[Series]) -> list[Message]:
    main = _main(everything)
    base, top = standard(main), best(main, ROBUST)
    shown = base or top or main[0]
    fall = {
        "clean": shown.mean("clean_accuracy"),
        "robust": shown.mean(ROBUST),
        "clean_loss": shown.mean("clean_loss"),
        "attacked_loss": shown.mean("adversarial_loss"),
    }
    if base and top:
        say = says.HELD if top.beats(base, ROBUST) > 0 else says.NOT_HELD
        loss = top.mean("adversarial_loss")
        found = [say(**fall, method=_name(top), best=top.mean(ROBUST), best_loss=loss)]
    else:
        found = [says.ATTACKED(**fall, method=_name(shown))]
    if top is None:
        return found
    rivals = [one for one in main if one is not top and one is not base]
    if tied := [_name(one) for one in rivals if top.beats(one, ROBUST) == 0]:
        found.append(says.TIED(method=_name(top), others=tied))
    return found + [
        says.CONTROL(noise=one.mean(ROBUST), best=top.mean(ROBUST), method=_name(top))
        for one in rivals
        if one.method == "noise" and top.beats(one, ROBUST) > 0
    ]


def _gain(everything: Sequence[Series], column: str) -> list[Message]:
    """The best method against standard training, and then the control."""
    main, quantity = _main(everything), term(says.QUANTITIES[column])
    base, top = standard(main), best(main, column)
    if not (base and top):
        only = base or top or main[0]
        return [says.ALONE(method=_name(only), ours=only.mean(column), quantity=quantity)]
    shown = [top, *(one for one in main if one.method == "noise" and one is not top)]
    found = [
        says.GAIN(method=_name(one), quantity=quantity, **_versus(one, base, column))
        for one in shown
    ]
    if (other_top := _twin(top, everything)) and (other_base := _twin(base, everything)):
        others = {f"other_{k}": v for k, v in _versus(other_top, other_base, column).items()}
        found[0] = says.GAIN_BOTH_WAYS(
            **found[0]["args"], **others, variant=_variant(top), other=_variant(other_top)
        )
    return found


def _shift(everything: Sequence[Series]) -> list[Message]:
    main, column = _main(everything), FOCUS_COLUMNS["shift"]
    base, top = standard(main), best(main, ROBUST)
    if not (base and top):
        return _gain(everything, column)
    attacked = {"robust": top.mean(ROBUST), "fragile": base.mean(ROBUST)}
    return [says.SHIFT(method=_name(top), **attacked, **_versus(top, base, column))]


def _cost(everything: Sequence[Series]) -> list[Message]:
    main = _main(everything)
    pgd = next((one for one in main if one.method == "pgd"), None)
    rivals = [one for one in main if one.method not in ("standard", "noise", "pgd")]
    if not (pgd and rivals):
        top = best(main, ROBUST) or main[0]
        return [says.SPENT(method=term(top.counted), robust=top.mean(ROBUST), passes=top.passes)]
    found = []
    if dearer := [one for one in rivals if one.passes >= pgd.passes]:
        better = [one for one in dearer if one.beats(pgd, ROBUST) > 0]
        say, methods = (says.BEATEN, better) if better else (says.UNBEATEN, dearer)
        names = [one.counted for one in methods]
        found.append(
            say(pgd=pgd.counted, robust=pgd.mean(ROBUST), passes=pgd.passes, methods=names)
        )
    # The cheapest, and the best of the cheaper ones.
    cheaper = sorted((one for one in rivals if one.passes < pgd.passes), key=lambda s: s.passes)
    top_cheaper = best(cheaper, ROBUST)
    for one in cheaper:
        if one is cheaper[0] or one is top_cheaper:
            share, versus = one.passes / pgd.passes, _versus(one, pgd, ROBUST)
            found.append(says.CHEAPER(method=one.counted, pgd=pgd.counted, share=share, **versus))
    sizes = TASKS[pgd.params.dataset].sizes(pgd.params.hidden)
    weights = [a * b for a, b in pairwise(sizes)]
    return found + [
        says.FIRST_LAYER(steps=steps, share=weights[0] / sum(weights))
        for one in rivals
        if (steps := one.rows[0]["first_layer_steps"])
    ]


def _one_step(everything: Sequence[Series]) -> list[Message]:
    one = max(_main(everything), key=lambda s: s.mean("fgsm_accuracy") - s.mean(ROBUST))
    gap = estimate(row["fgsm_accuracy"] - row[ROBUST] for row in one.rows)
    say = says.FLATTERED if gap and gap.sign > 0 else says.NOT_FLATTERED
    return [say(method=_name(one), one=one.mean("fgsm_accuracy"), many=one.mean(ROBUST))]


def _rescale(everything: Sequence[Series]) -> list[Message]:
    """For the first method, which is standard training if that was chosen."""
    found = []
    for one in (one for one in everything if one.method == everything[0].method):
        flipped = one.twin and one.params.compare == "normalize_embeddings"
        say = says.NORMALISED if one.params.normalize_embeddings != flipped else says.RESCALED
        after = one.mean("rescaled_robust_accuracy")
        found.append(say(factor=RESCALING, before=one.mean(ROBUST), after=after, method=_name(one)))
    return found


def _switched(everything: Sequence[Series], column: str) -> list[Message]:
    """The three methods that the compared switch changes most."""
    pairs = [(one, twin) for one in _main(everything) if (twin := _twin(one, everything))]
    pairs.sort(key=lambda pair: -abs(pair[0].mean(column) - pair[1].mean(column)))
    return [
        says.SWITCHED(
            method=_name(one),
            quantity=term(says.QUANTITIES[column]),
            variant=_variant(one),
            other=_variant(twin),
            **_versus(one, twin, column),
        )
        for one, twin in pairs[:3]
    ]


def _warnings(params: AdversarialSettings, everything: Sequence[Series]) -> list[Message]:
    """What makes the comparison meaningless, and so goes before it."""
    if params.epsilon == 0:
        return [says.NO_RADIUS(clean=max(one.mean("clean_accuracy") for one in everything))]
    if params.dataset == "handwritten" and params.epsilon >= 0.5:
        return [says.GREY()]
    if params.dataset == "toy_reviews" and params.epsilon >= 1 and params.normalize_embeddings:
        return [says.ERASED()]
    return []


def _remarks(params: AdversarialSettings, everything: Sequence[Series]) -> list[Message]:
    main, found = _main(everything), []
    if params.compare != "none" and not any(one.variant for one in everything):
        found.append(says.IDLE_SWITCH(switch=term(SWITCHES[params.compare])))
    if "vat" in params.methods and (unlabelled := params.train_size - params.labelled):
        found.append(says.UNLABELLED(labelled=params.labelled, unlabelled=unlabelled))
    if params.epsilon and (borrowers := [one for one in main if one.borrows_l2]):
        radius = borrowers[0].rows[0]["train_epsilon"]
        found.append(says.BORROWED_L2(methods=list(map(_name, borrowers)), radius=radius))
    if params.dataset == "toy_reviews" and not params.normalize_embeddings:
        found += _rescale(main)
    return found


_BY_FOCUS: dict[str, Callable[[Sequence[Series]], list[Message]]] = {
    "attack": _attack,
    "boundary": _attack,
    "clean": lambda everything: _gain(everything, FOCUS_COLUMNS["clean"]),
    "swaps": lambda everything: _gain(everything, FOCUS_COLUMNS["swaps"]),
    "shift": _shift,
    "cost": _cost,
    "one_step": _one_step,
    "rescale": _rescale,
}


def findings(params: AdversarialSettings, everything: Sequence[Series]) -> list[Message]:
    if not everything:
        return []
    asked = _BY_FOCUS[params.focus](everything)
    switched = _switched(everything, FOCUS_COLUMNS.get(params.focus, ROBUST))
    if params.focus in ("attack", "boundary"):
        found = switched + asked
    else:
        found = asked + (switched if len(asked) < 2 else []) + _attack(everything)[:1]
    chance = 1 / TASKS[params.dataset].sizes(params.hidden)[-1]
    lost = [one for one in everything if one.mean("clean_accuracy") < chance + GUESSING_MARGIN]
    if lost:
        names = [term(name) for name in dict.fromkeys(NAMES[one.method] for one in lost)]
        found.insert(0 if len(lost) == len(everything) else 1, says.GUESSING(methods=names))
    found = _warnings(params, everything) + found + _remarks(params, everything)
    return [message for i, message in enumerate(found) if message not in found[:i]]
