"""Grids of runs that are computed in this process."""

import json
from dataclasses import replace

from shiftlab.engine.runs.snapshot import Snapshot, compressed
from shiftlab.web.grids import answers as grid_answers


def snapshot(run, analysis=None, status="done"):
    stored = compressed(json.dumps(analysis or vars(run.analysis)).encode())
    return replace(run.snapshot(), status=status, analysis_json=stored)


def document(settings, runs, score=""):
    """What the API would answer for these runs, each of which is computed or a snapshot."""
    runs = [run if isinstance(run, Snapshot) else snapshot(run) for run in runs]
    grid = grid_answers.GridRuns(settings, runs, score, {})
    return json.loads(grid_answers.document(grid))
