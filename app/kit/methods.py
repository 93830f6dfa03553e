"""The five kinds of method. Each is a plain function, kept in its kind's table.

Built-in methods, plug-ins and a notebook's own functions all come in through `Methods.add`.
"""

import re
import secrets
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from inspect import unwrap
from typing import Annotated, Any, ClassVar, Generic, TypeVar

from pydantic import AfterValidator, GetCoreSchemaHandler, GetJsonSchemaHandler
from pydantic_core import CoreSchema, PydanticCustomError, core_schema

from ..errors import MethodError, ShiftlabError
from ..harness import returns

Options = Mapping[str, bool | int | float]

# A version that starts with this belongs to a function that exists only in its author's process.
OWN = "own-"


@dataclass(frozen=True)
class Method:
    """label: what the page calls it.
    version: empty for a built-in method. Any other's is part of each trial that uses it.
    """

    function: Callable[..., Any]
    label: str
    version: str = ""

    @property
    def is_own(self) -> bool:
        return self.version.startswith(OWN)


@dataclass(frozen=True)
class LossMethod(Method):
    """work: how many plain steps one step takes as long as, to estimate a run's cost.
    debiases: it trains beside the bias-only model.
    mixes: it adds that model's log-probabilities to its own.
    gated: it learns how much of them to add, through `d_g`. Such a loss `mixes` too.
    stateful: the function takes all the training labels and log b, and makes a loss with a memory.
    groups_only: it uses that model only to group the rows, which smoothing cannot change.
    split: what it trains on.
    """

    work: float = 1.5
    debiases: bool = True
    mixes: bool = False
    gated: bool = False
    stateful: bool = False
    groups_only: bool = False
    split: str = "train"

    def __post_init__(self) -> None:
        object.__setattr__(self, "mixes", self.mixes or self.gated)


@dataclass(frozen=True)
class DefenceMethod(Method):
    """The setting behind each of a defence's keyword `options` is called ``<method>_<option>``.

    work: about how many plain passes one update takes as long as, to estimate a run's cost.
    counts: the options that are written after its name, as in PGD-7.
    l2: it trains in an L2 ball whatever norm the attack uses.
    one_pass: whether it makes one pass for each update, and so has no dropout mask to share.
    unlabelled: it also gets the training rows that have no label, through `Batch.unlabelled`.
    """

    work: Callable[[Options], float] = lambda options: 5
    options: tuple[str, ...] = ()
    counts: tuple[str, ...] = ()
    l2: bool = False
    one_pass: Callable[[Options], bool] = lambda options: False
    unlabelled: bool = False


@dataclass(frozen=True)
class AttackMethod(Method):
    """work: about how many passes over the test each step takes, to estimate a run's cost. It is 0
    for a function that takes no `steps`.
    """

    work: float = 0


M = TypeVar("M", bound=Method)
F = TypeVar("F", bound=Callable[..., Any])
Addition = tuple["Methods[Any]", str, Method]


class Methods(Mapping[str, M], Generic[M]):
    """One kind's methods by their ids, the built-in ones first.

    labels: what each is called. It follows the table, so settings and columns can hold on to it.
    """

    changes: ClassVar[int] = 0  # Whatever is derived from any table is stale once this rises.
    _collected: ClassVar[list[Addition] | None] = None

    def __init__(self, kind: str, record: type[M], checked: Callable[..., Any]) -> None:
        self.kind, self._record, self._checked = kind, record, checked
        self.labels: dict[str, str] = {}
        self._current: dict[str, M] = {}
        self._versions: dict[str, M] = {}
        self._gone: list[str] = []

    def add(self, function: F, label: str = "", *, id: str = "", **traits: Any) -> F:
        """Offer a function, by default under its own name. This can be used as a decorator."""
        id = id or name_of(function)
        method = self._record(function, label or id, **traits)
        if Methods._collected is not None:
            Methods._collected.append((self, id, method))
        elif getattr(function, "__module__", "").startswith("shiftlab.") and label:
            self._put(id, method)
        else:
            self.install(id, method, _own_version())
        return function

    def add_own(self, function: Callable[..., Any]) -> None:
        """Take a script's function afresh. It keeps the label and traits that `add` gave it."""
        id = name_of(function)
        is_known = id in self and unwrap(self[id].function) is unwrap(function)
        method = replace(self[id], function=function) if is_known else self._record(function, id)
        self.install(id, method, _own_version())

    def install(self, id: str, method: M, version: str) -> None:
        """Take in a method that is not built in. What it returns is checked at every call."""
        self._check_id(id)
        checked = self._checked(method.function, MethodError)
        self._put(id, replace(method, function=checked, version=version))
        self._versions[f"{id}@{version}"] = self._current[id]

    def _check_id(self, id: str) -> None:
        """Only a script's function gives way, as when the script has imported a plug-in's file."""
        if not re.fullmatch(r"\w{1,60}", id):
            raise ShiftlabError(f"A method's id is letters, digits and _, and “{id}” is not.")
        if id in self and not self[id].is_own:
            raise ShiftlabError(f"Another {self.kind} is called {id}. Rename yours, as in my_{id}.")

    def _put(self, id: str, method: M) -> None:
        self._current[id], self.labels[id] = method, method.label
        Methods.changes += 1

    def remove(self, id: str) -> None:
        del self._current[id], self.labels[id]
        Methods.changes += 1

    def __getitem__(self, key: str) -> M:
        """A stored run may name a method that is gone, and it can still be described."""
        if found := self._current.get(key) or self._versions.get(key):
            return found

        def gone(*args: Any, **options: Any) -> None:
            raise ShiftlabError(f"The {self.kind} {key} is not installed here.")

        return self._record(gone, key.partition("@")[0], "gone")

    def __contains__(self, key: object) -> bool:
        return key in self._current

    def __iter__(self) -> Iterator[str]:
        # A script may add its own before the labs are imported.
        return iter(sorted(self._current, key=lambda id: bool(self._current[id].version)))

    def __len__(self) -> int:
        return len(self._current)

    @property
    def built_in(self) -> list[str]:
        """The ids that every server has. Only these may be among a setting's defaults."""
        return [id for id in self if not self[id].version]

    def place(self, id: str) -> int:
        """Where a method comes in a chart, which also decides its look."""
        if id not in self and id not in self._gone:
            self._gone.append(id)
        return [*self, *self._gone].index(id)

    def pinned(self, key: str) -> str:
        """A method's id with its version, so that edited code never meets an old model."""
        if key in self:
            return f"{key}@{self[key].version}" if self[key].version else key
        if key not in self._versions:
            raise ValueError(f"there is no {self.kind} called {key}")
        return key

    # A table annotates a setting, whose value must then be one of its ids.

    def __get_pydantic_core_schema__(self, type: Any, handler: GetCoreSchemaHandler) -> CoreSchema:
        def known(id: str) -> str:
            if id not in self:
                raise PydanticCustomError("unknown_method", "no such method")
            return id

        return core_schema.no_info_after_validator_function(known, handler(type))

    def __get_pydantic_json_schema__(
        self, schema: CoreSchema, handler: GetJsonSchemaHandler
    ) -> dict[str, Any]:
        return {**handler(schema), "enum": list(self), "x-methods": self.kind}

    __eq__, __hash__ = object.__eq__, object.__hash__


def _own_version() -> str:
    return OWN + secrets.token_hex(8)


def name_of(function: Callable[..., Any]) -> str:
    inner = getattr(function, "func", function)  # A `functools.partial` has no name.
    return str(getattr(inner, "__name__", type(inner).__name__)).strip("<>")


@contextmanager
def collecting() -> Iterator[list[Addition]]:
    """Hold back what is added during the block, so that a broken plug-in leaves nothing behind."""
    collected: list[Addition] = []
    Methods._collected = collected
    try:
        yield collected
    finally:
        Methods._collected = None


AUGMENTATIONS = Methods("augmentation", Method, returns.of_augmentation)
CLEANERS = Methods("cleaner", Method, returns.of_cleaner)
ATTACKS = Methods("attack", AttackMethod, returns.of_attack)
DEFENCES = Methods("defence", DefenceMethod, returns.of_defence)
LOSSES = Methods("loss", LossMethod, returns.of_loss)
TABLES: dict[str, Methods[Any]] = {
    table.kind: table for table in (AUGMENTATIONS, CLEANERS, ATTACKS, DEFENCES, LOSSES)
}

# The type of a setting that chooses a method.
AugmentationId = Annotated[str, AUGMENTATIONS]
CleanerId = Annotated[str, CLEANERS]
AttackId = Annotated[str, ATTACKS]
DefenceId = Annotated[str, DEFENCES]
LossId = Annotated[str, LOSSES]

# The type of a method among a trial's `Inputs`, where its id is `pinned`.
PinnedAugmentation = Annotated[str, AfterValidator(AUGMENTATIONS.pinned)]
PinnedCleaner = Annotated[str, AfterValidator(CLEANERS.pinned)]
PinnedAttack = Annotated[str, AfterValidator(ATTACKS.pinned)]
PinnedDefence = Annotated[str, AfterValidator(DEFENCES.pinned)]
PinnedLoss = Annotated[str, AfterValidator(LOSSES.pinned)]


def table_of(field: Mapping[str, Any]) -> Methods[Any] | None:
    """The table from which a setting, given by its schema, takes its value or its items."""
    return TABLES.get(field.get("items", field).get("x-methods"))
