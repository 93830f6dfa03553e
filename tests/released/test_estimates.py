"""A stored step that asks for the estimate of accuracy without labels, on an upload."""

import json
from io import BytesIO
from zipfile import ZipFile

import pytest
from numpy.random import default_rng

from shiftlab.data.datasets import Datasets
from shiftlab.data.synthetic import toy_reviews
from tests.application import application
from tests.data.uploads.files import as_csv
from tests.teaching.classroom.hall import API, start, upload

WHY = "far too high"
SMALL = "repeats=1&models=bow_logreg,naive_bayes,centroid&mixture_models=bow_logreg"
# Today's reader takes this, and `as_released` then makes it what the release would have stored.
LESSON = """# Without labels

## The estimate

```step
link: /lab/line?dataset={table}&{small}&ood_labels=hidden
number: estimate = id_accuracy where model=bow_logreg
chart: agreement
```

### What will agreement suggest? `guess estimate`

It suggests {{estimate}}.
"""


def as_released(folder, id):
    uploads = Datasets(folder).uploads
    stored = json.loads(uploads.member(id, "lesson.json"))
    del stored["lesson"]["defaults"]
    [step] = stored["lesson"]["steps"]
    step["numbers"]["estimate"]["column"], step["view"]["id"] = "ood_estimate", "estimates"
    with ZipFile(archive := BytesIO(), "w") as members:
        members.writestr("lesson.json", json.dumps(stored))
    uploads.save(old := "0" * 32, archive.getvalue())
    return old


def table_of(*, is_labelled):
    rows = []
    for seed, source in enumerate(["cafe", "hotel"]):
        reviews, is_bare = toy_reviews.draw("A", 500, default_rng(seed)), seed and not is_labelled
        for text, label in zip(map(reviews.text, range(500)), reviews.labels, strict=True):
            rows.append((f'"{text}"', "" if is_bare else label, source))
    return as_csv("text,label,source", rows)


@pytest.mark.parametrize("is_labelled", [True, False])
def test_it_keeps_its_estimate_if_that_can_be_checked_and_else_says_why_not(tmp_path, is_labelled):
    with application(tmp_path) as server, server.as_lecturer() as http:
        sent = http.post(f"{API}/datasets?kind=texts", content=table_of(is_labelled=is_labelled))
        lesson = upload(http, LESSON.format(small=SMALL, table=sent.json()["id"]))
        host = start(http, as_released(tmp_path, lesson))
        student = host.join()
        host.do("PATCH", body={"step": 1})
        assert student.answer(1, 0).is_success
        host.do("POST", "/steps/1/reveal")
        picture = student.picture(1)["picture"]
        verdict = student.do("POST", "/steps/1/check")
    assert picture["mistakes"] == []
    if is_labelled:
        assert (picture["chart"]["id"], verdict["correct"]) == ("estimates", False)
        assert verdict["answer"] > 50
    else:
        assert picture["chart"]["id"] == "agreement"
        assert (verdict["correct"], verdict["answer"]) == (True, None)
        assert WHY in picture["withheld"]
        assert WHY in verdict["reason"]
