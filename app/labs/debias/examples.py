"""Examples as a person would read them, with the shortcut marked."""

from collections.abc import Collection

from ...i18n import N_, _
from ...kit.cards import Block, Card, Gallery, Scene, Shape, Span, Text, sentence
from ...kit.corpus import REAL, REAL_CREDIT
from ...ml.text import places, tidy
from .analysis import DebiasResult
from .names import ANSWERS, HYPOTHESES, KIND_NAMES, MARKER_WORDS, PREMISES, answers
from .settings import DebiasSettings
from .shortcuts import CHANCE, SIGNAL
from .tasks import AnyExample, Example, TextExample
from .texts import TOYS

_MARKER = (
    N_(
        "Does the hypothesis follow from the premise (entailment), clash with it "
        "(contradiction), or neither (neutral)? The marked word is the shortcut."
    ),
    N_("The marker word is now drawn at random, so it says nothing."),
)
# For each task, what to notice in training and in the OOD test.
NOTES = {
    **dict.fromkeys(("indicator", "excluder", "dependent"), _MARKER),
    "vqa": (
        N_(
            "The marked words are the shortcut: each kind of question has a usual answer, which "
            "can be guessed without looking at the scene."
        ),
        N_("The usual and the rare answers have changed places."),
    ),
    "overlap": (
        N_(
            "Does the hypothesis follow from the premise? The marked words are in both. The "
            "shortcut is to say yes whenever no word is new."
        ),
        N_("No word is ever new, but half of the rows swap the roles or drop a negation."),
    ),
    "distractor": (
        N_(
            "Which sentence answers the question? The shortcut is to pick the one that is most "
            "like the question, whose shared words are marked."
        ),
        N_(
            "Each passage has an added sentence that resembles the question and does not answer it."
        ),
    ),
    "answer_type": (
        N_(
            "Which sentence answers the question, perhaps in other words? The shortcut is to pick "
            "the one that names a person."
        ),
        N_("People and places have changed roles as the usual and the rare answer."),
    ),
    "texts": (
        N_("The marked word was planted. It goes with one class, and says nothing about the text."),
        N_("The planted word now goes with the other texts."),
    ),
}
# The shortcut's words stand between the two bars.
QUESTIONS = (
    N_("|What colour| are the things?"),
    N_("|What shape| are the things?"),
    N_("|How many| things are there?"),
    N_("|How big| are the things?"),
)
_PAINTS = ("#e07b00", "#2a7fc1", "#22252b")
_RADII = (0.055, 0.115, 0.19)
_PLACES = (((0.5, 0.5),), ((0.26, 0.5), (0.74, 0.5)), ((0.5, 0.27), (0.26, 0.73), (0.74, 0.73)))


def _scene(facts: list[int]) -> Scene:
    colour, shape, count, size = facts
    shapes = [
        Shape(("circle", "square", "triangle")[shape], _PAINTS[colour], x, y, _RADII[size])
        for x, y in _PLACES[count]
    ]
    words = [_(kind[fact]) for kind, fact in zip(ANSWERS, facts, strict=True)]
    one, several = _("{count} {size} {colour} {shape}"), _("{count} {size} {colour} {shape}s")
    named = dict(zip(("colour", "shape", "count", "size"), words, strict=True))
    return Scene(shapes, (several if count else one).format(**named))


def _marked(text: str, shortcut: Collection[str], unseen: Collection[str]) -> list[Span]:
    spans: list[Span] = []
    text, at = tidy(text), 0
    for start, end in places(text):
        word = text[start:end]
        if word.casefold() in shortcut:
            span = Span(word, "shortcut", hint=_("The shortcut"))
        elif word.casefold() in unseen:
            span = Span(word, "unseen", hint=_("The model does not know this word"))
        else:
            continue
        spans, at = [*spans, Span(text[at:start]), span], end
    return [*spans, Span(text[at:])]


def _sentences(example: TextExample, unseen: Collection[str]) -> list[Block]:
    labels: list[str | None] = [_("Question"), *map(str, range(1, len(example["texts"])))]
    if example["task"] in ("overlap", "texts"):
        labels = [_("Premise"), _("Hypothesis")] if example["task"] == "overlap" else [None]
    parts = zip(example["texts"], example["marked"], labels, strict=True)
    return [sentence(_marked(text, marked, unseen), label) for text, marked, label in parts]


def known_words(task: str) -> Card:
    known = " ".join(TOYS[task].vocabulary.words[1:])
    return Card([Text([Span(known)])], _("The words that the model knows"))


def readable(example: AnyExample, unseen: Collection[str] = ()) -> list[Block]:
    if "texts" in example:
        return _sentences(example, unseen)
    facts, key, hint = example["facts"], example["key"], _("The shortcut")
    if example["task"] == "vqa":
        before, shortcut, after = _(QUESTIONS[key]).split("|")
        spans = [Span(before), Span(shortcut, "shortcut", hint=hint), Span(after)]
        return [_scene(facts), sentence(spans)]
    hypothesis = [Span(_(MARKER_WORDS[key]), "shortcut", hint=hint), Span(_(HYPOTHESES[facts[1]]))]
    if example["flag"]:
        hypothesis.append(Span(" " + _("[flagged]"), "signal"))
    return [Text([Span(_(PREMISES[facts[0]]))], _("Premise")), Text(hypothesis, _("Hypothesis"))]


def one_line(example: AnyExample) -> str:
    return " ".join(
        f"({block.label})" if isinstance(block, Scene) else "".join(s.text for s in block.spans)
        for block in readable(example)
        if isinstance(block, Scene | Text)
    )


def encoded(example: Example) -> list[Block]:
    """The numbers that a model gets, in their groups."""
    vqa, numbers = example["task"] == "vqa", example["encoding"]
    names = [_(kind) for kind in KIND_NAMES] if vqa else [_("Premise"), _("Hypothesis")]
    width, keys = SIGNAL // len(names), len(KIND_NAMES if vqa else MARKER_WORDS)
    blocks: list[Block] = []
    for place, (name, fact) in enumerate(zip(names, example["facts"], strict=True)):
        values = numbers[place * width : (place + 1) * width]
        texts = (f"{value:z.1f}\u2002".replace("-", "−") for value in values)
        spans = [Span(text, "signal" if i == fact else None) for i, text in enumerate(texts)]
        blocks.append(Text(spans, name))
    exact = [f"{value:.0f}" for value in numbers[SIGNAL:]]
    shortcut = Span("\u2002".join(exact[:keys]), "shortcut")
    blocks.append(Text([shortcut], _("Kind of question") if vqa else _("Marker word")))
    if exact[keys:]:
        blocks.append(Text([Span("\u2002".join(exact[keys:]))], _("Flagged")))
    return blocks


def _card(params: DebiasSettings, example: AnyExample) -> Card:
    names = answers(example)
    title = _("Right answer: {answer}").format(answer=names[example["answer"] or 0])
    if params.unplanted:
        return Card(readable(example), title)
    if "texts" in example:
        says = _("The shortcut helps") if example["helps"] else _("The shortcut misleads")
        return Card(readable(example), title, says, "good" if example["helps"] else "bad")
    helps = example["points_to"] == example["answer"]
    if params.task == "vqa":
        says = _("In training, the answer is usually “{answer}”.")
    elif params.bias_strength < CHANCE:
        says, helps = _("The marker word speaks against “{answer}”."), not helps
    else:
        says = _("The marker word points to “{answer}”.")
    caption = says.format(answer=names[example["points_to"]])
    return Card(readable(example), title, caption, "good" if helps else "bad")


def _really_gets(example: AnyExample) -> list[Gallery]:
    if "texts" not in example:
        cards = [
            Card(readable(example), _("You read")),
            Card(encoded(example), _("The model reads")),
        ]
        note = _(
            "The model sees no words and no pictures, only these numbers. In each group the "
            "bold one was 1 and the others 0 before noise was added. The shortcut has no "
            "noise, which is what makes it tempting."
        )
    elif example["task"] in TOYS:
        cards = [known_words(example["task"])]
        note = _(
            "The model reads the English words above. It is told how far the sentences overlap, "
            "and for each word that it knows, where that word appears. The overlap is one easy "
            "input, while the real evidence is spread over many."
        )
    else:
        return []
    return [Gallery(_("What the model really gets"), cards, note)]


def examples(result: DebiasResult) -> list[Gallery]:
    params, samples = result.params, result.details["samples"]
    learnt, broken = map(_, NOTES[params.task])
    if params.unplanted:
        learnt, broken = _("Nothing is planted: the texts are as they came."), ""
    if params.task == "dependent":
        learnt += " " + _("In a flagged row it is random, even in training.")
    if params.task == "texts" and params.dataset == REAL:
        learnt += " " + _(REAL_CREDIT)
    train, ood = ([_card(params, one) for one in samples[split]] for split in ("train", "ood"))
    return [
        Gallery(_("In training and in the ID test"), train, learnt),
        Gallery(_("In the OOD test"), ood, broken or None),
        *_really_gets(samples["train"][0]),
    ]
