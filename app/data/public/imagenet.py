"""Published accuracies of ImageNet models, on ImageNet and three shifted test sets.

From timm (Wightman 2019, doi:10.5281/zenodo.4414861, Apache-2.0) and OpenCLIP
(Ilharco et al. 2021, doi:10.5281/zenodo.5143773, MIT). The constants need no download.
"""

import csv
import io
import re
from collections.abc import Iterator, Mapping
from typing import Any

from ..tables import Accuracies

ROLES = {
    "name_column": "model",
    "id_column": "imagenet",
    "ood_column": "sketch",
    "group_column": "group",
}
# Each column of top-1 accuracy comes from one of timm's files and one of OpenCLIP's headings.
COLUMNS = {
    "imagenet": ("timm/results-imagenet.csv", "ImageNet 1k"),
    "v2": ("timm/results-imagenetv2-matched-frequency.csv", "ImageNet v2"),
    "sketch": ("timm/results-sketch.csv", "ImageNet Sketch"),
    "r": ("timm/results-imagenet-r.csv", "ImageNet-R"),
}
# These are the values of the column `group`. The first three are a guess from timm's names.
GROUPS = ("imagenet_only", "extra_data", "unclear", "zero_shot")
# Two further columns split `zero_shot`, and are like `group` for every other model. Each of their
# groups has a name, and a pattern for what OpenCLIP calls the weights or the network.
PRETRAINING = {
    "yfcc15m": ("YFCC-15M", "yfcc15m"),
    "cc12m": ("CC-12M", "cc12m"),
    "wit": ("OpenAI WIT", "openai"),
    "laion400m": ("LAION-400M", "laion400m"),
    "laion2b": ("LAION-2B", "^laion2b"),
    "laion5b": ("LAION-5B", "laion5b"),
    "laion_aesthetic": ("LAION-Aesthetics", "laion_aesthetic"),
    "laion2b_coco": ("LAION-2B + COCO", "mscoco"),
    "merged2b": ("Merged-2B", "merged2b"),
    "commonpool": ("CommonPool", "commonpool"),
    "datacomp": ("DataComp", "datacomp"),
    "dfn": ("DFN", "dfn"),
    "metaclip": ("MetaCLIP", "metaclip"),
    "webli": ("WebLI", "webli"),
    "laion_nllb": ("LAION-COCO-NLLB", "^v1$"),
}
# An architecture is the image encoder's family and size.
ARCHITECTURES = {
    "resnet": ("ResNet-50/101", r"^RN\d+(-|$)"),
    "resnet_scaled": ("ResNet-50×4/16/64", "^RN50x"),
    "convnext_b": ("ConvNeXt-B", "convnext_base"),
    "convnext_l": ("ConvNeXt-L", "convnext_large"),
    "convnext_xxl": ("ConvNeXt-XXL", "convnext_xxlarge"),
    "vit_b32": ("ViT-B/32", "ViT-B-32|^nllb-clip-base$"),
    "vit_b16": ("ViT-B/16", "ViT-B-16|EVA02-B|^nllb-clip-base-siglip"),
    "vit_l": ("ViT-L", "ViT-L|EVA02-L"),
    "vit_so400m": ("ViT-SO400M", "SO400M|^nllb-clip-large-siglip"),
    "vit_h": ("ViT-H", "ViT-H|^nllb-clip-large$"),
    "vit_g": ("ViT-g/G/e", "ViT-g|ViT-bigG|EVA01-g|EVA02-E"),
}
SPLITS = {"pretraining": PRETRAINING, "architecture": ARCHITECTURES}
# This lists the groups of each column that sorts the models.
GROUPINGS = {"group": GROUPS} | {name: (*GROUPS[:-1], *split) for name, split in SPLITS.items()}
# Parameters are in millions. Only timm gives the image size, and only OpenCLIP the operations.
DETAILS = ("parameters", "image_size", "gflops")

_EXTRA_DATA = re.compile(
    "in12k|in21k|in22k|jft|ig1b|yfcc|laion|openai|clip|webli|m30m|m38m|swag|seer|ssld"
)
# Most of these models were distilled from a teacher, which may have seen more data.
_UNCLEAR = re.compile(r"dist|usi|^beitv2|^flexivit|^dpn(68b|92|107)\.mx")


def imagenet(files: Mapping[str, bytes]) -> Accuracies:
    rows = [*_timm(files), *_openclip(files)]

    def columns(*names: str) -> dict[str, list[Any]]:
        return {name: [row.get(name) for row in rows] for name in names}

    return Accuracies(
        len(rows), columns("model", *GROUPINGS), columns(*COLUMNS), ROLES, columns(*DETAILS)
    )


def _records(data: bytes) -> Iterator[dict[str, str]]:
    return csv.DictReader(io.StringIO(data.decode(), newline=""))


def _training_data(model: str) -> str:
    if _EXTRA_DATA.search(model):
        return "extra_data"
    return "unclear" if _UNCLEAR.search(model) else "imagenet_only"


def _timm(files: Mapping[str, bytes]) -> Iterator[dict[str, Any]]:
    """Yields each model once, at the smallest image size that all four files report."""
    tests = {
        column: {(row["model"], int(row["img_size"])): row for row in _records(files[path])}
        for column, (path, _) in COLUMNS.items()
    }
    smallest: dict[str, int] = {}
    for model, size in tests["imagenet"]:
        if all((model, size) in test for test in tests.values()):
            smallest[model] = min(size, smallest.get(model, size))
    for key in smallest.items():
        yield {
            "model": key[0],
            **dict.fromkeys(GROUPINGS, _training_data(key[0])),
            "parameters": float(tests["imagenet"][key]["param_count"].replace(",", "")),
            "image_size": key[1],
            **{name: round(float(test[key]["top1"]) / 100, 5) for name, test in tests.items()},
        }


def _matching(split: Mapping[str, tuple[str, str]], name: str) -> str:
    """The file is pinned by its hash, and each name in it matches one pattern."""
    (group,) = (group for group, (_title, pattern) in split.items() if re.search(pattern, name))
    return group


def _openclip(files: Mapping[str, bytes]) -> Iterator[dict[str, Any]]:
    for row in _records(files["openclip/openclip_results.csv"]):
        yield {
            "model": f"{row['name']}.{row['pretrained']}",
            "group": "zero_shot",
            "pretraining": _matching(PRETRAINING, row["pretrained"]),
            "architecture": _matching(ARCHITECTURES, row["name"]),
            "parameters": float(row["params (M)"]),
            "gflops": float(row["FLOPs (B)"]),
            **{name: float(row[heading]) for name, (_, heading) in COLUMNS.items()},
        }
