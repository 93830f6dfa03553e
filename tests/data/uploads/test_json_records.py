import json

import pytest
from pandas import DataFrame

from tests.data.uploads.files import accepted, read, refused

ROWS = [('Fine, "truly"', "1", "A"), ("太咸了", "0", "A"), ("Meh", "0", "B")]
RECORDS = [{"text": text, "label": int(label), "source": site} for text, label, site in ROWS]
LINES = "\n".join(map(json.dumps, RECORDS))


@pytest.mark.parametrize(
    "text",
    [
        LINES,
        "\ufeff" + LINES.replace("\n", "\r\n\r\n") + "\n",
        LINES.replace('"label": 0', '"label": [0]'),
        LINES.replace('"source": "A"', '"extra": null, "source": "A"'),
        f"```jsonl\n{LINES}\n```\n",
        f"// exported today\n{json.dumps(RECORDS, indent=1)}",
        json.dumps(RECORDS),
        DataFrame(RECORDS).to_json(),
        DataFrame(RECORDS)[::-1].to_json(),
        DataFrame(RECORDS).to_json(orient="index"),
        json.dumps(RECORDS, indent=2, ensure_ascii=False),
        json.dumps({"version": 1, "data": RECORDS}),
        json.dumps([{"text": t, "label": y, "meta": {"source": s}} for t, y, s in ROWS]),
    ],
)
def test_json_lines_and_arrays_of_objects_are_tables(text):
    reading = read("texts", text)
    assert (reading.rows, reading.warnings) == (ROWS, [])


def test_a_data_frames_index_can_name_the_models():
    frame = DataFrame({"photos": [0.7, 0.8], "sketches": [0.3, 0.4]}, index=["A", "B"])
    assert accepted("accuracies", frame.to_json()).rows == [("A", 0.7, 0.3), ("B", 0.8, 0.4)]


def test_accuracies_may_lack_a_key_and_rows_are_numbered_by_object():
    models = [{"model": "A", "id": 0.761, "ood": 0.632}, {"model": "B", "id": float("nan")}]
    reading = read("accuracies", json.dumps(models))
    assert reading.rows == [("A", 0.761, 0.632)]
    assert reading.warnings == ["Row 2 was left out: fewer than two accuracies."]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (LINES[:-5], "not valid JSON in line 3"),
        (f"My reviews\n{LINES}", "not valid JSON in line 1"),
        (str(RECORDS), "not valid JSON in line 1"),
        (json.dumps(ROWS), "not a table"),
        (json.dumps({"text": "Fine", "label": {"0": 1}}), "not a table"),
        ('{"a":' * 5000, "not a table"),
        ("[{}]", "is empty"),
        (json.dumps([{f"k{n}": 1} for n in range(1025)]), "the limit is 1024"),
        ('{"a": 1}\n' * 100_001, "limit of 100,000 rows"),
    ],
    ids=lambda value: value[:20],
)
def test_other_json_is_refused_with_the_cause(text, cause):
    assert cause in refused("texts", text).text
