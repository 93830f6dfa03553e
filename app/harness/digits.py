"""Running an augmentation or a cleaner. Beside each is the function that makes its materials.

Neither gets the test, or is told which labels are wrong.
"""

from collections.abc import Sequence

import numpy as np

from ..ml.arrays import Array, Labels
from .attempts import SHOWN, Attempt, Progress, digits
from .files import Materials, seed_of
from .returns import check_budget, check_kept
from .slips import Function, _


def augmentation_materials(
    images: Array, labels: Labels, streams: Sequence[np.random.Generator]
) -> Materials:
    """There is one random stream for each copy."""
    about = {"budget": len(images) * len(streams), "seeds": [*map(seed_of, streams)]}
    return Materials("augmentation", about, {"images": images, "labels": labels})


def augmentation(function: Function, materials: Materials, progress: Progress) -> Attempt:
    """Call it once for each copy, and stop early where one more would pass the budget."""
    images, labels = materials.arrays["images"], materials.arrays["labels"]
    budget, made, count = materials.about["budget"], [], 0
    for seed in materials.about["seeds"]:
        copy = function(images, labels, np.random.default_rng(seed))
        check_budget(len(copy[0]), budget)
        if (count := count + len(copy[0])) > budget:
            break
        made.append(copy)
    x, y = map(np.concatenate, zip(*made, strict=True))

    warnings = []
    if {image.tobytes() for image in x} <= {image.tobytes() for image in images}:
        warnings.append(_("Every image that you returned is one of the real ones, unchanged."))
    if x.min() < -0.01 or x.max() > 1.01:
        outside = _("Your pixels go from {low:.3g} to {high:.3g}, and the test's from 0 to 1.")
        warnings.append(outside.format(low=x.min(), high=x.max()))
    shown = np.unique(np.linspace(0, len(x) - 1, SHOWN).astype(int))
    title = _("Some of your {count:,} images").format(count=len(x))
    pictures = digits(title, x[shown], [str(label) for label in y[shown]])
    return Attempt({"images": x, "labels": y}, warnings, pictures)


def cleaner_materials(images: Array, labels: Labels, probabilities: Array) -> Materials:
    arrays = {"images": images, "labels": labels, "probabilities": probabilities}
    return Materials("cleaner", {}, arrays)


def cleaner(function: Function, materials: Materials, progress: Progress) -> Attempt:
    images, labels, p = (materials.arrays[name] for name in ("images", "labels", "probabilities"))
    keep = function(images, labels, p)
    check_kept(keep)

    believed, warnings = p[np.arange(len(labels)), labels], []
    if keep.all():
        warnings.append(_("You kept every image, so nothing has been cleaned yet."))
    elif believed[keep].mean() < believed[~keep].mean() / 2:
        warnings.append(_("You kept the doubtful labels and dropped the others. True means keep."))
    dropped = np.flatnonzero(~keep)
    caption = _("Labelled {label}, looks like {answer}")
    captions = [caption.format(label=labels[i], answer=p[i].argmax()) for i in dropped[:SHOWN]]
    title = _("Some of the {count:,} images that you dropped").format(count=len(dropped))
    pictures = digits(title, images[dropped], captions, [True] * SHOWN)
    return Attempt({"keep": keep}, warnings, pictures)
