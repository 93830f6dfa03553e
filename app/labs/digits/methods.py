"""The built-in methods of the digit labs, and what they are called."""

from typing import Literal

import numpy as np

from ...i18n import N_
from ...kit.methods import AUGMENTATIONS, CLEANERS
from ...ml.augmentation import shift_and_flip
from ...ml.cleaning import credible

# Only these two take options from the settings.
SHIFT_AND_FLIP, CREDIBLE = "shift_and_flip", "credible"
BUILT_IN = "none", SHIFT_AND_FLIP, CREDIBLE

AUGMENTATIONS.add(lambda images, labels, rng: (images, labels), N_("No augmentation"), id="none")
AUGMENTATIONS.add(shift_and_flip, N_("Shifts and flips"))
CLEANERS.add(lambda images, labels, p: np.ones(len(labels), bool), N_("Not cleaned"), id="none")
CLEANERS.add(credible, N_("Cleaning by threshold"))

PreprocessorId = Literal["none", "standardise", "whiten", "centre", "deskew"]
NAMES = {
    "none": N_("No preprocessing"),
    "standardise": N_("Standardising"),
    "whiten": N_("Whitening"),
    "centre": N_("Centring"),
    "deskew": N_("Deskewing"),
}
