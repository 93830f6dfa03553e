"""The models of a run."""

from ...data.datasets import Datasets
from ...labkit.experiment import Trial
from . import mixtures
from .corpus import corpus
from .cost import seconds
from .samples import TOY, Draw
from .settings import LineSettings
from .trial import LineInputs


def plan(params: LineSettings, datasets: Datasets) -> list[Trial[LineInputs]]:
    """The models of one training set stand together, so that a worker makes it once."""
    data, is_toy = corpus(params.dataset, datasets), params.dataset == TOY
    grids = [
        (True, {params.train_source: 1.0}, params.sizes, params.models),
        *((False, m, params.mixture_sizes, params.mixture_models) for m in params.mixtures),
    ]
    trials = []
    for repeat in range(params.repeats):
        for baseline, mixture, sizes, models in grids:
            uses_b = is_toy and "B" in (params.train_source, params.test_source, *mixture)
            draw = Draw(
                dataset=params.dataset,
                seed=params.seed,
                repeat=repeat,
                train_source=params.train_source,
                test_source=params.test_source,
                test_size=params.test_size,
                label_noise=params.label_noise if is_toy else None,
                unseen_share=params.unseen_share if uses_b else None,
            )
            labels = {
                "mixture": mixtures.label(mixture, params),
                "shares": mixtures.shares(mixture),
                "baseline": baseline,
                "repeat": repeat,
            }
            for n in sizes:
                parts = mixtures.parts(mixture, n, params.train_source)
                trials += [
                    Trial(
                        {"model": model, "n_train": n, **labels},
                        LineInputs(draw=draw, parts=parts, model=model),
                        seconds(params, data, model, n, len(models)),
                        None if is_toy else params.dataset,
                    )
                    for model in models
                ]
    return trials
