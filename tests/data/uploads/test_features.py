import io
import random
from zipfile import ZipFile

import numpy as np
import pytest

from shiftlab.data.content import Content
from shiftlab.data.features import Features
from tests.data.uploads.files import asked, read, refused

ROWS = range(60)


def csv(separator=",", **columns):
    draw = random.Random(0)
    usual = {
        "size": [round(draw.gauss(0, 1), 3) for _row in ROWS],
        "label": ["ab"[row % 2] for row in ROWS],
        "source": ["north" if row < 30 else "south" for row in ROWS],
    }
    columns = {name: cells for name, cells in (usual | columns).items() if cells}
    rows = [columns, *zip(*columns.values(), strict=True)]
    return "\n".join(separator.join(map(str, row)) for row in rows)


def table_of(reading):
    return Features.decode(Content("", reading.members["features.bin"]))


def cycle(*cells):
    return [cells[row // 2 % len(cells)] for row in ROWS]


def test_numbers_and_categories_keep_their_gaps():
    table = table_of(
        read("features", csv(n=cycle(1.5, "", "NA", "?"), c=cycle("x", "X", "", "none")))
    )
    assert (table.columns, table.categories) == (["size", "n", "c"], {2: ["x", "none"]})
    np.testing.assert_equal(table.x[:8:2, 1:].T, [[1.5, *[np.nan] * 3], [0, 0, np.nan, 1]])
    assert (table.class_names, table.source_names) == (("a", "b"), ("north", "south"))


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1,5", "1,234", "2"], [1.5, 1.234, 2]),
        (["1,234.5", "2,000", "7"], [1234.5, 2000, 7]),
        (["45%", "−3", "inf"], [45, -3, np.nan]),
    ],
)
def test_numbers_are_read_as_people_write_them(cells, values):
    np.testing.assert_equal(
        table_of(read("features", csv(";", n=cycle(*cells)))).x[:6:2, 1], values
    )


def test_a_comma_that_could_mean_two_things_is_refused():
    assert "decimals or thousands" in refused("features", csv(";", n=cycle("1,234", "950"))).text


def test_ids_and_columns_that_give_something_away_are_named_and_left_out():
    text = csv(
        patient_id=cycle(7, 8),
        counter=list(ROWS),
        name=[f"person {row}" for row in ROWS],
        verdict=[row % 2 for row in ROWS],
        bill=[row % 2 * 100 + row * 7 % 60 / 7 for row in ROWS],
        ward=[row // 15 for row in ROWS],
        far=[row // 30 * 100 + row * 7 % 60 / 7 for row in ROWS],
        created_at=[row // 30 * 100 + row * 7 % 60 / 7 for row in ROWS],
        elapsed=[row * 1.5 + 0.1 for row in ROWS],
        day=[f"March {row // 3}" for row in ROWS],
    )
    reading = read("features", text)
    assert reading.about["features"] == ["size", "far"]
    assert reading.warnings == [
        "Left out as identifiers or free text: “patient_id”, “counter”, “name”.",
        "Left out as giving the label away: “verdict”, “bill”.",
        "Left out as giving the source away: “ward”, “created_at”, “elapsed”, “day”.",
        "The sources' ranges do not meet in “far”. That is kept as a real shift, so delete any "
        "such column that only records where or when a row was taken.",
    ]


def test_an_unnamed_label_or_source_is_asked_for():
    text = csv(label=None, source=None, hospital=cycle("p", "q"), ill=cycle(0, 1, 1))
    assert asked("features", text)["label_column"] == ["ill", "hospital"]
    assert asked("features", text, label_column="ill") == {"source_column": ["hospital", ""]}
    alone = read("features", text, label_column="ill", source_column="")
    assert (list(alone.about["counts"]), alone.about["features"]) == (["all"], ["size", "hospital"])


def test_a_column_of_a_few_numbers_may_be_the_source_whatever_its_heading():
    text = csv(source=None, wave=cycle(1, 2), clinic_id=cycle(7, 8, 9), visits=cycle(0, 0, 1, 0, 5))
    assert asked("features", text) == {"source_column": ["", "clinic_id", "wave"]}
    assert list(read("features", text, source_column="wave").about["counts"]) == ["1", "2"]


def test_each_file_is_a_source_and_one_may_lack_labels():
    with ZipFile(data := io.BytesIO(), "w") as archive:
        archive.writestr("test.csv", csv(source=None, label=None, n=cycle(1, 2, 3)))
        archive.writestr("train.csv", csv(source=None, n=cycle(1, 2, 3)))
    about = read("features", data.getvalue()).about
    assert (about["counts"], about["unlabelled"]) == ({"train": {"a": 30, "b": 30}}, {"test": 60})


def test_predictions_are_matched_to_the_classes_and_are_no_feature():
    table = table_of(read("features", csv(prediction=cycle("A", "b", "", "a", "a", "c"))))
    assert (table.columns, table.predictions[:12:2].tolist()) == (["size"], [0, 1, -1, 0, 0, 2])
    assert "not among the labels" in refused("features", csv(prediction=cycle(0.2, 0.9))).text


def test_rows_keep_their_places_among_the_files_data_rows():
    lines = csv().split("\n")
    lines[2], lines[4] = "0.5,,north", lines[4] + ",stray"
    assert table_of(read("features", "\n".join(lines))).rows[:4].tolist() == [1, 3, 5, 6]


def test_a_thousand_features_are_allowed():
    x = np.random.default_rng(0).normal(size=(1000, len(ROWS))).round(2).tolist()
    wide = csv(size=None, **{f"e{place}": cells for place, cells in enumerate(x)})
    assert table_of(read("features", wide)).x.T.tolist() == x
