"""An upload's rows reach only the lecturer and its owners, until they are shared."""

import io
import json
import pkgutil
import random
import re
import shutil
from importlib import import_module
from itertools import product
from zipfile import ZipFile, is_zipfile

import pytest

import shiftlab.web
from shiftlab.data.datasets import Datasets
from shiftlab.engine.requests.links import write
from shiftlab.engine.requests.schema import schema
from shiftlab.engine.runs.snapshot import Snapshot, compressed
from shiftlab.kit.withholding import strings_in
from shiftlab.labs.registry import LABS
from shiftlab.teaching.classroom.room import Room
from shiftlab.web.runs.answers import charts
from tests.labs.compute import compute
from tests.teaching.lessons.sample import zip_of

# Every word of every text, and every model's name and note, begins with this.
MARKER = "zqxj"
# Every number in the table of features lies within 10 above this.
NUMBER = 918_273_640
API = "/api/v1"
TEXTS = {"repeats": 1, "seed": 0}
# For each lab that takes uploads, quick settings that show as much of the rows as it ever does,
# and a numeric setting with a second value, for sweeps and grids.
SETTINGS = {
    "line": (TEXTS | {"sizes": [20, 60], "mixture_sizes": [60]}, "seed", 1),
    "debias": (
        TEXTS
        | {"task": "texts", "planted_word": "", "bias_model": "learned", "focus": "bias"}
        | {"methods": ["none", "bias_product"], "steps": 20},
        "seed",
        1,
    ),
    "adversarial": (TEXTS | {"methods": ["standard"], "updates": 10, "attack_steps": 1}, "seed", 1),
    "shift": (TEXTS | {"remedies": ["none", "prior"]}, "seed", 1),
    "label-noise": ({"seed": 0}, "seed", 1),
    "model-table": ({"group_column": "note"}, "own_id_accuracy", 0.5),
}
KINDS = {
    id: field["x-upload"]
    for id, lab in LABS.items()
    for field in schema(lab.settings)["properties"].values()
    if "x-upload" in field
}
# Every route is asked, and all but these must also answer the owner with success.
EXCUSED = {
    # These read no run and no stored upload.
    *("static", "draw_qr_code", "upload_dataset", "upload_lesson", "share_dataset", "get_solution"),
    *("list_classes", "reissue_host_key", "change_class", "reveal_step", "ask_step_again"),
    *("recall_member", "forget_student", "preview_dataset"),
    *("library_file", "sandbox_frame", "python_files"),
    # These refuse everyone while the rows are private.
    *("get_class_data", "add_class_entry", "get_class_exercise", "get_class_materials", "hand_in"),
}


def table(kind, salt=""):
    if kind == "accuracies":
        lines = [
            f"{MARKER}{salt}{i},{0.5 + i / 100},{'' if i == 3 else 0.3 + i / 90},"
            f"family{i % 2},{MARKER}note{i % 3}"
            for i in range(24)
        ]
        return "\n".join(["model,id,ood,group,note", *lines])
    draw = random.Random(0)
    if kind == "features":
        lines = ["depth,colour,label,source"]
        for side, label, row in product([0, 1], [0, 1], range(70)):
            depth = (
                NUMBER
                + 2 * (label ^ (side and not salt and row % 4 == 1))
                + side
                + round(draw.random(), 2)
            )
            colour, given = f"{MARKER}{salt}{draw.randrange(3) + side}", label ^ (row % 14 == 0)
            lines.append(f"{depth},{colour},{['no', 'yes'][given]},{['north', 'south'][side]}")
        return "\n".join(lines)
    lines = ["text,label,source"]
    for source, label, _text in product(["north", "south"], ["yes", "no"], range(70)):
        words = [label, *(str(draw.randrange(40)) for _word in range(4))]
        words += ["cue"] * (source == "north" and label == "yes")
        lines.append(f"{' '.join(MARKER + salt + word for word in words)},{label},{source}")
    return "\n".join(lines)


def upload(http, kind, salt="", **query):
    groups = {"group_column": "group"} if kind == "accuracies" else {}
    query = {"kind": kind, "filename": "table.csv", **groups, **query}
    return http.post(f"{API}/datasets", content=table(kind, salt), params=query).json()


def holds_marker(data):
    if not is_zipfile(io.BytesIO(data)):
        # NumPy stores strings in UTF-32.
        markers = MARKER, str(NUMBER)[:-1]
        return any(one.encode(code) in data for one in markers for code in ("ascii", "utf-32-le"))
    with ZipFile(io.BytesIO(data)) as archive:
        return any(holds_marker(archive.read(name)) for name in archive.namelist())


def every_route():
    """Yield each route with its method and whole path. Those that end something come last."""

    def turn(route):
        ends = "DELETE" in route.methods or "{student}" in route.path or route.name == "sign_out"
        return ends, -len(route.path)

    modules = pkgutil.walk_packages(shiftlab.web.__path__, "shiftlab.web.")
    # A course's routes read no run and no upload. Its classes have the routes of any class.
    names = [module.name for module in modules if ".courses." not in module.name]
    routers = [getattr(import_module(name), "router", None) for name in names]
    routes = [route for router in filter(None, routers) for route in router.routes]
    for route in sorted(routes, key=turn):
        is_api = route.include_in_schema and route.path not in ("/healthz", "/metrics")
        yield route.name, min(route.methods), API * is_api + route.path_format


def lesson_on(lab, link):
    views = ["gallery: 1", "chart: words" if lab == "line" else ""]
    views += ["replay: repeat=0"] * bool(LABS[lab].replay)
    steps = [f"## Look\n\nHere.\n\n```step\nlink: {link}\n{view}\n```\n" for view in views]
    steps.append(
        f"## Guess\n\nThink.\n\n```step\nlink: {link}\nnumber: score = headline\n```\n\n"
        "### How much? `guess score`\n\nIt is {score}.\n"
    )
    goal = (
        f"## Try\n\nNow.\n\n```step\nlink: {link}\nnumber: score = ood_accuracy\n"
        "control: seed\nstop: 0\nstop: 1\n```\n\n### Reach it. `reach score >= 1`\n\nWell done.\n"
    )
    if lab == "adversarial":
        steps.append(
            f"## Write\n\n```step\nlink: {link}\nexercise: attack\n"
            "number: mine = yours.robust_accuracy\n```\n```starter\n```\n```solution\n```\n"
            "### Reach it. `reach mine < 1`\n\nWell done.\n"
        )
    return "\n".join(["# Ours\n\nA lesson.\n", *steps, *[goal] * (lab == "line")])


class Visit:
    """All that a stranger can make of a lab's link on an upload, and a request for each route."""

    def __init__(self, app, owner, stranger, lab, dataset):
        def post(path, **body):
            reply = stranger.post(API + path, params={"wait": 60}, **body)
            assert reply.is_success, reply.text
            return reply.json()

        settings, varied, other = SETTINGS[lab]
        settings = settings | {"dataset": dataset}
        both = [settings, settings | {varied: other}]
        self.run, second = (post(f"/experiments/{lab}/runs", json=one) for one in both)
        link = f"/lab/{lab}?{write(settings)}"
        source = lesson_on(lab, link)
        lesson = post("/lessons", content=zip_of(f"{source}\n## See\n\n![A](figures/a.png)\n"))
        [image] = re.findall(r'data-image="(.+?)"', stranger.get(lesson["url"]).text)
        started = post("/classes", json={"lesson": lesson["id"], "mode": "homework"})
        student = post(f"/classes/{started['code']}/students")
        stranger.cookies.clear()
        self.roles = {"shiftlab-host": started["host_key"]}, {"shiftlab-student": student["token"]}
        targets = (
            {"target": lesson["id"], "minutes": 0},
            {"target": f"{link}&view.controls=", "minutes": 0},
        )
        self.values = {
            "experiment": [lab],
            "run": [self.run["id"]],
            "id": [dataset, lesson["id"]],
            "code": [started["code"]],
            "step": range(1, len(lesson["steps"]) + 1),
            "preparation": [post("/preparations", json=one)["id"] for one in targets],
            "format": ["csv", "md", "tex"],
            "student": [1],
            "kind": list(LABS[lab].exercises),
            "file": [image],
        }
        runs = f"{self.run['id']},{second['id']}"
        self.query = {"run": self.run["id"], "runs": runs, "setting": varied, "settings": varied}
        self.query |= {"pin": second["id"], "answered": True, "wait": 60}
        self.queries = {"editor_page": {"link": link}}
        self.queries |= {"lab": write(settings | {"baseline_group": "none of them"})}
        self.bodies = {
            "resolve_settings": [settings, settings | {"baseline_group": "none of them"}],
            "start_run": [settings],
            "resolve_grid": [{"vary": {varied: [self.run["params"][varied], other]}}],
            "probe_model": [{"row": 0, "input": {}}],
            "check_answer": [{"run": self.run["id"]}],
            # The mistake lists the chart's series, which an upload's models may name.
            "check_draft": [{"source": f"{source}\n## A\n```step\nlink: {link}\nseries: ?\n```"}],
            "put_mark": [{"comment": "Seen"}],
            "extend_deadline": [{"deadline": None}],
            "write_step": [{"url": link}],
            "start_class": [{"lesson": link}],
            "estimate_preparation": targets,
            "start_preparation": targets,
            "put_draft": [{"source": "pass"}],
            "put_answer": [{"value": {"seed": 0}}],
        }
        self.bodies["resolve_grid"][0]["settings"] = {
            k: settings[k] for k in {*settings} - {varied}
        }
        if LABS[lab].own_models:
            with app.client(owner_key=owner.cookies["shiftlab_owner"]) as client:
                ids = [row["id"] for row in client.get(self.run["id"]).data()[1]]
            [predictions] = self.bodies["add_entry"] = [
                "id,prediction\n" + "".join(f"{id},yes\n" for id in ids)
            ]
            entry = owner.post(f"{API}/runs/{self.run['id']}/entries", content=predictions).json()
            self.values["entry"], self.query["entry"] = [entry["id"]], entry["id"]

    def requests(self, name, path):
        """Yield each way to ask a route, as the arguments of `httpx.Client.stream`."""
        places = re.findall(r"{(\w+)}", path)
        roles = self.roles if "code" in places else [{}]
        filled = product(*(self.values.get(place, ["none"]) for place in places))
        for values, body, role in product(filled, self.bodies.get(name, [None]), roles):
            yield {
                "url": path.format(**dict(zip(places, values, strict=True))),
                "params": self.queries.get(name, self.query),
                "content" if isinstance(body, str) else "json": body,
                "headers": role,
            }


def ask(http, name, method, request):
    """Return whether the request succeeds, and whether its answer holds the marker."""
    with http.stream(method, **request) as reply:
        data = (
            next(reply.iter_bytes()) if name == "follow_class" else reply.read()
        )  # It never ends.
    # This server cannot get Pyodide, and says so with a 503.
    assert reply.status_code < 500 or name == "python_files", (name, data)
    return reply.status_code < 400, holds_marker(data)


def test_a_marker_in_the_rows_is_in_no_answer_to_a_stranger_and_in_no_export(app, monkeypatch):
    # A student who asked every route would be told to wait, and the later ones would go untried.
    monkeypatch.setattr(Room, "count_request", lambda room, student: None)
    succeeded, for_the_owner, leaks = set(), set(), set()
    with app.http() as owner, app.http() as stranger:
        for lab, kind in KINDS.items():
            visit = Visit(app, owner, stranger, lab, upload(owner, kind)["id"])
            for name, method, path in every_route():
                for request in visit.requests(name, path):
                    # The owner asks first, so that every cache holds the owner's answer.
                    is_success, is_marked = ask(owner, name, method, request)
                    succeeded |= {name} if is_success else set()
                    for_the_owner |= {name} if is_marked else set()
                    leaks |= {(lab, name)} if ask(stranger, name, method, request)[1] else set()
    assert not leaks
    assert for_the_owner >= {
        *("get_dataset", "get_run", "follow_run", "start_run", "get_figures", "get_view"),
        *("get_rows", "probe_model", "get_data", "get_weights", "get_step_picture"),
        *("resolve_settings", "lab", "stored_run", "get_grid_rows", "get_sweep_rows"),
    }
    # What is made to be passed on holds no rows, whoever asks for it.
    assert not {name for name in for_the_owner if re.search("report|notebook|site|class", name)}
    uncovered = {name for name, _method, _path in every_route()} - succeeded - EXCUSED
    assert not uncovered, f"Give `Visit` a request that these routes answer: {uncovered}"


@pytest.mark.parametrize(
    ("lab", "changes"),
    [
        *((lab, {}) for lab in KINDS),
        ("line", {"ood_labels": "hidden"}),
        ("line", {"ood_labels": "revealed"}),
        ("debias", {"planted_word": "honestly", "methods": ["none", "learned_mixin_h"]}),
        ("adversarial", {"methods": ["standard", "trades"], "focus": "line"}),
        ("adversarial", {"methods": ["fgsm"], "focus": "masking"}),
        ("model-table", {"group_column": "group", "own_id_accuracy": 0.6, "own_ood_accuracy": 0.4}),
    ],
)
def test_a_stranger_loses_only_the_words_of_the_rows(tmp_path, lab, changes):
    datasets, kind = Datasets(tmp_path), KINDS[lab]
    groups = {"group_column": "group"} if kind == "accuracies" else {}
    stored, _is_new = datasets.upload(table(kind).encode(), kind, columns=groups)
    run = compute(LABS[lab], datasets, **SETTINGS[lab][0] | changes, dataset=stored.id)
    analysis = compressed(json.dumps(vars(run.analysis)).encode())
    state = Snapshot("id", run.experiment, 1, run.request.params, "done", 1, analysis_json=analysis)
    ours, theirs = state.whole(), state.knowing(stored.public_names)

    pairs = zip(*(strings_in(vars(one.analysis)) for one in (ours, theirs)), strict=True)
    # Of features, a number from a cell and the number of a row are text too.
    private = f"{MARKER}|^\\d" if kind == "features" else MARKER
    wrong = {whole for whole, seen in pairs if bool(re.search(private, whole)) != (whole != seen)}
    assert not wrong, "A string of the lab's own needs its key in `public_keys`."
    assert [chart.id for chart in charts(ours)] == [chart.id for chart in charts(theirs)]


def test_suspects_go_only_to_those_who_may_read_the_rows(app):
    with app.http() as owner, app.http() as stranger:
        settings = {"dataset": upload(owner, "features", "suspects")["id"]}
        run = owner.post(f"{API}/experiments/label-noise/runs?wait=60", json=settings).json()
        path = f"{API}/runs/{run['id']}"
        assert owner.get(f"{path}/suspects.csv").text.lstrip("\ufeff").startswith("row,label,")
        assert stranger.get(f"{path}/suspects.csv").status_code == 403
        assert "row •••" in stranger.get(path).json()["result"]["findings"][0]
        assert owner.get(f"{path}/weights.npz").status_code == 409


@pytest.mark.parametrize(("lab", "kind"), [("adversarial", "attack"), ("debias", "loss")])
def test_an_exercises_materials_are_rows_too_although_they_hold_no_words(app, lab, kind):
    with app.http() as owner, app.http() as stranger:
        settings = SETTINGS[lab][0] | {"dataset": upload(owner, KINDS[lab])["id"]}
        run = owner.post(f"{API}/experiments/{lab}/runs?wait=60", json=settings).json()["id"]
        materials = f"{API}/runs/{run}/exercises/{kind}/materials.npz"
        assert owner.get(materials).status_code == 200
        assert stranger.get(materials).status_code == 403
        assert stranger.post(f"{API}/runs/{run}/entries?kind={kind}").status_code == 403


def test_a_cleaner_cannot_be_scored_on_an_upload(app):
    with app.http() as owner:
        settings = {"dataset": upload(owner, "features")["id"]}
        run = owner.post(f"{API}/experiments/label-noise/runs?wait=60", json=settings).json()["id"]
        assert "Nobody knows" in owner.get(f"{API}/runs/{run}/exercises/cleaner").json()["detail"]


def test_owners_and_the_lecturer_choose_whether_the_rows_are_shared(app):
    def reads(http):
        reply = http.get(f"{API}/runs/{run}/data.zip")
        assert reply.status_code == 200 or "rows are private" in reply.json()["detail"]
        assert bool(http.get(place).json()["preview"]) == reply.is_success
        assert (http.get(f"{API}/runs/{run}").json()["withheld"] is None) == reply.is_success
        return reply.is_success

    with app.http() as first, app.http() as second, app.as_lecturer() as lecturer:
        id = upload(first, "texts", "own")["id"]
        place, settings = f"{API}/datasets/{id}", SETTINGS["line"][0] | {"dataset": id}
        run = first.post(f"{API}/experiments/line/runs?wait=60", json=settings).json()["id"]
        upload(second, "texts", "other")
        assert (reads(first), reads(second), reads(lecturer)) == (True, False, True)
        assert second.patch(place, json={"share_rows": True}).status_code == 403
        first.patch(place, json={"share_rows": True}).raise_for_status()
        assert reads(second)
        assert holds_marker(second.get(f"{API}/runs/{run}/report.html").content)
        assert second.patch(place, json={"share_rows": False}).status_code == 403
        lecturer.patch(place, json={"share_rows": False}).raise_for_status()
        assert not reads(second)
        assert not holds_marker(second.get(f"{API}/runs/{run}/report.html").content)

        again = upload(second, "texts", "own")
        assert (again["id"], again["share_rows"]) == (id, False)
        assert (reads(first), reads(second)) == (True, True)

        shutil.rmtree(app.data_dir / "owners" / id)  # as an earlier release left an upload
        assert (reads(first), reads(lecturer)) == (False, True)
        upload(first, "texts", "own", share_rows=True)
        assert reads(second)
        assert upload(first, "texts", "own")["share_rows"], "saying nothing changes nothing"
