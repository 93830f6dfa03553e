"""Testing a lab, with no server and no test framework. See docs/extend/labs.md."""

from ..labs import registry  # noqa: F401  (It fills the tables with the built-in methods.)
from .checks import check_lab
from .computing import Computed, compute
from .problems import LabError

__all__ = ["Computed", "LabError", "check_lab", "compute"]
