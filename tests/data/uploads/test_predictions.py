import pytest

from shiftlab.data.tables import MAX_ROWS
from shiftlab.data.uploads.predictions import read_predictions
from shiftlab.data.uploads.reading.notes import Unreadable
from shiftlab.i18n import say

IDS, CLASSES = range(100, 103), ("bad", "good")
PLAIN = "id,prediction\n100,good\n101,bad\n102,good\n"


def fault(text, classes=CLASSES):
    found = read_predictions(text if isinstance(text, bytes) else text.encode(), IDS, classes)
    assert isinstance(found, Unreadable)
    return " ".join(map(say, found.messages))


@pytest.mark.parametrize(
    "data",
    [
        PLAIN.encode(),
        PLAIN.replace("\n", "\r\n").encode("utf-8-sig"),
        PLAIN.replace(",", "\t").encode("utf-16"),
        PLAIN.replace(",", ";").encode(),
        PLAIN.partition("\n")[2].encode(),
        b",Prediction,text,ID\n0,good,x,102\n1, Bad ,y,101.0\n\n2,GOOD,z,100\n",
        PLAIN.replace("prediction", "target").encode(),
        PLAIN.replace("prediction", "guess").replace("\n", ",\n").encode(),
        b"My model\nanswer|example\ngood|100\nbad|101\ngood|102\n",
        b"id,label,prediction\n100,bad,good\n101,bad,bad\n102,bad,good\n",
    ],
)
def test_a_file_as_people_save_it_gives_the_same_predictions(data):
    assert read_predictions(data, IDS, CLASSES) == [1, 0, 1]


def test_classes_may_be_numbers_or_have_the_apostrophe_of_train_csv():
    data = b"id,prediction\n100,1.0\n101,-1\n102,'=x\n"
    assert read_predictions(data, IDS, ("-1", "1", "=x")) == [1, 0, 2]


def test_every_kind_of_fault_is_named_at_once():
    said = fault("id,prediction\n100,good\n100,superb\n7,bad\n102,\n")
    for part in "Missing ids (1): 101.", "Repeated ids (1): 100.", "not in test.csv (1): 7.":
        assert part in said
    assert "no prediction (1): 102." in said
    assert "“superb”. A prediction must be one of “bad”, “good”." in said


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        ("id,prediction\n", "Missing ids (3): 100, 101, 102."),
        ("text,score\nx,1\n", "one column called “id”"),
        ("id,prediction\n0,good\n1,bad\n2,good\n", "ids go from 100 to 102"),
        (b"PK\x03\x04 and so on", "must be a CSV"),
        ("\n" * (MAX_ROWS + 2), f"{MAX_ROWS:,}"),
    ],
    ids=["empty", "no rows", "other columns", "other ids", "workbook", "too long"],
)
def test_another_kind_of_file_is_refused_with_its_cause(text, cause):
    assert cause in fault(text)
