"""The Python files that a browser needs to run a method."""

import io
from functools import cache
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

# The real `shiftlab.kit` needs Pydantic, so this stands in, with the names that methods use.
KIT = """\
from .ml.adversarial.attacks import Target
from .ml.adversarial.ball import Ball
from .ml.adversarial.batch import Batch
from .ml.debiasing.losses import Loss, LossInputs, mean_cross_entropy
"""


@cache
def bundle() -> bytes:
    """A zip to unpack on `sys.path`. The same code always gives the same bytes."""
    package = Path(__file__).parents[1]
    paths = sorted(path for part in ("harness", "ml") for path in (package / part).rglob("*.py"))
    files = {path.relative_to(package).as_posix(): path.read_bytes() for path in paths}
    archive = io.BytesIO()
    with ZipFile(archive, "w") as members:
        for name, source in {"__init__.py": b"", "kit.py": KIT.encode(), **files}.items():
            members.writestr(ZipInfo(f"shiftlab/{name}"), source, ZIP_DEFLATED)
    return archive.getvalue()
