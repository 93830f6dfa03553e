"""A shared link, written out as one step of a lesson's file."""

import re
from collections.abc import Mapping
from itertools import product
from typing import Any
from urllib.parse import parse_qsl

from ..data.datasets import Datasets
from ..errors import SettingsError
from ..i18n import _
from ..labkit.experiment import Experiment
from ..labs import links
from .mistakes import Mistake
from .reading.file import MAX_TITLE
from .reading.outline import Line
from .reading.settings import MAX_CONTROLS, Link, read_link, usual_stops


def step_source(url: str, experiments: Mapping[str, Experiment[Any]], datasets: Datasets) -> str:
    """The link's title, question, controls and guess carry over from its ``view.*`` options."""
    try:
        link = read_link(Line(1, url), experiments, datasets)
        controls = _control_lines(link, options := view_options(url))
    except Mistake as mistake:
        raise SettingsError({"url": mistake.reason}) from None
    title = options.get("title") or _(link.experiment.question)
    text = options.get("question") or _("Say here what students should look for.")
    guess = asks_guess(options)
    block = [f"link: /lab/{link.experiment.id}?{links.write(link.given)}".rstrip("?"), *controls]
    if guess:
        block.append("number: score = headline")
    parts = [f"## {' '.join(title.split())[:MAX_TITLE]}", as_text(text)]
    parts.append("\n".join(["```step", *block, "```"]))
    if guess:
        prompt = _("What accuracy do you expect?")
        parts += [f"### {prompt} `guess score`", _("It is {score}. Say here why.")]
    return "\n\n".join(parts) + "\n"


def view_options(url: str) -> dict[str, str]:
    pairs = parse_qsl(url.partition("#")[0].partition("?")[2], keep_blank_values=True)
    return {name.removeprefix("view."): text for name, text in pairs if name.startswith("view.")}


def asks_guess(options: Mapping[str, str]) -> bool:
    return options.get("guess", "0").lower() not in ("0", "false")


def _control_lines(link: Link, options: Mapping[str, str]) -> list[str]:
    return [
        line
        for name, values in link_controls(link, options).items()
        for line in [f"control: {name}", *(f"stop: {links.to_text(value)}" for value in values)]
    ]


def link_controls(link: Link, options: Mapping[str, str]) -> dict[str, list[Any]]:
    """The first of the link's controls that have several values to offer, and suit each other."""
    start = link.planned(1)
    main = [name for name, field in link.fields.items() if field.get("x-main")]
    wanted = dict.fromkeys(options["controls"].split(",")) if "controls" in options else main
    controls: dict[str, list[Any]] = {}
    for name in wanted:
        if name in link.fields and name not in start.resolved.unused:
            values = [stop.value for stop in usual_stops(name, link, start)]
            if len(values) > 1 and _suit_each_other(link, controls | {name: values}):
                controls[name] = values
        if len(controls) == MAX_CONTROLS:
            break
    return controls


def _suit_each_other(link: Link, controls: Mapping[str, list[Any]]) -> bool:
    every = (dict(zip(controls, each, strict=True)) for each in product(*controls.values()))
    return link.refusal(every) is None


def as_text(words: str) -> str:
    """One paragraph in which nothing is taken for Markdown or for a number."""
    return re.sub(r"([\\`*_{<\[&]|^[#>~=+-])", r"\\\1", " ".join(words.split()))
