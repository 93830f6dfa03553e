"""The kernels' machine code: compiled once in a process of its own, kept in a file, and loaded.

Loading takes only llvmlite. numba itself would cost every worker a second and 100 MB.
"""

import ctypes
import hashlib
import logging
import os
import platform
import subprocess
import sys
import sysconfig
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
from platformdirs import user_cache_path

from ..errors import ShiftlabError

HERE = Path(__file__).parent
PREFIX = "shiftlab_"
X86_TARGETS = {"X86_V4": "x86-64-v4", "X86_V3": "x86-64-v3"}  # These have AVX-512, and AVX2.

log = logging.getLogger(__name__)


class Unavailable(ShiftlabError):
    """The kernels cannot run here. The message says why."""


def targets() -> list[str]:
    """The kinds of processor of this architecture that the kernels can be compiled for."""
    machine = platform.machine().lower()
    if machine in ("x86_64", "amd64"):
        return list(X86_TARGETS.values())
    return ["generic"] if machine in ("aarch64", "arm64") else []


@cache
def own_target() -> str:
    extensions = np.show_config("dicts")["SIMD Extensions"]
    found = {*extensions.get("baseline", ()), *extensions.get("found", ())}
    lacking = {target for level, target in X86_TARGETS.items() if level not in found}
    if usable := [target for target in targets() if target not in lacking]:
        return usable[0]
    raise Unavailable("the kernels need a processor with AVX2, or a 64-bit Arm")


def target_machine(target: str) -> Any:
    import llvmlite.binding as llvm

    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    relocation = "static" if target in X86_TARGETS.values() else "default"
    return llvm.Target.from_triple(llvm.get_process_triple()).create_target_machine(
        cpu=target, opt=3, reloc=relocation, codemodel="jitdefault", jit=True
    )


def _places(target: str) -> list[Path]:
    """Where the file may be: with the install, or with the user if the install is read-only."""
    sources = [path.read_text("utf-8") for path in sorted((HERE / "native").glob("*.py"))]
    made_from = sources, version("numba"), version("llvmlite"), sysconfig.get_platform()
    name = f"kernels-{target}-{hashlib.sha256(repr(made_from).encode()).hexdigest()[:16]}.o"
    places = [HERE / "__pycache__" / name]
    with suppress(RuntimeError):  # The user has no home.
        places.append(user_cache_path("shiftlab", appauthor=False) / name)
    return places


def _is_writable(folder: Path) -> bool:
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
    return folder.is_dir() and os.access(folder, os.W_OK)


def _compile(target: str) -> bytes:
    log.warning("Compiling the training kernels. This is done once, and takes about 20 seconds.")
    # numba need not optimise each function, since the compiler optimises them all together.
    env = {name: value for name, value in os.environ.items() if not name.startswith("NUMBA_")}
    env |= {"SHIFTLAB_TARGET": target, "NUMBA_OPT": "0", "OPENBLAS_NUM_THREADS": "1"}
    env["PYTHONPATH"] = os.pathsep.join(sys.path)
    command = [sys.executable, "-P", "-m", f"{__package__}.native"]
    done = subprocess.run(command, env=env, stdin=subprocess.DEVNULL, capture_output=True)
    if done.returncode:
        last_words = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise Unavailable(f"the kernels could not be compiled ({last_words or done.returncode})")
    return done.stdout


def _stored(places: list[Path]) -> bytes | None:
    """A file starts with its own checksum, since a damaged one would crash whoever loaded it."""
    for place in places:
        with suppress(OSError):
            content = place.read_bytes()
            if hashlib.sha256(content[32:]).digest() == content[:32]:
                return content[32:]
    return None


def _save(code: bytes, places: list[Path]) -> None:
    """One place is enough, so a full home does not cost a writable install its kernels."""
    errors = []
    for place in places:
        try:
            place.write_bytes(hashlib.sha256(code).digest() + code)
        except OSError as error:
            errors.append(error)
    if len(errors) == len(places):
        raise errors[0]


@cache
def compiled(target: str) -> bytes:
    """The object file. Of several processes that lack it, one compiles and the others wait."""
    places = _places(target)
    if code := _stored(places):
        return code
    from filelock import FileLock

    writable = [place for place in places if _is_writable(place.parent)]
    if not writable:
        raise Unavailable(f"the kernels cannot be saved, as {places[-1].parent} is not writable")
    try:
        with FileLock(writable[-1].with_name("kernels.lock")):
            if not (code := _stored(places)):
                _save(code := _compile(target), writable)
    except OSError as error:
        raise Unavailable(f"the kernels cannot be saved ({error})") from error
    return code


class Kernels:
    """Each attribute is a kernel. It takes one tuple, and returns whether it could do the work."""

    def __init__(self, code: bytes) -> None:
        import llvmlite.binding as llvm

        self._engine = llvm.create_mcjit_compiler(
            llvm.parse_assembly(""), target_machine(own_target())
        )
        self._engine.add_object_file(llvm.ObjectFileRef.from_data(code))
        self._engine.finalize_object()

    def __getattr__(self, name: str) -> Callable[[tuple[Any, ...]], bool]:
        if not (address := self._engine.get_function_address(PREFIX + name)):
            raise AttributeError(name)
        setattr(self, name, found := ctypes.PYFUNCTYPE(ctypes.c_int, ctypes.py_object)(address))
        return found
