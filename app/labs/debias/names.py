"""What users read for a task's answers, keys and inputs.

A term is an argument for a stored sentence. `i18n.worded` turns it into text.
"""

from ...i18n import N_, Argument, _, phrase, term, worded
from ...kit.corpus import class_term
from .settings import DebiasSettings
from .tasks import TASKS, AnyExample
from .texts import Input

LABELS = (N_("entailment"), N_("neutral"), N_("contradiction"))
MARKER_WORDS = (N_("Indeed"), N_("Also"), N_("Actually"))
# One for each concept: three topics, each with two polarities.
PREMISES = (
    N_("The wind has blown the door open."),
    N_("The wind has blown the door shut."),
    N_("Someone has switched the lamp on."),
    N_("Someone has switched the lamp off."),
    N_("The waiter has filled the cup."),
    N_("The guest has drained the cup."),
)
HYPOTHESES = (
    N_(", the door is open."),
    N_(", the door is shut."),
    N_(", the lamp is on."),
    N_(", the lamp is off."),
    N_(", the cup is full."),
    N_(", the cup is empty."),
)

KIND_NAMES = (N_("Colour"), N_("Shape"), N_("Count"), N_("Size"))
ANSWERS = (
    (N_("orange"), N_("blue"), N_("black")),
    (N_("circle"), N_("square"), N_("triangle")),
    (N_("one"), N_("two"), N_("three")),
    (N_("small"), N_("medium"), N_("large")),
)
PAIR_LABELS = (N_("follows"), N_("does not follow"))
SHORTCUTS = {
    **dict.fromkeys(("indicator", "excluder", "dependent"), N_("the marker word")),
    "vqa": N_("the kind of question"),
    "overlap": N_("word overlap"),
    "distractor": N_("similarity to the question"),
    "answer_type": N_("naming a person"),
    "texts": N_("the planted word"),
}
BETWEEN_SOURCES = N_(
    "Nothing is planted. The ID test comes from the training source, and the OOD test from the "
    "test source."
)

_SENTENCE = phrase("debias.sentence", "sentence {number}")
QUOTED = phrase("debias.input-word", "“{word}”")
_INPUTS = {
    "word": QUOTED,
    "no-new-word": phrase("debias.input-no-new-word", "having no new word"),
    "new": phrase("debias.input-new", "“{word}” being new"),
    "dropped": phrase("debias.input-dropped", "“{word}” being left out"),
    "moved": phrase("debias.input-moved", "“{word}” having moved"),
    "overlap": phrase("debias.input-overlap", "words shared by sentence {number}"),
    "has": phrase("debias.input-has", "“{word}” in sentence {number}"),
    "shares": phrase("debias.input-shares", "“{word}” shared by sentence {number}"),
    "premise": phrase("debias.input-premise", "premise number {number}"),
    "hypothesis": phrase("debias.input-hypothesis", "hypothesis number {number}"),
    "scene": phrase("debias.input-scene", "“{word}” in the scene"),
    "question": phrase("debias.input-question", "the question “{word}”"),
    "flag": phrase("debias.input-flag", "flag number {number}"),
    "marker": QUOTED,
}


def partner(bias_model: str) -> str:
    """What the model that a method trains beside is called."""
    return _("Weak model") if bias_model == "learned" else _("Bias-only model")


def number_inputs(task: str) -> list[Input]:
    """What the inputs stand for in a task whose model reads numbers."""
    if task == "vqa":
        scene = [Input("scene", answer) for kind in ANSWERS for answer in kind]
        return [*scene, *(Input("question", kind) for kind in KIND_NAMES)]
    concepts = [Input(kind, place=i) for kind in ("premise", "hypothesis") for i in range(6)]
    flags = [Input("flag", place=i) for i in range(2)]
    return [*concepts, *(Input("marker", word) for word in MARKER_WORDS), *flags]


def input_term(kind: str, word: str, place: int) -> Argument:
    """A word that a model reads stays as it is. One that only people read is translated."""
    is_ours = kind in ("scene", "question", "marker")
    return _INPUTS[kind](word=term(word) if is_ours else word, number=place + 1)


def answers(example: AnyExample, outputs: int = 3, key: int | None = None) -> list[str]:
    """What each of a model's outputs means for this example, or for one like it with `key`."""
    task = example["task"]
    if "texts" in example:
        if task == "texts":
            return [worded(class_term(example["dataset"], name)) for name in example["classes"]]
        if task == "overlap":
            return [_(label) for label in PAIR_LABELS]
        return [worded(_SENTENCE(number=number)) for number in range(1, len(example["texts"]))]
    if task != "vqa":
        return [_(label) for label in LABELS]
    kinds = [ANSWERS[example["key"] if key is None else key]] if outputs == 3 else ANSWERS
    return [_(answer) for kind in kinds for answer in kind]


def keys(params: DebiasSettings) -> list[str]:
    """What each value of the shortcut is called."""
    if params.task == "texts":
        with_it = _("With “{word}”").format(word=params.planted_word)
        return [_("Any text")] if params.unplanted else [_("Without it"), with_it]
    if params.task == "overlap":
        return [_("No new word"), _("A new word")]
    passages = {"distractor": _("{number} is most alike"), "answer_type": _("A person in {number}")}
    if name := passages.get(params.task):
        return [name.format(number=i + 1) for i in range(TASKS[params.task].answers)]
    return [_(word) for word in (KIND_NAMES if params.task == "vqa" else MARKER_WORDS)]
