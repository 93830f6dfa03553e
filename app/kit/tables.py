"""Public data and uploads in a short lab: a table of features or of texts, by its name."""

from functools import lru_cache
from typing import Any, TypeVar

from ..data.content import Content
from ..data.datasets import Datasets
from ..data.features import Features
from ..data.public import hospitals
from ..data.tables import Texts
from ..errors import SettingsError
from ..i18n import N_, _
from .class_shares import balanced_accuracy
from .corpus import (
    REAL,
    REAL_CREDIT,
    REAL_TITLE,
    Corpus,
    checked_sources,
    fit_to_show,
    table_corpus,
    with_sources,
)
from .fields import Settings, source_setting
from .parts import Resolved
from .reasons import choice_names, no_such_table

__all__ = [
    "CREDITS", "PUBLIC_TABLES", "Datasets", "Features", "Table", "Texts",
    "about_table", "balanced_accuracy", "fit_to_show", "source_setting", "with_table",
]  # fmt: skip

S = TypeVar("S", bound=Settings)
Table = Features | Texts

HOSPITALS = "hospitals"
PUBLIC_TABLES = {HOSPITALS: N_("Heart disease in four hospitals"), REAL: REAL_TITLE}
CREDITS = {
    HOSPITALS: N_(
        "Patients examined by Andras Janosi (Budapest), William Steinbrunn (Zurich), Matthias "
        "Pfisterer (Basel) and Robert Detrano (Long Beach and Cleveland). CC BY 4.0, "
        "doi:10.24432/C52P4X."
    ),
    REAL: REAL_CREDIT,
}
_HOSPITAL_NAMES = {
    "cleveland": N_("Cleveland"),
    "hungary": N_("Hungary"),
    "switzerland": N_("Switzerland"),
    "long_beach": N_("Long Beach"),
}


@lru_cache(maxsize=1)
def decoded(content: Content) -> Table:
    """A plan's trials all read the same table, so the last one is kept."""
    return Features.decode(content) if Features.is_in(content) else Texts.decode(content)


def about_table(name: str, datasets: Datasets) -> Corpus | None:
    """What is known of a public table or an upload before it is read, or None if it is neither."""
    if name == HOSPITALS:
        labels = {source: _(label) for source, label in _HOSPITAL_NAMES.items()}
        return Corpus(_(PUBLIC_TABLES[name]), labels, hospitals.COUNTS, len(hospitals.COLUMNS))
    upload = datasets.describe(name)
    if upload is None or upload.kind != "features":
        return table_corpus(name, datasets)
    counts = {source: list(by_class.values()) for source, by_class in upload.counts.items()}
    labels = {source: source for source in counts}
    return Corpus(upload.filename, labels, counts, len(upload.features), upload.unlabelled)


def checked_table(settings: Any, datasets: Datasets) -> tuple[Corpus, dict[str, str]]:
    """The table that the setting `dataset` names, and all that setting's choices."""
    hints = type(settings).model_fields["dataset"].json_schema_extra
    titles = {name: _(label) for name, label in hints.get("x-labels", {}).items()}
    upload = datasets.describe(settings.dataset)
    is_offered = upload.kind in hints.get("x-uploads", ()) if upload else settings.dataset in titles
    if not is_offered or (table := about_table(settings.dataset, datasets)) is None:
        problem = _(
            "dataset must be one of {names}, or the id of a table of features or texts on this "
            "server. If it was one, upload the file again."
        )
        said = problem.format(names=choice_names(titles).in_api)
        raise SettingsError({"dataset": no_such_table(said)})
    return table, {**titles, settings.dataset: table.title}


def with_table(settings: S, datasets: Datasets) -> tuple[Resolved[S], Corpus]:
    """For `resolve`: fit `dataset`, `train_source` and `test_source` to a table.

    Only the test source may lack labels. A table with one source has it in both roles.
    """
    table, titles = checked_table(settings, datasets)
    labelled = checked_sources(table, fewest=1)
    bare = {name: _("{source} (no labels)").format(source=name) for name in table.unlabelled}
    params: Any = with_sources(settings, labelled | bare)
    if params.train_source in bare and "train_source" not in settings.model_fields_set:
        params = params.model_copy(update={"train_source": next(iter(labelled))})
    if params.train_source in bare:
        raise SettingsError({"train_source": _("A source without labels cannot be trained on.")})
    choices = {"dataset": titles, "train_source": labelled, "test_source": labelled | bare}
    return Resolved(params, choices), table
