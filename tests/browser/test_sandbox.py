"""A student's own Python, under the real Pyodide.

Starting it takes seconds, so these tests share one page. It is served as a hall might get it: on
plain http, under a path prefix and behind an access key.
"""

import pytest
from playwright.sync_api import expect

from shiftlab.data.datasets import Datasets
from shiftlab.web.http.libraries import CARTESIAN_TRACES
from tests.browser.conftest import LAPTOP
from tests.browser.exercising import FGSM, METHOD, assert_confined, run_code
from tests.browser.visitor import PHONE, Visitor, in_class
from tests.libraries import provide
from tests.serving import KEY, eventually, serve


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    """The server fetches both libraries by itself, from a mirror."""
    folder, mirror = tmp_path_factory.mktemp("sandbox"), tmp_path_factory.mktemp("mirror")
    provide(mirror, "pyodide")
    provide(mirror, "plotly")
    flags = "--access-key", KEY, "--public-url", "http://class.test/teach"
    with serve(folder, *flags, env={"SHIFTLAB_DATA_MIRROR": mirror / "public"}) as server:
        eventually(lambda: Datasets(folder).has("plotly"))
        assert not Datasets(folder).has("pyodide")
        yield f"{in_class(server.url)}/teach{METHOD}&key={KEY}"
        assert "Traceback" not in server.log


@pytest.fixture(scope="module")
def student(profile, address):
    with profile.browser.new_context(**LAPTOP) as context:
        visitor = Visitor(context.new_page()).open(address)
        visitor(".exercise").wait_for()
        assert not [request for request in visitor.requests if "/sandbox/" in request.url]
        yield visitor
        assert visitor.faults() == []


def test_an_attack_is_scored_and_drawn_beside_the_published_ones(student):
    assert run_code(student, FGSM.replace("return", "print('<b>', 1)\n    return")) == "done"
    assert student(".exercise-printed").inner_text().strip() == "<b> 1"
    attacked, clean = (float(t[:-1]) for t in student(".exercise dd b").all_inner_texts())
    assert attacked < clean - 10
    assert student(".exercise-digits .marked").count() > 0
    student(".exercise-result figure").scroll_into_view_if_needed()
    for name in "Your method", "FGSM":
        expect(student(".exercise-result .plot")).to_contain_text(name)
    assert student.violations("#method") == []
    expect(student("#lead")).to_contain_text("Your method")
    student.button("Take it off the chart").click()
    expect(student("#lead")).not_to_contain_text("Your method")

    assert run_code(student, FGSM.replace("ball.radius", "-ball.radius")) == "done"
    expect(student(".exercise-warnings")).to_contain_text("gradient")


def test_a_mistake_is_shown_at_its_own_line(student):
    assert run_code(student, "def attack(target, ball):\n    x = 1\n    return y\n") == "failed"
    expect(student(".exercise-error pre")).to_contain_text("name 'y' is not defined")
    assert student(".python .faulty").inner_text() == "    return y"
    assert student(".exercise-result").inner_text() == ""
    student.button("Line 3").click()
    student.page.keyboard.type("!")
    assert student(".exercise textarea").input_value().endswith("return y!\n")
    assert run_code(student, "np") == "failed"
    assert student(".exercise-error p code").inner_text() == "import numpy as np"


def test_the_code_reaches_no_cookie_storage_or_network(student):
    def printed_by(code):
        run_code(student, code)
        return student(".exercise-printed").inner_text()

    student.expect_error("Content Security Policy")
    before = len(student.requests)
    assert_confined(printed_by)
    # Chromium lists a request even when the policy has stopped it.
    del student.requests[before:]


def test_long_output_keeps_its_beginning_and_its_end(student):
    assert run_code(student, "for i in range(5000):\n    print(i)") == "failed"
    lines = student(".exercise-printed").inner_text().split()
    assert (lines[0], lines[-1], len(lines) < 1000) == ("0", "4999", True)


def test_stop_ends_an_endless_loop_and_a_defence_then_trains(student):
    student(".exercise textarea").fill("while True:\n    print('again and again')")
    student.button("Run").dblclick()
    expect(student(".exercise-printed")).to_contain_text("a lot of output")
    tap_twice = "button => (button.click(), button.click(), button.textContent)"
    eventually(lambda: student(".exercise-run").evaluate(tap_twice) == "Run")
    eventually(lambda: not student.page.evaluate("frames.length") and not student.page.workers)

    student.button("A defence").click()
    expect(student(".exercise pre").first).to_contain_text("def defence")
    assert run_code(student) == "done"
    expect(student(".exercise-curve")).to_be_visible()
    student.button("An attack").click()


def test_endless_allocating_ends_in_an_error(student):
    assert run_code(student, "kept = []\nwhile True:\n    kept.append(bytes(10**6))") == "failed"
    expect(student(".exercise-error")).to_contain_text("MemoryError")


def test_code_that_floods_the_page_with_messages_is_ended(student):
    flood = """const post = MessagePort.prototype.postMessage;
        MessagePort.prototype.postMessage = function () { for (;;) post.call(this, {}); }"""
    assert run_code(student, f"import js\njs.eval({flood!r})\nprint(1)") == "failed"
    expect(student(".exercise-error")).to_contain_text("crash")


def test_the_editor_works_with_a_keyboard_alone_and_keeps_the_code(student):
    box, keys = student(".exercise textarea"), student.page.keyboard
    box.fill("")
    keys.type("def f(x):\nif x:\nreturn ")
    keys.insert_text("“")
    keys.type('a"\ny\n')
    keys.press("Backspace")
    keys.type("z")
    typed = 'def f(x):\n    if x:\n        return "a"\n    y\nz'
    assert box.input_value() == typed
    assert student(".py-keyword").all_inner_texts() == ["def", "if", "return"]
    keys.press("Shift+ArrowUp")
    keys.press("Tab")
    assert box.input_value().endswith("\n        y\n    z")
    keys.press("Shift+Tab")
    assert box.input_value() == typed

    keys.press("Escape")
    keys.press("Tab")
    expect(student.button("Run")).to_be_focused()
    for key in "Shift+Tab", "Tab", "Tab", "Enter":  # Through the editor, to "Start again".
        keys.press(key)
    assert "def attack" in box.input_value()
    keys.press("ControlOrMeta+z")
    assert box.input_value() == typed
    student.page.reload()
    expect(box).to_have_value(typed)

    with student.page.context.new_page() as tab:
        tab.goto(student.page.url)
        tab.locator(".exercise textarea").evaluate(
            "box => (box.value = 'newer', box.dispatchEvent(new Event('input')))"
        )
        expect(box).to_have_value("newer")


def test_a_browser_that_cannot_run_python_is_given_a_script(student):
    student.page.evaluate("delete window.WebAssembly")
    assert run_code(student, FGSM) == "unavailable"
    script = student(".exercise-local code").inner_text()
    compile(script, "script", "exec")
    assert 'shiftlab.run("adversarial", ' in script
    assert 'run.evaluate(attack, kind="attack")' in script


def test_a_figure_that_the_small_plotly_cannot_draw_gets_the_whole(student):
    types = "Object.keys(Plotly.PlotSchema.get().traces)"
    assert sorted(student.page.evaluate(types)) == sorted(CARTESIAN_TRACES)
    draw = """async () => {
        const { createPlot } = await import(document.querySelector("[href$='/plot.js']").href);
        const box = document.body.appendChild(document.createElement("div"));
        box.style.minHeight = "300px";
        const [plot, layout] = [createPlot(box), { xaxis: {}, yaxis: {} }];
        for (const type of ["bar", "waterfall"]) {
            await plot.show({ data: [{ type, y: [1, 2] }], layout }, type);
        }
        return box.querySelectorAll(".waterfalllayer .point").length;
    }"""
    assert student.page.evaluate(draw) == 2


def test_a_phone_has_keys_to_indent_and_is_told_if_the_server_lacks_python(visit, address):
    phone = visit(**PHONE).expect_error("503")
    lacking = {"status": 503, "json": {"detail": "The reason."}}
    phone.page.route("**/files.json*", lambda route: route.fulfill(**lacking))
    box = phone.open(address)(".exercise textarea")
    box.fill("x")
    for key, text in ("Indent", "    x"), ("Unindent", "x"), ("Undo", "    x"):
        phone(".python-keys").get_by_text(key, exact=True).click()
        assert box.input_value() == text
    assert run_code(phone, FGSM) == "unavailable"
    expect(phone(".exercise-local")).to_contain_text("The reason.")
    assert not phone.scrolls_sideways()
