"""The probe as the page offers it: a fragile and a robust model, side by side."""

from ...i18n import N_, _
from ...labkit.cards import Gallery
from ...labkit.experiment import Probe, ProbeForm, Result
from ...labkit.trial import Json
from .asking import Question, ask, check
from .examples import card
from .series import series
from .settings import AdversarialSettings
from .tasks import TASKS

PROMPTS = {
    "handwritten": N_(
        "Pick a digit and drag ε up from 0. Which model changes its answer first? In δ, blue adds "
        "ink and orange takes it away."
    ),
    "toy_reviews": N_("Type a review and drag ε. The attack moves the vectors; no word changes."),
    "moons": N_("Move the point and drag ε. A model is fooled once its boundary enters the ball."),
}


def show(answer: Json) -> list[Gallery]:
    return [Gallery("", [card(answer["dataset"], answer, answer["epsilon"], bars=True)])]


def bench(result: Result[AdversarialSettings]) -> ProbeForm | None:
    params = result.params
    if not (everything := series(params, result.rows)):
        return None
    models = {}
    for one in everything:
        for row in one.rows:
            later = _("{method}, repeat {repeat}").format(method=one.name(), repeat=row["repeat"])
            models[result.rows.index(row)] = later if row["repeat"] else one.name()
    specimen = next(iter(result.details["specimens"].values()))
    return ProbeForm(
        _("Attack a model yourself"),
        _(PROMPTS[params.dataset]),
        models,
        result.details["pair"],
        {**specimen["question"], "epsilon": params.epsilon},
        {"epsilon": (0, max(TASKS[params.dataset].widest, params.epsilon))},
    )


PROBE = Probe(Question, ask, show, bench, check)
