"""Intervals that count families of related models."""

import numpy as np
import pytest

from benchmarks.families import CASES, held
from shiftlab.labs.model_table.families import by_name


@pytest.mark.parametrize(
    ("names", "families"),
    [
        (["resnet18", "ResNet-50.a1", "resnetv2_50", "resnext50", "vit_b"], [0, 0, 0, 1, 2]),
        (["tf_efficientnet_b0", "efficientnetv2_s", "google/vit-base", "ViT-L"], [0, 0, 1, 1]),
        (["resnet18_seed1", "resnet18_seed2", "resnet50_seed1"], [0, 0, 1]),
        (["model 1", "model 2", "model 3"], [0, 1, 2]),
        (["残差网络18", "残差网络50", "变换器1"], [0, 0, 1]),
        (["1", "2", ""], [0, 1, 2]),
        (["same", "same"], [0, 1]),
    ],
)
def test_families_follow_from_names_and_a_single_one_is_split(names, families):
    assert by_name(names).families(np.arange(len(names))).tolist() == families


@pytest.mark.parametrize("case", ["few families", "very unequal families"])
def test_intervals_hold_the_truth_where_counting_models_would_not(case):
    groups, band = np.mean([held(CASES[case], seed) for seed in range(100)], axis=0)
    blind, _band = np.mean([held(CASES[case], seed, named=False) for seed in range(40)], axis=0)
    assert groups >= 0.95
    assert band >= 0.9
    assert blind < 0.75
