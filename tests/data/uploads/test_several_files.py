import io
from zipfile import ZIP_BZIP2, ZipFile

import pytest

from shiftlab.data.bundles import MAX_FILES, MAX_UNPACKED_BYTES, bundled
from tests.data.uploads.files import (
    MODELS,
    REVIEWS,
    accepted,
    as_csv,
    clean_models,
    read,
    refused,
    workbook,
    zipped,
)

CAFE, HOTEL = (
    as_csv("text,label", (row[:2] for row in part)) for part in (REVIEWS[:30], REVIEWS[30:])
)
PHOTOS = as_csv("model,top1", ((name, id) for name, id, _ in MODELS))
DRAWINGS = [(name, ood) for name, _, ood in reversed(MODELS)]


@pytest.mark.parametrize(
    "files",
    [
        {"cafe.csv": CAFE, "hotel.csv": HOTEL},
        {"d/cafe/test.csv": CAFE, "d/hotel/test.csv": HOTEL, "__MACOSX/d/._x.csv": "\0", ".x": ""},
        {"../../cafe.csv": CAFE, "C:\\tmp\\hotel.txt": HOTEL, "README.md": "# About"},
        {
            "cafe.csv": CAFE,
            "hotel.csv": as_csv("Sentiment,Review", (r[1::-1] for r in REVIEWS[30:])),
        },
        {
            "cafe.xlsx": workbook(S=[["text", "label"], *(r[:2] for r in REVIEWS[:30])]),
            "hotel": HOTEL,
        },
        {"cafe.csv": CAFE.partition("\n")[2], "hotel.csv": HOTEL.partition("\n")[2]},
        {"all.csv": as_csv("text,label,source", REVIEWS)},
    ],
    ids=["plain", "folders", "paths", "other headings", "two formats", "no header", "one file"],
)
def test_a_files_name_is_its_source(files):
    assert read("texts", zipped(files)).rows == REVIEWS


@pytest.mark.parametrize(
    "paths",
    [
        ["test-00000-of-00001.csv", "train-00000-of-00002.csv", "train-00001-of-00002.csv"],
        ["d/test/part-00000-ab.csv", "d/train/part-00000-ab.csv", "d/train/part-00001-cd.csv"],
        ["test/0000.csv", "train/0000.csv", "train/0001.csv"],
        ["test.csv", "train_1.csv", "train_2.csv"],
    ],
)
def test_the_shards_of_a_split_are_one_source_and_system_files_are_skipped(paths):
    parts = [REVIEWS[30:], REVIEWS[:15], REVIEWS[15:30]]
    files = {
        p: as_csv("text,label", (r[:2] for r in rows)) for p, rows in zip(paths, parts, strict=True)
    }
    files |= {"_SUCCESS": "", "DONE": "", "_committed_7": "{}", "train/part-00009.csv": ""}
    reading = read("texts", zipped(files))
    sizes = [(source, sum(counts.values())) for source, counts in reading.about["counts"].items()]
    assert (sizes, reading.warnings) == ([("train", 30), ("test", 30)], [])


def test_numbered_files_that_are_no_shards_stay_apart():
    files = {"test1.csv": CAFE, "test2.csv": HOTEL}
    assert list(read("texts", zipped(files)).about["counts"]) == ["test1", "test2"]


@pytest.mark.parametrize(
    "data", [zipped({"cafe.csv": CAFE}), workbook(Sheet=REVIEWS)], ids=["zip", "xlsx"]
)
def test_a_file_whose_end_is_missing_is_called_cut_off(data):
    assert "is cut off" in refused("texts", data[:-30]).text


def test_error_rates_in_one_file_are_not_taken_for_the_accuracies_of_another():
    files = {"photos.csv": PHOTOS, "drawings.csv": as_csv("model,error", DRAWINGS)}
    assert "or error rates in all" in refused("accuracies", zipped(files)).text


def test_a_file_of_texts_alone_is_a_source_without_labels():
    bare = as_csv("text", (row[:1] for row in REVIEWS[30:]))
    assert read("texts", zipped({"cafe.csv": CAFE, "new.csv": bare})).about["unlabelled"] == {
        "new": 30
    }


def test_a_name_that_windows_wrote_in_gbk_is_read():
    name = "酒店的评论".encode("gbk")
    data = zipped({"cafe.csv": CAFE, "0123456789.csv": HOTEL}).replace(b"0123456789", name)
    assert list(read("texts", data).about["counts"]) == ["cafe", "酒店的评论"]


def test_a_fault_and_a_row_that_is_left_out_are_given_with_their_file():
    reading = read("texts", zipped({"cafe.csv": CAFE, "hotel.csv": HOTEL + "No label,\n"}))
    assert reading.warnings == ["Row hotel:32 was left out: no label."]
    fault = refused("texts", zipped({"cafe.csv": CAFE, "hotel.csv": ""}))
    assert fault.text == "In “hotel”: The file is empty."


@pytest.mark.parametrize(
    "drawings",
    [
        as_csv("model,top1", DRAWINGS),
        as_csv("Name,accuracy", ((name, ood / 100) for name, ood in DRAWINGS)),
        as_csv("top1,model", ((ood, name) for name, ood in DRAWINGS)),
    ],
    ids=["plain", "other headings and unit", "other order"],
)
def test_test_sets_are_joined_by_name_and_the_easiest_is_offered_as_id(drawings):
    reading = accepted("accuracies", zipped({"drawings.csv": drawings, "photos.csv": PHOTOS}))
    assert sorted(reading.rows) == clean_models()
    assert reading.about["roles"]["id_column"] == "photos"


def test_models_that_a_file_lacks_are_counted_and_the_axes_can_be_chosen():
    data = zipped({"photos.csv": PHOTOS, "drawings.csv": as_csv("model,top1", DRAWINGS[:4])})
    reading = read("accuracies", data, id_column="drawings")
    assert reading.rows == [(name, ood, id) for name, id, ood in clean_models()[2:]]
    assert "Of the 6 models, this many are missing from each: “drawings” 2." in reading.warnings


def test_files_that_share_no_model_say_so():
    other = PHOTOS.replace("net", "other")
    assert "same name" in refused("accuracies", zipped({"a.csv": PHOTOS, "b.csv": other})).text


def test_whole_tables_are_stacked_and_a_file_for_each_model_is_named_after_it():
    halves = {
        "a.csv": as_csv("model,id,ood", MODELS[:3]),
        "b.csv": as_csv("model,id,ood", MODELS[3:]),
    }
    each = {f"{m}.csv": f"task,acc\nphotos,{id}\ndrawings,{ood}\n" for m, id, ood in MODELS}
    assert read("accuracies", zipped(halves)).rows == clean_models()
    assert accepted("accuracies", zipped(each)).rows == clean_models()


def test_the_limits_hold_for_all_the_files_together(monkeypatch):
    many = refused("texts", zipped({f"{n}.csv": CAFE for n in range(MAX_FILES + 1)}))
    half = bytes(MAX_UNPACKED_BYTES // 2 + 1)
    large = refused("texts", zipped({"a.csv": half, "b.csv": half}))
    assert (many.status, large.status) == (413, 413)
    assert ("the limit is 50" in many.text, "64 MB" in large.text) == (True, True)
    monkeypatch.setattr("shiftlab.data.uploads.reading.file.MAX_ROWS", 59)
    assert "more than the limit" in refused("texts", zipped({"a.csv": CAFE, "b.csv": HOTEL})).text


def test_a_zip_that_cannot_be_used_says_why():
    unusual = io.BytesIO()
    with ZipFile(unusual, "w", ZIP_BZIP2) as archive:
        archive.writestr("cafe.csv", CAFE)
    damaged = bytearray(zipped({"cafe.csv": CAFE}))
    damaged[60] ^= 255
    for data in (unusual.getvalue(), bytes(damaged)):
        assert "“cafe” cannot be unpacked" in refused("texts", data).text
    assert "holds no CSV" in refused("texts", zipped({"a.png": "", "b.png": ""})).text
    assert "In “a”:" in refused("texts", zipped({"a.csv": zipped({"b.csv": CAFE})})).text


def test_a_folder_and_its_files_are_packed_alike(tmp_path):
    for name, text in {"cafe.csv": CAFE, "hotel.csv": HOTEL, "plot.png": "", ".x.csv": ""}.items():
        (tmp_path / name).write_text(text)
    name, data = bundled([tmp_path / "cafe.csv", str(tmp_path / "hotel.csv")])
    assert (name, bundled(tmp_path)) == ("cafe.csv, hotel.csv", (tmp_path.name, data))
    assert read("texts", data).rows == REVIEWS


@pytest.mark.parametrize("files", [{}, {"inner.zip": zipped({})}], ids=["empty", "nested"])
def test_a_zip_with_no_table_of_its_own_says_so(files):
    assert "holds no CSV" in refused("texts", zipped(files)).text
