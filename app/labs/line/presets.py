"""The lab's questions, as they are asked of an uploaded table."""

from ...data.datasets import Datasets
from ...errors import SettingsError
from ...kit.trial import Json
from .plan import resolve
from .settings import DATASETS, MODELS, LineSettings, Mixture

# How much of a second source each question mixes in, in percent.
LITTLE, DILUTED, VARIED = [0, 1, 2, 5, 10], [0, 25, 50, 75, 100], [0, 50, 100]


def _blends(first: str, second: str, percents: list[int]) -> list[Mixture]:
    """Mixtures with each of these percentages of the second source."""
    shares = ({first: 100 - percent, second: percent} for percent in percents)
    return [{source: share / 100 for source, share in one.items() if share} for one in shares]


def asks_about_mixtures(params: LineSettings) -> bool:
    """Whether an upload's mixtures are those of a question, whose answer should then come first."""
    train = params.train_source
    added = {source for mixture in params.mixtures for source in mixture} - {train}
    ladders = (_blends(train, source, one) for source in added for one in (LITTLE, DILUTED, VARIED))
    return params.dataset not in DATASETS and params.mixtures in ladders


def own_presets(params: LineSettings, datasets: Datasets) -> dict[str, Json | None]:
    """A question that needs a labelled source which the table lacks keeps its built-in data."""
    if params.dataset in DATASETS:
        return {}
    train, test = params.train_source, params.test_source
    bare = LineSettings(dataset=params.dataset, train_source=train, test_source=test)
    try:
        usual = resolve(bare, datasets)
    except SettingsError:  # These settings fit the table, though its defaults do not.
        return {}
    labelled = usual.choices["train_source"]
    alone: Json = {"mixtures": [{train: 1.0}]}
    most = min(int(usual.limits["sizes"][1]), 2 * usual.params.sizes[-1])
    sizes = [size for size in (2**power for power in range(2, 14)) if size < 0.8 * most][-9:]
    pretrained = {"models": list(MODELS), **alone}
    presets: dict[str, Json | None] = {
        "more-data": {"sizes": [*sizes, most], **alone},
        "pretrained": pretrained,
        "pretrained-phones": pretrained,
        "no-labels": {"ood_labels": "hidden"} if test in labelled else {"test_source": test},
        "labels-revealed": {"ood_labels": "revealed"},
    }
    if test in labelled and test != train:
        presets["little-coverage"] = {"mixtures": _blends(train, test, LITTLE)}
        presets["dilution"] = {"mixtures": _blends(train, test, DILUTED)}
        if other := next((source for source in labelled if source not in (train, test)), None):
            presets["variety"] = {"mixtures": _blends(train, other, VARIED)}
    return presets
