"""Loading plug-ins, and what counts as an edit. Their journeys are in tests/system."""

import re
import sys

import pytest

from shiftlab.engine.plugins.loading import Plugins, load
from shiftlab.i18n import say
from shiftlab.kit import LOSSES
from shiftlab.kit.claims import claims
from shiftlab.kit.parts import Analysis
from shiftlab.kit.withholding import withheld
from shiftlab.labs.registry import LABS
from tests.engine.plugins.examples import EXAMPLES, copied, edit


@pytest.fixture
def folder(tmp_path):
    yield copied(tmp_path)
    load(Plugins())


def loaded(folder):
    return load(Plugins.find(folder))


def test_the_example_lab_is_short():
    assert len((EXAMPLES / "backgrounds.py").read_text("utf-8").splitlines()) <= 60


@pytest.mark.parametrize(
    ("old", "new", "retrains"),
    [
        ('"Animals at home", "Their', '"Typical", "Their', False),
        ('"No remedy"', '"Nothing"', False),
        ("Each has a blurred", "Every one has a blurred", False),
        ("import numpy as np\n", "import numpy as np\n\n\n", False),
        ("Can a model know", "Does a model know", False),
        ("rng.normal(background, 0.2)", "rng.normal(background, 0.3)", True),
        ("rare.sum())", "2 * rare.sum())", True),
    ],
)
def test_only_what_a_trial_reaches_decides_its_revision(folder, old, new, retrains):
    loaded(folder)
    before = LABS["backgrounds"].training.revision
    edit(folder / "backgrounds.py", old, new)
    assert loaded(folder).problems == []
    assert (LABS["backgrounds"].training.revision != before) == retrains


USES = {
    "a constant": "from ._shared import RATE\ndef rate(): return RATE",
    "a module": "from . import _shared\ndef rate(): return _shared.RATE",
    "a late import": "def rate():\n    from ._shared import RATE\n    return RATE",
    "a cache": "import functools\nfrom ._shared import RATE\nrate = functools.cache(lambda: RATE)",
    "a class": "from ._shared import RATE\nclass Of:\n    r = RATE\ndef rate(): return Of.r",
    "an array": "import numpy\nfrom ._shared import RATE\nA = numpy.ones(2) * RATE\nrate = A.sum",
    "a path": "import pathlib\nP = pathlib.Path(__file__).with_name('rates.csv')\nrate = lambda: P",
    "a file": "def rate(): return open('rates.csv').read()",
}


@pytest.mark.parametrize("use", USES)
def test_a_method_has_a_new_version_once_anything_that_it_reads_is_edited(folder, use):
    method = "\nfrom shiftlab.kit import LOSSES\n@LOSSES.add\ndef mine(batch): return rate()"
    (folder / "mine.py").write_text(USES[use] + method)
    versions = []
    for place, rate in enumerate((1, 1, 2)):
        (folder / "_shared.py").write_text(f"RATE = {rate}")
        (folder / "rates.csv").write_text(str(rate))
        (folder / "other.py").write_text(f"CAPTION = {place}")
        assert loaded(folder).problems == []
        versions.append(LOSSES["mine"].version)
    assert versions[0] == versions[1] != versions[2]


def test_a_plugin_loads_in_a_script_that_has_imported_its_file(folder):
    LOSSES.add(abs, id="half_product")
    assert loaded(folder).problems == []
    assert not LOSSES["half_product"].is_own


def test_a_declared_sentence_can_be_reworded_and_is_read_once_its_plugin_is_gone(folder):
    declared = "from shiftlab import kit\nUP = kit.sentences.effect('mine.up', 'Up by {n}.')"
    (folder / "words.py").write_text(declared)
    loaded(folder)
    stored = sys.modules["shiftlab_plugins.words"].UP(n=2)
    edit(folder / "words.py", "Up by {n}", "{points} more")
    assert loaded(folder).problems == []
    load(Plugins())
    [shown] = withheld(Analysis([], {}, [stored], {}), (), ()).findings
    assert (say(shown), claims([shown])[0]["verdict"]) == ("Up by 2.", "effect")


HALF_DONE = "from shiftlab import kit\nkit.LOSSES.add(abs)\n"
SOURCE = (EXAMPLES / "backgrounds.py").read_text("utf-8")
BROKEN = {
    "def f(:": "SyntaxError",
    HALF_DONE + "1 / 0": r"line 3, in <module>\n    1 / 0\n.*ZeroDivisionError",
    "import sys; sys.exit(3)": "SystemExit",
    HALF_DONE + "kit.LOSSES.add(len, id='half_product')": "Another loss is called half_product",
    HALF_DONE + SOURCE.replace('id="backgrounds"', 'id="line"'): "Another lab has the id line",
    HALF_DONE + SOURCE.replace('"backgrounds"', '"a"').replace("le=5000", ""): "sizes needs limits",
}


@pytest.mark.parametrize("source", BROKEN, ids=BROKEN.values())
def test_a_broken_plugin_is_named_and_leaves_nothing_behind_and_the_rest_load(folder, source):
    (folder / "wrong.py").write_text(source)
    [problem] = loaded(folder).problems
    assert problem.startswith("The plug-in wrong.py is left out.")
    assert re.search(BROKEN[source], problem, re.DOTALL)
    assert "abs" not in LOSSES
    assert "half_product" in LOSSES
    assert "backgrounds" in LABS
