"""What it means when a model has several rows: test sets, versions of it, or repeats."""

import re
from collections import Counter
from collections.abc import Sequence

from ....i18n import phrase
from ...duplicates import folded
from .accuracy_roles import accuracy_columns, choose_group, choose_name, unlikeliness, whole_numbers
from .cells import column_list, excerpt, mostly_numbers
from .headings import best_named, words
from .joining import extend
from .long_table import MAX_TEST_SETS, average_rows, widen
from .table import Draft

# A heading made of these words names a measure. Any other word may name a test set.
_MEASURE = re.compile(
    r"( ?(acc|accuracy|top|score|value|result|metric|f|em|exact|match|err|error|rate|precision"
    r"|recall|auc|auroc|ece|nll|mcc|mean|avg|average|per|class|macro|micro|balanced|norm|test|eval"
    r"|at|percent|pct|\d|准确率|精度|错误率|得分))+"
)
_PLAIN_ACCURACY = re.compile(r"(test |eval )?(top ?1 ?)?(acc|accuracy|准确率)?( ?(at |top ?)?1)?")
_METRIC = re.compile("metric|measure|metric name|指标")
_VERSION = re.compile(
    r"\b(arch\w*|backbone|checkpoint|ckpt|pretrain\w*|train(ing)? data\w*|weights|variant|version"
    r"|revision|tag|size|resolution|epochs?|steps?)\b|架构|版本|检查点"
)
_SEED = re.compile(r"\b(seed|run|repeat|rep|trial|fold)\b|种子")
_CONDITION = re.compile(r"\b(severity|level|strength|eps\w*|noise)\b|程度")

WHAT_REPEATS = phrase(
    "upload.what_repeats",
    "A model has several rows that differ in {columns}. Are they different models or different "
    "test sets, or should they be averaged?",
)
WHAT_REPEATS_WIDE = phrase(
    "upload.what_repeats_wide",
    "A model has several rows that differ in {columns}. Are they different models, or should "
    "they be averaged?",
)
ONE_METRIC = phrase(
    "upload.one_metric", "Only the rows with “{metric}” in the column “{column}” were read."
)

Keys = list[tuple[str, ...]]


def one_row_each(draft: Draft, axes: Sequence[str]) -> None:
    """Finds the models' names, and leaves a row for each model with a column for each test.

    `axes` are the ID and OOD tests that the user named, which may be columns or test sets.
    """
    roles, free, files = draft.roles, draft.free(), draft.files
    if "name_column" not in roles:
        tests = best_named("test_set_column", [column for column in free if column != files])
        headed = [c for c in free if _VERSION.search(words(c)) or _METRIC.fullmatch(words(c))]
        # A harness may write a file for each model, with a row for each test set.
        others = [*headed, *best_named("group_column", free), *(tests or filter(None, [files]))]
        choose_name(draft, others)
    if "group_column" not in roles:
        choose_group(draft)
    if "test_set_column" not in roles:
        _choose_test_sets(draft, axes)
    if not roles.get("test_set_column"):
        roles.pop("accuracy_column", None)
        if _tell_apart(draft, axes):
            average_rows(draft, list(accuracy_columns(draft, _not_conditions(draft))))
        return
    if "accuracy_column" not in roles:
        measures = sorted(accuracy_columns(draft, _not_conditions(draft)), key=_rank)
        plain = list(filter(_is_plain_accuracy, measures))
        draft.choose("accuracy_column", [*plain, *measures], is_clear=len(plain or measures) == 1)
    measure = _keep_one_metric(draft) or str(roles["accuracy_column"])
    _tell_apart(draft, axes)
    widen(draft, measure)


def _keys(draft: Draft, roles: Sequence[str]) -> Keys:
    columns = filter(None, map(draft.roles.get, roles))
    return list(zip(*(map(folded, draft.raw.cells(c)) for c in columns), strict=True))


def _with(keys: Keys, draft: Draft, column: str) -> Keys:
    return [(*key, folded(cell)) for key, cell in zip(keys, draft.raw.cells(column), strict=True)]


def _count(keys: Keys) -> int:
    """Rows that have no name do not count."""
    return len({key for key in keys if key[0]})


def _conditions(draft: Draft) -> list[str]:
    """The columns that may say what a row is about, rather than how well the model did.

    Numbers do that if the models share the same few, as they share severities.
    """
    names = Counter(filter(None, draft.raw.cells(str(draft.roles["name_column"]))))
    most = min(2 * max(names.values(), default=0), names.total() / 2)

    def is_condition(column: str) -> bool:
        name = words(column)
        if not mostly_numbers(draft.raw.sample(column)) or _SEED.search(name):
            return True
        is_axis = any(best_named(role, [column]) for role in ("id_column", "ood_column"))
        if is_axis or _MEASURE.fullmatch(name) or "acc" in name:
            return False
        is_headed = _VERSION.search(name) or _CONDITION.search(name)
        return bool(is_headed) or 1 < len(set(draft.raw.cells(column)) - {""}) <= most

    return list(filter(is_condition, draft.free())) if len(names) < names.total() else []


def _not_conditions(draft: Draft) -> list[str]:
    conditions = _conditions(draft)
    return [column for column in draft.free() if column not in conditions]


def _choose_test_sets(draft: Draft, axes: Sequence[str]) -> None:
    """Leaves the role empty if each column of accuracies is a test."""
    raw, files, names = draft.raw, draft.files, _keys(draft, ["name_column"])
    conditions = _conditions(draft)
    is_told = "accuracy_column" in draft.roles
    if not (conditions or files or is_told):
        return
    measures = list(accuracy_columns(draft, [c for c in draft.free() if c not in conditions]))
    has_columns = len(measures) > 1 and not is_told
    chosen = set(map(folded, axes))
    if has_columns and (best_named("ood_column", measures) or chosen & {*map(folded, measures)}):
        return
    tests = {c: _count(_with(names, draft, c)) / max(_count(names), 1) for c in conditions}
    found = [c for c in tests if tests[c] > 1 and len(set(raw.cells(c))) <= MAX_TEST_SETS]
    found = [c for c in found if not _VERSION.search(words(c)) and not _SEED.search(words(c))]
    asked_for = [c for c in found if chosen and chosen <= set(map(folded, set(raw.cells(c))))]
    headed = asked_for or best_named("test_set_column", found) or [c for c in found if c == files]
    found = [*headed, *(c for c in found if tests[c] >= 1.5 and c not in headed)]
    if not has_columns:
        # Files that share no model are taken too, so that this is what the refusal says.
        if (found := found or [c for c in draft.free() if c == files]) or is_told:
            draft.choose("test_set_column", found, is_clear=len(headed or found) == 1)
        return
    plain = [c for c in measures if _MEASURE.fullmatch(words(c))]
    counts = [c for c in measures if c not in plain and plain and whole_numbers(raw, c)]
    only_measures = len(plain + counts) == len(measures)
    if headed or (found and only_measures):
        is_long = bool(asked_for) or len(plain) > len(measures) / 2 or only_measures
        is_clear = len(headed) == 1 and (only_measures or bool(asked_for))
        draft.choose(
            "test_set_column", [*found, ""] if is_long else ["", *found], is_clear=is_clear
        )


def _is_plain_accuracy(measure: str) -> bool:
    return bool(words(measure).strip("1 ") and _PLAIN_ACCURACY.fullmatch(words(measure)))


def _rank(measure: str) -> tuple[bool, ...]:
    return not _MEASURE.fullmatch(words(measure)), *unlikeliness(measure)


def _keep_one_metric(draft: Draft) -> str | None:
    """Some harnesses write a row for each metric too. Returns the one that is kept, if one is."""
    for column in (c for c in draft.free() if _METRIC.fullmatch(words(c))):
        cells = draft.raw.cells(column)
        metrics = list(dict.fromkeys(cells))
        if len(metrics) > 1 and len(metrics := list(filter(_is_plain_accuracy, metrics))) == 1:
            draft.notes.add(ONE_METRIC(metric=excerpt(metrics[0]), column=column))
            draft.raw = draft.raw.only([k for k, cell in enumerate(cells) if cell == metrics[0]])
        if len(metrics) == 1:
            return metrics[0]
    return None


def _tell_apart(draft: Draft, axes: Sequence[str]) -> bool:
    """Deals with the columns in which repeated rows differ. Returns whether to average the rows.

    A heading such as "checkpoint" makes models of them, unless the user chose the names. So does
    "seed", except in a long table, where it makes repeats. Any other column is asked about.
    """
    is_long, group = bool(draft.roles.get("test_set_column")), draft.roles["group_column"]
    # In a wide table, one network may well stand in two groups under one name.
    keys = _keys(draft, ["name_column", "test_set_column" if is_long else "group_column"])
    rows, named = sum(bool(key[0]) for key in keys), {*map(folded, axes)}
    if _count(keys) == rows:
        return False
    groups = [group] if group and is_long else []
    columns = [c for c in [*groups, *_conditions(draft)] if folded(c) not in named]
    names, sizes = (
        _keys(draft, ["name_column"]),
        {c: len(set(draft.raw.cells(c))) for c in columns},
    )

    def is_version(column: str) -> bool:
        """A version is found under several test sets, which the best epoch on each is not."""
        is_shared = _count(_with(keys, draft, column)) >= 1.5 * _count(_with(names, draft, column))
        is_headed = column == group or bool(_VERSION.search(words(column)))
        return is_headed and (is_shared or not is_long)

    versions = list(filter(is_version, columns))
    seeds = [column for column in columns if _SEED.search(words(column))]
    # A column with a value for almost every row, such as a path, tells any rows apart.
    asides = [c for c in columns if c not in seeds and sizes[c] > rows / 2]
    columns.sort(key=lambda c: (c not in versions, c in asides, c in seeds, sizes[c]))
    telling: list[str] = []
    for column in columns:
        if _count(keys) < rows and _count(longer := _with(keys, draft, column)) > _count(keys):
            telling, keys = [*telling, column], longer
    telling = [column for column in telling if not (is_long and column in seeds)]
    is_settled = "name_column" in draft.choices.chosen or "name_column" in draft.notes.questions
    answer = draft.options.layout.get("repeats")
    parts = [] if is_settled else [column for column in telling if column in versions + seeds]
    if not (open_ := [column for column in telling if column not in parts]) and answer:
        parts, open_ = [], parts
    if parts:
        extend(draft, "name_column", parts)
    if not open_:
        return False
    options = ["models", "test_sets", "average"] if is_long else ["models", "average"]
    if is_long and all(_CONDITION.search(words(column)) for column in open_):
        # Benchmarks of corruptions report the mean over their severities.
        options.reverse()
    elif is_long and any(
        _METRIC.fullmatch(words(c)) or best_named("test_set_column", [c]) for c in open_
    ):
        options.sort(key=lambda option: option != "test_sets")
    if (chosen := str(answer)) not in options:
        question = (WHAT_REPEATS if is_long else WHAT_REPEATS_WIDE)(columns=column_list(open_))
        chosen = draft.notes.ask("repeats", question, options)
    if chosen != "average":
        extend(draft, "name_column" if chosen == "models" else "test_set_column", open_)
    return chosen == "average"
