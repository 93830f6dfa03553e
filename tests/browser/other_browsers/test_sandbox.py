"""An exercise in Firefox and WebKit: type, run, stay confined and stop."""

import time

import pytest

from tests.browser.exercising import FGSM, METHOD, assert_confined
from tests.browser.other_browsers import drivers
from tests.serving import eventually

STATE = "document.querySelector('.exercise').dataset.state"
TEXT = "document.querySelector(arguments[0]).textContent"
BOX = "document.querySelector('.exercise textarea')"
ENTER = "\ue007"


@pytest.mark.parametrize("launch", [drivers.firefox, drivers.webkit], ids=["firefox", "webkit"])
def test_an_exercise(python_server, tmp_path, launch):
    def start(code):
        student.evaluate(f"{BOX}.value = arguments[0]", code)
        student.evaluate("document.querySelector('.exercise-run').click()")

    def printed_by(code):
        start(code)
        student.until(f"{STATE} !== 'working'")
        return student.evaluate(TEXT, ".exercise-printed")

    with launch(tmp_path) as student:
        student.open(python_server.url + METHOD)
        student.type(".exercise textarea", f"if 'a':{ENTER}b")
        assert student.evaluate(f"{BOX}.value") == "if 'a':\n    b"

        printed_by(FGSM)
        assert student.evaluate(STATE) == "done", student.evaluate(TEXT, ".exercise")
        assert student.box(".exercise-digits svg")["width"] > 0
        assert_confined(printed_by)

        start("print('in')\nwhile True: pass")
        student.until(TEXT, ".exercise-printed")
        eventually(lambda: student.click(".exercise-run") or student.evaluate(STATE) == "stopped")
        # WebKit starts no second Python while the first goes on. A start is slow, so only it tries.
        if launch is drivers.webkit:
            time.sleep(0.5)  # A press straight after Stop counts as a double tap.
            assert printed_by("print(1 + 1)") == "2\n"
