"""Markdown, Parquet, and files without a header."""

import io
import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from shiftlab.data.tables import MAX_ROWS
from tests.data.reading.files import MODELS, REVIEWS, as_csv, clean_models, read, refused


def markdown(row="| {} | {} | {} |", rule="|:--|--:|--:|", models=MODELS):
    return (
        "\n".join(["| Model | ID | OOD |", rule, *(row.format(*model) for model in models)]) + "\n"
    )


@pytest.mark.parametrize(
    "text",
    [
        markdown(),
        markdown("| [{}](https://example.com) | **{}** | `{}` |").replace("\n", "\r"),
        markdown("{} | <b>{}</b><sup>1</sup> | {} ± 0.2", "--- | --- | ---"),
        f'# A "net\n\nSome words, and more.\n\n```\n{markdown()}```\nThat is all, thanks.',
        markdown("|\t{}\t|\t{} (0.3)\t|\t{} (+12.5)\t|", "|\t---\t|\t---\t|\t---\t|"),
    ],
    ids=["plain", "formatted", "html and no outer bars", "in a readme", "tabs, spreads and gains"],
)
def test_a_markdown_table_reads_as_it_is_shown(text):
    assert read("accuracies", text).rows == clean_models()


def test_one_of_a_readmes_tables_is_named_and_another_can_be_chosen():
    text = f"## Files\n\n| a | b |\n|-|-|\n| x | y |\n\n## Large\n{markdown()}\n## Small\n"
    text += markdown(models=MODELS[:2])
    reading = read("accuracies", text)
    assert reading.warnings == ["Of the file's tables, only “Large” was read."]
    assert reading.about["shape"]["sheets"] == ["Files", "Large", "Small"]
    assert read("accuracies", text, sheet="small").rows == clean_models()[:2]


def test_a_markdown_table_longer_than_one_chunk_keeps_its_rows_and_their_lines():
    models = [(f"m{n}", 60.5, 40.5) for n in range(1001)]
    reading = read("accuracies", markdown(models=[*models, ("", 1, 1)]))
    assert (len(reading.rows), reading.warnings) == (1001, ["Row 1004 was left out: no name."])


def test_a_markdown_table_whose_header_does_not_fit_its_dashes_says_so():
    assert "as many cells" in refused("accuracies", markdown(rule="|-|-|")).text


def test_a_table_inside_a_cell_of_a_csv_file_is_only_text():
    rows = [*REVIEWS, (f'"{markdown()}"', 0, "cafe")]
    assert read("texts", as_csv("text,label,source", rows)).rows[:-1] == REVIEWS


def parquet(columns, **metadata):
    file = io.BytesIO()
    pq.write_table(pa.table(columns).replace_schema_metadata(metadata), file)
    return file.getvalue()


def test_parquet_gives_a_hubs_class_names_and_nested_columns():
    texts, labels, sources = zip(*REVIEWS, ("Hidden", "-1", "cafe"), strict=True)
    features = {"label": {"names": ["neg", "pos"], "_type": "ClassLabel"}}
    columns = {
        "text": texts,
        "label": list(map(int, labels)),
        "meta": [{"source": s} for s in sources],
    }
    data = parquet(columns, huggingface=json.dumps({"info": {"features": features}}))
    reading = read("texts", data)
    assert reading.rows == [(t, ["neg", "pos"][int(label)], s) for t, label, s in REVIEWS]
    assert reading.warnings == ["Row 61 was left out: no label."]


def test_a_float32_in_parquet_has_the_digits_that_it_was_given():
    names, ids, oods = zip(*clean_models(), strict=True)
    columns = {"model": names, "id": pa.array(ids, pa.float32()), "ood": oods, "tags": [["a"]] * 6}
    assert read("accuracies", parquet(columns)).rows == clean_models()


def test_parquet_that_cannot_be_used_says_why(monkeypatch):
    data = parquet({"text": ["x" * 30_000] * 3000})
    assert len(data) < 100_000
    assert refused("texts", data).status == 413
    assert "limit of 100,000 rows" in refused("texts", parquet({"a": [1] * (MAX_ROWS + 1)})).text
    assert "damaged" in refused("texts", data[:-20]).text
    monkeypatch.setattr("shiftlab.data.reading.parquet.find_spec", lambda name: None)
    assert "extra “parquet”" in refused("texts", data).text


@pytest.mark.parametrize("order", [(0, 1, 2), (2, 1, 0), (2, 0, 1)])
def test_without_a_header_the_label_and_the_source_are_told_apart(order):
    assert read("texts", as_csv("", ([row[k] for k in order] for row in REVIEWS))).rows == REVIEWS


def test_the_user_can_say_whether_there_is_a_header():
    whole = as_csv("", [("A", 12, 5), ("B", 81, 70), ("C", 55, 41)])
    assert [len(read("accuracies", whole, header=said).rows) for said in (None, False)] == [2, 3]
    severities = as_csv("net,0.1,0.5", MODELS)
    assert [len(read("accuracies", severities, header=said).rows) for said in (None, True)] == [
        7,
        6,
    ]


WHOLE = [(f"net-{n}", 60 + 3 * n, 30 + 4 * n) for n in range(6)]


@pytest.mark.parametrize("header", ["", "net,1,2", "net,5,100", "net,2019,2024"])
def test_a_first_row_of_whole_numbers_is_a_model_if_it_is_like_the_others(header):
    expected = read("accuracies", as_csv("model,id,ood", WHOLE)).rows
    assert read("accuracies", as_csv(header, WHOLE)).rows == expected
