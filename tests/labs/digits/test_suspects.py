import numpy as np
import pytest
from sklearn.datasets import load_digits

from shiftlab.data.datasets import Datasets
from shiftlab.labs.digits.lab import LABEL_NOISE
from tests.labs.compute import compute
from tests.labs.drawn import drawn


def suspects_of(folder, kind, lines, **layout):
    datasets = Datasets(folder)
    upload, _ = datasets.upload("\n".join(lines).encode(), kind, layout=layout)
    assert upload.unusable is None
    run = compute(LABEL_NOISE, datasets, dataset=upload.id)
    assert list(drawn(run)) == ["suspects"]
    return run, LABEL_NOISE.suspects(run.result)


@pytest.mark.parametrize(
    ("error", "least"), [(np.arange(600) % 9 + 1, 0.9), (3, 0.75)], ids=["scattered", "systematic"]
)
def test_flipped_digits_are_listed_with_their_labels_the_most_doubtful_first(
    tmp_path, error, least
):
    x, truth = (part[:600].astype(int) for part in load_digits(return_X_y=True))
    given = np.where(np.arange(600) % 10 == 3, (truth + error) % 10, truth)
    lines = [",".join([*(f"p{j}" for j in range(64)), "label"])]
    lines += [",".join(map(str, row)) for row in np.column_stack([x, given])]
    run, found = suspects_of(tmp_path, "features", lines)
    right = [one for one in found if one["suggested"] == str(truth[one["row"] - 1])]
    assert len(right) >= least * max(len(found), 60)
    assert all(one["label"] == str(given[one["row"] - 1]) for one in found)
    assert [one["score"] for one in found] == sorted((one["score"] for one in found), reverse=True)
    assert f"{len(found)} of 600. The most doubtful is row {found[0]['row']}," in run.findings[0]


def test_a_text_keeps_its_row_in_the_file_though_earlier_ones_were_left_out(tmp_path):
    lines = ["text,label", ",yes", "A text with no label,"]
    lines += [
        f"{['awful bad', 'lovely good'][n % 2]} w{n},{['no', 'yes'][n % 2]}" for n in range(80)
    ]
    _run, found = suspects_of(tmp_path, "texts", [*lines, "lovely good too,no"], shift="none")
    assert [(one["row"], one["suggested"]) for one in found] == [(83, "yes")]
