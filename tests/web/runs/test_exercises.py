"""Handing out an exercise's materials, and scoring what a method made of them."""

import io
import pickle
import tracemalloc
import zipfile

import numpy as np
import pytest
from numpy.lib import format as npy

from shiftlab import ApiError, ShiftlabError
from shiftlab.errors import MethodError
from shiftlab.harness.files import HandIn, Materials
from shiftlab.harness.slips import Slip
from shiftlab.ml.adversarial import attacks, defences
from tests.harness.methods import CASES, run_for

API = "/api/v1"


@pytest.fixture(scope="module")
def client(app):
    with app.client() as opened:
        yield opened


def npz(save=np.savez, **arrays):
    file = io.BytesIO()
    save(file, **arrays)
    return file.getvalue()


def zipped(member, name="delta.npy", method=zipfile.ZIP_DEFLATED):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", method) as archive:
        archive.writestr(name, member)
    return file.getvalue()


def header(shape):
    file = io.BytesIO()
    npy.write_array_header_1_0(file, {"descr": "<f4", "fortran_order": False, "shape": shape})
    return file.getvalue()


def hand_in(http, run, kind, body, **query):
    return http.post(f"{API}/runs/{run.id}/entries", params={"kind": kind, **query}, content=body)


def materials(http, run, kind):
    return Materials.read(http.get(f"{API}/runs/{run.id}/exercises/{kind}/materials.npz").content)


def drawn(chart):
    """Each mark's name and value, for the chart's chief column."""
    labelled = [trace for trace in chart.data if trace.mode == "markers+text"]
    return {name: x for trace in labelled for name, x in zip(trace.text, trace.x, strict=True)}


@pytest.mark.parametrize("kind", CASES)
def test_a_published_method_that_is_handed_in_scores_as_its_own_row_does(client, http, kind):
    run, case = run_for(client, kind), CASES[kind]
    entry = run.evaluate(case.published, kind=kind, name="Mine")
    twin = next(row for row in run.rows if case.twin.items() <= row.items())
    columns = [c["id"] for c in http.get(f"{API}/runs/{run.id}/exercises/{kind}").json()["columns"]]
    assert {c: entry[c] for c in columns} == pytest.approx({c: twin[c] for c in columns}, abs=0.011)
    low, high = entry["intervals"][columns[0]]
    assert low < entry[columns[0]] < high
    assert (entry["kind"], entry["warnings"]) == (kind, [])
    assert client.entry(entry["id"]) == entry

    first, chart = next(iter(run.figures_with(entry=entry).items()))
    marks = drawn(chart)
    assert first == f"entries-{kind}"
    assert marks.pop("Mine") == entry[columns[0]]
    assert twin[columns[0]] in marks.values()
    assert len(marks) == {"attack": 3}.get(kind, 2)


@pytest.mark.parametrize("dataset", ["moons", "toy_reviews"])
def test_points_and_words_can_be_attacked_and_defended_too(client, dataset):
    run = run_for(client, "attack", dataset=dataset, epsilon=0.3, updates=30)
    attacked = run.evaluate(attacks.pgd, kind="attack", row=1)
    defended = run.evaluate(CASES["defence"].published, kind="defence")
    for accuracy in attacked["robust_accuracy"], defended["pgd_accuracy"]:
        assert accuracy == pytest.approx(run.rows[1]["robust_accuracy"], abs=0.011)


def test_a_defence_meets_the_strong_attack_however_weak_the_runs_is(client):
    weak, strong = run_for(client, "defence", attack="fgsm"), run_for(client, "defence")
    entry = weak.evaluate(defences.standard, kind="defence", name="Mine")
    assert entry["robust_accuracy"] == pytest.approx(strong.rows[0]["robust_accuracy"], abs=0.005)
    assert entry["robust_accuracy"] < entry["fgsm_accuracy"]
    marks = drawn(weak.figures_with(entry=entry)["entries-defence"])
    assert marks["Mine"] == entry["pgd_accuracy"]
    assert marks["Standard"] == weak.rows[0]["pgd_accuracy"]


def test_only_an_attack_gets_the_test_and_no_cleaner_the_true_labels(client, http):
    held = {
        kind: {
            name: len(array)
            for name, array in materials(http, run_for(client, kind), kind).arrays.items()
            if name not in ("theta", "bounds")
        }
        for kind in CASES
    }
    assert held == {
        "attack": {"rows": 500, "labels": 500},
        "defence": {"rows": 1297, "labels": 1297},
        "augmentation": {"images": 40, "labels": 40},
        "cleaner": {"images": 400, "labels": 400, "probabilities": 400},
        "loss": {"x": 500, "y": 500, "log_b": 500},
    }


def test_an_augmentation_is_called_only_as_often_as_fits_its_budget(client):
    def doubled(images, labels, rng):
        return np.concatenate([images, images / 2]), np.tile(labels, 2)

    assert run_for(client, "augmentation").evaluate(doubled, kind="augmentation")["n_train"] == 80


DELTA = np.zeros((500, 64), np.float32)


@pytest.mark.parametrize(
    ("kind", "body", "words"),
    [
        ("attack", npz(delta=DELTA + 0.08), "the radius is 0.05, so it is 0.03 too long"),
        ("attack", npz(delta=DELTA - 0.04), "0.04 past the values"),
        ("attack", npz(delta=DELTA[1:]), "(500, 64), and not as float32 with the shape (499, 64)"),
        ("attack", npz(delta=DELTA + np.nan), "NaN or infinity"),
        ("attack", npz(delta=DELTA.astype(float) + 1e300), "NaN or infinity"),
        ("attack", npz(delta=DELTA.astype(object)), "not as object"),
        ("attack", npz(delta=DELTA.astype(complex)), "not as complex"),
        ("attack", npz(theta=DELTA), "an array called `delta`"),
        ("attack", zipped(header((500, 64)) + b"short"), "an .npz file"),
        ("attack", zipped(header((500, 64)) + DELTA.tobytes(), method=zipfile.ZIP_BZIP2), ".npz"),
        ("attack", zipped(b"\x93NUMPY\x01\x00\x03\x00(((" ), "an .npz file"),
        ("attack", pickle.dumps(DELTA), "an .npz file"),
        ("attack", b"", "an .npz file"),
        ("augmentation", npz(images=DELTA[:121], labels=np.zeros(121)), "1 over the budget of 120"),
        ("augmentation", zipped(header((10**12, 64)), "images.npy"), "over the budget"),
        ("augmentation", zipped(header((-1, 64)), "images.npy"), "the shape (-1, 64)"),
        ("augmentation", npz(images=DELTA[:2], labels=[0, 10]), "no digit from 0 to 9"),
        ("augmentation", npz(images=DELTA[:2], labels=[0, 0.5]), "no digit from 0 to 9"),
        ("cleaner", npz(keep=np.arange(400)), "as bool"),
        ("cleaner", npz(keep=np.zeros(400, bool)), "kept no image"),
        ("defence", npz(theta=np.zeros(5)), "the shape (1210,)"),
        ("loss", npz(theta=np.zeros(5)), "the shape (5,)"),
    ],
    ids=lambda value: "file" if isinstance(value, bytes) else None,
)  # fmt: skip
def test_a_wrong_hand_in_is_refused_with_its_cause(client, http, kind, body, words):
    reply = hand_in(http, run_for(client, kind), kind, body)
    assert reply.status_code == 422
    assert words in reply.json()["detail"]


@pytest.mark.parametrize("shape", [(500, 64), (5_000_000,)])
def test_a_file_that_unpacks_to_far_more_than_it_should_takes_no_memory(shape):
    file = HandIn(zipped(header(shape) + bytes(20_000_000)))
    tracemalloc.start()
    try:
        assert file.array("delta", (500, 64), np.float32).shape == shape
    except Slip:
        assert shape != (500, 64)
    finally:
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    assert peak < 2_000_000


@pytest.mark.parametrize("save", [np.savez, np.savez_compressed])
def test_a_damaged_file_is_refused_or_reads_as_it_was(save):
    delta, rng = np.arange(12, dtype=np.float32).reshape(3, 4), np.random.default_rng(0)
    whole, refused = npz(save, delta=delta), 0
    for place in range(len(whole)):
        changed = whole[:place] + bytes([rng.integers(256)]) + whole[place + 1 :]
        for file in changed, whole[:place]:
            try:
                assert np.array_equal(HandIn(file).array("delta", (3, 4), np.float32), delta)
            except Slip:
                refused += 1
    assert refused > len(whole)


def test_an_array_scores_alike_however_numpy_saved_it(client, http):
    run = run_for(client, "attack")
    x = materials(http, run, "attack").arrays["rows"]
    delta = (x + np.random.default_rng(0).choice([-0.05, 0.05], x.shape)).clip(0, 1) - x
    forms = [delta.astype("f4"), delta.astype(">f8"), np.asfortranarray(delta)]
    files = [*(npz(delta=form) for form in forms), npz(np.savez_compressed, delta=delta, more=x)]
    [score] = {hand_in(http, run, "attack", file).json()["robust_accuracy"] for file in files}
    assert score < run.rows[0]["clean_accuracy"]
    assert hand_in(http, run, "attack", files[0]).status_code == 200


def test_a_refusal_is_in_the_readers_language(client, http):
    reply = hand_in(http, run_for(client, "attack"), "attack", npz(delta=DELTA + 1), lang="zh")
    assert "超出了 0.95" in reply.json()["detail"]


@pytest.mark.parametrize("kind", ["defence", "loss"])
def test_weights_that_overflow_get_no_score_and_no_mark(client, http, kind):
    run = run_for(client, kind)
    theta = materials(http, run, kind).arrays["theta"] * 1e37
    entry = hand_in(http, run, kind, npz(theta=theta), name="Huge").json()
    assert entry["ood_accuracy"] is None
    assert entry["warnings"] == ["Training diverged, so there is no accuracy."]
    assert "Huge" not in drawn(run.figures_with(entry=entry)[f"entries-{kind}"])


def test_a_crowd_shares_a_row_below_the_best_and_names_stay_text(client):
    run = run_for(client, "attack")

    def entry(share):
        def attack(target, ball):
            return share * attacks.fgsm(target, ball)

        return run.evaluate(attack, kind="attack", name=f"<i>{share}")

    chart = run.figures_with(entry=[entry(i / 10) for i in range(11)])["entries-attack"]
    ticks = chart.layout.yaxis.ticktext
    assert ticks[0] == "<b>&lt;i&gt;1.0</b>"
    assert ticks[7:] == ("4 others", "No attack", "FGSM", "PGD")
    assert sum(len(trace.x) for trace in chart.data) == 11 + 3


@pytest.mark.parametrize(
    ("kind", "changes", "words"),
    [
        ("attack", {"epsilon": 0}, "The radius is 0"),
        ("defence", {"epsilon": 0}, "The radius is 0"),
        ("attack", {"learning_rate": 10, "dataset": "moons"}, "nothing to attack"),
    ],
)
def test_settings_that_allow_no_exercise_are_named(client, kind, changes, words):
    with pytest.raises(ApiError, match=words):
        run_for(client, kind, **changes).evaluate(CASES[kind].published, kind=kind)


def test_a_long_training_is_called_too_slow_for_a_browser(client, http):
    def too_slow(**changes):
        run = run_for(client, "defence", methods=["standard"], attack="fgsm", **changes)
        return http.get(f"{API}/runs/{run.id}/exercises/defence").json()["too_slow"]

    assert too_slow() is None
    assert "Lower “Updates”" in too_slow(updates=3000, hidden=128)


def test_a_script_is_told_of_a_wrong_kind_row_or_function(client):
    run = run_for(client, "attack")
    with pytest.raises(ShiftlabError, match="kind must be one of attack, "):
        run.evaluate(attacks.pgd, kind="../attack")
    with pytest.raises(ApiError, match="no exercise of the kind “loss”"):
        run.evaluate(attacks.pgd, kind="loss")
    with pytest.raises(ApiError, match="give its kind: attack, defence"):
        run.evaluate(attacks.pgd)
    with pytest.raises(ApiError, match="from 0 to 1"):
        run.evaluate(attacks.pgd, kind="attack", row=-1)
    with pytest.raises(MethodError, match=r"0\.95 too long"):
        run.evaluate(lambda target, ball: ball.mask, kind="attack")
    [warning] = run.evaluate(lambda target, ball: 0 * ball.mask, kind="attack")["warnings"]
    assert "0 everywhere" in warning
