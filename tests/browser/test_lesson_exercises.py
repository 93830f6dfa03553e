"""Exercises in a lesson and in a class, with the real Python in the page."""

import io
from zipfile import ZipFile

from playwright.sync_api import expect

from tests.browser.exercising import run_code
from tests.browser.visitor import PHONE, in_class
from tests.libraries import provide
from tests.serving import KEY
from tests.teaching.classroom.hall import start, upload
from tests.teaching.lessons.exercises import (
    HALF_WAY,
    LESSON,
    METHODS,
    SECRET,
    SOLUTION,
    STARTER,
    WRONG,
    solution,
)

MARKUP = "# <img src=x onerror=alert(1)>\n"


def outcome(student, code=None):
    assert run_code(student, code) == "done", student(".exercise-error").inner_text()
    return student(".exercise-result .outcome").inner_text()


def test_each_solution_of_the_lesson_reaches_its_goal_and_no_starter_or_slip_does(
    python_server, origin, visit
):
    student = visit(f"{origin}/lesson/methods")
    for step in METHODS.steps:
        student.until()
        expect(student("#mistakes")).to_be_hidden()
        if step.exercise:
            kind, own = step.exercise.kind, student(".as-bars .own b")
            expect(own).to_have_text("?")
            assert outcome(student) == outcome(student, solution(kind, WRONG)) == "Not there yet"
            assert outcome(student, solution(kind)) == "Goal reached"
            assert student(".exercise-warnings").inner_text() == ""
            expect(own).to_contain_text("%")
            expect(student(".ladder .earned")).to_have_count(2)
            expect(student("#solution > *")).to_have_count(0)
        student("#next").click()
    expect(student(".compared .right")).to_have_count(5)

    student.open(f"{origin}/lesson/methods?step=2").until()
    expect(student(".exercise textarea")).to_have_value(solution("attack"))
    expect(student(".ladder .earned")).to_have_count(2)
    student(".exercise textarea").press("PageDown")
    assert student.query["step"] == "2"
    student.page.set_viewport_size(PHONE["viewport"])
    assert not student.scrolls_sideways()
    assert student.violations() == []
    student("#restart").dispatch_event("click")  # Playwright says no to a question that is asked.
    expect(student(".exercise textarea")).to_have_value(solution("attack"))
    student.page.once("dialog", lambda question: question.accept())
    student(".menu summary:visible").click()
    student.button("Clear my answers").click()
    expect(student(".exercise textarea")).to_have_value(METHODS.steps[1].exercise.starter)


def test_a_class_without_the_access_key_writes_code_and_the_hall_reads_it(locked, visit):
    provide(locked.data_dir, "pyodide")
    with locked.http(headers={"authorization": f"Bearer {KEY}"}) as http:
        host, origin = start(http, upload(http, LESSON), ask="name"), in_class(locked.url)
        first, second = host.join(name="Ada"), host.join(name="Bo")
        host.do("PATCH", body={"step": 1})
        first.do("PUT", "/steps/1/draft", {"source": HALF_WAY})
        join = f"{origin}/join/{host.code}"
        projector = visit(f"{origin}/host/{host.code}#{host.about['host_key']}")
        student = visit(f"{join}#{first.about['token']}", **PHONE)
        expect(student(".exercise textarea")).to_have_value(HALF_WAY)
        student(".exercise textarea").fill(MARKUP + HALF_WAY)
        assert outcome(student) == "Part of the way: 40% of the mark"
        assert outcome(student, STARTER) == "Not there yet"
        expect(student(".receipt")).to_contain_text("earns 40% of the mark")
        assert first.get("/steps/1/draft")["source"] == STARTER

        # A browser that cannot run Python gives a script, which earns the mark from a computer.
        old = visit(**PHONE)
        old.page.add_init_script("delete window.WebAssembly")
        assert run_code(old.open(f"{join}#{second.about['token']}"), SOLUTION) == "unavailable"
        script = old(".exercise-local code").inner_text().replace(origin, locked.url)
        exec(compile(script, "script.py", "exec"), {})
        expect(old(".receipt")).to_contain_text("you reached the goal")

        expect(projector(".goal-chart .summary")).to_have_text("1 of 2 have reached the goal.")
        projector(".goal-chart circle:not(.reached)").click()
        expect(projector("#projected")).to_contain_text(MARKUP.strip())
        assert "Ada" not in projector("#projected").inner_text()
        projector.page.keyboard.press("Escape")
        projector.button("Read the code").click()
        expect(projector("#code summary b")).to_have_text(["Ada", "Bo"])
        with ZipFile(io.BytesIO(projector.download(projector("#code .code-download")))) as archive:
            assert archive.read("step-1/001-Ada.py").decode() == MARKUP + HALF_WAY
        projector.page.keyboard.press("Escape")

        expect(student("#solution > *")).to_have_count(0)
        projector.button("Reveal").click()
        student("#solution summary").click()
        expect(student("#solution")).to_contain_text(SECRET)
        student.expect_error("409").button("Put it in the editor").click()
        assert outcome(student) == "Goal reached"
        expect(student(".exercise-result")).to_contain_text("earns no mark")
        assert [one["credit"] for one in host.get("/steps/1/code")] == [0.4, 1]

        projector("#next").click()
        expect(projector("#next")).to_have_text("Finish")
        projector.page.keyboard.press("PageDown")
        expect(student("#ending .compared p")).to_have_text("40% of the mark")
        expect(projector("#ending .compared p")).to_have_text("answers: 2 · 70% of the mark")
        projector.page.keyboard.press("PageUp")
        expect(student("h2:visible")).to_have_text("Words")
