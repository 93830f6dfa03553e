"""Getting a run's test answered by somebody's own model, on their computer."""

from collections.abc import Iterable, Sequence
from typing import Any

from ..errors import ShiftlabError


def name_of(model: Any) -> str:
    """A function's name, or the class of an estimator or of a pipeline's last step."""
    last = model.steps[-1][1] if hasattr(model, "steps") else model
    return str(getattr(last, "__name__", type(last).__name__)).strip("<>")


def check_unseen(test: Sequence[str], trained_on: Iterable[str], train: Sequence[str]) -> None:
    """Refuse a model that learnt from texts of the test. Case and punctuation do not count.

    Two rows of a table may differ only in punctuation, so the run's own `train` texts are allowed.
    """
    from ..ml.text import words

    is_one_column = not isinstance(trained_on, str) and not hasattr(trained_on, "columns")
    learnt = list(trained_on)
    if not is_one_column or not all(isinstance(text, str) for text in learnt):
        raise ShiftlabError("trained_on must be a list of texts, or one column of them.")
    known = {tuple(words(text)) for text in learnt} - {tuple(words(text)) for text in train}
    if seen := sum(tuple(words(text)) in known for text in test):
        raise ShiftlabError(
            f"The model was trained on {seen:,} of the test's {len(test):,} texts, so its scores "
            "would be too high. Fit it to the training rows of run.data(), or pass the estimator "
            "itself and a copy is fitted to them."
        )


def predictions_of(model: Any, train: Sequence[dict[str, str]], texts: list[str]) -> Any:
    if hasattr(model, "fit") and hasattr(model, "predict"):
        estimator = _reading_texts(model)
        estimator.fit([row["text"] for row in train], [row["label"] for row in train])
        return estimator.predict(texts)
    if callable(model):
        return model(texts)
    raise ShiftlabError(
        "The model must be a scikit-learn estimator, or a function from a list of texts to their "
        f"labels, and not a {type(model).__name__}."
    )


def _reading_texts(model: Any) -> Any:
    """An unfitted copy. One of scikit-learn's own that needs numbers gets the counts of words."""
    from sklearn.base import clone
    from sklearn.feature_extraction.text import CountVectorizer
    from sklearn.frozen import FrozenEstimator
    from sklearn.pipeline import Pipeline, make_pipeline

    from ..ml.text import words

    copy = clone(model, safe=False)
    if not type(model).__module__.startswith("sklearn."):
        return copy
    parts = [model, *model.get_params(deep=True).values()]
    if any(isinstance(part, Pipeline | FrozenEstimator) for part in parts):
        return copy
    return make_pipeline(CountVectorizer(analyzer=words), copy)


def as_labels(predictions: Any, count: int) -> list[Any]:
    """A list, from whatever NumPy, pandas, PyTorch or a generator gave."""
    given = predictions.tolist() if hasattr(predictions, "tolist") else predictions
    labels = [given] if isinstance(given, str) or not hasattr(given, "__iter__") else list(given)
    if len(labels) != count:
        raise ShiftlabError(
            f"The test has {count:,} texts, and each needs one label, in their order. The model "
            f"gave {len(labels):,}."
        )
    return [label.item() if hasattr(label, "item") else label for label in labels]
