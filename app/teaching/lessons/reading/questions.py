"""A step's question: a third-level heading, and for a choice the fourth-level ones under it.

A heading ends with its rule in backticks, and the prose under it is the reason.
"""

import re
from collections.abc import Sequence
from typing import Any

from ....i18n import _
from ..checking import compared
from ..lesson import Choice, Condition, Goal, Guess, Numbers, Option, Question
from ..markdown import NAME
from ..mistakes import Mistake, wrong_form
from .numbers import named, used_numbers
from .outline import Line, Section

MAX_OPTIONS = 6

_VALUE = r"(-?\d{1,9}(?:\.\d{1,9})?)%?"
_GUESS = re.compile(rf"guess ({NAME})(?: from {_VALUE} to {_VALUE})?")
_CONDITION = re.compile(rf"({NAME}) ?([<>]=?) ?(?:({NAME})|{_VALUE})")
_RULES = "### … `guess score` | `choose` | `reach score >= 80` | `write`"


def read_question(
    sections: Sequence[Section], numbers: Numbers, texts: Sequence[Line]
) -> Question | None:
    """`sections` stand under the step's heading, and `texts` are the step's text and caption."""
    if not sections:
        return None
    head, *rest = sections
    prompt, rule = _split(head)
    for section in sections:
        is_option = rule == "choose" and section.level == 4
        if not is_option and (section is not head or section.level != 3):
            reason = _("A step has one question, under ###. Only its options stand under ####.")
            raise Mistake(section.heading.number, reason)
    question: Question
    if rule == "choose":
        question = Choice(prompt, _options(head, rest, numbers))
    elif rule.startswith("reach "):
        conditions = _conditions(Line(head.heading.number, rule.removeprefix("reach ")), numbers)
        question = Goal(prompt, conditions, _reason(head, numbers))
    else:
        question = _guess(head, prompt, rule, numbers)
    shown = [*texts, *(Line(one.heading.number, _split(one)[0]) for one in sections)]
    _check_secrecy(question, numbers, shown)
    return question


def read_written(sections: Sequence[Section], numbers: Numbers) -> str | None:
    """The prompt, if the step's one question is to be answered in words."""
    if len(sections) != 1 or sections[0].level != 3 or _split(sections[0])[1] != "write":
        return None
    head, (prompt, _rule) = sections[0], _split(sections[0])
    if head.prose.text:
        raise Mistake(head.prose.number, _("A written answer is not checked, so it has no reason."))
    used_numbers(Line(head.heading.number, prompt), numbers)
    return prompt


def _split(section: Section) -> tuple[str, str]:
    """A heading's words, and its rule."""
    words, tick, rule = section.heading.text.removesuffix("`").rpartition("`")
    if not (tick and words.strip() and section.heading.text.endswith("`")):
        example = _RULES if section.level == 3 else "#### … `when gain >= 3` | `otherwise`"
        raise wrong_form(section.heading.number, example)
    return words.strip(), " ".join(rule.split())


def _reason(section: Section, numbers: Numbers) -> str:
    if not section.prose.text:
        raise Mistake(section.heading.number, _("Write the reason under this heading."))
    used_numbers(section.prose, numbers)
    return section.prose.text


def _guess(head: Section, prompt: str, rule: str, numbers: Numbers) -> Guess:
    line = head.heading.number
    if not (parts := _GUESS.fullmatch(rule)):
        raise wrong_form(line, _RULES)
    target = named(parts[1], line, numbers)
    low, high = float(parts[2] or 0), float(parts[3] or 100)
    if low >= high or (parts[2] is None and numbers[target].unit != "percent"):
        raise wrong_form(line, f"`guess {target} from 0 to 50`")
    return Guess(prompt, target, low, high, _reason(head, numbers))


def _options(head: Section, sections: Sequence[Section], numbers: Numbers) -> list[Option]:
    if head.prose.text:
        raise Mistake(head.prose.number, _("A choice has a reason under each option, not here."))
    options = []
    for section in sections:
        text, rule = _split(section)
        if rule != "otherwise" and not rule.startswith("when "):
            raise wrong_form(section.heading.number, "`when gain >= 3` | `otherwise`")
        when = Line(section.heading.number, rule.removeprefix("when "))
        conditions = [] if rule == "otherwise" else _conditions(when, numbers)
        options.append(Option(text, conditions, _reason(section, numbers)))
    if not 2 <= len(options) <= MAX_OPTIONS or sum(not o.conditions for o in options) != 1:
        reason = _(
            "A choice needs 2 to {limit} options. Exactly one of them ends in `otherwise`, so that "
            "every run has a right answer."
        )
        raise Mistake(head.heading.number, reason.format(limit=MAX_OPTIONS))
    return options


def _conditions(line: Line, numbers: Numbers) -> list[Condition]:
    conditions = []
    for clause in line.text.split(" and "):
        if not (parts := _CONDITION.fullmatch(clause)):
            raise wrong_form(line.number, "gain >= 3 and score > 80")
        relation: Any = parts[2]
        bound = named(parts[3], line.number, numbers) if parts[3] else float(parts[4])
        conditions.append(Condition(named(parts[1], line.number, numbers), relation, bound))
    return conditions


def _check_secrecy(question: Question, numbers: Numbers, texts: Sequence[Line]) -> None:
    """What a student reads before answering must not hold the numbers that settle the question."""
    shown: dict[str, int] = {}
    for text in texts:
        shown |= used_numbers(text, numbers)
    match question:
        case Guess():
            deciding = {question.target}
        case Choice():
            deciding = compared(c for option in question.options for c in option.conditions)
        case Goal():
            return
    if deciding <= shown.keys():
        reason = _("This gives the answer away before it is asked for. Move it to the reason.")
        raise Mistake(max(shown[name] for name in deciding), reason)
