"""Each archive holds uploads in one stored format, and what its writer read back from them."""

import json
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pytest

from shiftlab.data.datasets import Datasets
from shiftlab.data.features import Features
from shiftlab.data.uploads.store import FORMAT
from shiftlab.i18n import use_language


def _listed(array):
    return np.where(np.isnan(array), None, array).tolist()


@pytest.mark.parametrize("format", range(1, FORMAT + 1))
def test_an_upload_in_any_format_keeps_its_reading(format, tmp_path):
    with ZipFile(Path(__file__).parent / f"uploads-format-{format}.zip") as archive:
        archive.extractall(tmp_path)
    datasets = Datasets(tmp_path)
    for id, then in json.loads((tmp_path / "expected.json").read_text()).items():
        upload = datasets.describe(id)
        now = vars(upload) | {"warnings": [warning["code"] for warning in upload.warnings]}
        assert {name: now[name] for name in then["about"]} == then["about"]
        assert list(upload.counts) == list(then["about"]["counts"])
        if upload.kind == "texts":
            assert json.loads(datasets.content(id).data) == then["table"]
        elif upload.kind == "features":
            table = vars(Features.decode(datasets.content(id)))
            assert json.loads(json.dumps(table, default=_listed)) == then["table"]
        else:
            assert dict(datasets.accuracies(id).accuracy) == then["table"]
        with use_language("zh"):
            assert not any("not a model" in said for said in upload.described()["warnings"])


@pytest.mark.parametrize(("name", "rows_then"), [("long.csv", 12), ("summed-up.csv", 7)])
def test_a_file_that_is_sent_again_leaves_its_stored_reading_as_it_was(name, rows_then, tmp_path):
    """The archive holds four files, and what release 0.1.0 stored for them under a key of zeros."""
    with ZipFile(Path(__file__).parent / "originals-0.1.0.zip") as archive:
        archive.extractall(tmp_path)
    (tmp_path / "uploads.key").write_bytes(bytes(32))
    id = json.loads((tmp_path / "ids.json").read_text())[name]
    datasets, data = Datasets(tmp_path), (tmp_path / "files" / name).read_bytes()
    columns = {"id_column": "photos"} if name == "long.csv" else {}

    upload, _ = datasets.upload(data, "accuracies", name, columns=columns)
    assert (datasets.describe(id).row_count, upload.row_count) == (rows_then, 6)
