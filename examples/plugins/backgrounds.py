"""A whole lab. Try it with ``shiftlab serve --plugins examples/plugins``."""

from typing import Annotated, Literal

import numpy as np

from shiftlab import kit

REMEDIES = {"none": "No remedy", "subsample": "Balanced photos", "mask": "Cut-out animals"}


class Settings(kit.TrainingSettings):
    remedies: list[Literal["none", "subsample", "mask"]] = kit.several(
        list(REMEDIES), "Remedies", "What is done before training.", labels=REMEDIES, main=True
    )
    sizes: list[Annotated[int, kit.Field(ge=20, le=5000)]] = kit.several(
        [1000], "Training photos", "One model is trained for each.", main=True
    )
    usual: float = kit.share(0.95, "Animals at home", "Their share of the training set.", main=True)


def photos(count: int, usual: float, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Each has a blurred animal and a sharp background, with −1 for a cow and 1 for a camel."""
    y = rng.choice([-1, 1], count)
    background = np.where(rng.random(count) < usual, y, -y)
    return np.column_stack([rng.normal(y, 1), rng.normal(background, 0.2)]), y


def trial(settings: Settings, remedy: str, size: int, rng: np.random.Generator) -> dict[str, float]:
    tests = {"moved": photos(2000, 0.5, rng), "usual": photos(2000, settings.usual, rng)}
    x, y = photos(size, settings.usual, rng)
    if remedy == "subsample":
        rare = x[:, 1] * y < 0
        keep = rare | (np.cumsum(~rare) <= rare.sum())
        x, y = x[keep], y[keep]
    w = np.linalg.lstsq(x * [1, remedy != "mask"], y)[0]
    return {f"{name}_accuracy": np.mean(np.sign(x @ w) == y) for name, (x, y) in tests.items()}


BACKGROUNDS = kit.Lab(
    id="backgrounds",
    title="Cows and camels",
    blurb="Cows stand on grass, and camels on sand. Then the animals move.",
    about="The background is easier to see than the animal, so a model **leans on it**.",
    settings=Settings,
    trial=trial,
    vary={"remedy": "remedies", "size": "sizes"},
    scores={"moved_accuracy": "Accuracy anywhere", "usual_accuracy": "Accuracy at home"},
    questions=[
        kit.Question("Can a model know a cow on a beach?", label="The remedies"),
        kit.Question(
            "Do more photos help?",
            {"remedies": ["none"], "sizes": [100, 500, 5000], "repeats": 10},
            say=kit.Trend("size", "moved_accuracy"),
            chart=kit.Curves("size", ["moved_accuracy", "usual_accuracy"], log=True),
        ),
    ],
)
