"""Watching the main model lean on the shortcut or not, and the gate open."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from ...data.content import Content
from ...data.shortcuts import CHANCE, Examples, prior
from ...i18n import _
from ...labkit.replay import CurveChart, Dots, Layout, Observation, Panel, Replay, sampled
from ...labkit.series import Series
from ...labkit.trial import Row, rounded
from ...ml.losses import softmax
from ...ml.network import forward
from .methods import METHODS
from .settings import DebiasSettings
from .tasks import TEST_SIZE, Data
from .trial import DebiasInputs, ensemble_scores, scores_alone, training_states

DOTS = 80


def _shortcut_helps(data: Data, rows: Examples) -> NDArray[np.bool_]:
    """Whether each row's answer goes with its key at least as often in training as by chance."""
    p = data.bias_strength
    shares = np.array(prior(p) if data.task == "vqa" else (p, (1 - p) / 2, (1 - p) / 2))
    helps: NDArray[np.bool_] = shares[(rows.y - rows.keys) % 3].round(9) >= round(CHANCE, 9)
    return helps


def observe(inputs: DebiasInputs, content: Content | None) -> Iterator[Observation]:
    method, rows = METHODS[inputs.method], inputs.draw("balanced", TEST_SIZE)
    x, labels, helps = rows.x, inputs.labels(rows), _shortcut_helps(inputs, rows)
    groups = [np.flatnonzero(group)[:DOTS] for group in (helps, ~helps)]
    table, states = training_states(inputs)

    for state in sampled(states, inputs.steps):
        net = state.model.net
        scores = scores_alone(inputs, net)
        right = [softmax(forward(net, x[i])[-1])[np.arange(len(i)), labels[i]] for i in groups]
        frame = {"answers": Dots([rounded(group, 2) for group in right])}
        if method.mixes:
            mixed, details = ensemble_scores(inputs, state.model, table)
            scores |= mixed
            if gates := details.get("gates"):
                names = ("unflagged", "flagged") if "flagged" in gates else ("mean",)
                frame["gate"] = Dots([gates[name][:DOTS] for name in names])
        yield Observation(state.step, scores, frame)


def _baseline_and_gated(rows: Sequence[Row]) -> list[int]:
    """The first model and the last one with a gate, if the first repeat has two such models."""
    first = Series.of(rows).where(repeat=0)
    gated = [index for index, row in first.rows.items() if METHODS[row["method"]].gated]
    return [first.index, gated[-1]] if gated and gated[-1] != first.index else []


def layout(params: DebiasSettings, rows: Sequence[Row]) -> Layout:
    accuracies = {"ood_accuracy": _("OOD accuracy"), "id_accuracy": _("ID accuracy")}
    gates = {"mean_gate": _("Mean gate")}
    gate_groups = [_("Test examples")]
    if params.task == "dependent":
        gates = {
            "unflagged_gate": _("Gate, ordinary rows"),
            "flagged_gate": _("Gate, flagged rows"),
        }
        gate_groups = [_("Ordinary rows"), _("Flagged rows")]
    return Layout(
        [
            CurveChart(
                _("Accuracy"),
                accuracies,
                caption=_(
                    "In the ID test the shortcut works as in training. In the OOD test it fails."
                ),
            ),
            CurveChart(_("Gate"), gates, "number"),
        ],
        {
            "answers": Panel(
                _("Probability given to the right answer"),
                _(
                    "Each dot is a test example. A model that relies on the shortcut is right in "
                    "the upper strip and wrong in the lower one."
                ),
                [_("The shortcut helps"), _("The shortcut misleads")],
            ),
            "gate": Panel(
                _("How far the gate is open"),
                _(
                    "The wider the gate, the more of the shortcut is left to the bias-only model, "
                    "and the less the main model needs to learn it."
                ),
                gate_groups,
                "number",
                _("This method learns no gate."),
            ),
        },
        _baseline_and_gated(rows),
    )


REPLAY = Replay(observe, layout)
