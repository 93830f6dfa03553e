"""What a student is told of their code, and that the bundle needs nothing but NumPy."""

import json
import subprocess
import sys
from functools import cache

import pytest

from shiftlab.harness.bundle import bundle
from shiftlab.harness.kinds import KINDS, first_line
from shiftlab.harness.source import run_source
from shiftlab.i18n import catalogues, use_language
from shiftlab.kit.exercises import starter
from tests.harness.methods import run_for
from tests.messages import ROOT, messages


@pytest.fixture(scope="module")
def materials(app):
    @cache
    def of(kind):
        with app.client() as client, app.http() as http:
            run = run_for(client, kind)
            return http.get(f"/api/v1/runs/{run.id}/exercises/{kind}/materials.npz").content

    return of


@pytest.fixture
def report(materials):
    def of(kind, *lines, words="{}"):
        """The function's body begins at line 3."""
        head = f"import numpy as np; from shiftlab import kit\n{first_line(kind)}\n"
        code = head + "".join(f"    {line}\n" for line in lines)
        made, file = run_source(code, materials(kind), words)
        assert bool(file) == json.loads(made)["ok"]
        return json.loads(made)

    return of


@pytest.mark.parametrize("language", ["en", "zh"])
@pytest.mark.parametrize("kind", KINDS)
def test_the_starter_runs_with_a_picture_and_progress(materials, kind, language):
    steps = []
    with use_language(language):
        made, file = run_source(starter(kind), materials(kind), "{}", lambda *s: steps.append(s))
    assert json.loads(made)["error"] is None
    assert file
    assert json.loads(made)["pictures"] or kind == "cleaner"  # It has dropped nothing.
    if kind in ("defence", "loss"):
        assert 10 < len(steps) < 50
        assert steps[-1][0] == steps[-1][1]


@pytest.mark.parametrize(
    ("kind", "lines", "line", "words"),
    [
        ("attack", ["delta = ball.uniform()"], 2, "is a `return` missing"),
        ("attack", ["return ball.uniform()[0]"], 2, "(500, 64), but gave an array of float32"),
        ("attack", ["return 0.08 * ball.mask"], 2, "0.03 too long"),
        ("attack", ["x = 1", "return ball.mask + np.ones(3)"], 4, "shapes of the arrays"),
        ("attack", ["x = 1", "return ball.project(ball.mask[0, :3])"], 4, "shapes of the arrays"),
        ("attack", ["return (1,"], 3, "cannot read this line"),
        ("attack", ["x = 1", "  y = 2"], 4, "indentation"),
        ("attack", ["return bal"], 3, "Check its spelling"),
        ("attack", ["import no_such_module"], 3, "Only NumPy"),
        ("attack", ["raise SystemExit"], 3, "SystemExit"),
        ("attack", ["return attack(target, ball)"], 3, "RecursionError"),
        ("augmentation", ["return images"], 2, "must return (images, labels)"),
        ("augmentation", ["return images.repeat(4, 0), labels.repeat(4)"], 2, "40 over the budget"),
        ("cleaner", ["return labels < 0"], 2, "kept no image"),
        ("cleaner", ["return np.arange(5)"], 2, "True or False for each of the 400"),
        ("defence", ["return next(batches).gradients().G"], 2, "must `yield`"),
        ("defence", ["for b in batches:", "  yield b.gradients().G / 0"], 2, "NaN or infinity"),
        ("loss", ["return batch.z.sum()"], 2, "must return a Loss"),
    ],
)
def test_an_error_is_in_plain_words_at_the_students_own_line(report, kind, lines, line, words):
    error = report(kind, *lines)["error"]
    assert error["line"] == line
    assert words in error["message"]
    assert "harness" not in error["traceback"]
    assert len(error["traceback"]) < 1000


@pytest.mark.parametrize(
    ("code", "words"),
    [
        ("x = 1", "no function called attack"),
        ("def a(t, b): pass\ndef b(t, b2): pass", "no function called attack"),
        ("def attack(x): pass", "`def attack(target, ball):`"),
        ("def attack(t, b): return np.sign(b.mask)", "Put `import numpy as np` at the top"),
        ("from shiftlab.ml.losses import softmax\ndef only(t, b): pass", "only must give δ"),
    ],
)
def test_the_function_is_found_or_its_first_line_is_given(materials, code, words):
    assert words in json.loads(run_source(code, materials("attack"))[0])["error"]["message"]


MIXIN = ["from shiftlab.ml.debiasing import losses", "return losses.learned_mixin(batch, 1)"]


def trained_with(radii):
    step = f"  delta = {radii} * b.ball.ascend(0, b.gradients().g, 1)"
    return ["for b in batches:", step, "  yield b.gradients(delta).G"]


def loss_with(d_z):
    return ["fit = kit.mean_cross_entropy(batch.z, batch.y)", f"return kit.Loss(fit.value, {d_z})"]


@pytest.mark.parametrize(
    ("kind", "lines", "words"),
    [
        ("attack", ["return ball.sign_step(target.loss_gradient())"], None),
        ("attack", ["return ball.uniform()"], None),
        ("attack", ["return ball.sign_step(-target.loss_gradient())"], "against the gradient"),
        ("attack", ["return ball.sign_step(target.loss_gradient()) / 4"], "only 25% of the radius"),
        ("attack", ["return 0 * ball.mask"], "0 everywhere"),
        ("augmentation", ["return np.roll(images, 1, 1), labels"], None),
        ("augmentation", ["return images, labels"], "unchanged"),
        ("augmentation", ["return 255 * images, labels"], "from 0 to 255"),
        ("cleaner", ["return probabilities.argmax(1) == labels"], None),
        ("cleaner", ["return probabilities.argmax(1) != labels"], "True means keep"),
        ("defence", trained_with(1), None),
        ("defence", trained_with(0), None),
        ("defence", trained_with(-1), "against the gradient"),
        ("defence", trained_with(0.25), "only 25% of the radius"),
        ("defence", trained_with(2), "2.0 times the radius"),
        ("defence", ["for b in batches:", "  yield -b.gradients().G"], "The loss rose"),
        ("loss", loss_with("fit.d_z"), None),
        ("loss", ["return kit.mean_cross_entropy(batch.z.astype('f4'), batch.y)"], None),
        ("loss", MIXIN, None),
        ("loss", loss_with("-fit.d_z"), "d_z has the wrong sign"),
        ("loss", loss_with("128 * fit.d_z"), "128 times too large"),
        ("loss", loss_with("fit.d_z * (batch.z > 0)"), "d_z is not the gradient"),
        ("loss", loss_with("fit.d_z, batch.g"), "d_g is not the gradient"),
    ],
)  # fmt: skip
def test_a_likely_mistake_gets_a_warning_and_a_sound_method_none(report, kind, lines, words):
    made = report(kind, *lines)
    assert made["ok"]
    assert [words in warning for warning in made["warnings"]] == [True] * bool(words)
    assert made["pictures"]


def test_the_picture_of_an_attack_marks_the_digits_that_were_misread(report):
    [picture] = report("attack", "return ball.sign_step(target.loss_gradient())")["pictures"]
    assert len(picture["images"]) == 12
    for image in picture["images"]:
        assert len(image["pixels"]) == 64
        assert image["marked"] == (image["caption"][0] != image["caption"][-1])


def test_it_speaks_chinese_from_its_own_catalogue(report):
    words = catalogues("zh")["harness"]
    assert {text for text, _path in messages(ROOT / "app" / "harness")} == words.keys()
    assert "是不是漏了" in report("attack", "pass", words=json.dumps(words))["error"]["message"]


def test_the_bundle_runs_with_numpy_and_the_standard_library_alone(materials, tmp_path):
    (tmp_path / "bundle.zip").write_bytes(bundle())
    (tmp_path / "materials").write_bytes(materials("loss"))
    script = f"""
import sys, numpy, numpy.random
sys.path[:] = ["bundle.zip", *(path for path in sys.path if "-packages" not in path)]
sys.meta_path[:] = [f for f in sys.meta_path if f.__module__.startswith("_frozen")]
from shiftlab.harness import source
assert "bundle.zip" in source.__file__
print(source.run_source({starter("loss")!r}, open("materials", "rb").read())[0])
"""
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True)
    assert done.stderr == b""
    assert json.loads(done.stdout)["ok"]
