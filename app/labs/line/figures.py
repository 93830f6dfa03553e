"""The charts of `line`."""

from collections import Counter
from math import isclose, log2

import numpy as np

from ...i18n import _
from ...kit.callouts import points
from ...kit.charts import (
    COLOURS,
    GREY,
    SHARE,
    UNBOUNDED,
    Chart,
    Style,
    axis,
    bars,
    called_out,
    curve,
    error_bars,
    figure,
    hover,
    of_rows,
    rows_axis,
    shortened,
    style,
)
from ...kit.entries import LEAKED, Entry
from ...kit.intervals import Estimate, estimate
from ...kit.on_the_line import (
    ENTRY_LOOK,
    ID,
    OOD,
    ROBUSTNESS,
    accuracies,
    dots,
    drawn_axis,
    entry_mark,
    hover_lines,
    lift,
    marker,
    points_axis,
    robustness_chart,
    scatter,
    scatter_marks,
)
from ...kit.series import Series
from ...kit.trial import Json, rounded
from ...ml.line_fit import Axis
from . import mixtures
from .agreement import agreement_chart, estimates_chart
from .analysis import LineResult, baseline, by_mixture, configurations, mixed, pretrained
from .embedded import PRETRAINED, SHUFFLED
from .names import marked_texts, source_text
from .settings import MODEL_NAMES, WORD_MODELS, LineSettings
from .tasks import TOY

# The name, the look, the rows and the stored height of one kind of model, or of one mixture.
Group = tuple[str, Style, Series, Json | None]
_LOOKS = {model: style(index) for index, model in enumerate(WORD_MODELS)} | {
    PRETRAINED: Style(style(8).colour, "star"),
    SHUFFLED: Style(style(6).colour, "x"),
}


def figures(result: LineResult, entry: Entry | None = None) -> list[Chart]:
    params, rows = result.params, result.rows
    texts = marked_texts(params, result.summary)
    names = dict(zip(texts, shortened([*texts.values()], 56), strict=True))
    models, mixes = baseline(rows).by("model") | pretrained(params, rows), by_mixture(params, rows)
    looks = _mixture_looks(params).items()
    of_model, of_mixture = result.summary["by_model"].get, result.summary["by_mixture"].get
    kinds = ((model, look) for model, look in _LOOKS.items() if model in models)
    groups: list[Group] = [
        *((_(MODEL_NAMES[m]), look, models[m], of_model(m)) for m, look in kinds),
        *((names[m], look, mixes[m], of_mixture(m)) for m, look in looks if m in mixes),
    ]
    tests = [_source(params, params.train_source), _source(params, params.test_source)]
    charts = [estimates_chart(result, tests), agreement_chart(result, tests)]
    if params.ood_labels != "hidden":
        charts += [
            _scatter(result, groups, names, tests, entry),
            _robustness(groups, entry),
            _coverage(result),
            _gains(result, names),
        ]
    charts.append(_words(result))
    return [chart for chart in charts if chart]


def _source(params: LineSettings, source: str) -> str:
    return shortened([source_text(params.dataset, source)], 20)[0]


def _mixture_looks(params: LineSettings) -> dict[str, Style]:
    """Hollow, to set them apart from the models that make the line. The unmixed one is grey."""
    alone = {params.train_source: 1.0}
    looks = {mixtures.label(alone, params): Style(GREY, "circle-open")}
    for index, mixture in enumerate(m for m in params.mixtures if m != alone):
        look = style(len(WORD_MODELS) + index)
        symbol = "square" if look.symbol in ("x", "cross") else look.symbol
        looks[mixtures.label(mixture, params)] = Style(look.colour, f"{symbol}-open", look.dash)
    return looks


def _scatter(
    result: LineResult,
    groups: list[Group],
    names: dict[str, str],
    tests: list[str],
    entry: Entry | None,
) -> Chart:
    params, rows = result.params, result.rows
    models = [configurations(series) for _name, _look, series, _height in groups]
    means = [[(point.mean(ID), point.mean(OOD)) for point in some] for some in models]
    own = [[(entry.mean(ID), entry.mean(OOD))]] if entry else []
    scale = drawn_axis(params.scale, result.details["margin"], np.concatenate([*means, *own]))
    # The intervals are worked out on the axis's own scale, where they cannot pass 100%.
    across, up = rounded(scale.position(accuracies(rows)).T)
    within = SHARE if scale.scale == "linear" else UNBOUNDED
    traces = []
    # The kinds of model matter less than the line that they make, so they open as one series.
    usual = {"name": _("Trained on {source} alone").format(source=tests[0]), "colour": COLOURS[0]}
    for (name, look, *_rest), some, pairs in zip(groups, models, means, strict=True):
        hovers = [_hover(point, *pair, names) for point, pair in zip(some, pairs, strict=True)]
        sizes = [round(6.5 + 0.7 * log2(point.first["n_train"]), 1) for point in some]
        drawn = scatter_marks(name, scale, pairs, hovers, marker=marker(look, sizes))
        for side, positions in ("error_x", across), ("error_y", up):
            spreads = filter(None, (estimate(point.select(positions)) for point in some))
            drawn[side] = error_bars(list(spreads), look.tint(0.25), within)
        drawn |= of_rows([point.index for point in some])
        if some[0].first["baseline"]:
            drawn["meta"]["together"] = usual
        traces.append(drawn)
    if entry:
        traces.append(entry_mark(entry, scale, (min(across) + max(across)) / 2))
    level = result.summary["ceiling"]
    guides = [] if level is None else [(_("Ceiling"), level)]
    captions = [_("Each mark is one model, averaged over repeats. Larger marks had more data.")]
    if params.is_pretrained:
        captions.append(_("The pretrained models take no part in the line."))
    if entry:
        captions.append(_("The named mark is your own model, on the first repeat's tests."))
        captions += [_(LEAKED)] if entry.leaked else []
    if params.dataset == TOY:
        sources = _(
            "Everyday reviews use common adjectives, Foodie reviews add new ones, Critics' reviews "
            "use them all, and Texted reviews are Everyday ones cut short."
        )
        captions.append(sources)
    chart = scatter(
        scale, result.summary, result.details, traces, tests, " ".join(captions), guides
    )
    return called_out(chart, *_lift(result, scale))


def _lift(result: LineResult, scale: Axis) -> list[Json]:
    """The headline's gain of a mixture over its controls, or the pretrained model's height."""
    params, rows, summary = result.params, result.rows, result.summary
    said = result.headline["args"] if result.headline else {}
    if not isinstance(change := said.get("most", said.get("points")), float):
        return []
    for stored, models in (
        (summary["ood_gain"], by_mixture(params, rows)),
        (summary["by_model"], pretrained(params, rows)),
    ):
        for name, one in models.items():
            if (by := stored.get(name)) and isclose(100 * by["mean"], change, abs_tol=1e-6):
                text = points(change, ".0f" if abs(change) >= 5 else ".1f")
                return [lift(scale, one.mean(ID), one.mean(OOD), by["mean"], text)]
    return []


def _hover(repeats: Series, id: float, ood: float, names: dict[str, str]) -> list[str]:
    first = repeats.first
    above = None if first[ROBUSTNESS] is None else repeats.mean(ROBUSTNESS)
    texts = _("{count:,} texts of {mixture}")
    return [
        f"<b>{_(MODEL_NAMES[first['model']])}</b>",
        texts.format(count=first["n_train"], mixture=names[first["mixture"]]),
        *hover_lines(id, ood, above),
    ]


def _robustness(groups: list[Group], entry: Entry | None) -> Chart | None:
    traces = [
        dots(name, look, {name: Estimate(**height)}, showlegend=False, **of_rows([series.index]))
        for name, look, series, height in groups
        if height
    ]
    if entry and (own := entry.scores[ROBUSTNESS]):
        # An equal name would put it on the row of one of the run's own models.
        name = _("Your model: {name}").format(name=shortened([entry.name])[0])
        traces.append(dots(name, ENTRY_LOOK, {name: own}, showlegend=False))
    title = _("Effective robustness by model and by mixture")
    return robustness_chart(title, traces) if traces else None


def _coverage(result: LineResult) -> Chart | None:
    """Along the source that is mixed into the training source most often."""
    params = result.params
    added = [set(mixture) - {params.train_source} for mixture in params.mixtures]
    often = Counter(source for sources in added if len(sources) == 1 for source in sources)
    if not often:
        return None
    [(source, _count)] = often.most_common(1)
    shares = {
        mixtures.label(mixture, params): mixture.get(source, 0)
        for mixture, sources in zip(params.mixtures, added, strict=True)
        if sources <= {source}
    }
    traces, text = [], hover("%{x:.0%}: %{y:+.1f}")
    for size in sorted(mixed(params, result.rows).by("n_train")):
        heights = result.details["by_size"][str(size)].items()
        means = {shares[m]: Estimate(**one).in_points() for m, one in heights if m in shares}
        name, look = _("{count:,} texts").format(count=size), params.mixture_sizes.index(size)
        traces.append(curve(name, means, style(look), UNBOUNDED, **text))
    if not any(len(drawn["x"]) > 1 for drawn in traces):
        return None
    share = _("Share of {source} in training").format(source=_source(params, source))
    x, y = axis(share, SHARE, zeroline=False), points_axis(_("Points above the line"))
    return Chart(
        "coverage",
        _("How much of {source} does it take?").format(source=source_text(params.dataset, source)),
        figure(traces, x, y, showlegend=True),
        _("Effective robustness as the share grows. Along a curve, the total stays the same."),
        axes=source,
    )


def _gains(result: LineResult, names: dict[str, str]) -> Chart | None:
    params = result.params
    alone, traces = params.named(params.train_source), []
    for column, source, look in (
        ("ood_gain", params.test_source, style(1)),
        ("id_gain", params.train_source, style(0)),
    ):
        gains = {
            names[name]: Estimate(**gain)
            for name, gain in result.summary[column].items()
            if name != alone
        }
        name = _("Tested on {source}").format(source=_source(params, source))
        traces.append(dots(name, look, gains))
    if not traces[0]["x"]:
        return None
    x = points_axis(_("Change in accuracy (points)"))
    return Chart(
        "gains",
        _("The raw gain from each mixture"),
        figure(traces, x, rows_axis(dtick=1), height=190 + 36 * len(traces[0]["x"])),
        _(
            "Against the same model trained on as many texts of {source} alone. Where the line "
            "rises, a fall in ID accuracy also raises effective robustness, but helps nobody."
        ).format(source=source_text(params.dataset, params.train_source)),
    )


def _words(result: LineResult) -> Chart | None:
    params, words = result.params, result.details["words"]
    if not words["names"]:
        return None
    roles = (_("{source} (training)"), style(0), ""), (_("{source} (test)"), style(1), "/")
    traces = [
        bars(
            role.format(source=_source(params, counted["source"])),
            shortened(words["names"]),
            rounded(counted["shares"]),
            look.colour,
            hatch,
        )
        for counted, (role, look, hatch) in zip(words["sources"], roles, strict=False)
    ]
    if params.dataset == TOY:
        caption = _(
            "A good and a bad adjective share each row. The last six rows are the new words, which "
            "Everyday and Texted reviews never use."
        )
    elif params.ood_labels == "hidden":
        caption = _("The words that say most about the label in the training source.")
    else:
        caption = _("The words that say most about the label in either source.")
    x, y = axis(_("Share of texts with the word"), SHARE), rows_axis(dtick=1)
    picture = figure(traces, x, y, barmode="group", height=170 + 26 * len(words["names"]))
    title = _("What shifted: the words that carry the label")
    return Chart("words", title, picture, caption, axes=params.dataset)
