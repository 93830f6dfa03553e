from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from unittest.mock import Mock

import pytest

from shiftlab import kernels
from shiftlab.kernels import machine_code
from shiftlab.kernels.machine_code import Unavailable
from shiftlab.ml import primitives
from shiftlab.ml.primitives import TWINS

compiled = machine_code.compiled.__wrapped__


@pytest.fixture
def places(tmp_path, monkeypatch):
    places = [tmp_path / "install" / "kernels.o", tmp_path / "user" / "kernels.o"]
    monkeypatch.setattr(machine_code, "_places", lambda target: places)
    return places


@pytest.fixture
def compiler(monkeypatch):
    monkeypatch.setattr(machine_code, "_compile", compiler := Mock(return_value=b"code"))
    return compiler


def test_of_many_who_need_the_kernels_one_compiles(places, compiler):
    with ThreadPoolExecutor(8) as threads:
        assert set(threads.map(compiled, ["any"] * 8)) == {b"code"}
    assert compiler.call_count == 1


def test_a_read_only_install_keeps_them_with_the_user(places, compiler):
    places[0].parent.touch(0o444)  # Not even root can make a file in this.
    assert compiled("any") == compiled("any") == b"code"
    assert compiler.call_count == 1


def test_an_install_that_has_them_needs_nothing_writable(places, compiler, monkeypatch):
    compiled("any")
    places[1].unlink()
    monkeypatch.setattr(machine_code, "_is_writable", lambda folder: False)
    assert compiled("any") == b"code"
    places[0].unlink()
    with pytest.raises(Unavailable, match="user is not writable"):
        compiled("any")


def test_one_place_that_takes_the_file_is_enough(places, compiler):
    places[1].mkdir(parents=True)  # Writing fails, as it does in a home that is full.
    assert compiled("any") == b"code"
    places[0].unlink()
    places[0].mkdir()
    with pytest.raises(Unavailable, match="cannot be saved"):
        compiled("any")


def test_a_user_with_no_home_has_the_installs_kernels(monkeypatch):
    with_home = machine_code._places("any")
    monkeypatch.setattr(machine_code, "user_cache_path", Mock(side_effect=RuntimeError))
    assert machine_code._places("any") == with_home[:1]


def test_a_damaged_file_is_compiled_again(places, compiler):
    compiled("any")
    for place in places:
        place.write_bytes(place.read_bytes()[:-1])
    assert compiled("any") == b"code"
    assert compiler.call_count == 2


def test_a_compiler_that_fails_leaves_numpy_and_says_why(places, monkeypatch, tmp_path):
    (tmp_path / "numba.py").write_text("raise ImportError('Numba needs an older NumPy')")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(kernels, "compiled", compiled)
    assert "Numba needs an older NumPy" in kernels.why_not_compiled.__wrapped__()


def test_the_twins_serve_only_within_using():
    with kernels.using("numba"):
        with kernels.using("numpy"):
            assert TWINS.get() is None
        assert TWINS.get()
    assert TWINS.get() is None


def test_every_primitive_has_a_twin():
    marks = sum(
        path.read_text("utf-8").count("@primitive\n")
        for path in Path(primitives.__file__).parent.rglob("*.py")
    )
    with kernels.using("numba"):
        assert len(TWINS.get()) == marks
