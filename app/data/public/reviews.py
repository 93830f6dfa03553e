"""Sentences from reviews on three sites, labelled by Kotzias, Denil, de Freitas and Smyth
(KDD 2015, doi:10.24432/C57604). The constants need no download.
"""

import re
from collections.abc import Mapping

import numpy as np

from ..duplicates import folded
from ..tables import Texts

SITES = {
    "imdb": "sentiment/imdb_labelled.txt",
    "yelp": "sentiment/yelp_labelled.txt",
    "amazon": "sentiment/amazon_cells_labelled.txt",
}
CLASSES = ("negative", "positive")

_COARSE = re.compile(
    r"fuck|shit|\w\*+\w|\w\*{2}|\b(?:crap|damn|piss|bitch|bastard|whore|slut|suck|retard|porn|sex"
    r"|masturbat|nigg|negro|douche|screw|frigg|freakin|naked|nud[ei]|boob)"
    r"|\b(?:ass|asses|asshole|hell|dick|cock|balls|tits|fag|rape|wtf)\b",
    re.IGNORECASE,
)


def presentable(text: str) -> bool:
    """Whether a review may be shown as an example to a class. Models train on all of them."""
    return not _COARSE.search(text)


def real_reviews(files: Mapping[str, bytes]) -> Texts:
    """Of the 3,000 rows, 21 repeat an earlier one, on the same site or another, and are dropped."""
    rows: dict[str, tuple[str, int, int]] = {}
    for site, path in enumerate(SITES.values()):
        # A CSV reader would trip on the unbalanced quotes, and `splitlines` would break two
        # reviews at the character U+0085.
        for line in files[path].decode().rstrip("\n").split("\n"):
            text, label = line.rsplit("\t", 1)
            rows.setdefault(folded(text), (" ".join(text.split()), int(label), site))
    texts, labels, sources = zip(*rows.values(), strict=True)
    return Texts(texts, np.array(labels), np.array(sources), CLASSES, tuple(SITES))
