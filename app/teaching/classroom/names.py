"""What students are called, and the words that they type."""

import re
import unicodedata
from collections.abc import Iterable, Sequence

from ...i18n import N_, _
from .records import Ask, Student

ANIMALS = (
    N_("Otter"), N_("Falcon"), N_("Panda"), N_("Lynx"), N_("Dolphin"), N_("Heron"),
    N_("Koala"), N_("Tiger"), N_("Penguin"), N_("Gazelle"), N_("Owl"), N_("Seal"),
    N_("Fox"), N_("Swan"), N_("Hedgehog"), N_("Whale"), N_("Zebra"),
)  # fmt: skip
# Control characters, lone surrogates, the marks that would reverse the text after a name, and the
# unseen ones that come with pasted text. The joiners stay, since emoji and Persian need them.
_UNPRINTABLE = re.compile(
    "[\0-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\u202a-\u202e\u2066-\u2069"
    "\xad\u200b\u200e\u200f\u2060\u3164\ufeff]"
)


def name_of(student: Student) -> str:
    """The number in a generated name lets two people match it across languages."""
    return student.name or f"{_(ANIMALS[(student.id - 1) % len(ANIMALS)])} {student.id}"


def printable(typed: str) -> str:
    return _UNPRINTABLE.sub("", typed).strip()


def as_name(typed: str, ask: Ask) -> str:
    """A Chinese keyboard may type digits at full width, which no gradebook would match."""
    name = " ".join(printable(typed).split())
    return unicodedata.normalize("NFKC", name) if ask == "number" else name


def folded(name: str) -> str:
    """Equal for names that differ only in case, in spaces or in the width of their characters."""
    return "".join(unicodedata.normalize("NFKC", name).casefold().split())


class Names:
    """The names that a class's students have typed. No method's time grows with the class."""

    def __init__(self, students: Iterable[Student]) -> None:
        self._holders: dict[str, list[Student]] = {}
        self._last_namesake: dict[str, int] = {}
        for student in students:
            self.add(student)

    def add(self, student: Student) -> None:
        if student.name:
            self._holders.setdefault(folded(student.name), []).append(student)

    def remove(self, student: Student) -> None:
        key = folded(student.name or "")
        if others := [one for one in self._holders.pop(key, []) if one is not student]:
            self._holders[key] = others

    def holders(self, name: str) -> Sequence[Student]:
        return self._holders.get(folded(name), ())

    def unused(self, name: str) -> str:
        """The name itself, or for a namesake the name with a number."""
        found, key = name, folded(name)
        while self.holders(found):
            self._last_namesake[key] = self._last_namesake.get(key, 1) + 1
            found = f"{name} ({self._last_namesake[key]})"
        return found
