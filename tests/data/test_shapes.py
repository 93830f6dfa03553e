"""The shapes of table through the client, the command and the store."""

import json
from zipfile import ZipFile

from shiftlab import Client
from shiftlab.data.datasets import Datasets
from tests.commands import run_command
from tests.data.reading.files import MODELS, REVIEWS, as_csv
from tests.data.reading.test_formats import parquet
from tests.data.reading.test_long_table import LONG

WIDE_ID = "ca859cff346afbfea3d6b58b6090b9d5"
LONG_ID = "0736393f06c52f316c03b47d1eadf822"


def test_the_client_sends_several_files_and_the_run_is_that_of_the_clean_table(server, tmp_path):
    for name, k in ("photos", 1), ("drawings", 2):
        columns = {
            "model": [m[0] for m in MODELS],
            "tag": ["v1"] * 6,
            "top1": [m[k] for m in MODELS],
        }
        (tmp_path / f"{name}.parquet").write_bytes(parquet(columns))
    files = sorted(tmp_path.iterdir())
    (tmp_path / "clean.csv").write_text(as_csv("model,id,ood", MODELS))
    with Client(server.url) as client:
        joined = client.upload(files, "accuracies", name_column=["model", "tag"])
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
    done = run_command("data", "upload", *files, *options)
    assert all(part in done.stderr for part in ("cafe.csv, hotel.csv", ": 60", "--shift random"))
    assert list(Datasets(folder).describe(done.stdout.strip()).counts) == ["A", "B"]


def as_stored_in_format_2(datasets, id, about):
    datasets.uploads.folder.mkdir(exist_ok=True)
    with ZipFile(datasets.uploads.folder / f"{id}.zip", "w") as archive:
        unused = {"filename": "", "encoding": "", "columns": [], "roles": {}, "preview": []}
        fields = {"format": 2, "id": id, "kind": "accuracies", "warnings": [], **unused, **about}
        archive.writestr("about.json", json.dumps(fields))


def test_a_file_keeps_its_released_id_unless_that_id_stands_for_another_reading(tmp_path):
    """The two ids are those that the release before format 3 gives under this key."""
    (tmp_path / "uploads.key").write_bytes(bytes(32))
    datasets = Datasets(tmp_path)
    wide, long = (
        as_csv("model,id,ood", MODELS),
        as_csv("model,dataset,acc1,acc5", ((*r, 90.5) for r in LONG)),
    )
    for id in WIDE_ID, LONG_ID:
        as_stored_in_format_2(datasets, id, {"row_count": 12})
    same, is_new = datasets.upload(wide.encode(), "accuracies")
    assert (same.id, is_new) == (WIDE_ID, False)

    widened, is_new = datasets.upload(long.encode(), "accuracies")
    assert (widened.row_count, is_new, datasets.describe(LONG_ID).row_count) == (6, True, 12)
    assert datasets.upload(long.encode(), "accuracies") == (widened, False)
