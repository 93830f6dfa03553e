from collections import Counter

import numpy as np
import pandas as pd
import pytest
from scipy.special import logit

from shiftlab.data.datasets import Datasets
from shiftlab.data.public.imagenet import GROUPS


@pytest.fixture(scope="module")
def table(mirror, tmp_path_factory):
    return Datasets(tmp_path_factory.mktemp("data"), str(mirror)).accuracies("imagenet")


def test_each_model_appears_once_in_its_group(table):
    assert table.row_count == len(set(table.text["model"])) == 1387
    assert Counter(table.text["group"]) == dict(zip(GROUPS, [870, 288, 108, 121], strict=True))


def test_a_timm_model_is_taken_at_its_smallest_image_size(table, mirror):
    published = pd.read_csv(mirror / "timm/results-sketch.csv", thousands=",")
    expected = published.sort_values("img_size").groupby("model").first()
    ours = pd.DataFrame({**table.accuracy, **table.details}, table.text["model"]).loc[
        expected.index
    ]
    assert np.allclose(ours["sketch"], expected["top1"] / 100)
    assert np.array_equal(ours["image_size"], expected["img_size"])
    assert np.allclose(ours["parameters"], expected["param_count"])
    assert ours["parameters"].max() > 1000


@pytest.mark.parametrize(
    ("shift", "line"), [("v2", (0.908, -0.477)), ("sketch", (1.127, -2.409)), ("r", (0.972, -1.65))]
)
def test_the_imagenet_only_models_give_the_known_line(table, shift, line):
    baseline = np.array(table.text["group"]) == "imagenet_only"
    x, y = (logit(np.array(table.accuracy[name])[baseline]) for name in ("imagenet", shift))
    assert np.polyfit(x, y, 1) == pytest.approx(line, abs=5e-4)
