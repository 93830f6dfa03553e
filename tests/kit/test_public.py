"""The public names are few, typed and documented."""

import inspect
import re

import pytest

from shiftlab import kit, testing
from tests.kit.documented import PAGES


@pytest.mark.parametrize("package", [kit, testing])
def test_every_public_name_is_in_the_reference_and_every_function_is_typed(package):
    assert len(set(package.__all__)) == len(package.__all__) <= 64
    for name in package.__all__:
        assert re.search(rf"`{name}[`(.]", PAGES["kit.md"]), name
        if inspect.isfunction(function := getattr(package, name)):
            assert function.__annotations__.keys() == {
                *inspect.signature(function).parameters,
                "return",
            }


def test_the_docs_use_only_public_names():
    used = re.findall(r"\bkit\.(\w+)", " ".join(PAGES.values()).replace("shiftlab.kit.", ""))
    assert set(used) - {"md"} <= set(kit.__all__)
