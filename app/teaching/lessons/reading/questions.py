"""A step's question: a third-level heading, and its options or levels under that.

A heading ends with its rule in backticks, and the prose under it is the reason.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from ....i18n import _
from ..lesson import (
    Choice,
    Condition,
    Goal,
    Guess,
    Level,
    Numbers,
    Numeric,
    Option,
    Question,
    deciding,
)
from ..markdown import NAME
from ..mistakes import Mistake, wrong_form
from .numbers import named, used_numbers
from .outline import Line, Section

MAX_OPTIONS, MAX_LEVELS = 6, 6

_VALUE = r"(-?\d{1,9}(?:\.\d{1,9})?)%?"
_GUESS = re.compile(rf"guess ({NAME})(?: from {_VALUE} to {_VALUE})?")
_CONDITION = re.compile(rf"({NAME}) ?([<>]=?) ?(?:({NAME})(?: ?([-+−]) ?{_VALUE})?|{_VALUE})")
_LEVEL = re.compile(r"earn (\d{1,2}) ?% when (.+)")
_DECIMAL = r"([-+]?(?:\d{1,12}(?:\.\d{1,12})?|\.\d{1,12})(?:[eE]-\d{1,2})?) ?(%?)"
_ANSWER = re.compile(rf"answer (?:({NAME})|{_DECIMAL})(?: ?(?:within|±) ?{_DECIMAL})?")
_RULES = "### … `choose` | `answer 12 within 0.5` | `guess score` | `reach score >= 80` | `write`"
_OPTION_RULES = "#### … `correct` | `when gain >= 3` | `otherwise`"
_LEVEL_RULE = "#### … `earn 50% when mine >= plain + 5`"
_CORRECT = re.compile(r"` *correct *`$", re.IGNORECASE)
_FIXED_RULE = re.compile(r"` *(correct|wrong|otherwise|when [^`]*) *`$", re.IGNORECASE)


def read_question(
    sections: Sequence[Section], numbers: Numbers, texts: Sequence[Line]
) -> Question | None:
    """`sections` stand under the step's heading, and `texts` are all else that is shown before
    the answer.
    """
    if not sections:
        return None
    head, *rest = sections
    prompt, rule = _split(head)
    for section in sections:
        is_option = (rule == "choose" or rule.startswith("reach ")) and section.level == 4
        if not is_option and (section is not head or section.level != 3):
            reason = _("A step has one question, under ###. Only its options stand under ####.")
            raise Mistake(section.heading.number, reason)
    question: Question
    if rule == "choose":
        question = Choice(prompt, _options(head, rest, numbers))
    elif rule.startswith("reach "):
        conditions = _conditions(Line(head.heading.number, rule.removeprefix("reach ")), numbers)
        reason, levels = _reason(head, numbers), _levels(rest, numbers)
        question = Goal(prompt, conditions, reason, head.heading.number, levels=levels)
    elif rule.startswith("answer"):
        question = _numeric(head, prompt, rule, numbers)
    else:
        question = _guess(head, prompt, rule, numbers)
    shown = [*texts, *(Line(one.heading.number, one.heading.text) for one in sections)]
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


def _split(section: Section, lower_rules: str = _OPTION_RULES) -> tuple[str, str]:
    """A heading's words, and its rule."""
    words, tick, rule = section.heading.text.removesuffix("`").rpartition("`")
    if not (tick and words.strip() and section.heading.text.endswith("`")):
        example = _RULES if section.level == 3 else lower_rules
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
    return Guess(prompt, target, low, high, _reason(head, numbers), line)


def _numeric(head: Section, prompt: str, rule: str, numbers: Numbers) -> Numeric:
    line, example = head.heading.number, "`answer 12.5 within 0.5` | `answer 40% within 2`"
    if not (parts := _ANSWER.fullmatch(rule.replace("−", "-"))):
        raise wrong_form(line, example)
    name, value, percent, within, within_percent = parts.groups()
    answer = named(name, line, numbers) if name else float(value)
    unit = numbers[name].unit if name else "percent" if percent else "number"
    # Of a plain number, "within 5%" might mean five or a twentieth.
    if float(within or 0) < 0 or (within_percent and unit != "percent"):
        raise wrong_form(line, example)
    used_numbers(head.prose, numbers)
    return Numeric(prompt, answer, float(within or 0), unit, head.prose.text, line)


def _options(head: Section, sections: Sequence[Section], numbers: Numbers) -> list[Option]:
    if head.prose.text:
        raise Mistake(head.prose.number, _("A choice has a reason under each option, not here."))
    is_fixed = any(_CORRECT.search(one.heading.text) for one in sections)
    if is_fixed or not any(one.heading.text.endswith("`") for one in sections):
        return _fixed_options(head, sections, numbers)
    options = []
    for section in sections:
        text, rule = _split(section)
        if rule != "otherwise" and not rule.startswith("when "):
            raise wrong_form(section.heading.number, _OPTION_RULES)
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


def _fixed_options(head: Section, sections: Sequence[Section], numbers: Numbers) -> list[Option]:
    """One is `correct`. The others need no rule, so they may end in code of their own."""
    options: list[Option] = []
    for section in sections:
        line, rule = section.heading.number, _FIXED_RULE.search(section.heading.text)
        if rule and rule[1].startswith("when "):
            raise Mistake(line, _("With a `correct` option, no other can be right by `when`."))
        if not (text := _FIXED_RULE.sub("", section.heading.text).strip()):
            raise wrong_form(line, _OPTION_RULES)
        used_numbers(section.prose, numbers)
        is_correct = bool(_CORRECT.search(section.heading.text))
        if is_correct and any(option.correct for option in options):
            raise Mistake(line, _("Only one option can be `correct`."))
        options.append(Option(text, [], section.prose.text, is_correct))
    if not 2 <= len(options) <= MAX_OPTIONS or not any(option.correct for option in options):
        reason = _(
            "A choice needs 2 to {limit} options under ####. End the right one in `correct`."
        )
        raise Mistake(head.heading.number, reason.format(limit=MAX_OPTIONS))
    return options


def _levels(sections: Sequence[Section], numbers: Numbers) -> list[Level]:
    levels: list[Level] = []
    for section in sections:
        line, (text, rule) = section.heading.number, _split(section, _LEVEL_RULE)
        if not (parts := _LEVEL.fullmatch(rule)):
            raise wrong_form(line, _LEVEL_RULE)
        if len(levels) == MAX_LEVELS:
            reason = _("A goal may have at most {limit} levels.")
            raise Mistake(line, reason.format(limit=MAX_LEVELS))
        used_numbers(section.prose, numbers)
        conditions = _conditions(Line(line, parts[2]), numbers)
        levels.append(Level(text, int(parts[1]) / 100, conditions, section.prose.text))
    return sorted(levels, key=lambda level: -level.credit)


def _conditions(line: Line, numbers: Numbers) -> list[Condition]:
    conditions = []
    for clause in line.text.split(" and "):
        if not (parts := _CONDITION.fullmatch(clause)):
            raise wrong_form(line.number, "gain >= 3 and score > 80")
        relation: Any = parts[2]
        bound = named(parts[3], line.number, numbers) if parts[3] else float(parts[6])
        offset = float(parts[5]) * (1 if parts[4] == "+" else -1) if parts[5] else 0
        conditions.append(Condition(named(parts[1], line.number, numbers), relation, bound, offset))
    return conditions


def _check_secrecy(question: Question, numbers: Numbers, texts: Sequence[Line]) -> None:
    """What a student reads before answering must not hold the numbers that settle the question."""
    shown: dict[str, int] = {}
    for text in texts:
        shown |= used_numbers(text, numbers)
    # A number under a second name is the same number.
    lines = {repr(replace(numbers[name], line=0)): line for name, line in shown.items()}
    secrets = {repr(replace(numbers[name], line=0)) for name in deciding(question)}
    if secrets and secrets <= lines.keys():
        reason = _(
            "This gives the answer away before it is asked for. Move it to the reason, or make a "
            "bar of it with “reveal”."
        )
        raise Mistake(max(lines[secret] for secret in secrets), reason)
