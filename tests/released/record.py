"""What has been released, as the tests beside this read it. ``python -m tests.released.record``
adds what is new to the records, and never changes an entry that is there.
"""

import json
import string
import tempfile
from importlib.metadata import version
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import typer

import shiftlab
from shiftlab.cli import app as command
from shiftlab.engine.requests.request import resolved
from shiftlab.engine.requests.schema import schema
from shiftlab.i18n import PHRASES
from shiftlab.labs.registry import LABS
from shiftlab.web import application  # noqa: F401  (declares the server's phrases)
from tests.labs.compute import EMPTY_LIBRARY
from tests.released.rows import SHORT, golden
from tests.serving import serve

HERE = Path(__file__).parent
SAMPLES = HERE.parents[1] / "static" / "samples"


def recorded(name):
    path = HERE / f"{name}.json"
    return json.loads(path.read_text(encoding="utf-8")) if path.exists() else {}


def _bases(experiment):
    """Defaults depend on the data set or the task."""
    fields = schema(experiment.settings)["properties"]
    name = "task" if "task" in fields else "dataset"
    choices = resolved(experiment, {}, EMPTY_LIBRARY).choices
    return [{name: value} for value in fields[name].get("enum") or choices[name]]


def _flags(group, path="shiftlab"):
    for name, sub in getattr(group, "commands", {}).items():
        yield from (f"{path} {name} {o}" for p in sub.params for o in p.opts if o.startswith("-"))
        yield from _flags(sub, f"{path} {name}")


def flags():
    return list(_flags(typer.main.get_command(command)))


def _ranges(field, path):
    for key in ("minimum", "maximum", "minItems", "maxItems", "maxLength", "enum"):
        if key in field:
            yield f"range {path} {key}", field[key]
    if "x-upload" in field:  # Beside the ids of uploads, it takes these names.
        yield f"range {path} enum", list(field.get("x-labels", ()))
    for part in field.get("anyOf", ()):
        yield from _ranges(part, path)
    if "items" in field:
        yield from _ranges(field["items"], f"{path}[]")
    for name, part in field.get("properties", {}).items():
        yield from _ranges(part, f"{path}.{name}")


def contract(routes):
    """A flat map from each promise to its value."""
    found = dict.fromkeys([*routes, *flags(), *(f"shiftlab.{n}" for n in shiftlab.__all__)], True)
    for id, experiment in LABS.items():
        found |= _ranges(schema(experiment.settings), id)
        found |= {f"columns {id}": list(experiment.columns)}
        for base in _bases(experiment):
            params = resolved(experiment, base, EMPTY_LIBRARY).params.model_dump()
            found[f"defaults {id} {json.dumps(base)}"] = params
    for code, text in PHRASES.items():
        names = {name for _, name, _, _ in string.Formatter().parse(text) if name}
        found[f"phrase {code}"] = sorted(names)
    return found


def routes(http):
    paths = http.get("/openapi.json").json()["paths"]
    return [f"{method.upper()} {path}" for path in paths for method in paths[path]]


def _add(name, entries):
    merged = entries | recorded(name)
    lines = (
        f"{json.dumps(k)}: {json.dumps(merged[k], ensure_ascii=False)}" for k in sorted(merged)
    )
    (HERE / f"{name}.json").write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")


def _fill(http):
    """A run of each kind, two of them on uploads."""
    uploads = {
        kind: http.post(
            f"/api/v1/datasets?kind={kind}", content=(SAMPLES / f"{kind}.csv").read_bytes()
        ).json()
        for kind in ("texts", "accuracies")
    }
    runs = [(id, {"repeats": 2, **settings}) for id, settings in SHORT.values()]
    runs.append(("line", {"repeats": 1, "dataset": uploads["texts"]["id"]}))
    runs.append(("model-table", {"dataset": uploads["accuracies"]["id"]}))
    path = "/api/v1/experiments/{}/runs?wait=60"
    runs = [http.post(path.format(id), json=settings).json() for id, settings in runs]
    assert all(run["status"] == "done" for run in runs)
    return {"runs": runs, "uploads": list(uploads.values())}


def main():
    with tempfile.TemporaryDirectory() as folder:
        with serve(folder) as server, server.http() as http:
            _add("contract", contract(routes(http)))
            answers = _fill(http)
        _add("rows", dict(map(golden, SHORT)))
        if not (archive := HERE / f"store-{version('shiftlab')}.zip").exists():
            with ZipFile(archive, "w", ZIP_DEFLATED) as store:
                store.writestr("answers.json", json.dumps(answers))
                for path in [Path(folder) / "runs.db", *Path(folder).glob("uploads/*.zip")]:
                    store.write(path, path.relative_to(folder))


if __name__ == "__main__":
    main()
