"""Compile the kernels now, for an install that will be read-only or should start at once."""

import argparse
import sys

from . import why_not_compiled
from .machine_code import compiled, targets

parser = argparse.ArgumentParser("python -m shiftlab.kernels", description=__doc__)
parser.add_argument("--all", action="store_true", help="also for other processors, as in an image")
everywhere = parser.parse_args().all
if reason := why_not_compiled():
    sys.exit(f"Models will train in NumPy, because {reason}.")
for target in targets() if everywhere else ():
    compiled(target)
print("The kernels are compiled.")
