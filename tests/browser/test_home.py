"""The home page."""

from playwright.sync_api import expect

from shiftlab.labs.registry import LABS
from tests.browser.visitor import PHONE, in_class
from tests.serving import serve
from tests.teaching.lessons.sample import SAMPLE, edited, line_of


def test_charts_load_as_they_are_reached_and_nothing_is_downloaded(visit, tmp_path):
    with serve(tmp_path) as server:
        student = visit(in_class(server.url), **PHONE)
        expect(student(".contents h3")).to_have_text([e.question for e in LABS.values()])

        student("[data-experiment=line]").scroll_into_view_if_needed()
        expect(student("[data-experiment=line] .point").first).to_be_visible()
        real = student("[data-experiment=model-table]")
        real.scroll_into_view_if_needed()
        expect(real).to_contain_text("Open the lab to fetch")
        expect(real.locator(".sketch")).to_be_visible()

        asked = " ".join(request.url for request in student.requests)
        assert "model-table/runs" not in asked
        assert f"/{list(LABS)[-1]}/" not in asked
        assert not student.scrolls_sideways()

        student("[data-experiment=line] .preview").tap(force=True)
        expect(student.until()("h1")).to_have_text(LABS["line"].question)


def test_the_first_screen_of_a_phone_leads_into_a_lesson(visit, origin):
    student = visit(origin, **PHONE)
    expect(student("#lessons h2")).to_have_count(6)
    expect(student("#lessons h2").first).to_be_in_viewport()
    student("#lessons li").first.tap()
    expect(student.until()("#words h2:visible")).to_have_text("Here and there")


def test_a_lecturer_uploads_a_lesson_mends_their_mistakes_and_opens_it(visit, origin):
    lecturer = visit().expect_error("422").open(origin)

    def upload(source):
        file = {"name": "mine.md", "mimeType": "text/markdown", "buffer": source.encode()}
        lecturer("#lesson-file").set_input_files(file)

    upload(edited("stop: 320 | Many", "stop: 9999"))
    expect(lecturer("#upload-status")).to_have_text("mine.md was not stored.")
    expect(lecturer("#upload-mistakes")).to_contain_text(f"Line {line_of(SAMPLE, 'stop: 320')}:")

    upload(edited("chart: accuracy", "chart: accuracies"))
    expect(lecturer("#upload-status")).to_contain_text("Mend these")
    expect(lecturer("#upload-mistakes")).to_contain_text(f"Line {line_of(SAMPLE, 'chart: acc')}:")

    upload(SAMPLE)
    expect(lecturer("#upload-status")).to_have_text("Every step works.")
    lecturer("#uploaded a").click()
    expect(lecturer.until()("h1")).to_have_text("A sample")
