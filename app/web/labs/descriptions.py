"""An experiment and a set of its settings, described for forms and scripts."""

import json
import shlex
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from fastapi import Request

from ...data.datasets import Datasets
from ...engine.requests import links
from ...engine.requests.request import missing_downloads, overrides, resolved, run_id
from ...engine.requests.request import request as planned
from ...engine.requests.schema import schema
from ...engine.requests.wording import setting_texts
from ...i18n import _
from ...kit.analysis import columns
from ...kit.lab import Lab
from ...kit.trial import Json
from ..http.addresses import public_base
from ..http.schemas import Cost, ExperimentInfo, Resolution, Snippets


def describe(experiment: Lab[Any], datasets: Datasets) -> ExperimentInfo:
    probe = experiment.probe
    return ExperimentInfo(
        id=experiment.id,
        title=_(experiment.title),
        question=_(experiment.question),
        blurb=_(experiment.blurb),
        settings_schema=schema(experiment.settings),
        defaults=resolved(experiment, {}, datasets).params.model_dump(),
        presets=[replace(preset, title=_(preset.title)) for preset in experiment.presets],
        columns={
            name: replace(
                column,
                label=_(column.label),
                labels={value: _(label) for value, label in column.labels.items()},
            )
            for name, column in columns(experiment).items()
        },
        probe_schema=schema(probe.input) if probe else None,
        has_replay=bool(experiment.replay),
        has_weights=bool(experiment.export),
        has_entries=bool(experiment.own_models),
        exercises=list(experiment.exercises),
        has_fit=bool(experiment.fit),
    )


def resolution(
    request: Request, experiment: Lab[Any], given: Mapping[str, Any], *, whole: bool = False
) -> Resolution:
    """`whole` adds the choices that come from an upload's rows."""
    datasets = request.app.state.datasets
    plan = planned(experiment, given, datasets)
    settings = plan.resolved
    changed = overrides(experiment, plan.params, datasets)
    private = settings.private_choices if whole else {}
    choices = {name: {**some, **private.get(name, {})} for name, some in settings.choices.items()}
    return Resolution(
        params=plan.params,
        choices={name: list(values) for name, values in choices.items()},
        cost=Cost.of(len(plan.distinct), plan.work, request.app.state.runs.paces),
        labels=choices,
        texts=setting_texts(experiment, plan.params, choices),
        presets=dict(experiment.own_presets(settings.params, datasets)),
        limits=dict(settings.limits),
        unused=[name for name in plan.params if name in settings.unused],
        overrides=changed,
        query=links.write(changed),
        run=run_id(experiment, settings.params),
        downloads=missing_downloads(experiment, settings.params, datasets),
        snippets=snippets(request, experiment, changed),
    )


def snippets(request: Request, experiment: Lab[Any], settings: Json) -> Snippets:
    """Write the code that starts this run from a shell or from Python.

    The snippets read the access key from the environment, so that a projector never shows it.
    """
    base = public_base(request)
    curl = [
        "curl -s " + shlex.quote(f"{base}/api/v1/experiments/{experiment.id}/runs?wait=60"),
        "-H 'Content-Type: application/json'",
        "-d " + shlex.quote(json.dumps(settings, ensure_ascii=False)),
    ]
    if request.app.state.settings.access_key:
        curl.insert(1, '-H "Authorization: Bearer $SHIFTLAB_ACCESS_KEY"')
    arguments = "".join(f", {name}={_literal(value)}" for name, value in settings.items())
    python = (
        "from shiftlab import Client\n\n"
        f"with Client({_literal(base)}) as client:\n"
        f"    run = client.run({_literal(experiment.id)}{arguments})\n"
        "    print(run.findings[0])\n"
        "    print(run.rows[0])"
    )
    sets = [f"--set {shlex.quote(f'{k}={links.to_text(v)}')}" for k, v in settings.items()]
    cli = " ".join(["shiftlab run", experiment.id, *sets, "--server", shlex.quote(base)])
    return Snippets(curl=" \\\n  ".join(curl), python=python, cli=cli)


def _literal(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False) if isinstance(value, str) else repr(value)
