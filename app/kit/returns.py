"""Reporting a slip in what a lab's or a method's function returned, at that function."""

from typing import NoReturn

from ..errors import MethodError
from ..harness import slips
from ..harness.slips import Function, described

__all__ = ["blame", "described"]


def blame(function: Function, problem: str) -> NoReturn:
    slips.blame(function, problem, MethodError)
