"""Reading a lesson's file, and naming the line of each mistake."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from shiftlab.errors import SettingsError
from shiftlab.i18n import use_language
from shiftlab.teaching.lessons.checking import check
from shiftlab.teaching.lessons.reading.file import MAX_STEPS
from shiftlab.teaching.lessons.reading.outline import decoded
from tests.teaching.lessons.sample import SAMPLE, WORDS, edited, line_of, read

LINK = "link: /lab/sample-size?sizes=20&repeats=1&steps=60"
PLAIN_STEP = f"## Step\n\nWords.\n\n```step\n{LINK}\n```\n"


def mistakes(source):
    with pytest.raises(SettingsError) as refused:
        read(source)
    return refused.value.errors


def test_a_step_holds_its_words_settings_and_controls():
    lesson = read()
    first = lesson.steps[0]
    assert (lesson.title, lesson.summary) == ("A sample", "Three steps.")
    assert first.text == "It gets {seen} of its training images right."
    assert first.settings == {"sizes": [20], "repeats": 1, "steps": 60}
    assert [(s.value, s.label) for s in first.controls[0].stops] == [([20], None), ([320], "Many")]
    assert [each["sizes"] for each in first.reachable_settings()] == [[20], [320]]
    assert [step.question.kind for step in lesson.steps] == ["guess", "choice", "goal"]


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("# A sample", "A sample!", "begins with its title"),
        ("## Guess", "### Guess", "A step begins with its title"),
        (LINK, "link: /lab/nothing", "sample-size"),
        (LINK, "link: somewhere", "Write it like this"),
        (LINK, "link: /lab/sample-size?repeats=99", "1 to 20"),
        (LINK, "link: /lab/sample-size?sizez=20", "sizez"),
        (LINK, "link: /lab/adversarial?repeats=20&updates=5000", "limit"),
        ("chart: accuracy", "chrat: accuracy", "“chrat” is not known"),
        ("chart: accuracy", "chart accuracy", "Write it like this"),
        ("y: Share right | 0 to 1", "y: Share right | 1 to 0", "Write it like this"),
        ("y: Share right | 0 to 1", "chart: history", "given twice"),
        ("y: Share right | 0 to 1", "card: 1", "does not go with"),
        ("control: sizes | Images", "control: size", "“size” is not known"),
        ("stop: 320 | Many", "stop: 9999", "1 to 400"),
        ("stop: 320 | Many", "stop: 20 | Again", "given twice"),
        ("control: sizes\nstop: 20", "control: sizes\nstop: 40", "must be one of the stops"),
        ("= train_accuracy", "= train_acc", "train_accuracy"),
        ("where n_train=320", "where size=320", "“size” is not known"),
        ("many - few", "many - none", "“none” is not known"),
        ("bar: seen | Training", "bar: seen\n", "Write it like this"),
        ("Compare two sizes.", "Compare {both} sizes.", "“both” is not defined"),
        ("Compare two sizes.", "{few}, {many}, {gain}.", "gives the answer away"),
        ("It gets {seen}", "It gets {fresh}", "gives the answer away"),
        ("bar: seen | Training", "bar: fresh | Training", "gives the answer away"),
        ("## Guess", "## Guess {seen}", "plain text"),
        ("### And of", "###And of", "needs a space"),
        ("Only {fresh}.", "Only {stale}.", "“stale” is not defined"),
        ("`guess fresh`", "`guess fresh from 9 to 1`", "Write it like this"),
        ("`guess fresh`", "`predict fresh`", "Write it like this"),
        ("`reach score >= 70`", "`reach score is 70`", "Write it like this"),
        ("#### No `otherwise`", "#### Hardly", "Write it like this"),
        ("You got {score}.", "### Again? `guess score`", "one question"),
    ],
)
def test_a_mistake_is_reported_with_its_line(old, new, said):
    source = edited(old, new)
    line = line_of(SAMPLE, old)
    [(place, message)] = mistakes(source).items()
    assert place == f"line {line}"
    assert message.startswith(f"Line {line}: ")
    assert said in message


def test_a_block_that_is_never_closed_is_named_where_it_begins():
    source = edited("stop: 320 | Many\n```", "stop: 320 | Many")
    assert "never ends" in mistakes(source)[f"line {line_of(source, '```step')}"]


def test_a_choice_needs_an_option_that_is_right_when_no_other_is():
    source = edited("`otherwise`", "`when gain < 0`")
    assert "otherwise" in mistakes(source)[f"line {line_of(source, '### Do more')}"]


def test_the_mistakes_of_all_steps_come_together_in_the_readers_language():
    with use_language("zh"):
        found = mistakes(SAMPLE.replace("repeats=1", "repeats=0"))
    assert len(found) == 3
    assert all(message.startswith("第") for message in found.values())


def test_a_lesson_has_a_limit_on_its_steps():
    assert len(read("# Long\n" + PLAIN_STEP * MAX_STEPS).steps) == MAX_STEPS
    [message] = mistakes("# Long\n" + PLAIN_STEP * (MAX_STEPS + 1)).values()
    assert f"at most {MAX_STEPS} steps" in message


def test_a_control_without_stops_gets_some_that_the_lab_accepts():
    source = "# L\n" + PLAIN_STEP.replace(LINK, f"{LINK}\ncontrol: dataset\ncontrol: steps")
    dataset, steps = read(source).steps[0].controls
    assert {stop.value for stop in dataset.stops} == {"seven_segment", "handwritten"}
    assert [stop.value for stop in steps.stops] == [15, 30, 60, 120, 240]


def test_a_whole_address_gives_only_its_settings():
    address = "link: https://example.edu/x/lab/sample-size?sizes=20&view.guess=1&key=k&lang=zh#top"
    assert read("# L\n" + PLAIN_STEP.replace(LINK, address)).steps[0].settings == {"sizes": [20]}


def test_a_file_as_windows_saves_it_reads_the_same():
    assert decoded(SAMPLE.replace("\n", "\r\n").encode("utf-8-sig")) == SAMPLE


@pytest.mark.parametrize("encoding", ["gb18030", "utf-16"])
def test_another_encoding_reads_the_same(encoding):
    source = edited("Three steps.", "这节课有三个步骤，请先猜一猜结果，再运行实验。")
    assert decoded(source.encode(encoding)) == source


def test_a_file_that_is_not_text_is_refused():
    with pytest.raises(SettingsError, match="Line 1: This is not text"):
        decoded(b"\x89PNG\r\n\x1a\n" + bytes(20))


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(st.integers(0, len(SAMPLE)), st.integers(0, 12), st.text("#`|{}=:-.1a \n\0é", max_size=4))
def test_any_slip_gives_a_lesson_or_a_line_of_the_file(at, cut, typed):
    source = SAMPLE[:at] + typed + SAMPLE[at + cut :]
    try:
        places = [] if read(source).steps else ["no steps"]
    except SettingsError as refused:
        places = refused.errors
    assert all(1 <= int(p.removeprefix("line ")) <= source.count("\n") + 1 for p in places)


NO_IMAGE = WORDS.replace("![A chart](figures/a.png)", "")


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        (r"\frac{k}{n}", r"\frac{k}{n", "formula is incomplete"),
        (r"\frac{k}{n}", r"\href{javascript:a}{b}", r"cannot use the command \href"),
        ("$3/20$", r"$\thre$", r"cannot use the command \thre"),
        ("| 20 | 3 |", "| 20 | {k} |", "“k” is not defined"),
        ("|---|---|", "|-" * 13, "12 columns"),
        ("They do matter.", "![A chart](b.png)", "has no image “b.png”"),
        ("They do matter.", "link: /lab/line", "```step"),
        ("### What do wrong labels cause? `choose`", "### Why?", "Write it like this"),
        ("#### Nothing", "#### Nothing `when 1 > 2`", "no other can be right"),
        ("within 0.01", "within 1%", "Write it like this"),
        ("## Count", "## Count `ending`", "comes last"),
    ],
)
def test_a_mistake_in_a_step_of_words_names_its_line(old, new, said):
    [(place, message)] = mistakes(NO_IMAGE.replace(old, new)).items()
    assert place == f"line {line_of(NO_IMAGE, old)}"
    assert said in message


def test_a_step_of_words_has_no_run_and_marks_its_own_answers():
    lesson = read(NO_IMAGE.replace("### What", "###\xa0What"))
    choice, number = lesson.steps
    assert (choice.experiment, choice.reachable_settings()) == (None, [])
    assert lesson.ending.title == "What you learnt"
    wrong, right = (check(choice, {}, option) for option in (0, 1))
    assert (wrong.correct, right.correct, wrong.answer) == (False, True, 1)
    assert wrong.reason == f"<p>They do matter.</p>\n{right.reason}"
    marks = [check(number, {}, value).correct for value in (0.139, 0.14, 0.16, 0.161)]
    assert marks == [False, True, True, False]
