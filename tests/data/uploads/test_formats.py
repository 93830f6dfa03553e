"""Markdown, Parquet, and files without a header."""

import io
import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from shiftlab.data.tables import MAX_ROWS
from tests.data.uploads.files import (
    MODELS,
    REVIEWS,
    accepted,
    as_csv,
    asked,
    clean_models,
    read,
    refused,
)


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
        markdown("| <sub>{}</sub> | <sub><sup>{}</sup></sub> | <sub>{}<sup>2</sup></sub> |"),
        markdown("| {} | {}<sub>0.3</sub> | <sup>1</sup>{} |"),
    ],
    ids=[
        "plain",
        "formatted",
        "html and no outer bars",
        "in a readme",
        "tabs, spreads and gains",
        "small print",
        "marks",
    ],
)
def test_a_markdown_table_reads_as_it_is_shown(text):
    assert read("accuracies", text).rows == clean_models()


def test_a_subscript_is_part_of_a_name():
    text = markdown(models=[("Elm<sub>base</sub>", 70, 50), ("Elm<sub>large</sub>", 80, 60)])
    assert [row[0] for row in read("accuracies", text).rows] == ["Elm base", "Elm large"]


def test_a_readmes_tables_are_asked_about_and_one_of_accuracies_is_offered_first():
    text = "## Sizes\n\n| Model | Width | Layers |\n|-|-|-|\n| x | 768 | 12 |\n\n"
    text += f"## Large\n{markdown()}\n## Small\n{markdown(models=MODELS[:2])}"
    assert asked("accuracies", text) == {"sheet": ["Large", "Small", "Sizes"]}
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
    monkeypatch.setattr("shiftlab.data.uploads.reading.parquet.find_spec", lambda name: None)
    assert "extra “parquet”" in refused("texts", data).text


@pytest.mark.parametrize("order", [(0, 1, 2), (2, 1, 0), (2, 0, 1)])
def test_without_a_header_the_label_and_the_source_are_asked_for(order):
    table = as_csv("", ([row[k] for k in order] for row in REVIEWS))
    assert list(asked("texts", table)) == ["label_column", "source_column"]
    assert accepted("texts", table).rows == REVIEWS


@pytest.mark.parametrize(
    ("first", "likeliest"),
    [("A,12,5", "false"), ("net,0.1,0.5", "false"), ("net,1,2", "true"), ("net,2019,2024", "true")],
)
def test_a_first_row_of_numbers_is_asked_about(first, likeliest):
    table = as_csv(first, MODELS)
    assert asked("accuracies", table)["header"][0] == likeliest
    if "2019" not in first:
        assert len(accepted("accuracies", table, header=False).rows) == 7
    assert accepted("accuracies", table, header=True).rows == clean_models()
