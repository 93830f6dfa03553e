"""Compile for the processor in SHIFTLAB_TARGET, and write the object file to standard output."""

import os
import sys

from .compiler import object_file

sys.stdout.buffer.write(object_file(os.environ["SHIFTLAB_TARGET"]))
