"""The shapes of table through the client, the API and the command."""

import pytest

from shiftlab import ApiError
from shiftlab.data.datasets import Datasets
from tests.application import call_command
from tests.data.uploads.files import MODELS, REVIEWS, as_csv, zipped
from tests.data.uploads.test_formats import parquet


def test_the_client_sends_several_files_and_the_run_is_that_of_the_clean_table(app, tmp_path):
    for name, k in ("photos", 1), ("drawings", 2):
        columns = {
            "model": [m[0] for m in MODELS],
            "tag": ["v1"] * 6,
            "top1": [m[k] for m in MODELS],
        }
        (tmp_path / f"{name}.parquet").write_bytes(parquet(columns))
    files = sorted(tmp_path.iterdir())
    (tmp_path / "clean.csv").write_text(as_csv("model,id,ood", MODELS))
    with app.client() as client:
        with pytest.raises(ApiError, match="add: id_column='photos'\nThat gives: 6 models"):
            client.upload(files, "accuracies")
        joined = client.upload(
            files, "accuracies", name_column=["model", "tag"], id_column="photos"
        )
        clean = client.upload(tmp_path / "clean.csv", "accuracies")
        runs = [client.run("model-table", dataset=one["id"]) for one in (joined, clean)]
    assert joined["shape"]["files"] == ["drawings", "photos"]
    assert joined["roles"]["accuracy_column"] == "top1"
    assert runs[0].rows[0]["model"] == "net-0 / v1"
    assert runs[0].summary["slope"] == runs[1].summary["slope"]


def test_the_line_lab_runs_on_a_shift_that_was_made(http):
    table = as_csv("text,label", (row[:2] for row in REVIEWS))
    upload = http.post("/api/v1/datasets?kind=texts&shift=length", content=table).json()
    settings = {"dataset": upload["id"], "repeats": 1}
    run = http.post("/api/v1/experiments/line/runs?wait=60", json=settings).json()
    assert (run["status"], run["params"]["train_source"][:5]) == ("done", "len ≤")


def test_the_command_takes_several_files_and_shows_what_it_understood(tmp_path):
    for name, rows in ("cafe", REVIEWS[:30]), ("hotel", REVIEWS[30:]):
        (tmp_path / f"{name}.csv").write_text(as_csv("", (row[:2] for row in rows)))
    files, folder = sorted(tmp_path.iterdir()), tmp_path / "data"
    options = ["--kind", "texts", "--no-header", "--shift", "random", "--data-dir", folder]
    done = call_command("data", "upload", *files, *options)
    assert all(part in done.stderr for part in ("cafe.csv, hotel.csv", ": 60", "--shift random"))
    assert list(Datasets(folder).describe(done.stdout.strip()).counts) == ["A", "B"]


def test_the_answer_counts_the_texts_of_a_file_that_has_no_labels(http):
    files = {
        "cafe.csv": as_csv("text,label", (row[:2] for row in REVIEWS[:30])),
        "hotel.csv": as_csv("text", (row[:1] for row in REVIEWS[30:])),
    }
    answer = http.post("/api/v1/datasets?kind=texts", content=zipped(files)).json()
    assert answer["unlabelled"] == {"hotel": 30}
