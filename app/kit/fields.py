"""Declaring settings. Forms, validation, links, OpenAPI and the CLI all derive from these."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, field_validator

from ..data.tables import MAX_NAME, Kind
from ..i18n import N_

MAX_ITEMS = 24


def setting(
    default: Any,
    label: str,
    help: str,
    *,
    main: bool = False,
    group: str | None = None,
    costly: bool = False,
    labels: Mapping[str, str] | None = None,
    resets: Sequence[str] = (),
    own: bool = False,
    step: float | None = None,
    scale: Literal["log", "percent"] | None = None,
    upload: Kind | Sequence[Kind] | None = None,
    widget: Literal["pixels", "text"] | None = None,
    **limits: Any,
) -> Any:
    """One setting. Mark `label`, `help`, `group` and the values of `labels` with ``N_``.

    main: shown beside the chart (five at most); the others go under their `group`'s heading.
    costly: raises the cost of a run, so it is named when a run is too costly.
    labels: what each value of a ``Literal`` is called.
    resets: settings whose values mean something else once this one changes, so that the page
        returns them to their defaults. It keeps every other value that is still allowed.
    own: describes something of the visitor's own, so it stays when they ask another question.
    step, scale: how a number's slider moves and reads.
    upload: the value may also be the id of an uploaded table of this kind, or of these kinds.
    widget: for a probe's input, an 8x8 drawing grid or a free text box.
    limits: Pydantic's ``ge``, ``le``, ``min_length`` and ``max_length``. Bound every value.
    """
    kinds = [upload] if isinstance(upload, str) else list(upload or ())
    hints = {
        "main": main,
        "group": group,
        "costly": costly,
        "labels": labels,
        "resets": list(resets),
        "own": own,
        "step": step,
        "scale": scale,
        "upload": kinds and kinds[0],
        "uploads": kinds,
        "widget": widget,
    }
    extra: dict[str, Any] = {f"x-{name}": hint for name, hint in hints.items() if hint}
    if isinstance(default, list) and widget is None:
        extra["uniqueItems"] = True
    return Field(default, title=label, description=help, json_schema_extra=extra, **limits)


def share(default: float, label: str, help: str, **more: Any) -> Any:
    """A number that is shown as a percentage."""
    more = {"step": 0.01, "ge": 0, "le": 1, **more}
    return setting(default, label, help, scale="percent", **more)


def count(default: int, label: str, help: str, *, ge: int = 1, **more: Any) -> Any:
    """A whole number with which the cost of a run grows."""
    return setting(default, label, help, costly=True, ge=ge, **more)


def several(default: list[Any], label: str, help: str, **more: Any) -> Any:
    """A list whose every item adds models to a run. A list of `labels` may hold them all."""
    more.setdefault("max_length", len(more["labels"]) if "labels" in more else MAX_ITEMS)
    return setting(default, label, help, costly=True, min_length=1, **more)


def source_setting(role: Literal["train", "test"], default: str, **hints: Any) -> Any:
    """The source of a table that is trained on, or the one that is tested on."""
    label, help = N_("Test on"), N_("The source of the out-of-distribution (OOD) test.")
    if role == "train":
        label = N_("Train on")
        help = N_("The source of the training data and of the in-distribution (ID) test.")
    return setting(default, label, help, max_length=MAX_NAME, **hints)


def label_noise_setting(group: str) -> Any:
    help = N_("The share of reviews with the wrong label, in the tests too.")
    return share(0.03, N_("Flipped labels"), help, group=group, le=0.5)


def learning_rate_setting(default: float, group: str) -> Any:
    help = N_(
        "Adam's first rate, which then falls to zero. Too high a rate makes training diverge."
    )
    return setting(default, N_("Learning rate"), help, group=group, scale="log", ge=0.0001, le=100)


class Settings(BaseModel):
    """Fields hold plain JSON values (nest with ``TypedDict``), since stored settings are read back
    without validation.
    """

    model_config = ConfigDict(extra="forbid", strict=True, frozen=True, allow_inf_nan=False)

    @field_validator("*")
    @classmethod
    def _no_repeated_items(cls, value: Any, info: Any) -> Any:
        hints = cls.model_fields[info.field_name].json_schema_extra
        unique = isinstance(hints, dict) and hints.get("uniqueItems")
        if unique and any(item in value[:i] for i, item in enumerate(value)):
            raise ValueError("repeated item")
        return value

    def with_defaults(self, **defaults: Any) -> Self:
        """Replace the declared default of each of these that the user did not set."""
        unset = {name: v for name, v in defaults.items() if name not in self.model_fields_set}
        return self.model_copy(update=unset)


CHANCE = N_("Chance")


def repeats_setting(default: int) -> Any:
    help = N_("Each repeat draws its own data and weights. More repeats give tighter intervals.")
    return count(default, N_("Repeats"), help, group=CHANCE, le=20)


class TrainingSettings(Settings):
    repeats: int = repeats_setting(3)
    seed: int = setting(
        0,
        N_("Seed"),
        N_("Another seed gives another draw of everything that is random."),
        group=CHANCE,
        ge=0,
        le=2**32 - 1,
    )
