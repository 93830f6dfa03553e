"""Going through a lesson."""

import io
import re
import time
from zipfile import ZipFile

import pytest
from playwright.sync_api import expect

from shiftlab.teaching.lessons.store import BUILT_IN
from tests.browser.visitor import DIGITS, PHONE, centre, in_class, query_of
from tests.serving import serve
from tests.teaching.lessons.sample import SAMPLE, edited, image, line_of, zip_of

SMALL_PHONE = PHONE | {"viewport": {"width": 360, "height": 640}}


@pytest.fixture
def address_of(http, origin):
    def upload(source=SAMPLE):
        return f"{origin}/lesson/{http.post('/api/v1/lessons', content=source).json()['id']}"

    return upload


def title(student):
    return student(".words h2:visible")


def test_a_guess_hides_the_result_and_is_then_checked_against_the_run(visit, address_of):
    student = visit(address_of()).until()
    expect(student("#words section:visible")).to_contain_text("It gets 100% of its")
    expect(student(".as-bars b")).to_have_text(["100%", "?"])
    expect(student.button("Many")).to_be_disabled()

    student("#question input").fill("90")
    student("#question input").press("Enter")
    expect(student("#verdict")).to_contain_text("You said 90%, but it is")
    result = student.until()(".as-bars b").last.inner_text()
    expect(student("#verdict")).to_contain_text(f"Only {result}.")
    expect(student("#verdict")).to_be_focused()

    student.button("Many").click()
    expect(student(".as-bars b").last).not_to_have_text(result)
    student.page.reload()
    expect(student.until()("#verdict")).to_contain_text(f"Only {result}.")
    expect(student.button("Many")).to_have_attribute("aria-pressed", "true")

    student("#to-lab").click()
    student.page.wait_for_url("**/lab/sample-size?*")
    assert student.query == {"sizes": "320", "repeats": "1", "steps": "60"}


def test_the_words_and_the_verdict_name_their_setting_once_a_control_has_moved(visit, address_of):
    student = visit(address_of(edited("It gets {seen} of", "It gets {seen} of 20, or of"))).until()
    student.button("Check").click()
    expect(student("#verdict")).to_contain_text("You said 50%")
    bars = student.until()(".as-bars b").all_inner_texts()
    expect(student("#subject")).to_be_empty()

    student.button("Many").click()
    for _visit in range(2):
        expect(student("#subject")).to_contain_text("“Images: 20”. The picture now shows “Many”.")
        assert student.until()(".as-bars b").first.inner_text() != bars[0]
        expect(student("#words section:visible")).to_contain_text(f"It gets {bars[0]} of 20")
        student.page.reload()

    student.until().button("Put it back").click()
    expect(student(".as-bars b")).to_have_text(bars)
    expect(student("#subject")).to_be_empty()
    expect(student.button("20")).to_have_attribute("aria-pressed", "true")
    expect(student("#picture")).to_have_attribute("data-guess", "")


@pytest.mark.parametrize("device", ["finger", "mouse"])
def test_a_double_tap_does_not_press_what_appears_under_it(visit, address_of, device):
    student = visit(address_of(), **PHONE).until()
    devtools = student.page.context.new_cdp_session(student.page)

    def twice(target):
        place, now = centre(target), time.time()
        if device == "mouse":
            student.page.mouse.dblclick(**place)
            return
        # The taps bring their own times, so that a busy machine cannot draw them apart.
        for nth, (type, points) in enumerate([("touchStart", [place]), ("touchEnd", [])] * 2):
            touch = {"type": type, "touchPoints": points, "timestamp": now + nth * 0.05}
            devtools.send("Input.dispatchTouchEvent", touch)

    check = centre(student.button("Check"))
    twice(student.button("Check"))
    expect(student("#verdict")).to_contain_text("You said 50%")
    under = student.page.evaluate("({x, y}) => document.elementFromPoint(x, y).textContent", check)
    assert under == "Many"
    expect(student.until().button("20")).to_have_attribute("aria-pressed", "true")
    twice(student("#next"))
    assert student.until().query == {"step": "2"}


def test_a_choice_reveals_its_series_and_a_goal_follows_the_controls(visit, address_of):
    student = visit(address_of() + "?step=2").until()
    assert [trace["name"] for trace in student.traces("#picture")] == ["Seen"]
    student.button("No").click()
    expect(student("#verdict")).to_contain_text("Not quite. The answer: Yes")
    assert len(student.until().traces("#picture")) == 2

    student("#next").click()
    expect(student.until()("#question")).to_have_text("Goal Reach 70%.")
    expect(student("#verdict")).to_be_empty()
    student.button("320").click()
    expect(student("#verdict")).to_contain_text(re.compile(r"Goal reached\s*You got \d\d%"))
    student.button("20").click()
    expect(student("#verdict")).to_be_empty()


@pytest.mark.parametrize("view", ["", "&view.present=1"])
def test_arrows_a_clicker_and_back_turn_the_steps(visit, address_of, view):
    lecturer = visit(f"{address_of()}?step=1{view}").until()
    keyboard = lecturer.page.keyboard
    lecturer("#question input").press("ArrowRight")
    expect(lecturer("#question input")).to_have_value("51")
    for key, arrives in [
        ("PageDown", "Choose"),
        ("ArrowRight", "Reach"),
        ("ArrowRight", "What this lesson covered"),
        ("ArrowRight", "What this lesson covered"),
        ("ArrowLeft", "Reach"),
        ("ArrowLeft", "Choose"),
        ("PageUp", "Guess"),
    ]:
        keyboard.press(key)
        expect(title(lecturer)).to_have_text(arrives)
        expect(title(lecturer)).to_be_focused()
    lecturer.page.go_back()
    expect(title(lecturer)).to_have_text("Choose")
    assert lecturer.query == query_of(f"?step=2{view}")
    assert lecturer.until()(".masthead").is_visible() == (not view)
    keyboard.press("Escape")
    assert lecturer.query == {"step": "2"}


def test_a_lessons_text_stays_text(visit, address_of):
    hostile = "<img src=//elsewhere.test/a onerror=alert(1)></script>"
    source = SAMPLE
    for words in ("A sample", "Compare", "Seen", "Share right", "Do more", "Yes", "From"):
        source = source.replace(words, hostile)
    source = source.replace("two sizes.", "![a](http://elsewhere.test/a.png)")
    student = visit(address_of(source) + "?step=2").until()
    student.button(hostile).click()
    expect(student("#verdict")).to_contain_text(f"Right: {hostile}")
    expect(student.until()(":is(.name, .legendtext)").filter(has_text="img")).to_contain_text(
        "<img src"
    )
    assert student(".lesson img").count() == 1, "only the logo"


def test_a_mistake_that_a_run_brings_out_is_shown_with_its_line(visit, address_of):
    student = visit(address_of(edited("gallery: 1", "gallery: 9")) + "?step=3").until()
    expect(student("#mistakes")).to_contain_text(f"Line {line_of(SAMPLE, 'gallery: 1')}:")


def test_share_offers_the_lab_on_screen_as_a_step_that_works(visit, origin, address_of):
    lecturer = visit(origin + DIGITS).until()
    lecturer.tool("Share")
    lecturer("#as-step summary").click()
    lecturer("#share input[name=heading]").fill("Week 3")
    lecturer("#share input[name=guess]").check()
    expect(lecturer("#share-step")).to_contain_text(re.compile("## Week 3.*guess score", re.S))

    student = visit(address_of(f"# Mine\n\n{lecturer('#share-step').text_content()}")).until()
    expect(student("#picture")).to_have_text("Answer the question to see the result.")
    student.button("Just show me").click()
    expect(student("#picture .point").first).to_be_visible()
    assert student.until().traces("#picture") == lecturer.traces()


def test_a_lesson_works_under_a_prefix_and_shares_the_access_key(visit, tmp_path):
    flags = "--access-key", "sesame", "--public-url", "http://class.test/ml"
    with serve(tmp_path, *flags) as server:
        origin = in_class(server.url).removesuffix("/ml")
        lecturer = visit(f"{origin}/ml/lesson/line?step=9&lang=zh&key=sesame").until()
        link = lecturer(".learnt a").first
        expect(link).to_have_attribute("href", "/ml/lab/model-table?lang=zh")
        lecturer(".lesson-bar summary").click()
        lecturer.button("分享").click()
        shared = "http://class.test/ml/lesson/line?step=9&key=sesame&lang=zh"
        expect(lecturer("#share-link")).to_have_value(shared)
        expect(lecturer("#lesson-qr")).to_be_visible()


def settle(student):
    student.until()
    if student(".as-replay").count():
        student(".replay:not(.empty, .waiting)").wait_for()


def assert_fits_a_phone(student):
    """The whole picture is on screen, and what changes it is under it, in the lower half."""
    height = student.page.viewport_size["height"]
    assert not student.scrolls_sideways()
    if not (picture := student("#picture").bounding_box()):  # The step is words alone.
        return
    assert picture["y"] > 0
    assert student("#words").bounding_box()["height"] >= 80
    for control in student(":is(#controls, #question, .turn) :is(a, button, input):visible").all():
        box = control.bounding_box()
        assert max(height / 2, picture["y"] + picture["height"]) <= box["y"]
        assert box["y"] + box["height"] <= height
        assert box["height"] >= 36


@pytest.mark.parametrize(
    ("id", "lang", "phone"),
    list(zip(BUILT_IN[:5], [*["en"] * 4, "zh"], [*[SMALL_PHONE] * 4, PHONE], strict=True)),
)
def test_every_step_of_a_built_in_lesson_fits_a_phone(visit, origin, id, lang, phone):
    student = visit(f"{origin}/lesson/{id}?lang={lang}", **phone)
    # The last step of `line` needs the pretrained model, which this server cannot get.
    for _step in range(student("#progress a").count() - (id == "line")):
        settle(student)
        assert_fits_a_phone(student)
        if (answers := student("#question button:visible")).count():
            answers.first.tap()
            expect(student(".verdict .outcome")).to_be_in_viewport()
            settle(student)
            assert_fits_a_phone(student)
        expect(student("#mistakes")).to_be_hidden()
        assert "…" not in student("[data-number]:visible").all_inner_texts()
        student("#next").click()
    if id == "line":
        expect(student("#failure p")).to_contain_text("Tell your lecturer")
        student("#next").click()
    expect(student("#ending")).to_be_visible()


@pytest.mark.parametrize(("scheme", "screen"), [("light", {}), ("dark", PHONE)])
def test_every_kind_of_picture_and_question_passes_axe(visit, address_of, scheme, screen):
    replay = "link: /lab/sample-size?sizes=20&repeats=1&steps=60\nreplay: repeat=0"
    address = address_of(f"{SAMPLE}\n## Watch\n\n```step\n{replay}\n```\n")
    student = visit(address, color_scheme=scheme, **screen)

    def assert_accessible():
        settle(student)
        assert student.violations() == []

    for answer in ("Check", "Yes", "320"):
        assert_accessible()
        student.button(answer).click()
        expect(student(".verdict")).to_be_visible()
        assert_accessible()
        student("#next").click()
    assert_accessible()


def test_a_student_finishes_a_lesson_of_words_in_a_later_tab(visit, origin, address_of):
    student = visit(address := address_of(zip_of())).until()
    student.page.wait_for_function("document.querySelector('#words img').naturalWidth === 40")
    student.button("Nothing").click()
    expect(student("#verdict")).to_contain_text("Not quite. The answer: Overfitting")
    student("#next").click()
    student.page.evaluate("sessionStorage.clear()")
    student.open(origin + "/")
    expect(student("#begun")).to_contain_text("Words alone · Carry on at step 2 of 2")

    student.open(address).until()("#question input").fill("0.155")
    student.button("Check").click()
    expect(student("#verdict")).to_contain_text("Close enough: you said 0.155, and it is 0.15.")
    student("#next").click()
    expect(student("#ending")).to_contain_text(re.compile("Labels can be wrong.*1 of 2", re.S))
    assert student.violations() == []


def test_the_editor_marks_a_line_as_it_is_typed_and_trains_only_when_asked(visit, origin):
    author = visit(origin + "/write")
    source, phone = SAMPLE.replace("=60", "=60&seed=31"), author.page.frame_locator("iframe").first
    author("#source").fill(source.replace("### And of", "###And of"))
    expect(author("#lines .mistaken")).to_contain_text("###And of")
    author("#source").fill(source.replace("`guess fresh`", "`guess fresh from 90 to 100`"))
    expect(author("#standing")).to_have_text("No mistake so far. Runs not tried yet: 5.")
    author("#source").press("Control+Home")
    expect(phone.locator("#words h2:visible")).to_have_text("Guess")
    phone.get_by_role("button", name="Run this step").click()
    expect(author("#found")).to_contain_text("the slider runs from 90 to 100")
    author("#source").fill(source)
    author.button("Save and get a link").click()
    expect(author(".report")).to_contain_text("Every step works. Open “A sample”")


def test_an_image_added_in_the_editor_is_shown_and_downloaded_with_the_text(visit, origin):
    author = visit(origin + "/write")
    author("#source").fill("# Mine\n\n## A picture\n\nLook.")
    with author.page.expect_file_chooser() as chooser:
        author.button("Add an image").click()
    chooser.value.set_files({"name": "my chart.png", "mimeType": "image/png", "buffer": image()})
    shown = author.page.frame_locator("iframe").first.locator("#words img")
    expect(shown).to_have_js_property("naturalWidth", 40)
    saved = ZipFile(io.BytesIO(author.download(author.button("Download"))))
    assert saved.read("my-chart.png") == image()
    assert saved.read("lesson.md").decode().strip() == author("#source").input_value().strip()
