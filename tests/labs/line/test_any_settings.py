import hypothesis
from hypothesis import strategies as st

from shiftlab.labs.line.experiment import LINE
from shiftlab.labs.line.probe import show
from shiftlab.labs.line.settings import MODELS
from tests.labs.compute import Computed, compute
from tests.labs.line.drawn import drawn

sources = st.sampled_from("ABCD")
sizes = st.lists(st.integers(2, 200), min_size=1, max_size=3, unique=True)
models = st.lists(st.sampled_from(MODELS), min_size=1, max_size=3, unique=True)
mixtures = st.lists(st.frozensets(sources, min_size=1), min_size=1, max_size=4, unique=True).map(
    lambda chosen: [dict.fromkeys(sorted(some), 1 / len(some)) for some in chosen]
)
legal = st.fixed_dictionaries(
    {
        "train_source": sources,
        "test_source": sources,
        "models": models,
        "sizes": sizes,
        "test_size": st.integers(4, 300),
        "label_noise": st.sampled_from([0.0, 0.03, 0.3, 0.5]),
        "unseen_share": st.sampled_from([0.0, 0.5, 1.0]),
        "mixtures": mixtures,
        "mixture_sizes": sizes,
        "mixture_models": models,
        "scale": st.sampled_from(["logit", "probit", "linear"]),
        "repeats": st.integers(1, 3),
    }
)


@hypothesis.settings(max_examples=40, derandomize=True, deadline=None, database=None)
@hypothesis.given(legal, st.text(max_size=30), st.data())
def test_any_legal_settings_and_any_part_of_their_run_can_be_shown(settings, text, data):
    run = compute(LINE, **settings)
    assert "scatter" in drawn(run)
    assert show(run.probe(0, text=text))
    part = data.draw(st.sets(st.sampled_from(range(len(run.rows))), min_size=1))
    partial = Computed(LINE, run.request, [run.trained[i] for i in sorted(part)], run.datasets)
    assert "scatter" in drawn(partial)
