"""Families of related models. Ten sizes of one network are far from ten pieces of evidence."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from ...data.tables import Accuracies
from .settings import IMAGENET, TableSettings

Codes = NDArray[np.intp]

# Such a prefix says where a network came from, and not which it is.
_ORIGIN = re.compile(r"^(.*/)?((tf|legacy|gluon|dm|tv)_)?")
_DESIGN = re.compile(r"[^\W\d_]*?(?=v\d|[\W\d_]|$)")  # "mobilenet" of "mobilenetv3_large"
_NETWORK = re.compile(r"[^\W\d_]*[\W_]*[^\W_]*")  # "resnet50" of "resnet50_seed2"


@dataclass(frozen=True)
class Kinship:
    """One way in which models are related: each model's family at each level, coarsest first."""

    levels: Sequence[Codes]

    def families(self, members: Codes) -> Codes:
        """The family of each of `members`, numbered from 0.

        A claim about a single family is about its own members, so they are split at the next level.
        """
        for level in self.levels:
            if len(np.unique(level[members])) > 1:
                return np.unique(level[members], return_inverse=True)[1]
        return np.arange(len(members))


def _codes(names: Iterable[str]) -> Codes:
    seen: dict[str, int] = {}
    return np.array([seen.setdefault(name, len(seen)) for name in names], np.intp)


def _start(pattern: re.Pattern[str], name: str) -> str:
    found = pattern.match(name)
    return found[0] if found else name


def by_name(names: Iterable[str]) -> Kinship:
    """Models whose names start with the same letters are one family."""
    bare = [_ORIGIN.sub("", name.casefold().strip()) for name in names]
    starts = (_codes(_start(pattern, name) for name in bare) for pattern in (_DESIGN, _NETWORK))
    return Kinship([*starts, _codes(bare)])


def kinships(params: TableSettings, table: Accuracies, kept: Sequence[bool]) -> list[Kinship]:
    """ImageNet's models are also related by their training: OpenCLIP's data, or timm's recipe."""
    names = list(compress(table.text[params.name_column], kept))
    if params.dataset != IMAGENET:
        return [by_name(names)]
    groups, data = (compress(table.text[column], kept) for column in ("group", "pretraining"))
    training = (
        pretraining if group == "zero_shot" else _start(_DESIGN, name.partition(".")[2])
        for name, group, pretraining in zip(names, groups, data, strict=True)
    )
    return [by_name(names), Kinship([_codes(training)])]
