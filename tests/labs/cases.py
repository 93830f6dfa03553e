"""The settings on which test_conformance.py tries each lab. A new lab adds one entry to `CASES`."""

from dataclasses import dataclass, field

from hypothesis import strategies as st

from shiftlab.labs.adversarial.methods import ATTACKS, DEFENCES
from shiftlab.labs.debias.methods import LOSSES
from shiftlab.labs.debias.tasks import TASKS
from shiftlab.labs.line.settings import WORD_MODELS
from shiftlab.ml.preprocessing import PREPROCESSORS


@dataclass(frozen=True)
class Case:
    """short: settings that make any run of this lab quick. They are laid over its presets too.
    variants: by name, settings that between them reach every kind of trial and every column.
    extremes: a strategy for each setting, such that every mix of values is legal and quick.
    tries: how many of those mixes are tried.
    diverging: settings under which training blows up, or None if it cannot.
    questions: a strategy for the probe's inputs, which are otherwise those that the page opens on.
    """

    short: dict
    variants: dict[str, dict]
    extremes: st.SearchStrategy
    tries: int = 40
    diverging: dict | None = None
    questions: st.SearchStrategy = field(default_factory=lambda: st.just({}))


def one_of(*values):
    return st.sampled_from(values)


def some_of(*values, most=3):
    return st.lists(st.sampled_from(values), min_size=1, max_size=most, unique_by=str)


def mixes(**strategies):
    return st.fixed_dictionaries(strategies)


def each(setting, *values):
    return {value: {setting: value} for value in values}


def _equal_shares(chosen):
    return [dict.fromkeys(sorted(sources), 1 / len(sources)) for sources in chosen]


def _digits(short, tries=40, **extremes):
    return Case(
        tries=tries,
        short={"steps": 20, **short},
        variants=each("dataset", "seven_segment", "handwritten"),
        diverging={"learning_rate": 10, "steps": 200},
        extremes=mixes(
            dataset=one_of("seven_segment", "handwritten"),
            train_shift=st.integers(0, 3),
            test_shift=st.integers(0, 3),
            test_flips=one_of(0, 1, 16),
            hidden=one_of(2, 16),
            steps=one_of(1, 30),
            learning_rate=one_of(0.0001, 0.03, 2, 10),
            repeats=st.integers(1, 2),
            **extremes,
        ),
    )


_SOURCE = one_of(*"ABCD")
_TEXTS = st.lists(st.integers(2, 200), min_size=1, max_size=3, unique=True)
_MIXTURES = st.lists(st.frozensets(_SOURCE, min_size=1), min_size=1, max_size=4, unique=True)
_SCALE = one_of("logit", "probit", "linear")
_IMAGENET_TEST = one_of("imagenet", "v2", "sketch", "r")
_SHORTCUT = one_of(
    *({"task": task} for task in TASKS),
    {"task": "vqa", "shared_answers": True},
    {"task": "texts", "planted_word": ""},
)


def _within_the_reviews(shortcut, settings):
    return shortcut | settings | ({"train_size": 10} if shortcut["task"] == "texts" else {})


CASES = {
    "shift": Case(
        short={"size": 60},
        variants=each("dataset", "points", "hospitals", "real_reviews"),
        tries=12,
        extremes=mixes(
            dataset=one_of("points", "points", "hospitals", "real_reviews"),
            covariate=one_of(0, 1),
            label=one_of(0, 1),
            concept=one_of(0, 0.5, 1),
            size=one_of(20, 100),
            ood_labels=one_of("used", "used", "hidden"),
            remedies=some_of("none", "importance", "prior", "labels", "oracle"),
            prior_method=one_of("em", "confusion"),
            n_labels=one_of(2, 1000),
            zero_as_missing=st.booleans(),
            repeats=st.integers(1, 2),
        ),
    ),
    "line": Case(
        short={"sizes": [8, 32, 128], "mixture_sizes": [128], "test_size": 60},
        variants=each("dataset", "toy_reviews", "real_reviews")
        | {
            "pretrained": {
                "models": ["pretrained"],
                "mixtures": [{"A": 1}],
                "mixture_models": ["pretrained_shuffled"],
            },
            "revealed": {"ood_labels": "revealed", "models": ["bow_logreg", "centroid"]},
        },
        extremes=mixes(
            train_source=_SOURCE,
            test_source=_SOURCE,
            models=some_of(*WORD_MODELS),
            sizes=_TEXTS,
            test_size=st.integers(4, 300),
            label_noise=one_of(0.0, 0.03, 0.3, 0.5),
            unseen_share=one_of(0.0, 0.5, 1.0),
            mixtures=_MIXTURES.map(_equal_shares),
            mixture_sizes=_TEXTS,
            mixture_models=some_of(*WORD_MODELS),
            ood_labels=one_of("used", "used", "hidden", "revealed"),
            scale=_SCALE,
            repeats=st.integers(1, 3),
        ),
        questions=mixes(text=st.text(max_size=30)),
    ),
    "model-table": Case(
        short={},
        variants=each("dataset", "imagenet"),
        tries=6,
        extremes=mixes(
            id_column=_IMAGENET_TEST,
            ood_column=_IMAGENET_TEST,
            scale=_SCALE,
            baseline_group=one_of(None, "imagenet_only", "zero_shot"),
            own_id_accuracy=one_of(0, 1e-9, 1),
            own_ood_accuracy=one_of(1e-9, 1),
        ),
    ),
    "sample-size": _digits(
        {}, sizes=some_of(1, 2, 30, 400), label_noise=one_of(0, 1), copies=one_of(0, 2)
    ),
    "augmentation": _digits(
        {"copies": [1, 4]},
        base_size=one_of(1, 40),
        label_noise=one_of(0, 1),
        copies=some_of(1, 2, 5),
        transforms=some_of(*({"shift": s, "flips": f} for s in (0, 3) for f in (0, 16))),
    ),
    "label-noise": _digits(
        {"rates": [0, 0.4]},
        rates=some_of(0, 0.001, 0.4, 1),
        clean=st.booleans(),
        threshold=one_of(0, 0.25, 1),
        widen=st.integers(1, 2),
        train_size=one_of(10, 101, 400),
        copies=one_of(0, 2),
    ),
    "preprocessing": _digits(
        {"copies": 2, "train_size": 40},
        tries=15,
        methods=some_of(*PREPROCESSORS),
        train_size=one_of(10, 40),
        copies=one_of(0, 2),
        label_noise=one_of(0, 1),
        focus=one_of("accuracy", "speed", "mistake"),
    ),
    "debias": Case(
        short={"steps": 50},
        variants=each("task", *TASKS),
        diverging={"learning_rate": 100},
        tries=24,
        extremes=st.builds(
            _within_the_reviews,
            _SHORTCUT,
            mixes(
                methods=some_of(*LOSSES.built_in, most=6),
                bias_strength=one_of(0, 1 / 3, 1),
                entropy_weights=one_of([0], [10], [10, 0, 1e-9]),
                focus=one_of("accuracy", "gate", "penalty", "validation", "worst_group", "bias"),
                bias_model=one_of("known", "learned"),
                weak_inputs=one_of(1, 16),
                signal_noise=one_of(0, 2),
                train_size=one_of(10, 20_000),
                bias_model_noise=one_of(0, 1),
                bias_smoothing=one_of(0, 1),
                steps=one_of(1, 30),
                hidden=one_of(2, 256),
                learning_rate=one_of(0.0001, 1, 100),
                weight_decay=one_of(0, 0.1),
                repeats=st.just(1),
            ),
        ),
    ),
    "adversarial": Case(
        short={"updates": 20, "attack_steps": 2},
        variants={
            **each("dataset", "handwritten", "toy_reviews", "moons"),
            "real_reviews": {
                "dataset": "real_reviews",
                "methods": ["trades"],
                "focus": "line",
                "attack_steps": 2,
            },
            "checked": {
                "methods": ["standard", "fgsm"],
                "attack": "strong",
                "focus": "masking",
                "attack_steps": 2,
            },
        },
        diverging={"learning_rate": 100, "updates": 10},
        tries=12,
        extremes=mixes(
            dataset=one_of("handwritten", "toy_reviews", "moons"),
            methods=some_of(*DEFENCES.built_in, most=2),
            epsilon=one_of(0, 0.3, 2),
            train_size=one_of(2, 100),
            hidden=one_of(2, 16),
            dropout=one_of(0, 0.5),
            learning_rate=one_of(0.0001, 0.02, 100),
            updates=st.just(10),
            repeats=st.integers(1, 2),
            attack=one_of(*ATTACKS.built_in),
            attack_epsilon=one_of(None, 0, 2),
            attack_norm=one_of("Linf", "L2"),
            attack_steps=one_of(1, 3),
            attack_restarts=one_of(1, 2),
            focus=one_of("attack", "masking", "trade_off", "shift", "one_step"),
        ),
    ),
}


def brief(lab):
    """The settings of a lab's quickest run: its short ones, and one repeat if it trains."""
    return CASES[lab.id].short | ({"repeats": 1} if lab.training else {})
