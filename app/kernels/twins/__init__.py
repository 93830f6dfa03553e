"""For each `@primitive` of `app/ml`, the twin that does its work with the kernels.

A twin takes the primitive's arguments, and makes the arrays that a kernel fills. It answers
`NotImplemented` for whatever the kernels do not take, such as float64, a sparse matrix or a shape
that is wrong. NumPy then does the work, or raises its usual error.
"""

from . import attacks, ball, debiasing, defences, network  # noqa: F401  (They declare the twins.)
from .common import TWINS

__all__ = ["TWINS"]
