"""Ask a trained model about one text, or for its mistakes. Runs in a worker."""

from itertools import islice

import numpy as np

from ...data.content import Content
from ...data.reviews import presentable
from ...i18n import N_
from ...labkit.fields import Settings, setting
from ...labkit.trial import Json, Weights
from ...ml.losses import softmax
from ...ml.network import forward
from ...ml.occlusion import occlusion
from ...ml.text import count, places, tidy, words
from .samples import REAL, class_names, held_out
from .trial import LineInputs, TextClassifier

LONGEST = 500  # characters that may be typed, and that are shown of a mistake
OOD_MISTAKES, ID_MISTAKES = 4, 2


class Question(Settings):
    text: str = setting(
        "",
        N_("Your own review"),
        N_("Leave it empty to see the model's mistakes."),
        widget="text",
        max_length=LONGEST,
    )


def ask(inputs: LineInputs, content: Content | None, weights: Weights, question: Question) -> Json:
    model, classes, draw = TextClassifier.of(weights), class_names(content), inputs.draw
    about = {"dataset": draw.dataset, "model": inputs.model, "classes": list(classes)}
    if question.text.strip():
        return {**about, **_explain(inputs, model, classes, question.text)}
    tests = []
    for source, most in {draw.train_source: ID_MISTAKES, draw.test_source: OOD_MISTAKES}.items():
        test = held_out(draw, source, content)
        wrong = np.flatnonzero(model.predict(test) != test.labels).tolist()
        shown = (row for row in wrong if draw.dataset != REAL or presentable(test.text(row)))
        mistakes = [
            {
                **_explain(inputs, model, classes, test.text(row)),
                "label": classes[test.labels[row]],
                "flipped": bool(test.flipped and test.flipped[row]),
            }
            for row in islice(shown, most)
        ]
        tests.append(
            {"source": source, "size": len(test.labels), "wrong": len(wrong), "mistakes": mistakes}
        )
    return {**about, "tests": tests[::-1]}


def _explain(
    inputs: LineInputs, model: TextClassifier, classes: tuple[str, ...], text: str
) -> Json:
    """A word's pull is how much it adds to the lead of one class's score over another's."""
    found = words(text)
    counts = count([found])
    net = model.reading(counts)
    x = counts.matrix.sum(axis=0)
    scores = forward(net, x[None])[-1].astype(np.float64)
    probabilities = np.zeros(len(classes))
    if inputs.model == "centroid":  # cosines are no log-odds, so each gets its share of their sum
        probabilities[model.classes] = (scores[0] + 1e-12) / (scores[0] + 1e-12).sum()
    else:
        probabilities[model.classes] = softmax(scores)[0]
    first, second = np.resize(np.argsort(-scores[0], kind="stable"), 2)
    # With two classes, a positive pull always means the same one.
    towards, against = (1, 0) if len(classes) == len(model.classes) == 2 else (first, second)
    changes = occlusion(net, x)
    pulls = dict(
        zip(counts.names, (changes[:, towards] - changes[:, against]).tolist(), strict=True)
    )
    tidied = tidy(text)
    shown = tidied if len(tidied) <= LONGEST else f"{tidied[:LONGEST]}…"
    return {
        "text": shown,
        "prediction": classes[model.classes[first]],
        "probabilities": probabilities.tolist(),
        "towards": classes[model.classes[towards]],
        "against": classes[model.classes[against]],
        "words": _words(shown, pulls, set(model.words)),
    }


def _words(text: str, pulls: dict[str, float], known: set[str]) -> list[Json]:
    """Where a script has no spaces, each character takes half the pull of the pairs it is in."""
    spans, result = places(text), []
    for start, end in spans:
        word = text[start:end].casefold()
        pairs = [text[at : at + 2] for at in (start - 1, start) if at >= 0 and end == start + 1]
        shared = sum(pulls.get(pair, 0) for pair in pairs if len(words(pair)) == 3) / 2
        pull = round(pulls.get(word, 0) + shared, 4)
        result.append(
            {"word": word, "start": start, "end": end, "pull": pull, "seen": word in known}
        )
    return result
