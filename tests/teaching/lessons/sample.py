"""A small lesson whose runs take milliseconds, and helpers to read and run it."""

import io
from zipfile import ZIP_DEFLATED, ZipFile

from PIL import Image

from shiftlab.labs.registry import LABS
from shiftlab.teaching.lessons.checking import check
from shiftlab.teaching.lessons.numbers import values_of
from shiftlab.teaching.lessons.pictures import picture
from shiftlab.teaching.lessons.reading.file import read_lesson
from tests.labs.compute import NO_DATASETS, compute

SAMPLE = """\
# A sample

Three steps.

## Guess

It gets {seen} of its training images right.

```step
link: /lab/sample-size?sizes=20&repeats=1&steps=60
number: seen = train_accuracy
number: fresh = test_accuracy
bar: seen | Training
reveal: fresh | Test
control: sizes | Images
stop: 20
stop: 320 | Many
```

### And of the test? `guess fresh`

Only {fresh}.

## Choose

Compare two sizes.

```step
link: /lab/sample-size?sizes=20,320&repeats=1&steps=60
number: few = test_accuracy where n_train=20
number: many = test_accuracy where n_train=320
number: gain = many - few
chart: accuracy
series: Training accuracy | Seen
reveal: Test accuracy
y: Share right | 0 to 1
```

### Do more images help? `choose`

#### No `otherwise`

They add {gain} points.

#### Yes `when gain > 10 and many > few`

From {few} to {many}.

## Reach

Add images.

```step
link: /lab/sample-size?sizes=20&repeats=1&steps=60
number: score = headline
gallery: 1
card: 2 | The second image
control: sizes
stop: 20
stop: 320
caption: It scores {score}.
```

### Reach 70%. `reach score >= 70`

You got {score}.
"""


def edited(old, new):
    assert old in SAMPLE
    return SAMPLE.replace(old, new, 1)


WITH_REPLAY = edited("gallery: 1\ncard: 2 | The second image", "replay: repeat=0")


def line_of(source, text):
    return source[: source.index(text)].count("\n") + 1


def read(source=SAMPLE):
    return read_lesson(source, LABS, NO_DATASETS)


class Played:
    """A step with its run."""

    def __init__(self, step, datasets=NO_DATASETS, **changes):
        self.step, self.experiment = step, LABS[step.experiment]
        self.run = compute(self.experiment, datasets, **step.settings | changes)
        self.values = values_of(step.numbers, self.experiment, self.run.result)

    def picture(self, answered=True):
        return picture(self.step, self.experiment, self.run.result, answered=answered)

    def check(self, answer=None):
        return check(self.step, self.values, answer)


WORDS = r"""# Words alone

## Errors

A share $\frac{k}{n}$ of the labels is wrong.

| Labels | Wrong |
|---|---|
| 20 | 3 |

![A chart](figures/a.png)

### What do wrong labels cause? `choose`

#### Nothing

They do matter.

#### Overfitting `correct`

The model memorises them.

## Count

### What share is wrong? `answer 0.15 within 0.01`

It is $3/20$.

## What you learnt `ending`

- Labels can be wrong.
- [Try it](/lab/label-noise).
"""


def image(size=(40, 30), format="PNG", **options):
    Image.new("RGB", size, "teal").save(saved := io.BytesIO(), format, **options)
    return saved.getvalue()


def zip_of(source=WORDS, files=None):
    files = {"figures/a.png": image()} if files is None else files
    with ZipFile(saved := io.BytesIO(), "w", ZIP_DEFLATED) as archive:
        for name, data in {"mine.md": source, **files}.items():
            archive.writestr(f"week 3/{name}", data)
    return saved.getvalue()
