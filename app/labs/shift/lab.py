"""The declaration of `shift`."""

from ... import kit
from ...kit import Question
from ...kit.sentences import N_
from .figures import examples, figures
from .findings import findings, summary
from .settings import HOSPITALS, POINTS, ShiftSettings, own_presets, resolve, seconds
from .trial import trial

_SWISS = {"dataset": HOSPITALS, "test_source": "switzerland"}
_KINDS_OF_SHIFT = N_("Kinds of shift")
_HARD_CASES = N_("Hard cases")
_REAL_DATA = N_("Real data")

SHIFT: kit.Lab[ShiftSettings] = kit.Lab(
    id="shift",
    title=N_("Kinds of shift"),
    blurb=N_(
        "Move the inputs, the class shares or the rule. Tell from the data alone which it was, "
        "and see which remedy mends it. Then try your own table."
    ),
    settings=ShiftSettings,
    resolve=resolve,
    own_presets=own_presets,
    data=lambda settings: None if settings.dataset == POINTS else settings.dataset,
    trial=trial,
    seconds=seconds,
    vary={"remedy": "remedies"},
    scores={"ood_accuracy": N_("Target accuracy"), "id_accuracy": N_("Source accuracy")},
    columns={
        "effective_sample_size": kit.Column(N_("Effective sample size"), "number"),
        "ood_balanced_accuracy": kit.Column(N_("Target balanced accuracy"), "percent"),
        "id_balanced_accuracy": kit.Column(N_("Source balanced accuracy"), "percent"),
    },
    revision=2,
    summary=summary,
    public_keys=("kind",),
    examples=examples,
    questions=[
        Question(N_("What changed?"), say=findings, chart=figures),
        Question(
            N_("What if the inputs move?"),
            {"covariate": 0.5},
            id="covariate",
            group=_KINDS_OF_SHIFT,
        ),
        Question(
            N_("What if one class gets commoner?"),
            {"label": 0.8},
            id="label",
            group=_KINDS_OF_SHIFT,
        ),
        Question(
            N_("What if the rule changes?"), {"concept": 0.3}, id="concept", group=_KINDS_OF_SHIFT
        ),
        Question(
            N_("What if the sources barely overlap?"),
            {"covariate": 1.0},
            id="apart",
            group=_HARD_CASES,
        ),
        Question(
            N_("Can a changed rule be seen without labels?"),
            {"concept": 0.3, "ood_labels": "hidden"},
            id="no-labels",
            group=_HARD_CASES,
        ),
        Question(N_("What went wrong in Switzerland?"), _SWISS, id="switzerland", group=_REAL_DATA),
        Question(
            N_("What is left once the zeros are mended?"),
            _SWISS | {"zero_as_missing": True},
            id="zeros",
            group=_REAL_DATA,
        ),
        Question(
            N_("What changes between review sites?"),
            {"dataset": "real_reviews"},
            id="reviews",
            group=_REAL_DATA,
        ),
    ],
)
