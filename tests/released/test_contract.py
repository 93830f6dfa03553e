"""``contract.json`` holds what the release's user docs name, and the sentences that stored runs and
uploads can hold. Take a line out only with its upgrade step in the changelog, and never a sentence.
"""

import subprocess
import sys

import pytest

import shiftlab
import shiftlab.web.application  # It declares the sentences of failed runs.
from shiftlab.engine.requests.schema import schema
from shiftlab.i18n import PHRASES
from shiftlab.labs.registry import LABS
from tests.released.record import flags, phrases, recorded, routes


def ranges(field, path):
    for key in ("minimum", "maximum", "minItems", "maxItems", "maxLength", "enum"):
        if key in field:
            yield f"range {path} {key}", field[key]
    if "x-upload" in field:  # Beside the ids of uploads, it takes these names.
        yield f"range {path} enum", list(field.get("x-labels", ()))
    for part in field.get("anyOf", ()):
        yield from ranges(part, path)
    if "items" in field:
        yield from ranges(field["items"], f"{path}[]")
    for name, part in field.get("properties", {}).items():
        yield from ranges(part, f"{path}.{name}")


def keeps(promise, then, now):
    kind, last = promise.split()[0], promise.split()[-1]
    if kind == "phrase":  # a stored finding brings only the arguments that it had
        return set(now) <= set(then)
    if kind == "columns" or last == "enum":
        return set(then) <= set(now)
    if kind == "range":
        return now <= then if last.startswith("min") else now >= then
    return now == then


def test_every_documented_route_flag_name_range_and_column_and_every_sentence_is_kept(http):
    names = [*routes(http), *flags(), *(f"shiftlab.{name}" for name in shiftlab.__all__)]
    today = dict.fromkeys(names, True) | phrases(PHRASES)
    for id, lab in LABS.items():
        today |= {f"columns {id}": list(lab.columns), **dict(ranges(schema(lab.settings), id))}
    released = recorded("contract").items()
    assert [p for p, then in released if p not in today or not keeps(p, then, today[p])] == []


@pytest.mark.system
def test_a_server_that_has_only_just_started_can_say_every_stored_sentence():
    script = "import shiftlab.web.application; print(*shiftlab.i18n.PHRASES)"
    known = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    released = {p.split()[1] for p in recorded("contract") if p.startswith("phrase ")}
    assert {"cluster.gone", "line.lifted"} <= released <= set(known)


@pytest.mark.parametrize(
    ("promise", "then", "kept", "broken"),
    [
        ("phrase x", ["a"], [], ["a", "b"]),
        ("columns line", ["a"], ["b", "a"], ["b"]),
        ("range line.a enum", ["a"], ["a", "b"], ["b"]),
        ("range line.a minimum", 1, 0, 2),
        ("range line.a maxItems", 5, 6, 4),
    ],
)
def test_growth_keeps_a_promise_and_a_change_breaks_it(promise, then, kept, broken):
    assert keeps(promise, then, kept)
    assert not keeps(promise, then, broken)
