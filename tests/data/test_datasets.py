import errno
import json
import os
import threading
import time
from concurrent.futures import ThreadPoolExecutor, as_completed
from importlib.resources import files
from zipfile import ZipFile

import pytest

from shiftlab.data.datasets import Datasets
from shiftlab.data.tables import MAX_BYTES, Texts
from shiftlab.data.uploads.reading import process
from shiftlab.errors import Refusal, SettingsError
from shiftlab.i18n import say, use_language

TEXTS = b"text,label,source\nFine,good,A\nDull,bad,B\nfine,good,B\n"
MODELS = b"model,id,ood\nA,76.1,63.2\nB,81.2,70\n"


@pytest.fixture
def datasets(tmp_path):
    return Datasets(tmp_path / "data", str(tmp_path / "no mirror"))


def test_an_upload_outlives_the_server_and_reads_in_either_language(datasets):
    upload, new = datasets.upload(TEXTS, "texts", "C:\\Users\\me\\reviews.csv")
    later = Datasets(datasets.folder)
    assert (new, upload.filename, later.describe(upload.id)) == (True, "reviews.csv", upload)
    assert Texts.decode(later.content(upload.id)).texts == ["Fine", "Dull"]
    assert say(upload.warnings[0]).startswith("Row 4 was left out")
    with use_language("zh"):
        assert say(upload.warnings[0]).startswith("第 4 行未被采用")


@pytest.mark.parametrize(("kind", "rows"), [("texts", 720), ("accuracies", 36)])
def test_the_samples_read_without_a_warning(datasets, kind, rows):
    sample = (files("shiftlab.static") / "samples" / f"{kind}.csv").read_bytes()
    upload, _ = datasets.upload(sample, kind)
    assert (upload.row_count, upload.warnings) == (rows, [])
    assert all(upload.roles.values())


def test_an_id_depends_on_the_table_as_it_was_read_and_the_servers_secret(datasets, tmp_path):
    first, _ = datasets.upload(MODELS, "accuracies")
    assert datasets.upload(MODELS, "accuracies", "", "", {"id_column": ""}) == (first, False)
    assert datasets.upload(MODELS + b"\n", "accuracies", columns={"id_column": "ID"})[0] == first
    swapped, _ = datasets.upload(MODELS, "accuracies", columns={"ood_column": "id"})
    elsewhere, _ = Datasets(tmp_path / "other").upload(MODELS, "accuracies")
    changed, _ = datasets.upload(MODELS + b"C,5,4\n", "accuracies")
    assert len({first.id, swapped.id, elsewhere.id, changed.id}) == 4
    assert datasets.accuracies(swapped.id).roles["id_column"] == "ood"


def test_only_a_stored_id_of_the_right_kind_leads_to_a_table(datasets):
    models, _ = datasets.upload(MODELS, "accuracies")
    for id in ["0" * 32, "", "imagenet", f"../uploads/{models.id}", models.id + "\n", "\0"]:
        assert datasets.describe(id) is None
    for ask, id in [(datasets.content, models.id), (datasets.accuracies, "0" * 32)]:
        with pytest.raises(Refusal, match="no such uploaded table"):
            ask(id)


def test_the_first_stored_format_stays_readable(datasets):
    """Written out here, so that a change to the writer cannot change what is tested."""
    about = {"format": 1, "filename": "a.csv", "encoding": "utf-8", "row_count": 1, "preview": []}
    about["warnings"] = [{"code": "upload.one_sheet", "args": {"sheet": "S"}}]
    texts = {"class_names": ["n", "p"], "source_names": ["A"], "labels": [1], "sources": [0]}
    archives = {
        "a" * 32: {
            "about.json": about
            | {"kind": "accuracies", "columns": ["m", "x"], "accuracy_columns": ["x"]},
            "text/0.json": ["Net"],
            "accuracy/1.json": [0.5],
        },
        "b" * 32: {
            "about.json": about | {"kind": "texts", "columns": ["t"]},
            "texts.json": texts | {"texts": ["Fine"]},
        },
    }
    (datasets.folder / "uploads").mkdir(parents=True)
    for id, members in archives.items():
        members["about.json"] |= {"id": id, "roles": {}}
        with ZipFile(datasets.folder / "uploads" / f"{id}.zip", "w") as archive:
            for name, value in members.items():
                archive.writestr(name, json.dumps(value))
    table = datasets.accuracies("a" * 32)
    assert (table.text["m"], dict(table.accuracy)) == (["Net"], {"x": [0.5]})
    assert Texts.decode(datasets.content("b" * 32)).counts() == {"A": {"n": 0, "p": 1}}
    assert "“S”" in say(datasets.describe("b" * 32).warnings[0])


def test_a_damaged_upload_is_mended_by_sending_it_again(datasets):
    upload, _ = datasets.upload(TEXTS, "texts")
    [path] = (datasets.folder / "uploads").iterdir()
    path.write_bytes(path.read_bytes()[:50])
    assert datasets.describe(upload.id) is None
    assert datasets.upload(TEXTS, "texts") == (upload, True)


def test_pruning_removes_what_was_last_sent_before_a_time(datasets):
    old, _ = datasets.upload(TEXTS, "texts")
    old_size = datasets.size()
    renewed, _ = datasets.upload(MODELS, "accuracies")
    total = datasets.size()
    for path in (datasets.folder / "uploads").iterdir():
        os.utime(path, (0, 0))
    datasets.upload(MODELS, "accuracies")
    assert datasets.prune(time.time() - 3600, dry_run=True) == (1, old_size)
    assert datasets.describe(old.id) == old
    assert Datasets(datasets.folder).prune(time.time() - 3600) == (1, old_size)
    assert (datasets.describe(old.id), datasets.describe(renewed.id)) == (None, renewed)
    assert datasets.size() == total - old_size > 0


def test_a_full_disk_is_refused_and_leaves_nothing_behind(datasets, monkeypatch):
    datasets.upload(MODELS, "accuracies")
    before = sorted(datasets.folder.rglob("*"))

    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full)
        with pytest.raises(Refusal, match="shiftlab prune") as caught:
            datasets.upload(TEXTS, "texts")
    assert (caught.value.status, sorted(datasets.folder.rglob("*"))) == (507, before)
    assert datasets.upload(TEXTS, "texts")[1]


def test_a_question_arrives_translated_with_its_columns(datasets):
    with use_language("zh"), pytest.raises(SettingsError, match="只有一个来源") as caught:
        datasets.upload(b"text,label\na,p\nbb,n\n", "texts")
    assert caught.value.members["shape"]["columns"] == ["text", "label"]
    assert datasets.size() == 0


def test_a_file_that_is_too_large_or_too_slow_is_refused(datasets, monkeypatch):
    with pytest.raises(Refusal, match="limit of 20 MB"):
        datasets.upload(b" " * (MAX_BYTES + 1), "texts")
    monkeypatch.setattr(process, "MAX_SECONDS", 0)
    with pytest.raises(Refusal, match="too much time"):
        datasets.upload(TEXTS + b"More,good,A\n" * 50_000, "texts")
    monkeypatch.undo()
    assert datasets.upload(TEXTS, "texts")[1]


def test_uploads_beyond_the_queue_are_turned_away_and_one_file_is_stored_once(
    tmp_path, monkeypatch
):
    monkeypatch.setattr(process, "AT_ONCE", 1)
    monkeypatch.setattr(process, "MAX_WAITING", 2)
    datasets, go = Datasets(tmp_path), threading.Event()
    read = process.read_in_worker
    monkeypatch.setattr(
        "shiftlab.data.datasets.read_in_worker", lambda *job: go.wait(60) and read(*job)
    )
    with ThreadPoolExecutor(4) as threads:
        sent = [threads.submit(datasets.upload, TEXTS, "texts") for _ in range(4)]
        turned_away = next(as_completed(sent))
        go.set()
    assert (turned_away.exception().status, turned_away.exception().retry_after) == (429, 5)
    assert sorted(s.result()[1] for s in sent if s is not turned_away) == [False, False, True]
