"""Entries keep opening.

Each ``entry-format-N.zip`` is an entry as a server stored it in format N. Add one for each new
format, and change none.
"""

import json
import shutil
from zipfile import ZipFile

import pytest

from tests.labs.line.own_model import SMALL, lexicon
from tests.released.folders import HERE

ARCHIVES = sorted(HERE.glob("entry-format-*.zip"))


def held_in(path):
    with ZipFile(path) as archive:
        return json.loads(archive.read("entry.json"))


def test_todays_format_is_on_record(app):
    with app.client() as client:
        id = client.run("line", **SMALL).evaluate(lexicon)["id"]
    number = held_in(app.data_dir / "uploads" / f"{id}.zip")["format"]
    assert HERE / f"entry-format-{number}.zip" in ARCHIVES


@pytest.mark.parametrize("archive", ARCHIVES, ids=lambda path: path.stem)
def test_a_stored_entry_opens_with_its_name_and_scores(app, http, archive):
    then = held_in(archive)["entry"]
    (app.data_dir / "uploads").mkdir(exist_ok=True)
    shutil.copy(archive, app.data_dir / "uploads" / f"{then['id']}.zip")
    now = http.get(f"/api/v1/entries/{then['id']}").json()
    assert (now["name"], now["run"]) == (then["name"], then["run"])
    assert (now["kind"], now["row"]) == (then.get("kind", "model"), then.get("row"))
    assert len(then["scores"]) >= 2
    for column, score in then["scores"].items():
        assert [now[column], *now["intervals"][column]] == [*score.values()]
