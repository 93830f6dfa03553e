"""Keeping a spreadsheet from running a user's text."""


def defused(text: str) -> str:
    """Put an apostrophe before text that starts like a formula."""
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text
