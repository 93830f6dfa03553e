"""A lesson with one small exercise, and answers to those of the built-in lesson."""

import json

from shiftlab.harness.source import run_source
from shiftlab.teaching.lessons.store import built_in_source
from tests.teaching.lessons.sample import read

API = "/api/v1"
SECRET = "qzxv"
STARTER = """\
def attack(target, ball):
    return 0 * ball.mask
"""
HALF_WAY = """\
def attack(target, ball):  # 走一半
    return ball.ascend(0, target.loss_gradient(), 0.5)
"""
SOLUTION = f"""\
def attack(target, ball):  # {SECRET}
    return ball.ascend(0, target.loss_gradient(), 1)
"""
LESSON = f"""\
# With an exercise

## Attack

Fool it.

```step
link: /lab/adversarial?methods=standard&updates=60&hidden=16&attack=pgd&repeats=1
exercise: attack
number: clean = clean_accuracy
number: fgsm = fgsm_accuracy
number: mine = yours.robust_accuracy
bar: fgsm | FGSM
bar: mine | Yours
```

```python starter
{STARTER}```

```python solution
{SOLUTION}```

### Match FGSM. `reach mine <= fgsm + 1`

Only {{mine}} is left.

#### Nothing yet `earn 0% when mine >= clean`

Follow the gradient.

#### Do some harm `earn 40% when mine <= clean - 10`

Go further than {{mine}}.

## Words

That is all.
"""

METHODS = read(built_in_source("methods", "en"))
EXERCISES = {step.exercise.kind: n for n, step in enumerate(METHODS.steps, 1) if step.exercise}
# Edits of each solution: one that earns its level, and slips that students make and that earn less
# than the goal.
PART_WAY = {
    "attack": ("20, ball.radius / 4", "1, ball.radius"),
    "augmentation": ("rng.integers(-1, 2), rng.integers(-1, 2)", "0, rng.integers(-1, 2)"),
    "cleaner": ("0.25 *", "0.06 *"),
    "defence": ("0.8 *", "0.2 *"),
    "loss": ("ours * bias_only", "ours * bias_only**0.5"),
}
WRONG = {
    "attack": ("delta + length", "delta - length"),
    "augmentation": ("rng.integers(-1, 2), rng.integers(-1, 2)", "1, 1"),
    "cleaner": ("judged[label] >= 0.25 * judged.max()", "judged.max() >= 0.25"),
    "defence": ("delta + 0.8", "delta - 0.8"),
    "loss": ("ours * bias_only", "ours / bias_only"),
}


def solution(kind, edits=None):
    code = METHODS.steps[EXERCISES[kind] - 1].exercise.solution
    assert not edits or edits[kind][0] in code
    return code.replace(*edits[kind]) if edits else code


def made(code, materials):
    """What the page's Python would hand in."""
    report, data = run_source(code, materials)
    assert json.loads(report)["ok"], report
    return data


class Solving:
    """A lesson's exercise outside a class, with the page's own requests."""

    def __init__(self, http, lesson, number=1, **changes):
        step = http.get(f"{API}/lessons/{lesson}").json()["steps"][number - 1]
        start = f"{API}/experiments/{step['experiment']}/runs?wait=60"
        self.http, self.path = http, f"{API}/lessons/{lesson}/steps/{number}"
        self.run = http.post(start, json=step["settings"] | changes).json()["id"]
        self.kind, self.starter = step["exercise"]["kind"], step["exercise"]["starter"]

    def entry(self, code, kind=None, **query):
        run, kind = f"{API}/runs/{self.run}", kind or self.kind
        materials = self.http.get(f"{run}/exercises/{kind}/materials.npz", params=query).content
        data, query = made(code, materials), query | {"kind": kind}
        return self.http.post(f"{run}/entries", params=query, content=data).json()["id"]

    def check(self, entry):
        return self.http.post(f"{self.path}/check", json={"run": self.run, "entry": entry})

    def credit(self, code):
        return self.check(self.entry(code)).json()["earned"]["credit"]

    def picture(self, entry=""):
        return self.http.get(
            f"{self.path}/picture", params={"run": self.run, "entry": entry}
        ).json()
