import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from shiftlab.data.tables import MAX_COLUMNS, MAX_ROWS
from shiftlab.data.uploads.reading.notes import Unreadable
from tests.data.uploads.files import accepted, read, refused

HEADER = ("text", "label", "source")
ENGLISH = [("A fine café, truly", "good", "A"), ("It’s stale", "bad", "A"), ("Meh", "bad", "B")]
CHINESE = [("这家餐厅的菜很好吃", "好评", "外卖"), ("服务太差了，不会再来", "差评", "酒店")]
SYMBOLS = [("👩‍🔬 ✅😀😀", "good", "A"), ("44 ℃, № 78", "bad", "B")]


def written(rows, header=HEADER, **dialect):
    file = io.StringIO()
    csv.writer(file, **dialect).writerows([header, *rows])
    return file.getvalue()


def reviews(good, bad):
    return [(f"{(good, bad)[n % 2]} {n}", "01"[n % 2], "AB"[n // 4]) for n in range(8)]


@pytest.mark.parametrize(
    ("rows", "encoding", "reported"),
    [
        (ENGLISH, "utf-8", "utf-8"),
        (ENGLISH, "utf-8-sig", "utf-8"),
        (ENGLISH, "utf-16", "utf-16"),
        (ENGLISH, "utf-16-le", "utf-16-le"),
        (ENGLISH, "cp1252", "windows-1252"),
        (CHINESE, "utf-8", "utf-8"),
        (CHINESE, "utf-16", "utf-16"),
        (CHINESE, "gbk", "gb18030"),
        (SYMBOLS, "utf-8", "utf-8"),
        (reviews("這間旅館的房間很乾淨", "服務態度很差，不會再來"), "big5", "big5hkscs"),
        (reviews("とても美味しかったです", "店員の態度が悪かった"), "shift_jis", "cp932"),
        (reviews("음식이 정말 맛있어요", "서비스가 너무 느립니다"), "euc_kr", "cp949"),
        (reviews("Очень вкусно и недорого", "Больше сюда не придём"), "cp1251", "cp1251"),
        (reviews("Jídlo bylo výborné, děkuji", "Špatná služba, už nepřijdu"), "cp1250", "cp1250"),
    ],
)
def test_each_encoding_is_detected_and_named(rows, encoding, reported):
    reading = read("texts", written(rows).encode(encoding))
    assert (reading.rows, reading.warnings) == (rows, [])
    assert reading.about["columns"] == list(HEADER)
    assert reading.about["encoding"] == reported


def test_a_named_encoding_overrides_detection():
    rows = [("Очень вкусно", "да", "А"), ("Плохо", "нет", "Б")]
    reading = read("texts", written(rows).encode("cp1251"), "Windows-1251")
    assert (reading.rows, reading.warnings) == (rows, [])


@pytest.mark.parametrize(
    ("encoding", "cause"),
    [("utf-8", "not written in utf-8"), ("klingon", "no encoding called"), ("zip", "no encoding")],
)
def test_an_encoding_that_does_not_fit_is_refused(encoding, cause):
    fault = refused("texts", written(CHINESE).encode("gbk"), encoding)
    assert cause in fault.text
    assert fault.settings == ["encoding"]


@pytest.mark.parametrize(
    "text",
    [
        written(ENGLISH, delimiter=";"),
        written(ENGLISH, delimiter="\t"),
        written(ENGLISH, delimiter="|"),
        written(ENGLISH, quoting=csv.QUOTE_ALL),
        written(ENGLISH, lineterminator="\r"),
        written(ENGLISH, lineterminator=",,\n\n,,,\n  \n"),
        written(ENGLISH, header=(" TEXT ", "Label ", " Source")),
        written(ENGLISH, quoting=csv.QUOTE_ALL).replace('","', '" , "'),
        written(ENGLISH).replace("café", "cafe\u0301").replace("Meh", "\u200bMeh\u00a0"),
        written(ENGLISH).replace("café, ", "café,\r\n"),
        written(ENGLISH, delimiter="\t").replace("It’s stale", '"It’s\nstale"'),
        written(ENGLISH).replace("It’s stale", "It’s\u0085stale"),
        written([row[::-1] for row in ENGLISH], header=HEADER[::-1]).rstrip(),
        "sep=|\r\n" + written(ENGLISH, delimiter="|"),
    ],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(text):
    reading = read("texts", text)
    assert (reading.rows, reading.warnings) == (ENGLISH, [])


def test_a_title_and_a_repeated_header_are_passed_over_and_a_full_row_above_is_named():
    text = "Reviews, spring, draft\nExported,today\n\n" + written(ENGLISH) + "Text,Label,Source\n"
    reading = read("texts", text)
    assert reading.rows == ENGLISH
    assert reading.warnings == [
        "Row 1 was left out: above the table.",
    ]


def test_a_row_whose_cells_have_slipped_is_left_out_and_named():
    reading = read("texts", written(ENGLISH) + "Nice, really,good,B\n")
    assert reading.rows == ENGLISH
    assert reading.warnings[0].startswith("Row 5 was left out: more cells than the header")


@pytest.mark.parametrize("last", ['so "good" it is', 'a fine 12"'])
def test_stray_quotes_in_tsv_swallow_no_rows(last):
    rows = [('"Great start', "good", "A"), ("Dull", "bad", "A"), (last, "good", "B")]
    assert read("texts", "\n".join(map("\t".join, [HEADER, *rows]))).rows == rows


def test_a_stray_quote_in_csv_is_refused_with_its_row():
    fault = refused("texts", 'text,label,source\nFine,good,A\n"Great,good,A\nDull,bad,B\n')
    assert "quotation mark opens a cell in row 3" in fault.text


def test_a_file_without_a_header_loses_no_row():
    text = "Fine,good,A\nDull,bad,A\nNice,good,B\nPoor,bad,B\nSuper,good,B\n"
    reading = accepted("texts", text, label_column="column 2", source_column="Column 3")
    assert reading.rows == [tuple(line.split(",")) for line in text.split()]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "is empty"),
        (b" \n,,\n", "is empty"),
        (b"text,label,source\n", "no rows"),
        (b"Dear reader\nthis is a letter\n", "starts with “Dear reader”"),
        (b"\x89PNG\r\n\x1a\n\x00\x81\xff\xd8\x8d", "not an xlsx workbook, or text"),
    ],
)
def test_what_is_not_a_table_is_refused_with_the_cause(data, cause):
    assert cause in refused("texts", data).text


def test_the_row_limit_is_exact():
    text = "text,label,source\n" + "".join(f"t{n},{n % 2},{n % 3}\n" for n in range(MAX_ROWS))
    assert read("texts", text).about["row_count"] == MAX_ROWS == 100_000
    assert "limit of 100,000 rows" in refused("texts", text + "more,1,1\n").text


def test_the_column_limit_is_exact():
    def wide(count):
        extra = tuple(f"c{n}" for n in range(count - 3))
        return written([row + ("x",) * len(extra) for row in ENGLISH], HEADER + extra)

    assert len(read("texts", wide(MAX_COLUMNS)).about["columns"]) == 1024
    assert "1,025 columns, and the limit is 1024" in refused("texts", wide(MAX_COLUMNS + 1)).text


@settings(derandomize=True, max_examples=150, deadline=None, database=None)
@given(
    st.lists(st.text('ab,;\t"\n é好', max_size=12), min_size=2, max_size=8),
    st.sampled_from(",;"),
    st.sampled_from(["utf-8", "utf-16"]),
)
def test_whatever_the_csv_module_writes_is_read_back(texts, separator, encoding):
    rows = [(f"{text} row{n}", "xy"[n % 2], "A") for n, text in enumerate(texts)]
    reading = read(
        "texts", written(rows, delimiter=separator).encode(encoding), source_column="source"
    )
    assert reading.rows == [(" ".join(text.split()), *rest) for text, *rest in rows]


PIECES = [*',,,;\t\n\n\r" %\0', "text", "label", "source", "model", "id", "ood", "group", "Total"]


@settings(derandomize=True, max_examples=400, deadline=None, database=None)
@given(
    st.sampled_from(["texts", "accuracies"]),
    st.sampled_from(["", "text,label,source\n", "model,id,ood,group\n", "a,b,c\n"]),
    st.lists(st.sampled_from([*PIECES, "0.5", "76", "1", "1e999", "a,b,c\n", "m,7,.5\n"])),
)
def test_any_file_is_either_read_or_refused(kind, header, pieces):
    try:
        reading = accepted(kind, header + "".join(pieces))
    except Unreadable:
        return
    assert len(reading.rows) == reading.about["row_count"] > 0
    assert all(reading.warnings)
