"""A hall hands in augmentations, each different, at random moments within a minute.

Every student asks for the exercise and its materials, hands in a full budget of images, and fetches
the chart. A score is timed from when the images left. They are made beforehand, as in a real hall
they are made on the students' own computers.
"""

import asyncio
import random
import time
from statistics import median

import numpy as np

from benchmarks.lesson_hall import API, most
from benchmarks.serving import cpu_seconds
from benchmarks.wire import Connection
from shiftlab.harness.files import Materials, packed
from shiftlab.ml.augmentation import shift_and_flip

SPREAD, ALLOWED = 60, 15  # seconds


def _made(materials, student):
    """Faded shades do not compress, so these files are as large as any."""
    rng, copies = np.random.default_rng(student), len(materials.about["seeds"])
    images, labels = materials.arrays["images"], materials.arrays["labels"]
    images, labels = shift_and_flip(np.tile(images, (copies, 1)), np.tile(labels, copies), rng)
    faded = images + rng.uniform(0, 0.05, images.shape).astype(np.float32)
    return packed({"images": faded, "labels": labels})


async def _hand_in(port, student, run, file):
    await asyncio.sleep(random.Random(student).uniform(0, SPREAD))
    async with Connection(port, f"student-{student}") as connection:
        await connection.ask(f"{run}/exercises/augmentation")
        await connection.ask(f"{run}/exercises/augmentation/materials.npz")
        left = time.perf_counter()
        answer = await connection.ask(f"{run}/entries?kind=augmentation", file)
        seconds = time.perf_counter() - left
        if answer.status != 201 or answer.json()["test_accuracy"] is None:
            raise RuntimeError(f"an honest student got no score: {answer.text()[:300]}")
        await connection.ask(f"{run}/figures?entry={answer.json()['id']}")
    return seconds


async def hand_ins(server, http, students):
    """Everyone hands in an augmentation within a minute, and has a score within 15 s."""
    started = http.post(f"{API}/experiments/augmentation/runs?wait=60", json={"repeats": 1})
    run = f"{API}/runs/{started.json()['id']}"
    materials = Materials.read(http.get(f"{run}/exercises/augmentation/materials.npz").content)
    files = [_made(materials, student) for student in range(students)]
    before = sum(cpu_seconds(server))
    waits = await asyncio.gather(
        *(_hand_in(server.port, student, run, file) for student, file in enumerate(files))
    )
    print(
        f"  {len(waits)} scores in {median(waits):.2f} s at the median, {most(waits):.2f} s for "
        f"95%, and {max(waits):.2f} s at worst"
    )
    print(f"  the server spent {(sum(cpu_seconds(server)) - before) / students:.3f} CPU s on each")
    return max(waits) <= ALLOWED
