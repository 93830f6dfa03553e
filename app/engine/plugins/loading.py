"""Loading the operator's labs, methods and lessons, from a folder and from installed packages.

The folder's files are read once, and every worker is given those bytes. So all of them run the same
code, even if a file is edited meanwhile or a Dask worker is on another machine.
"""

import logging
import pkgutil
import sys
import traceback
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from importlib import import_module
from importlib.abc import MetaPathFinder, SourceLoader
from importlib.machinery import ModuleSpec
from importlib.metadata import entry_points
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType
from typing import Any

from ...data.datasets import Datasets
from ...errors import ShiftlabError
from ...i18n import LANGUAGES, set_further_catalogues
from ...kit.claims import self_contained
from ...kit.lab import Lab
from ...kit.methods import Methods, collecting
from ...labs.registry import LABS
from ...settings import ServerSettings
from ..requests.declaration import check_declaration
from ..requests.request import digest
from .fingerprint import fingerprint

PACKAGE = "shiftlab_plugins"  # The folder's files are imported as this package's modules.
GROUP = "shiftlab"
MAX_DATA_BYTES = 1_000_000  # A larger file beside the code counts by its size and its time.

Files = Mapping[str, bytes]

log = logging.getLogger(__name__)


def _files(folder: Path, prefix: str = "") -> Iterator[tuple[str, bytes]]:
    """A folder's files, and those of the packages in it, by their paths."""
    for path in sorted(folder.iterdir()):
        if path.name.startswith("."):
            continue
        if (path / "__init__.py").is_file():
            yield from _files(path, f"{prefix}{path.name}/")
        elif path.is_file():
            stat = path.stat()
            is_read = path.suffix in (".py", ".md", ".po") or stat.st_size <= MAX_DATA_BYTES
            stamp = f"{stat.st_size} {stat.st_mtime_ns}".encode()
            yield prefix + path.name, path.read_bytes() if is_read else stamp


def _installed_files(module: str) -> Files:
    spec = find_spec(module.partition(".")[0])
    if spec is None or spec.origin is None:
        return {}
    path = Path(spec.origin)
    return dict(_files(path.parent)) if spec.parent else {path.name: path.read_bytes()}


def _code_digest(files: Files) -> str:
    return digest({path: data.hex() for path, data in files.items() if path.endswith(".py")})


@dataclass(frozen=True)
class Plugins:
    """What a server found as it started. Calling it loads that in the calling process.

    modules: those of the folder to import.
    installed: each module of the entry point group, with a hash of its package's code.
    """

    folder: str = ""
    files: Files = field(default_factory=dict)
    modules: Sequence[str] = ()
    installed: Mapping[str, str] = field(default_factory=dict)

    @staticmethod
    def find(folder: Path | None) -> "Plugins":
        modules = sorted({point.module for point in entry_points(group=GROUP)})
        installed = {module: _code_digest(_installed_files(module)) for module in modules}
        if folder is None:
            return Plugins(installed=installed)
        try:
            files = dict(_files(folder))
        except OSError as error:
            raise ShiftlabError(f"--plugins: {error.filename}: {error.strerror}.") from None
        # A script that lies among its plug-ins is no plug-in, and neither are tests and helpers.
        script = Path(getattr(sys.modules["__main__"], "__file__", "")).absolute()
        modules = [
            found.name
            for found in pkgutil.iter_modules([str(folder)])
            if not found.name.startswith(("_", "test_", "conftest"))
            and folder / f"{found.name}.py" != script
        ]
        return Plugins(str(folder), files, modules, installed)

    def __bool__(self) -> bool:
        return bool(self.files or self.installed)

    def __call__(self) -> None:
        load(self)


@dataclass
class Loaded:
    """lessons: each lesson's file, by its id and then by its language.
    problems: a message for each plug-in that was left out.
    """

    plugins: Plugins = field(default_factory=Plugins)
    labs: list[str] = field(default_factory=list)
    methods: list[tuple[Methods[Any], str]] = field(default_factory=list)
    lessons: dict[str, dict[str, bytes]] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)


_loaded = Loaded()


class _Finder(MetaPathFinder, SourceLoader):  # type: ignore[misc]
    """Imports the folder's modules from their bytes. Tracebacks still name the real files."""

    def _path(self, name: str) -> str | None:
        stem = "/".join(name.split(".")[1:])
        paths = (f"{stem}/__init__.py", f"{stem}.py")
        return next((path for path in paths if path in _loaded.plugins.files), None)

    def find_spec(self, name: str, path: Any, target: Any = None) -> ModuleSpec | None:
        if name == PACKAGE:
            return ModuleSpec(name, None, is_package=True)
        if not name.startswith(f"{PACKAGE}.") or not self._path(name):
            return None
        origin = self.get_filename(name)
        spec = ModuleSpec(name, self, origin=origin, is_package=self.is_package(name))
        spec.has_location = True
        return spec

    def get_filename(self, name: str) -> str:
        return f"{_loaded.plugins.folder}/{self._path(name)}"

    def get_data(self, path: str) -> bytes:
        return _loaded.plugins.files[path.removeprefix(f"{_loaded.plugins.folder}/")]


_FINDER = _Finder()


def load(plugins: Plugins) -> Loaded:
    """Put these in the place of any that were loaded before. A broken one is left out."""
    global _loaded
    if plugins == _loaded.plugins:
        return _loaded
    _unload()
    _loaded = Loaded(plugins)
    if _FINDER not in sys.meta_path:
        sys.meta_path.insert(0, _FINDER)
    sources = [plugins.files]
    for name, expected in plugins.installed.items():
        files = _installed_files(name)
        if _code_digest(files) == expected:
            _load_module(name, name, files)
            sources.append(_beside(name, files))
        else:  # Nothing of it may be imported, or this worker would train with other code.
            sys.modules[name.partition(".")[0]] = None  # type: ignore[assignment]
            log.warning("The plug-in %s is missing here, or differs from the server's.", name)
    for name in plugins.modules:
        is_package = f"{name}/__init__.py" in plugins.files
        _load_module(f"{PACKAGE}.{name}", name if is_package else f"{name}.py", plugins.files)
    for files in sources:
        _load_lessons(files)
    _load_catalogues(sources)
    return _loaded


def load_for(settings: ServerSettings) -> Loaded:
    """Find and load a server's or a command's plug-ins, and name those that are broken."""
    loaded = load(Plugins.find(settings.plugins))
    for problem in loaded.problems:
        log.warning("%s", problem)
    return loaded


def _unload() -> None:
    for id in _loaded.labs:
        del LABS[id]
    for table, id in _loaded.methods:
        table.remove(id)
    packages = {PACKAGE, *(name.partition(".")[0] for name in _loaded.plugins.installed)}
    for name in [name for name in sys.modules if name.partition(".")[0] in packages]:
        del sys.modules[name]


def _beside(module: str, files: Files) -> Files:
    """The files in an installed module's own folder."""
    folder = "".join(f"{part}/" for part in module.split(".")[1:])
    if f"{folder}__init__.py" not in files:
        folder = "".join(f"{part}/" for part in module.split(".")[1:-1])
    return {path.removeprefix(folder): files[path] for path in files if path.startswith(folder)}


def _load_module(name: str, title: str, files: Files) -> None:
    package, labs, methods = name.partition(".")[0], len(_loaded.labs), len(_loaded.methods)
    try:
        with collecting() as added, self_contained():
            module = import_module(name)
        for table, id, method in added:
            version = fingerprint(method.function, package=package, sources=files)
            table.install(id, method, digest(version, _traits(method))[:12])
            _loaded.methods.append((table, id))
        for lab in _labs_of(module):
            _install(lab, package, files)
    except (Exception, SystemExit) as error:
        while len(_loaded.labs) > labs:
            del LABS[_loaded.labs.pop()]
        while len(_loaded.methods) > methods:
            table, id = _loaded.methods.pop()
            table.remove(id)
        _loaded.problems.append(f"The plug-in {title} is left out.\n{_own_part(error)}")


def _traits(method: Any) -> dict[str, Any]:
    """What else a method's record says about training it."""
    ignored = ("function", "label", "work", "one_pass")
    return {name: value for name, value in vars(method).items() if name not in ignored}


def _own_part(error: BaseException) -> str:
    """The traceback without the frames of Shiftlab, its dataclasses and the import system."""
    report, ours = traceback.TracebackException.from_exception(error), Path(__file__).parents[2]
    report.stack[:] = [
        frame
        for frame in report.stack
        if not Path(frame.filename).is_relative_to(ours)
        if "importlib" not in frame.filename and frame.filename != "<string>"
    ]
    return "".join(report.format(chain=False)).rstrip()


def _labs_of(module: ModuleType) -> list[Lab[Any]]:
    labs = [value for value in vars(module).values() if isinstance(value, Lab)]
    return [lab for lab in dict.fromkeys(labs) if LABS.get(lab.id) is not lab]


def _install(lab: Lab[Any], package: str, files: Files) -> None:
    """Its code decides its revisions: what the trial reaches for models, and all of it for runs."""
    if lab.id in LABS:
        raise ShiftlabError(f"Another lab has the id {lab.id}.")
    # Every page lists every lab, so one that cannot describe itself must not get in.
    check_declaration(lab, Datasets(Path()))
    if training := lab.training:
        reached = training.train, training.score, training.inputs, training.revision
        version = fingerprint(*reached, package=package, sources=files)
        lab.training = replace(training, revision=int(version, 16))
    lab.revision, lab.is_plugin = int(_code_digest(files)[:12], 16), True
    LABS[lab.id] = lab
    _loaded.labs.append(lab.id)


def _load_lessons(files: Files) -> None:
    """``name.md`` is a lesson, and ``name.zh.md`` the same one in Chinese."""
    for path, data in files.items():
        id, _, code = path.removesuffix(".md").partition(".")
        is_lesson = path.endswith(".md") and "/" not in path and not id.isupper()  # README.md
        if is_lesson and not id.startswith("_"):
            _loaded.lessons.setdefault(id, {})[code or "en"] = data


def _load_catalogues(sources: Sequence[Files]) -> None:
    for code in LANGUAGES:
        found = [files[f"{code}.po"] for files in sources if f"{code}.po" in files]
        try:
            set_further_catalogues(code, found)
        except Exception as error:
            _loaded.problems.append(f"The plug-ins' {code}.po is left out. {error}")
