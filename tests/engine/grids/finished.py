"""Grids of runs that are computed in this process."""

import json

from shiftlab.engine.requests.request import run_id
from shiftlab.engine.runs.snapshot import Snapshot, compressed
from shiftlab.engine.runs.trials import trial_spec
from shiftlab.web.grids import answers as grid_answers


def snapshot(run, analysis=None, status="done"):
    lab, planned = run.experiment, run.request
    stored = compressed(json.dumps(analysis or vars(run.analysis)).encode())
    id = run_id(lab, planned.resolved.params)
    kept = {"analysis_json": stored, "trial_specs": [trial_spec(lab, t) for t in planned.trials]}
    return Snapshot(id, lab, lab.revision, planned.params, status, 0, **kept)


def document(settings, runs, score=""):
    """What the API would answer for these runs, each of which is computed or a snapshot."""
    runs = [run if isinstance(run, Snapshot) else snapshot(run) for run in runs]
    grid = grid_answers.GridRuns(settings, runs, score, {})
    return json.loads(grid_answers.document(grid))
