"""How the page offers the probe and draws its answers."""

from ...i18n import _
from ...labkit.cards import Bars, Card, Gallery, Span, Text
from ...labkit.experiment import Probe, ProbeForm, Result
from ...labkit.trial import Json, Row
from .asking import Question, ask
from .examples import class_label
from .settings import MODEL_NAMES, LineSettings, source_name
from .trial import LineInputs

FAINT = 0.08  # of the strongest pull; tinting less would only clutter the text


def bench(result: Result[LineSettings]) -> ProbeForm:
    """Starts with a model on the line beside the same kind of model on the best mixture."""
    rows = result.rows
    repeat = min(row["repeat"] for row in rows)
    first = [index for index, row in enumerate(rows) if row["repeat"] == repeat]
    kind = result.params.mixture_models[0]
    usual = max(
        first, key=lambda i: (rows[i]["baseline"], rows[i]["model"] == kind, rows[i]["n_train"])
    )
    mixed = [index for index in first if rows[index]["shares"] != rows[usual]["shares"]]
    best = sorted(mixed, key=lambda i: (rows[i]["model"] == kind, rows[i]["ood_accuracy"]))[-1:]
    return ProbeForm(
        _("Look inside a model"),
        _("Click a mark in the chart to see its mistakes, or type a review of your own."),
        {index: _name(row, result.params.repeats) for index, row in enumerate(rows)},
        [usual, *best],
        {"text": ""},
    )


def _name(row: Row, repeats: int) -> str:
    name = (
        _("{model}, {count:,} texts of {mixture}")
        if repeats == 1
        else _("{model}, {count:,} texts of {mixture} (repeat {repeat})")
    )
    model = _(MODEL_NAMES[row["model"]])
    return name.format(
        model=model, count=row["n_train"], mixture=row["mixture"], repeat=row["repeat"]
    )


def show(answer: Json) -> list[Gallery]:
    dataset = answer["dataset"]
    if "tests" in answer:
        return [_mistakes(dataset, test) for test in answer["tests"]]
    names = [class_label(dataset, name) for name in answer["classes"]]
    label = _("Share of similarity") if answer["model"] == "centroid" else _("Probability")
    says = _("The model says: {answer}").format(answer=class_label(dataset, answer["prediction"]))
    card = Card([_pulls(dataset, answer), Bars(names, answer["probabilities"], label)], says)
    note = _("Tints show each word's pull. A wavy line marks a word never seen in training.")
    return [Gallery(_("Each word's pull"), [card], note)]


def _mistakes(dataset: str, test: Json) -> Gallery:
    cards = []
    for mistake in test["mistakes"]:
        caption = (
            _("Said “{answer}” ({chance:.0%}), but the label was flipped to “{label}”.")
            if mistake["flipped"]
            else _("Said “{answer}” ({chance:.0%}), but the label is “{label}”.")
        ).format(
            answer=class_label(dataset, mistake["prediction"]),
            chance=max(mistake["probabilities"]),
            label=class_label(dataset, mistake["label"]),
        )
        cards.append(Card([_pulls(dataset, mistake)], caption=caption, tone="bad"))
    return Gallery(
        _("Mistakes on {source}").format(source=source_name(dataset, test["source"])),
        cards,
        _(
            "Wrong on {wrong:,} of {size:,} test texts. A wavy line marks a word it never saw."
        ).format(wrong=test["wrong"], size=test["size"]),
    )


def _pulls(dataset: str, explained: Json) -> Text:
    text, at, spans = explained["text"], 0, []
    # Weak pulls stay faint, even where a text has no stronger ones.
    strongest = max([1, *(abs(word["pull"]) for word in explained["words"])])
    for word in explained["words"]:
        pull, seen = word["pull"], word["seen"]
        side = class_label(dataset, explained["towards" if pull > 0 else "against"])
        if seen:
            hint = _("Pulls {pull:.2f} towards “{side}”") if pull else _("No pull")
        elif pull:
            hint = _("Never seen, but its letters pull {pull:.2f} towards “{side}”")
        else:
            hint = _("Never seen in training, so it has no pull")
        spans += [
            Span(text[at : word["start"]]),
            Span(
                text[word["start"] : word["end"]],
                None if seen else "unseen",
                round(pull / strongest, 3) if abs(pull) >= FAINT * strongest else None,
                hint.format(pull=abs(pull), side=side),
            ),
        ]
        at = word["end"]
    return Text([span for span in [*spans, Span(text[at:])] if span.text])


PROBE: Probe[LineSettings, LineInputs, Question] = Probe(Question, ask, show, bench)
