"""The two files of an exercise. Both are ``.npz`` archives of plain arrays, and hold no pickle."""

import io
import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from math import prod
from typing import IO, Any, Self
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile, ZipInfo

import numpy as np
from numpy.lib import format as npy
from numpy.typing import DTypeLike, NDArray

from .slips import Slip, _

Arrays = Mapping[str, NDArray[Any]]
Shape = tuple[int, ...]

HEADER_BYTES = 512  # NumPy writes 128 for a plain array.
MOST_MEMBERS = 16


def packed(arrays: Arrays) -> bytes:
    """Unlike `numpy.savez`, this gives the same bytes whenever it is called."""
    archive = io.BytesIO()
    with ZipFile(archive, "w") as members:
        for name, array in arrays.items():
            member = io.BytesIO()
            np.save(member, array, allow_pickle=False)
            members.writestr(ZipInfo(f"{name}.npy"), member.getvalue(), ZIP_DEFLATED, 1)
    return archive.getvalue()


@dataclass(frozen=True)
class Materials:
    """What a run hands out. In the file, `about` is the bytes of its JSON, with the `kind`."""

    kind: str
    about: Mapping[str, Any]
    arrays: Arrays

    def packed(self) -> bytes:
        about = json.dumps({"kind": self.kind, **self.about}).encode()
        return packed({"about": np.frombuffer(about, np.uint8), **self.arrays})

    @classmethod
    def read(cls, data: bytes) -> Self:
        with np.load(io.BytesIO(data), allow_pickle=False) as file:
            arrays = dict(file)
        about = json.loads(arrays.pop("about").tobytes())
        return cls(about.pop("kind"), about, arrays)


def seed_of(rng: np.random.Generator) -> int:
    """What `numpy.random.default_rng` takes to make this generator again, as it was at first."""
    sequence = rng.bit_generator.seed_seq
    assert isinstance(sequence, np.random.SeedSequence)
    assert isinstance(sequence.entropy, int)
    return sequence.entropy


@dataclass(frozen=True)
class HandIn:
    """A stranger's file. An array is unpacked only once its header has been found right."""

    data: bytes

    def rows(self, name: str) -> int:
        """How many rows an array claims to have."""
        with self._member(name) as (_member, shape, _order, _type):
            return shape[0] if shape else 0

    def array(self, name: str, shape: Shape, dtype: DTypeLike) -> NDArray[Any]:
        """Any plain numbers will do, unless `dtype` is bool."""
        with self._member(name) as (member, found, is_fortran, given):
            if found != shape or given.kind not in ("b" if dtype is bool else "biuf"):
                problem = _(
                    "must hand in `{name}` as {type} with the shape {shape}, and not as "
                    "{given} with the shape {found}."
                )
                wanted = {"type": np.dtype(dtype).name, "shape": shape}
                raise Slip(problem.format(name=name, given=given.name, found=found, **wanted))
            numbers = np.frombuffer(member.read(prod(shape) * given.itemsize), given)
            array = numbers.reshape(shape, order="F" if is_fortran else "C")
        with np.errstate(over="ignore"):
            array = array.astype(dtype, order="C")
        if not np.isfinite(array).all():
            raise Slip(_("handed in NaN or infinity in `{name}`.").format(name=name))
        return array

    @contextmanager
    def _member(self, name: str) -> Iterator[tuple[IO[bytes], Shape, bool, np.dtype[Any]]]:
        unreadable = Slip(_("must hand in an .npz file, as `numpy.savez` writes it."))
        # Opening a zip builds an object for each member that its directory lists.
        if self.data.count(b"PK\x01\x02") > MOST_MEMBERS:
            raise unreadable
        try:
            with ZipFile(io.BytesIO(self.data)) as members:
                if (file := f"{name}.npy") not in members.namelist():
                    raise Slip(_("must hand in an array called `{name}`.").format(name=name))
                # The other ways to compress are unpacked without a limit.
                if members.getinfo(file).compress_type not in (ZIP_STORED, ZIP_DEFLATED):
                    raise unreadable
                with members.open(file) as member:
                    # A later version's header may be 4 GB long, and is read before it is measured.
                    if npy.read_magic(member) != (1, 0):
                        raise unreadable
                    yield member, *npy.read_array_header_1_0(member, HEADER_BYTES)
        except Slip:
            raise
        except Exception:  # Between them, zipfile, zlib and NumPy's parser raise a dozen kinds.
            raise unreadable from None
