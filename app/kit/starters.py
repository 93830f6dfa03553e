"""What each kind of exercise is called, and the code that its editor opens with."""

from textwrap import indent
from typing import NamedTuple

from ..harness.kinds import first_line
from ..i18n import N_, _


class _Starter(NamedTuple):
    """Code that runs as it is, and does what the lab's control does."""

    title: str
    docstring: str
    hint: str
    body: str
    imports: str = "import numpy as np"


_STARTERS = {
    "attack": _Starter(
        N_("Your attack"),
        N_(
            "Return δ: a change to each test example, to fool the model.\n\n"
            "δ has the shape of ball.mask, which is (N, 64) for digits.\n"
            "target.loss_gradient(delta): the way in which the loss rises.\n"
            "ball.radius: how large δ may be.\n"
            "ball.project(delta): the nearest δ that is allowed."
        ),
        N_("Move delta so that the loss rises."),
        "delta = np.zeros_like(ball.mask)\ngradient = target.loss_gradient(delta)\n# {hint}\n"
        "return ball.project(delta)",
    ),
    "augmentation": _Starter(
        N_("Your augmentation"),
        N_(
            "Return new training images, and their labels.\n\n"
            "images: (N, 64), each 8×8 image row by row, from 0 to 1.\n"
            "labels: (N,), from 0 to 9.\n"
            "rng: NumPy's random numbers, which differ for each copy."
        ),
        N_("Change the squares, so that each is still the same digit."),
        "squares = images.reshape(-1, 8, 8)\n# {hint}\nreturn squares, labels",
    ),
    "cleaner": _Starter(
        N_("Your cleaner"),
        N_(
            "Return True for each image to keep, and False for each to drop.\n\n"
            "images: (N, 64). labels: (N,), some of them wrong.\n"
            "probabilities: (N, 10), from models that never saw the image."
        ),
        N_("Drop the images whose labels look wrong."),
        "keep = np.ones(len(labels), bool)\n# {hint}\nreturn keep",
    ),
    "defence": _Starter(
        N_("Your defence"),
        N_(
            "Yield a gradient for each batch. Training takes a step with it.\n\n"
            "batch.gradients(delta).g: for the inputs, (N, 64) for digits.\n"
            "batch.gradients(delta).G: for the weights.\n"
            "batch.ball.uniform(): a random δ.\n"
            "batch.ball.ascend(delta, g, step): δ moved `step` radii along g."
        ),
        N_("Attack the batch before you learn from it."),
        "for batch in batches:\n    delta = np.zeros_like(batch.ball.mask)\n    # {hint}\n"
        "    yield batch.gradients(delta).G",
    ),
    "loss": _Starter(
        N_("Your loss"),
        N_(
            "Return kit.Loss(value, d_z): the mean loss, and its gradient for z.\n\n"
            "batch.z: (N, C), the model's logits. batch.y: (N,), the labels.\n"
            "batch.log_b: (N, C), log-probabilities from the shortcut alone.\n"
            "kit.mean_cross_entropy(logits, y) gives such a Loss."
        ),
        N_("Use batch.log_b, so that the shortcut is not worth learning."),
        "logits = batch.z\n# {hint}\nreturn kit.mean_cross_entropy(logits, batch.y)",
        "import numpy as np\nfrom shiftlab import kit",
    ),
}


def title(kind: str) -> str:
    return _(_STARTERS[kind].title)


def starter(kind: str) -> str:
    parts = _STARTERS[kind]
    body = f'"""{_(parts.docstring)}\n"""\n{parts.body.format(hint=_(parts.hint))}'
    return f"{parts.imports}\n\n\n{first_line(kind)}\n{indent(body, '    ')}\n"
