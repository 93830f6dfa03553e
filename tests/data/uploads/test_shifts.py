from datetime import date, timedelta

import pytest

from shiftlab.errors import SettingsError
from tests.data.uploads.files import REVIEWS, accepted, as_csv, asked, read, refused

BARE = [row[:2] for row in REVIEWS]
DAYS = [date(2023, 12, 1) + timedelta(3 * (n * 7 % 60)) for n in range(60)]


def halves(reading):
    return [[t for t, _, s in reading.rows if s == name] for name in reading.about["counts"]]


def with_column(heading, cells):
    return as_csv(f"text,label,{heading}", ((*r, c) for r, c in zip(BARE, cells, strict=True)))


def test_texts_with_no_source_are_asked_about_and_length_is_offered_first():
    table = with_column("posted", DAYS[::-1])
    assert asked("texts", table) == {"shift": ["length", "date", "column", "random", "none"]}
    reading = accepted("texts", table)
    short, long = halves(reading)
    assert max(map(len, short)) < min(map(len, long))
    assert min(len(short), len(long)) >= 24
    assert reading.warnings == []


@pytest.mark.parametrize(
    "form",
    ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%y %H:%M", "%d.%m.%Y", '"%B %d, %Y"', "%Y年%m月%d日", "%Y%m%d"],
)
def test_a_shift_by_date_trains_on_the_earlier_half(form):
    reading = read("texts", with_column("date", [d.strftime(form) for d in DAYS]), shift="date")
    earlier = [text for (text, _), day in zip(BARE, DAYS, strict=True) if day < sorted(DAYS)[30]]
    assert halves(reading)[0] == earlier
    assert reading.about["shape_roles"] == {"shift_column": "date"}


def test_dates_that_could_be_read_two_ways_are_not_guessed():
    table = with_column("date", [f"{n % 12 + 1}/{n % 5 + 1}/2024" for n in range(60)])
    assert "day or the month" in refused("texts", table, shift="date").text
    table = with_column("author", ["Ann", "Bo"] * 30)
    assert "holds no dates" in refused("texts", table, shift="date", shift_column="author").text


def test_numbers_are_cut_at_their_median_and_equal_ones_stay_together():
    table = with_column("votes", ['"1,200"', 5, 5, 30, 900, 5] * 10)
    counts = read("texts", table, shift_column="votes").about["counts"]
    assert [(s, sum(c.values())) for s, c in counts.items()] == [
        ("votes ≤ 5", 30),
        ("votes > 5", 30),
    ]


def test_no_author_is_on_both_sides():
    authors = {text: f"user{n % 15}" for n, (text, _) in enumerate(BARE)}
    table = with_column("author", authors.values())
    first, second = halves(read("texts", table, shift_column="author"))
    assert (len(first), len(second)) == (32, 28)
    assert not {authors[text] for text in first} & {authors[text] for text in second}


def test_a_random_split_ignores_the_sources_and_the_order_of_the_rows():
    tables = (as_csv("text,label,source", rows) for rows in (REVIEWS, REVIEWS[::-1]))
    forward, backward = (halves(read("texts", table, shift="random")) for table in tables)
    assert forward[0] == backward[0][::-1]
    assert len(forward[0]) == 30
    assert 8 < sum("cafe" in text for text in forward[0]) < 22


def test_a_shift_that_cannot_be_made_says_why():
    table = with_column("year", [2020] * 60)
    assert "the same for them all" in refused("texts", table, shift_column="year").text
    assert refused("texts", as_csv("text,label", BARE), shift="date").settings == ["shift_column"]
    with pytest.raises(SettingsError, match="not both"):
        read("texts", table, shift="random", source_column="year")
    with pytest.raises(SettingsError, match="shift does not apply"):
        read("accuracies", table, shift="random")
