"""Whole data folders, as one commit's server stored them, each with what that server answered.

``python -m tests.released.folders KIND NAME [PYTHON]`` writes another. It needs only the API, so
PYTHON may be that of an earlier release. For a release, record `runs` and `lessons` under its name.
For a new format of the run store, record `few` as ``format-N``.
"""

import json
import sys
import tempfile
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from tests.serving import serve
from tests.teaching.classroom.hall import API, start, upload

HERE = Path(__file__).parent
SAMPLES = HERE.parents[1] / "static" / "samples"
TEXTS, ACCURACIES = "texts", "accuracies"  # Each stands for the id of that sample's upload.

_PAIR = {"methods": ["standard", "pgd"], "updates": 12, "pgd_steps": 2, "repeats": 2}
_TOY, _MOONS = {**_PAIR, "dataset": "toy_reviews"}, {**_PAIR, "dataset": "moons"}
_TABLE = {**_PAIR, "dataset": TEXTS}
_GATED = {"methods": ["none", "learned_mixin", "learned_mixin_h"], "steps": 50, "repeats": 2}
_PRODUCT = {"methods": ["none", "bias_product"], "steps": 50, "repeats": 2}
_LINE = {"models": ["bow_logreg", "naive_bayes"], "sizes": [8, 32, 64], "repeats": 2}
_DIGITS = {"steps": 20, "repeats": 2}
RUNS = {
    "line": [
        {**_LINE, "mixture_sizes": [32, 64], "test_size": 300},
        {**_LINE, "test_size": 300, "ood_labels": "revealed"},
        {**_LINE, "dataset": TEXTS, "ood_labels": "hidden"},
        {**_LINE, "dataset": TEXTS},
    ],
    "model-table": [{"dataset": ACCURACIES}],
    "shift": [{"size": 60, "repeats": 2}],
    "sample-size": [{**_DIGITS, "sizes": [20, 80]}],
    "augmentation": [{**_DIGITS, "copies": [2], "dataset": "handwritten"}],
    "label-noise": [{**_DIGITS, "rates": [0, 0.4], "widen": 2}],
    "preprocessing": [
        {**_DIGITS, "copies": 2, "label_noise": 0.1, "focus": focus}
        for focus in ("accuracy", "speed", "mistake")
    ],
    "debias": [
        {"steps": 50, "repeats": 1},
        {**_GATED, "task": "dependent", "focus": "gate"},
        {**_GATED, "task": "vqa", "entropy_weights": [0.1, 3], "focus": "penalty"},
        {**_GATED, "task": "vqa", "entropy_weights": [0.1, 3], "focus": "validation"},
        {**_PRODUCT, "task": "overlap", "methods": ["none", "group_dro"], "focus": "worst_group"},
        {**_PRODUCT, "task": "answer_type", "bias_model": "learned", "focus": "bias"},
        {**_PRODUCT, "task": "texts", "dataset": TEXTS},
        {**_PRODUCT, "task": "texts", "dataset": TEXTS, "planted_word": ""},
    ],
    "adversarial": [
        {"updates": 12, "repeats": 1},
        {**_PAIR, "attack": "strong", "repeats": 1},
        {**_PAIR, "focus": "cost"},
        {**_PAIR, "methods": ["fgsm", "pgd"], "focus": "one_step"},
        {**_MOONS, "methods": ["standard", "vat"], "labelled": 8, "focus": "clean"},
        {**_MOONS, "focus": "boundary"},
        {**_MOONS, "methods": ["fgsm"], "attack": "fgsm", "focus": "masking"},
        {**_MOONS, "methods": ["standard", "trades"], "focus": "trade_off"},
        {**_TOY, "focus": "swaps", "compare": "label_noise"},
        {**_TOY, "focus": "shift"},
        {**_TOY, "focus": "rescale"},
        {**_TABLE, "focus": "line"},
    ],
}
LESSONS = "line", "digits", "debias", "adversarial"
# Its links lean on defaults, and those with many repeats are as costly as the server allows.
OWN_LESSON = """# On defaults

## Attacks

```step
link: /lab/adversarial?repeats={adversarial}
chart: losses
```

## Foodie reviews

```step
link: /lab/adversarial?dataset=toy_reviews&methods=standard,fgm&updates=12&repeats=1
number: away = source_b_accuracy where method=fgm
bar: away | Foodie reviews
```

## Shortcuts

```step
link: /lab/debias?task=overlap&steps=2000&repeats={debias}
```

## A planted word

```step
link: /lab/debias?task=texts&dataset={texts}&methods=none,unbiased&steps=50&repeats=1
number: away = ood_accuracy where method=unbiased
bar: away | Without the word
```

## Wrong labels

```step
link: /lab/label-noise?steps=20
```
"""


def _uploads(http):
    path = f"{API}/datasets?kind="
    return {
        kind: http.post(path + kind, content=(SAMPLES / f"{kind}.csv").read_bytes()).json()
        for kind in (TEXTS, ACCURACIES)
    }


def _run(http, lab, settings):
    run = http.post(f"{API}/experiments/{lab}/runs?wait=60", json=settings).json()
    while run.get("status") in ("queued", "running"):
        run = http.get(f"{API}/runs/{run['id']}?wait=60").json()
    assert run["status"] == "done", (settings, run)
    return run


def runs(http, wanted=RUNS):
    """A run of every lab and focus, with the ids of its charts and its number of galleries."""
    uploads, made = _uploads(http), []
    for lab, every in wanted.items():
        for settings in every:
            table = uploads.get(settings.get("dataset"))
            run = _run(http, lab, settings | ({"dataset": table["id"]} if table else {}))
            view = http.get(f"{API}/runs/{run['id']}/view").json()
            charts = http.get(f"{API}/runs/{run['id']}/figures").json()
            made.append(
                run | {"charts": [one["id"] for one in charts], "galleries": len(view["examples"])}
            )
    return {"runs": made, "uploads": list(uploads.values())}


def few(http):
    """A run of each lab, and one of a plug-in's, which is stored with its portrait."""
    firsts = {lab: every[:1] for lab, every in RUNS.items()}
    return runs(http, firsts | {"backgrounds": [{"repeats": 2}]})


def _most_repeats(http, lab, settings):
    path = f"{API}/experiments/{lab}/resolve"
    allowed = (
        n for n in range(1, 21) if http.post(path, json=settings | {"repeats": n}).is_success
    )
    return max(allowed)


def _with_params(http, steps):
    """Each step, with all that its settings resolved to."""
    for step in steps:
        path = f"{API}/experiments/{step['experiment']}/resolve"
        yield step | {"params": http.post(path, json=step["settings"]).json()["params"]}


def lessons(http):
    """A live class of each built-in lesson, in which one student has answered every question that
    needs no pretrained model, and an uploaded lesson.
    """
    classes = {}
    for id in LESSONS:
        host = start(http, id)
        student, answered = host.join(), {}
        steps = list(_with_params(http, http.get(f"{API}/lessons/{id}").json()["steps"]))
        for number, step in enumerate(steps, 1):
            if not step["question"] or "pretrained" in json.dumps(step["settings"]):
                continue
            run = _run(http, step["experiment"], step["settings"])["id"]
            check = f"{API}/lessons/{id}/steps/{number}/check"
            right = http.post(check, json={"run": run}).json()["answer"]
            host.do("PATCH", body={"step": number})
            value = {} if right is None else right
            assert student.answer(number, value).is_success
            answered[number] = {"run": run, "value": value}
        told = {"code": host.code, "host": host.headers, "answers": host.get("/answers")}
        classes[id] = told | {"steps": steps, "answered": answered}
    source = OWN_LESSON.format(
        adversarial=_most_repeats(http, "adversarial", {}),
        debias=_most_repeats(http, "debias", {"task": "overlap", "steps": 2000}),
        texts=_uploads(http)[TEXTS]["id"],
    )
    id = upload(http, source)
    steps = list(_with_params(http, http.get(f"{API}/lessons/{id}").json()["steps"]))
    return {"classes": classes, "lesson": {"id": id, "steps": steps}}


def unpacked(archive, folder):
    """Make `folder` that data folder, and return what its server answered."""
    with ZipFile(archive) as stored:
        stored.extractall(folder)
    return json.loads((folder / "answers.json").read_text(encoding="utf-8"))


def record(kind, name, python=None):
    fill = {"runs": runs, "few": few, "lessons": lessons}[kind]
    prefix = "taught" if kind == "lessons" else "store"
    flags = ["--plugins", HERE.parents[1] / "examples" / "plugins"] if kind == "few" else []
    with tempfile.TemporaryDirectory() as scratch:
        folder, command = Path(scratch), python and [python, "-m", "shiftlab"]
        with serve(folder, *flags, command=command) as server, server.http() as http:
            answers = fill(http)
        with ZipFile(HERE / f"{prefix}-{name}.zip", "x", ZIP_DEFLATED) as archive:
            archive.writestr("answers.json", json.dumps(answers, ensure_ascii=False))
            for path in [folder / "runs.db", folder / "classes.db", *folder.glob("uploads/*.zip")]:
                archive.write(path, path.relative_to(folder))


if __name__ == "__main__":
    record(*sys.argv[1:])
