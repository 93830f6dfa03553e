"""Which column plays which role, judging by its heading or by the user's choice."""

import re
import unicodedata
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from ....i18n import phrase
from ...duplicates import folded
from ...tables import MAX_COLUMNS, MAX_NAME, ROLES, Kind
from .cells import clean, column_list, excerpt, number, shortened
from .notes import Unreadable

_ACCURACY = "(acc|accuracy|top1|score|准确率|精度)"
# Each role has patterns, from the surest to the loosest. A pattern must match a whole
# heading, in the form that `words` gives it.
NAMES = {
    "text_column": (
        "text|文本",
        "texts|reviews?|sentences?|comments?|content|message|tweet|body|评论|内容|评论内容|句子|正文",
        ".* text|text (?!id|length).*",
    ),
    "label_column": (
        "label|标签",
        "labels|class|sentiment|polarity|target|category|类别|分类|情感",
        ".* label|label .*",
    ),
    "source_column": (
        "source|来源",
        "sources|domain|site|website|dataset|corpus|origin|platform|领域|平台|网站|数据集",
        ".* source|source .*|genre|split",
    ),
    "prediction_column": (
        "prediction|预测",
        "predictions|preds?|predicted|y ?(pred|hat)|pred(icted)? (label|class)|预测(值|结果|标签)",
        "(.* )?(pred|prediction|predicted)( .*)?",
    ),
    "name_column": (
        "model|模型",
        "name|model ?name|模型名称?|名称",
        "models|method|system|network|architecture|algorithm|方法",
    ),
    "id_column": (
        f"id ?{_ACCURACY}( .*)?|{_ACCURACY} id|.*分布内.*|(.* )?in ?(distribution|domain)( .*)?",
        "id|iid",
        "(.* )?(i?id|clean)( .*)?",
    ),
    "ood_column": (
        rf"ood ?{_ACCURACY}( .*)?|{_ACCURACY} ood|.*分布外.*"
        r"|(.* )?out of (dist|domain)\w*( .*)?",
        "ood",
        "(.* )?(ood|shift|shifted)( .*)?",
    ),
    "group_column": (
        "group|组|分组|组别",
        "family|type|category|kind|training data|类型|类别",
        ".* (group|family|type)",
    ),
    "test_set_column": (
        "(test|eval|evaluation|target) ?(set|data ?set|data|domain)( name)?|测试集",
        "(data ?set|benchmark|task)(s| name)?|数据集|任务",
        "(?!.*train).* (data ?set|benchmark|task)( name)?",
        "test|split|subset|domain|corruption|condition|distribution|shift|language|lang",
    ),
}

NO_SUCH_COLUMN = phrase(
    "upload.no_such_column", "The file has no column called “{name}”. Its columns are: {columns}."
)
SAME_COLUMN = phrase(
    "upload.same_column", "The column “{name}” was chosen twice. Each role needs its own column."
)


def words(name: str) -> str:
    """Turns "ID_accuracy (%)" into "id accuracy"."""
    return " ".join(re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", name).casefold()))


def ends_in_id(column: str) -> bool:
    """Whether a heading is like "id", "batch_id" or "userId", as those of identifiers are."""
    return re.search(r"\bid$", words(column)) is not None or column.endswith(("Id", "编号"))


def best_named(role: str, columns: Sequence[str], loosely: bool = True) -> list[str]:
    """Returns the columns whose headings suit `role` best. Several mean that this is ambiguous."""
    for pattern in NAMES[role] if loosely else NAMES[role][:-1]:
        # The (2) of a repeated name makes it no less likely.
        if found := [c for c in columns if re.fullmatch(pattern, words(_unnumbered(c)))]:
            return found
    return []


def _unnumbered(column: str) -> str:
    return re.sub(r" \(\d+\)$", "", column)


@dataclass(frozen=True)
class ColumnChoices:
    """The kind of table, and the columns that the user chose. An empty group_column means none."""

    kind: Kind
    chosen: Mapping[str, str]

    def roles_named_in(self, cells: Sequence[str]) -> int:
        """Counts the roles that a row would fill if it were the header."""
        names = [clean(cell) for cell in cells[:MAX_COLUMNS] if 0 < len(cell) <= MAX_NAME]
        names = [name for name in names if number(name) is None]
        present = set(map(folded, names))
        return sum(
            folded(self.chosen.get(role, "")) in present - {""} or bool(best_named(role, names))
            for role in ROLES[self.kind]
        )

    def names_any(self, columns: Sequence[str]) -> bool:
        return bool({folded(shortened(c)) for c in self.chosen.values()} & {*map(folded, columns)})

    def roles(
        self, columns: Sequence[str], taken: Collection[str | None] = ()
    ) -> dict[str, str | None]:
        """Returns the user's choices, spelt as the file spells them. None may be `taken`."""
        spelling = {folded(name): name for name in columns}
        roles: dict[str, str | None] = {}
        for role, name in self.chosen.items():
            column = spelling.get(folded(shortened(name)))
            if name and column is None:
                message = NO_SUCH_COLUMN(name=excerpt(name), columns=column_list(columns))
                raise Unreadable(message, settings=[role])
            if column and (column in roles.values() or column in taken):
                raise Unreadable(SAME_COLUMN(name=column), settings=[role])
            roles[role] = column
        return roles
