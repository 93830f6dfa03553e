"""Testing a lab, with no server and no test framework. See docs/extend/labs.md."""

from .checks import check_lab
from .computing import Computed, compute
from .problems import LabError

__all__ = ["Computed", "LabError", "check_lab", "compute"]
