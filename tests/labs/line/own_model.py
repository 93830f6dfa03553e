"""Two models that need no training, the files that carry their predictions, and a goal for them."""

import csv
import io
from zipfile import ZipFile

from shiftlab.data.synthetic.toy_reviews import ADJECTIVES, COMMON
from shiftlab.engine.requests import links
from shiftlab.ml.text import words

SMALL = {
    "repeats": 1,
    "models": ["bow_logreg", "centroid"],
    "sizes": [16, 64, 256],
    "mixtures": [{"A": 1}],
    "mixture_models": ["bow_logreg"],
    "mixture_sizes": [256],
    "test_size": 400,
}
LESSON = f"""\
# Off the line

One step.

## Reach

Leave the line.

```step
link: /lab/line?{links.write(SMALL)}
number: usual = ood_accuracy where baseline=true
number: own = ood_accuracy where baseline=false
number: lift = effective_robustness where baseline=false
bar: own | OOD accuracy
control: mixture_sizes
stop: 256
stop: 64
```

### Lift a model 10 points above the line. `reach lift >= 10`

It is {{lift}} points above the line.
"""


def lexicon(texts, good=ADJECTIVES[1]):
    """It knows every adjective, so the shift costs it nothing."""
    return ["good" if set(words(text)) & set(good) else "bad" for text in texts]


def everyday(texts):
    """It knows only the adjectives of the training source, and so stays near the line."""
    return lexicon(texts, COMMON[1])


def rows_of(archive, name):
    with ZipFile(io.BytesIO(archive)) as files:
        return list(csv.DictReader(io.StringIO(files.read(name).decode(), newline="")))


def predictions(archive, model=lexicon):
    test = rows_of(archive, "test.csv")
    pairs = zip(test, model([row["text"] for row in test]), strict=True)
    return "id,prediction\n" + "".join(f"{row['id']},{label}\n" for row, label in pairs)
