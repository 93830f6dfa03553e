"""Doing an exercise as a student does."""


def run_code(visitor, code=None, within=""):
    """Put `code` in the visible editor, press Run, and return the state in which the run ends."""
    exercise = visitor(f"{within} .exercise:visible")
    if code is not None:
        exercise.locator("textarea").fill(code)
    exercise.locator(".exercise-run").click()
    visitor(f"{within} .exercise:visible:not([data-state=working])").wait_for()
    return exercise.get_attribute("data-state")
