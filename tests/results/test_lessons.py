"""What the built-in lessons say is true of their runs, on their own seed and on a fresh one."""

import pytest

from shiftlab.teaching.lessons.store import BUILT_IN, built_in_source
from tests.labs.compute import NO_DATASETS
from tests.teaching.lessons.sample import Played, read

LESSONS = {id: read(built_in_source(id, "en")) for id in BUILT_IN}
SEEDS = [0, 2718]

# For a step's own run: what its words take for granted. `answer` is the right option of a choice.
CLAIMS = {
    ("shift", 1): "abs(home - away) <= 3",
    ("shift", 2): "away < home - 10",
    ("shift", 3): "weighted > plain + 5",
    ("shift", 4): "leaning > plain + 4",
    ("shift", 6): "abs(weighted - plain) <= 1 and abs(leaning - plain) <= 1",
    ("shift", 7): "answer == 1",
    ("shift", 8): "away < home - 15",
    ("shift", 9): "weighted < leaning - 10 and plain < leaning - 10 and abs(leaning - always) <= 2",
    ("line", 2): "home >= 95 and abs(away - (home + 50) / 2) <= 3",
    ("line", 3): "away < home",
    ("line", 4): "answer == 0",
    ("line", 5): "away < home - 15",
    ("line", 6): "abs(away - ceiling) <= 3",
    ("line", 7): "answer == 1",
    ("line", 9): "answer == 1",
    ("line", 10): "away > usual and lift >= 2",
    ("digits", 2): "seen == 100 and fresh < 40",
    ("digits", 3): "few < 40 and 87 <= many <= 95",
    ("digits", 6): "plain + 20 < copied < centred",
    ("digits", 7): "answer == 2",
    ("digits", 8): "answer == 2",
    ("digits", 9): "answer == 1 and fresh < 70",
    ("debias", 2): "abs(blind - 80) <= 2 and plain > blind",
    ("debias", 3): "33 < away < home - 30",
    ("debias", 5): "product > plain + 15",
    ("debias", 6): "answer == 2 and product_away > plain_away + 15",
    ("adversarial", 2): "clean >= 95 and attacked < 15",
    ("adversarial", 3): "attacked < clean - 20",
    ("adversarial", 4): "answer == 1",
    ("adversarial", 5): "pgd > standard + 40",
    ("adversarial", 6): "pgd > standard + 8",
    ("adversarial", 8): "held <= pgd < 20",
    ("adversarial", 9): "weak > 35 and strong < 10",
    ("adversarial", 10): "clean - pgd > (clean - standard) / 2 > 15",
    ("methods", 7): "plain + 25 < published < clean - 30",
}
# For a goal: a setting of the controls that reaches it.
SOLUTIONS = {
    ("shift", 6): {"n_labels": 50},
    ("line", 8): {"mixtures": [{"A": 0.9, "C": 0.1}], "mixture_sizes": [1024]},
    ("digits", 4): {"sizes": [10, 20, 40, 80, 160, 320]},
    ("digits", 10): {"threshold": 0.25},
    ("debias", 4): {"signal_noise": 0.2},
    ("adversarial", 7): {"pgd_steps": 2},
}
STEPS = {
    (id, n): s
    for id, lesson in LESSONS.items()
    for n, s in enumerate(lesson.steps, 1)
    if s.experiment and not s.exercise  # See test_methods_lesson.py.
}


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("place", STEPS, ids=lambda place: f"{place[0]}-{place[1]}")
def test_a_step_is_true_of_its_run(request, place, seed):
    step = STEPS[place]
    needs_model = "pretrained" in step.settings.get("mixture_models", ())
    datasets = request.getfixturevalue("with_model") if needs_model else NO_DATASETS
    if step.settings.get("dataset") == "hospitals":
        datasets = request.getfixturevalue("datasets")
    played = Played(step, datasets, seed=seed)
    assert played.picture().mistakes == []
    kind = step.question and step.question.kind
    if kind == "goal":
        assert not played.check().correct
        assert step.settings | SOLUTIONS[place] in step.reachable_settings()
        assert Played(step, seed=seed, **SOLUTIONS[place]).check().correct
    if place in CLAIMS or kind in ("guess", "choice"):
        known = played.values | {"answer": kind and played.check().answer}
        assert eval(CLAIMS[place], {}, known), known
