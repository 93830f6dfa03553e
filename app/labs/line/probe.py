"""Ask a trained model about one text, or for its mistakes."""

from collections import defaultdict
from collections.abc import Mapping
from itertools import islice

import numpy as np

from ...data.content import Content, without_model
from ...i18n import N_, _
from ...kit.cards import Bars, Card, Gallery, Span, Sum, Swatch, Text, class_colours, sentence
from ...kit.corpus import fit_to_show
from ...kit.fields import Settings, setting
from ...kit.parts import Probe, ProbeForm
from ...kit.series import model_name
from ...kit.trial import Json, Row, Weights
from ...ml.arrays import Array
from ...ml.encoder import MOST_TOKENS
from ...ml.losses import softmax
from ...ml.network import forward
from ...ml.occlusion import occlusion
from ...ml.text import count, places, tidy, words
from .analysis import LineResult, pretrained
from .embedded import EMBEDDING_MODELS, PRETRAINED, Embedder
from .examples import class_label
from .names import mixture_texts, source_text
from .settings import MODEL_NAMES, LineSettings
from .tasks import class_names, held_out
from .trial import LineInputs, TextClassifier, embedder_of

LONGEST = 500  # characters that may be typed, and that are shown of a mistake
OOD_MISTAKES, ID_MISTAKES = 4, 2
LISTED = 5  # This many of the strongest words get a row of their own in the sum.
# To find the pulls in a typed text and in a mistake, a pretrained model reads this many tokens.
TYPED_TOKENS, MISTAKE_TOKENS = 2500, 500
FAINT = 0.08  # A pull below this share of the strongest gets no tint, which would be clutter.


class Question(Settings):
    text: str = setting(
        "",
        N_("Your own review"),
        N_("Tap a word in an answer to see how hard it pulls."),
        widget="text",
        max_length=LONGEST,
    )


def ask(inputs: LineInputs, content: Content | None, weights: Weights, question: Question) -> Json:
    model = TextClassifier.of(weights, embedder_of(inputs, content))
    classes, draw = class_names(content), inputs.draw
    about = {"dataset": draw.dataset, "model": inputs.model, "classes": list(classes)}
    if question.text.strip():
        return {**about, **_explain(inputs, model, classes, question.text, TYPED_TOKENS)}
    tests, sources = [], {draw.train_source: ID_MISTAKES}
    if inputs.ood_labels != "hidden":
        sources[draw.test_source] = OOD_MISTAKES
    for source, most in sources.items():
        test = held_out(draw, source, without_model(content))
        wrong = np.flatnonzero(model.predict(test) != test.labels).tolist()
        shown = (row for row in wrong if fit_to_show(draw.dataset, test.text(row)))
        mistakes = [
            {
                **_explain(inputs, model, classes, test.text(row), MISTAKE_TOKENS),
                "label": classes[test.labels[row]],
                "flipped": bool(test.flipped and test.flipped[row]),
            }
            for row in islice(shown, most)
        ]
        tests.append(
            {"source": source, "size": len(test.labels), "wrong": len(wrong), "mistakes": mistakes}
        )
    return {**about, "tests": tests[::-1]}


def _read_counts(model: TextClassifier, text: str, shown: str) -> tuple[Array, list[Array]]:
    """The scores of the text and of an empty one, and what each word that is `shown` adds.

    Where a script has no spaces, each character takes half of what the pairs that it is in add.
    """
    counts = count([words(text)])
    net = model.reading(counts)
    x = counts.matrix.sum(axis=0)
    adds, changes = dict(zip(counts.names, occlusion(net, x), strict=True)), []
    nothing = np.zeros(len(model.classes))
    for start, end in places(shown):
        pairs = [shown[at : at + 2] for at in (start - 1, start) if at >= 0 and end == start + 1]
        shared = sum(adds.get(pair, nothing) for pair in pairs if len(words(pair)) == 3) / 2
        changes.append(adds.get(shown[start:end].casefold(), nothing) + shared)
    return forward(net, np.stack([x, 0 * x]))[-1], changes


def _read_embedded(
    model: TextClassifier, reader: Embedder, text: str, shown: str, tokens: int
) -> tuple[Array, list[Array]]:
    """The same for a pretrained model, which must read the text again without each word.

    Where that would take more than so many `tokens`, neighbours go together and share their pull.
    """
    spans = places(shown)
    readings = min(len(spans), tokens // len(reader.encoder.tokens(text)))
    groups = np.array_split(np.array(spans), readings) if spans else []
    shortened = [text[: group[0, 0]] + text[group[-1, 1] :] for group in groups]
    scores = forward(model.net, reader.embed([text, "", *shortened], keep=False))[-1]
    pairs = zip(groups, scores[0] - scores[2:], strict=True)
    return scores[:2], [change / len(group) for group, change in pairs for _span in group]


def _explain(
    inputs: LineInputs, model: TextClassifier, classes: tuple[str, ...], text: str, tokens: int
) -> Json:
    """A word's pull is how much it adds to the lead of one class's score over another's.

    The prior is that lead for a text without words.
    """
    tidied = tidy(text)
    shown = tidied if len(tidied) <= LONGEST else f"{tidied[:LONGEST]}…"
    if model.embedder:
        scores, changes = _read_embedded(model, model.embedder, tidied, shown, tokens)
    else:
        scores, changes = _read_counts(model, text, shown)
    scores = scores.astype(np.float64)
    probabilities = np.zeros(len(classes))
    if inputs.model == "centroid":  # cosines are no log-odds, so each gets its share of their sum
        probabilities[model.classes] = (scores[0] + 1e-12) / (scores[0] + 1e-12).sum()
    else:
        probabilities[model.classes] = softmax(scores)[0]
    first, second = np.resize(np.argsort(-scores[0], kind="stable"), 2)
    # With two classes, a positive pull always means the same one.
    towards, against = (1, 0) if len(classes) == len(model.classes) == 2 else (first, second)
    pulls = [round(float(change[towards] - change[against]), 4) for change in changes]
    lead, prior = (scores[:, towards] - scores[:, against]).round(4).tolist()
    return {
        "text": shown,
        "cut": bool(model.embedder and len(model.embedder.encoder.tokens(tidied)) >= MOST_TOKENS),
        "prediction": classes[model.classes[first]],
        "probabilities": probabilities.tolist(),
        "towards": classes[model.classes[towards]],
        "against": classes[model.classes[against]],
        "lead": lead,
        "prior": prior,
        "words": _words(shown, pulls, set(model.words)),
    }


def _words(text: str, pulls: list[float], known: set[str]) -> list[Json]:
    return [
        {"word": word, "start": start, "end": end, "pull": pull, "seen": word in known}
        for (start, end), pull in zip(places(text), pulls, strict=True)
        for word in [text[start:end].casefold()]
    ]


def form(result: LineResult) -> ProbeForm:
    """Starts with a model on the line beside the same kind of model on the best mixture.

    If the run has a pretrained model of the same size, that stands beside it instead.
    """
    rows = result.rows
    repeat = min(row["repeat"] for row in rows)
    first = [index for index, row in enumerate(rows) if row["repeat"] == repeat]
    kind = result.params.mixture_models[0]
    usual = max(
        first, key=lambda i: (rows[i]["baseline"], rows[i]["model"] == kind, rows[i]["n_train"])
    )
    mixed = [index for index in first if rows[index]["shares"] != rows[usual]["shares"]]
    mixed.sort(key=lambda i: (rows[i]["model"] == kind, rows[i]["ood_accuracy"] or 0))
    best = mixed[-1:]
    if ours := pretrained(result.params, rows).get(PRETRAINED):
        beside = ours.where(repeat=repeat, n_train=rows[usual]["n_train"])
        best = [index for index in beside.rows if index != usual] or best
    mixtures = mixture_texts(result.params)
    return ProbeForm(
        _("Look inside a model"),
        _("Type a review of your own, or leave it empty to see each model's mistakes."),
        {index: _name(row, mixtures) for index, row in enumerate(rows)},
        [usual, *best],
        {"text": ""},
    )


def _name(row: Row, mixtures: Mapping[str, str]) -> str:
    model, mixture = _(MODEL_NAMES[row["model"]]), mixtures[row["mixture"]]
    name = _("{model}, {count:,} texts of {mixture}")
    return model_name(name.format(model=model, count=row["n_train"], mixture=mixture), row)


def _swatches(answer: Json) -> dict[str, Swatch]:
    """Each class's name and its one colour, for words and bars alike."""
    classes = answer["classes"]
    return {
        name: Swatch(class_label(answer["dataset"], name), colour)
        for name, colour in zip(classes, class_colours(len(classes)), strict=False)
    }


def show(answer: Json) -> list[Gallery]:
    swatches = _swatches(answer)
    if "tests" in answer:
        return [_mistakes(answer, test, swatches) for test in answer["tests"]]
    bars = Bars(
        [swatch.name for swatch in swatches.values()],
        answer["probabilities"],
        _("Share of similarity") if answer["model"] == "centroid" else _("Probability"),
        colours=[swatch.colour for swatch in swatches.values()],
    )
    text = _pulls(answer["model"], answer, swatches)
    says = _("The model says: {answer}").format(answer=swatches[answer["prediction"]].name)
    unread = not any(word["seen"] or word["pull"] for word in answer["words"])
    caption = _("The model knows none of these words") if unread else None
    if answer["cut"]:
        caption = _("This model reads only a text's first {count} tokens, and ignored the rest")
        caption = caption.format(count=MOST_TOKENS)
    return [Gallery("", [Card([text, _sum(answer, text.key), bars], says, caption)])]


def _sum(answer: Json, key: list[Swatch]) -> Sum:
    """The parts of the lead. In a network, words pull differently together than one by one."""
    pulls: defaultdict[str, float] = defaultdict(float)
    for word in answer["words"]:
        pulls[f"“{word['word']}”"] += word["pull"]
    ranked = sorted(pulls.items(), key=lambda part: -abs(part[1]))
    parts = [
        *ranked[:LISTED],
        (_("Other words"), sum(pull for _word, pull in ranked[LISTED:])),
        (_("Words acting together"), answer["lead"] - answer["prior"] - sum(pulls.values())),
    ]
    shown = {name: pull for name, pull in parts if round(pull, 2)}
    names = [_("Prior, before any word"), *shown, _("Total")]
    values = [answer["prior"], *shown.values(), answer["lead"]]
    return Sum(names, values, _("How the answer adds up"), key)


def _mistakes(answer: Json, test: Json, swatches: dict[str, Swatch]) -> Gallery:
    cards = []
    for mistake in test["mistakes"]:
        caption = (
            _("Said “{answer}” ({chance:.0%}), but the label was flipped to “{label}”.")
            if mistake["flipped"]
            else _("Said “{answer}” ({chance:.0%}), but the label is “{label}”.")
        ).format(
            answer=swatches[mistake["prediction"]].name,
            chance=max(mistake["probabilities"]),
            label=swatches[mistake["label"]].name,
        )
        cards.append(
            Card([_pulls(answer["model"], mistake, swatches)], caption=caption, tone="bad")
        )
    title = _("Mistakes on {source}").format(source=source_text(answer["dataset"], test["source"]))
    return Gallery(title, cards, _("Wrong on {wrong:,} of {size:,} test texts.").format(**test))


def _pulls(model: str, explained: Json, swatches: dict[str, Swatch]) -> Text:
    text, at, spans = explained["text"], 0, []
    towards, against = swatches[explained["towards"]], swatches[explained["against"]]
    # Weak pulls stay faint, even where a text has no stronger ones.
    strongest = max([1, *(abs(word["pull"]) for word in explained["words"])])
    for word in explained["words"]:
        pull, seen = word["pull"], word["seen"]
        if seen:
            hint = _("Pulls {pull:.2f} towards “{side}”") if pull else _("No pull")
        elif model in EMBEDDING_MODELS:
            hint = _("Never seen in training, but the network gives it {pull:.2f} towards “{side}”")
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
                hint.format(pull=abs(pull), side=(towards if pull > 0 else against).name),
            ),
        ]
        at = word["end"]
    return sentence([*spans, Span(text[at:])], key=[towards, against])


PROBE: Probe[LineSettings, LineInputs, Question] = Probe(Question, ask, show, form)
