"""A text classifier as it is downloaded. Runs in a worker."""

import numpy as np

from ...data.content import Content, without_model
from ...labkit.export import Exported, Sparse, lines
from ...labkit.trial import Weights
from ...ml.text import Counts
from .tasks import class_names, held_out
from .trial import LineInputs, TextClassifier, embedder_of


def _known_counts(model: TextClassifier, counts: Counts) -> Sparse:
    """The counts of the model's own words or trigrams. Any others have no effect on it."""
    from scipy.sparse import csr_array

    matrix, names = csr_array(counts.matrix), counts.names
    if model.trigrams:
        matrix, names = matrix @ csr_array(counts.spelling.matrix), counts.spelling.names
    places = {name: place for place, name in enumerate(model.trigrams or model.words)}
    cells = matrix.tocoo()
    columns = np.array([places.get(name, -1) for name in names], np.int64)[cells.col]
    known = columns >= 0
    return Sparse(cells.row[known].astype(np.int64), columns[known], cells.data[known])


def export(inputs: LineInputs, content: Content | None, weights: Weights) -> Exported:
    model, draw = TextClassifier.of(weights, embedder_of(inputs, content)), inputs.draw
    names, sources = np.array(class_names(content)), {"id_accuracy": draw.train_source}
    if inputs.ood_labels != "hidden":
        sources["ood_accuracy"] = draw.test_source
    tests = {}
    for column, source in sources.items():
        test, reader = held_out(draw, source, without_model(content)), model.embedder
        x = reader.embed(test.texts) if reader else _known_counts(model, test.counts)
        tests[column] = x, names[test.labels]
    inputs_are = {"trigrams": model.trigrams} if model.trigrams else {"words": model.words}
    more = {} if model.embedder else {kind: lines(every) for kind, every in inputs_are.items()}
    return Exported(model.net, tests, names[model.classes], more)
