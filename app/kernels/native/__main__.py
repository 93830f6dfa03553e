"""Compile for the processor in SHIFTLAB_TARGET, and write the object file to standard output."""

import os
import sys

import numpy as np

from ..machine_code import Kernels, own_target
from .compiler import object_file

target = os.environ["SHIFTLAB_TARGET"]
code = object_file(target)
if target == own_target():
    # If the code cannot run on this system, this process fails, and no worker ever loads it.
    z, p = np.ones((1, 2), np.float32), np.zeros((1, 2), np.float32)
    kernels = Kernels(code)  # The machine code lasts as long as this does.
    if not kernels.softmax((z, p)) or p.tolist() != [[0.5, 0.5]]:
        sys.exit("they gave a wrong answer")
sys.stdout.buffer.write(code)
