"""Watching the main model lean on the shortcut or not, and the gate open."""

from collections.abc import Iterator, Sequence

import numpy as np

from ...data.content import Content
from ...i18n import _
from ...kit.replay import (
    CurveChart,
    Dots,
    Layout,
    Observation,
    Panel,
    Replay,
    right_answers,
    sampled,
)
from ...kit.series import Series
from ...kit.trial import Row
from ...ml.network import forward
from .methods import LOSSES
from .names import BETWEEN_SOURCES
from .settings import DebiasSettings
from .trial import DebiasInputs, ensemble_scores, scores_alone, training_states

DOTS = 80


def observe(inputs: DebiasInputs, content: Content | None) -> Iterator[Observation]:
    method, tests = LOSSES[inputs.method], inputs.tests(content)
    rows = tests["balanced"]
    helps = inputs.helps(rows, tests["id"])
    strips = [(rows, helps), (rows, ~helps)]
    if inputs.unplanted:
        strips = [(one, np.ones(len(one.y), bool)) for one in (tests["id"], tests["ood"])]
    groups = [(one.x[some][:DOTS], inputs.labels(one)[some][:DOTS]) for one, some in strips]
    table, states = training_states(inputs, content)

    for state in sampled(states, inputs.steps):
        net = state.model.net
        scores = scores_alone(inputs, net, tests)[0]
        frame = {"answers": Dots([right_answers(forward(net, x)[-1], y) for x, y in groups])}
        if method.mixes:
            mixed, details = ensemble_scores(inputs, state.model, table, tests["id"])
            scores |= mixed
            if gates := details.get("gates"):
                names = ("unflagged", "flagged") if "flagged" in gates else ("mean",)
                frame["gate"] = Dots([gates[name][:DOTS] for name in names])
        yield Observation(state.step, scores, frame)


def _baseline_and_gated(rows: Sequence[Row]) -> list[int]:
    """The first model and the last one with a gate, if the first repeat has two such models."""
    first = Series.of(rows).where(repeat=0)
    gated = [index for index, row in first.rows.items() if LOSSES[row["method"]].gated]
    return [first.index, gated[-1]] if gated and gated[-1] != first.index else []


def layout(params: DebiasSettings, rows: Sequence[Row]) -> Layout:
    accuracies = {"ood_accuracy": _("OOD accuracy"), "id_accuracy": _("ID accuracy")}
    if params.shows_worst_group:
        accuracies["worst_group_accuracy"] = _("Worst group")
    strips = [_("The shortcut helps"), _("The shortcut misleads")]
    tests = _("In the ID test the shortcut works as in training. In the OOD test it fails.")
    dots = _(
        "Each dot is a test example. A model that relies on the shortcut is right in the upper "
        "strip and wrong in the lower one."
    )
    if params.unplanted:
        strips = [_("The ID test"), _("The OOD test")]
        tests, dots = _(BETWEEN_SOURCES), _("Each dot is a test example.")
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
            CurveChart(_("Accuracy"), accuracies, caption=tests),
            CurveChart(_("Gate"), gates, "number"),
        ],
        {
            "answers": Panel(_("Probability given to the right answer"), dots, strips),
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
