import subprocess
import sys

import pytest

from shiftlab.data.datasets import Datasets
from shiftlab.data.public.reviews import presentable
from shiftlab.data.tables import Texts


@pytest.fixture(scope="module")
def reviews(mirror, tmp_path_factory):
    datasets = Datasets(tmp_path_factory.mktemp("data"), str(mirror))
    return Texts.decode(datasets.content("real_reviews"))


def test_every_review_is_read_but_the_duplicates(reviews):
    assert len(reviews.texts) == len({text.lower() for text in reviews.texts}) == 3000 - 21
    assert reviews.source_names == ("imdb", "yelp", "amazon")
    assert all(sum(site.values()) >= 980 for site in reviews.counts().values())


def test_labels_keep_their_meaning(reviews):
    def label(text):
        return reviews.class_names[reviews.labels[reviews.texts.index(text)]]

    assert (label("Wow... Loved this place."), label("Crust is not good.")) == (
        "positive",
        "negative",
    )


def test_coarse_reviews_are_not_presentable_and_nearly_all_others_are(reviews):
    shown = [text.lower() for text in reviews.texts if presentable(text)]
    assert len(shown) > 0.97 * len(reviews.texts)
    coarse = "shit", "f**", "bitch", "naked", "nude", "boobs"
    assert not [text for text in shown if any(word in text for word in coarse)]
    assert presentable("Hello, a classic cocktail with passion fruit and shellfish.")


def test_decoding_texts_imports_nothing_heavy():
    heavy = {"fastapi", "httpx", "openpyxl", "chardet", "scipy", "sklearn"}
    script = "import sys, shiftlab.data.tables, shiftlab.data.datasets; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert heavy.isdisjoint(loaded)
