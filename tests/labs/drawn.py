"""A built-in lab's page: as `shiftlab.testing` checks any lab's, and with findings in Chinese."""

import re

from shiftlab.i18n import use_language
from shiftlab.testing import pages
from shiftlab.testing.pages import check_against_plotly, points

__all__ = ["check_against_plotly", "check_chinese", "drawn", "points"]


def check_chinese(run):
    with use_language("zh"):
        assert all(re.search("[一-鿿]", finding) for finding in run.findings)


def drawn(run):
    """The English charts by id, once all of the page has been made in every language."""
    check_chinese(run)
    return pages.drawn(run)
