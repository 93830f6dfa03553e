"""Runs, kept until someone prunes them. See docs/architecture.md for the format."""

import json
import sqlite3
import time
import zlib
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ...errors import Refusal
from ...i18n import phrase
from ...kit.lab import Lab
from ...upgrades.runs import upgraded_run
from ..plugins.portrait import portrait, stand_in
from ..requests.request import missing_methods
from ..runs.snapshot import Failure, Snapshot, TrialSpec, compressed
from .database import Database

# Format 2 has every setting and detail that today's labs read, and a plug-in's run its `portrait`.
FORMAT = 2
MIGRATIONS = [
    """
    CREATE TABLE runs (
        id TEXT PRIMARY KEY,
        experiment TEXT NOT NULL,
        status TEXT NOT NULL,
        stored REAL NOT NULL,
        format INTEGER NOT NULL,
        body BLOB NOT NULL
    );
    CREATE INDEX unfinished_runs ON runs (stored) WHERE status IN ('queued', 'running')
    """
]
ID_IN_LIST = "id IN (SELECT value FROM json_each(?))"
# Small transactions keep the log small, which matters on a disk that is nearly full.
PRUNED_AT_ONCE = 25

UNWRITABLE = phrase(
    "store.unwritable",
    "The server cannot store this run ({reason}). Its disk may be full: whoever runs the server "
    "can make room with “shiftlab prune”.",
)


@contextmanager
def _writing() -> Iterator[None]:
    try:
        yield
    except sqlite3.OperationalError as error:
        raise Refusal(507, UNWRITABLE(reason=str(error))) from error


def stored_body(run: Snapshot) -> bytes:
    """Return a run as compressed JSON. Only a finished run keeps its analysis."""
    rest = {
        "analysis_revision": run.analysis_revision,
        "params": run.params,
        "progress": {"total": run.total, "done": run.done, "cached": run.cached},
        "failure": run.failure and vars(run.failure),
        "recipes": [vars(spec) for spec in run.trial_specs],
    }
    finished = run.status == "done"
    if finished and run.experiment.is_plugin and (result := run.result):
        rest["portrait"] = portrait(run.experiment, result, with_examples=not run.is_withheld)
    members = json.dumps(rest, allow_nan=False, separators=(",", ":")).encode()[1:]
    analysis = zlib.decompress(run.analysis_json) if finished and run.analysis_json else b"null"
    return zlib.compress(b'{"analysis":%s,%s' % (analysis, members))


class RunStore(Database):
    def __init__(self, folder: Path, experiments: Mapping[str, Lab[Any]]) -> None:
        super().__init__(folder / "runs.db", MIGRATIONS, durable=True)
        # With a short log, the reserve that pruning frees is enough to move it into the database.
        self.db.execute("PRAGMA wal_autocheckpoint = 100")
        self._experiments = experiments
        self._data_version = self.pragma("data_version")

    def put(self, run: Snapshot, body: bytes | None = None) -> None:
        """Store `run`, whose `body` may have been made already. A finished run is never changed."""
        row = run.id, run.experiment.id, run.status, time.time(), FORMAT, body or stored_body(run)
        with _writing():
            self.db.execute(
                "INSERT INTO runs VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT (id) DO UPDATE "
                "SET status = excluded.status, stored = excluded.stored, "
                "format = excluded.format, body = excluded.body WHERE runs.status != 'done'",
                row,
            )

    def get(self, id: str) -> Snapshot | None:
        query = "SELECT experiment, status, format, body FROM runs WHERE id = ?"
        row = self.db.execute(query, [id]).fetchone()
        if row is None:
            return None
        experiment, status, format, stored = row
        text = zlib.decompress(stored)
        if format < FORMAT:
            upgraded = upgraded_run(experiment, json.loads(text))
            text = json.dumps(upgraded, separators=(",", ":")).encode()
        # SQLite takes the analysis out while other threads run, which Python's parser would stop.
        rest, analysis = self.db.execute(
            "SELECT json_remove(run, '$.analysis'), CAST(json_extract(run, '$.analysis') AS BLOB) "
            "FROM (SELECT CAST(? AS TEXT) AS run)",
            [text],
        ).fetchone()
        body = json.loads(rest)
        lab = self._experiments.get(experiment)
        if "portrait" in body and (lab is None or lab.revision != body["analysis_revision"]):
            lab = stand_in(experiment, body["portrait"])
        if lab is None:
            return None
        return Snapshot(
            id,
            lab,
            body["analysis_revision"],
            body["params"],
            status,
            **body["progress"],
            failure=body["failure"] and Failure(**body["failure"]),
            analysis_json=analysis and compressed(analysis),
            trial_specs=[TrialSpec(**spec) for spec in body["recipes"]],
        )

    def finished(self, ids: Collection[str]) -> set[str]:
        """Return those of these ids whose runs are stored as done."""
        query = f"SELECT id FROM runs WHERE status = 'done' AND {ID_IN_LIST}"
        return {id for (id,) in self.db.execute(query, [json.dumps(list(ids))])}

    def of_absent_plugins(self, before: float) -> Iterator[str]:
        """The finished runs from before a Unix time whose lab or method is not installed."""
        query = "SELECT id, experiment, body FROM runs WHERE status = 'done' AND stored < ?"
        for id, experiment, body in self.db.execute(query, [before]):
            lab = self._experiments.get(experiment)
            if lab is None or missing_methods(lab, json.loads(zlib.decompress(body))["params"]):
                yield id

    def unfinished(self) -> list[str]:
        query = "SELECT id FROM runs WHERE status IN ('queued', 'running') ORDER BY stored"
        return [id for (id,) in self.db.execute(query)]

    def changed_elsewhere(self) -> bool:
        """Say whether another process, such as ``shiftlab prune``, wrote since the last call."""
        before, self._data_version = self._data_version, self.pragma("data_version")
        return before != self._data_version

    def prune(self, before: float, *, dry_run: bool = False, spared: Collection[str] = ()) -> int:
        """Remove failed and cancelled runs, and any not `spared` from before that Unix time."""
        unwanted = "(status IN ('failed', 'cancelled') OR stored < ?)"
        found = self.db.execute(f"SELECT id, status FROM runs WHERE {unwanted}", [before])
        ids = [id for id, status in found if id not in spared or status in ("failed", "cancelled")]
        if not dry_run:
            self.empty_log()
            for start in range(0, len(ids), PRUNED_AT_ONCE):
                some = json.dumps(ids[start : start + PRUNED_AT_ONCE])
                delete = f"DELETE FROM runs WHERE {unwanted} AND {ID_IN_LIST}"
                self.db.execute(delete, [before, some])
        return len(ids)
