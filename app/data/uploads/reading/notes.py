"""What the user is told about a file: why it cannot be used, what is unclear, what was left out."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from ....i18n import Message, phrase, term
from ...tables import FileShape
from .cells import RowName
from .questions import Question

NAMED_ROWS = 10

LEFT_OUT_ONE = phrase("upload.left_out_one", "Row {row} was left out: {reason}.")
LEFT_OUT = phrase("upload.left_out", "{count:,} rows were left out: {reason}. Rows {rows}.")


class Unreadable(Exception):
    """The file cannot be used.

    messages: sentences that say why, to be read in order.
    settings: the query parameters that could mend it, or else "file".
    status: the HTTP status.
    """

    def __init__(
        self, *messages: Message, settings: Sequence[str] = ("file",), status: int = 422
    ) -> None:
        super().__init__(*messages)
        self.messages = list(messages)
        self.settings = list(settings)
        self.status = status


def row_list(rows: Sequence[RowName]) -> str:
    more = ", …" if len(rows) > NAMED_ROWS else ""
    return ", ".join(map(str, rows[:NAMED_ROWS])) + more


class Notes:
    """The questions and warnings about one file. Rows are numbered as in a spreadsheet.

    shape: what has been found out about the file's shape.
    """

    def __init__(self) -> None:
        self._messages: list[Message] = []
        self._left_out: dict[str, list[RowName]] = defaultdict(list)
        self.shape = FileShape(
            format=None,
            files=[],
            sheets=[],
            sheet=None,
            header=True,
            columns=[],
            joined={},
            shifts=[],
            shift=None,
        )
        self.questions: dict[str, Question] = {}

    def ask(self, setting: str, message: Message, candidates: Sequence[str]) -> str:
        """Records an open question, and returns its likeliest answer, which is the first."""
        self.questions[setting] = Question(setting, message, list(candidates))
        return candidates[0]

    def add(self, message: Message) -> None:
        self._messages.append(message)

    def leave_out(self, row: RowName, reason: str) -> None:
        """Records that a row was dropped. `reason` is a clause that is marked with ``N_``."""
        self._left_out[reason].append(row)

    def left_out(self, reason: str) -> list[RowName]:
        return self._left_out.get(reason, [])

    def omissions(self) -> Iterator[Message]:
        for reason, rows in self._left_out.items():
            if len(rows) == 1:
                yield LEFT_OUT_ONE(row=rows[0], reason=term(reason))
            else:
                yield LEFT_OUT(count=len(rows), reason=term(reason), rows=row_list(rows))

    def warnings(self) -> list[Message]:
        return [*self._messages, *self.omissions()]
