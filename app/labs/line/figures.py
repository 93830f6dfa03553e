"""The charts of `line`."""

from collections import Counter
from collections.abc import Sequence
from math import log2

from ...i18n import _
from ...labkit.charts import GREY, Chart, Style, axis, error_bars, figure, of_rows, plain, style
from ...labkit.experiment import Result
from ...labkit.on_the_line import (
    dots,
    in_points,
    marker,
    points_axis,
    robustness_chart,
    rounded,
    rows_axis,
    scatter,
    shortened,
)
from ...labkit.spread import estimate, grouped, over_repeats
from ...labkit.trial import Json, Row
from ...ml.line_fit import Axis
from . import mixtures
from .groups import baseline, by_mixture, configurations, mean
from .samples import TOY
from .settings import MODEL_NAMES, MODELS, LineSettings

LineResult = Result[LineSettings]


def figures(result: LineResult) -> list[Chart]:
    charts = (chart(result) for chart in (_scatter, _robustness, _coverage, _gains, _words))
    return [chart for chart in charts if chart]


def _source(params: LineSettings, source: str) -> str:
    return shortened([params.named(source)], 20)[0]


def _mixture_looks(params: LineSettings) -> dict[str, Style]:
    """Hollow, to set them apart from the models that make the line. The unmixed one is grey."""
    alone = {params.train_source: 1.0}
    looks = {mixtures.label(alone, params): Style(GREY, "circle-open")}
    for index, mixture in enumerate(m for m in params.mixtures if m != alone):
        look = style(len(MODELS) + index)
        symbol = "square" if look.symbol in ("x", "cross") else look.symbol
        looks[mixtures.label(mixture, params)] = Style(look.colour, f"{symbol}-open", look.dash)
    return looks


def _series(result: LineResult) -> list[tuple[str, Style, list[Row]]]:
    """Each kind of model, then each mixture; a row carries its `index` in the run."""
    rows = [{**row, "index": index} for index, row in enumerate(result.rows)]
    models, looks = grouped(baseline(rows), "model"), _mixture_looks(result.params)
    mixed, names = by_mixture(rows), _mixture_names(result.params)
    return [
        *((_(MODEL_NAMES[m]), style(i), models[m]) for i, m in enumerate(MODELS) if m in models),
        *((names[name], look, mixed[name]) for name, look in looks.items() if name in mixed),
    ]


def _mixture_names(params: LineSettings) -> dict[str, str]:
    labels = [mixtures.label(mixture, params) for mixture in params.mixtures]
    return dict(zip(labels, shortened([*map(mixtures.spelt_out, labels)], 32), strict=True))


def _scatter(result: LineResult) -> Chart:
    params, scale = result.params, Axis(result.params.scale, result.details["margin"])
    traces = []
    for name, look, rows in _series(result):
        points = configurations(rows)
        trace: Json = {
            "type": "scatter",
            "mode": "markers",
            "name": name,
            "marker": marker(look, [round(6.5 + 0.7 * log2(p[0]["n_train"]), 1) for p in points]),
            "text": [_hover(point) for point in points],
            "hovertemplate": "%{text}<extra></extra>",
            **of_rows([point[0]["index"] for point in points]),
        }
        for side, column in ("x", "id_accuracy"), ("y", "ood_accuracy"):
            trace[side] = rounded(scale.position([mean(point, column) for point in points]))
            # On the axis's own scale, where an interval cannot run past 100%.
            spreads = [estimate(rounded(scale.position([r[column] for r in p]))) for p in points]
            known = [spread for spread in spreads if spread]
            trace[f"error_{side}"] = error_bars(
                known, look.tint(0.25), share=params.scale == "linear"
            )
        traces.append(trace)
    titles = (
        _("Accuracy on {source} (ID)").format(source=_source(params, params.train_source)),
        _("Accuracy on {source} (OOD)").format(source=_source(params, params.test_source)),
    )
    level = result.summary["ceiling"]
    guides = [] if level is None else [(_("Ceiling"), level)]
    captions = [
        _(
            "Each mark is one model, averaged over repeats; larger marks had more data. Filled "
            "marks make the line, and hollow ones are the mixtures. Bars and band are 95% "
            "intervals. Click a mark to see that model's mistakes."
        )
    ]
    if params.dataset == TOY:
        sources = _(
            "The sources are restaurant reviews: A uses common adjectives, B adds new ones, C has "
            "them all, and D is A reworded."
        )
        captions.insert(0, sources)
    return Chart(
        "scatter",
        _("Accuracy at home and under the shift"),
        scatter(scale, result.summary, result.details, traces, titles, guides),
        " ".join(captions),
        axes=params.scale,
    )


def _hover(repeats: Sequence[Row]) -> str:
    first = repeats[0]
    lines = [
        f"<b>{_(MODEL_NAMES[first['model']])}</b>",
        _("{count:,} texts of {mixture}").format(
            count=first["n_train"], mixture=plain(first["mixture"][:80])
        ),
        _("ID {id:.1%}, OOD {ood:.1%}").format(
            id=mean(repeats, "id_accuracy"), ood=mean(repeats, "ood_accuracy")
        ),
    ]
    if first["effective_robustness"] is not None:
        points = 100 * mean(repeats, "effective_robustness")
        lines.append(_("{points:+z.1f} points from the line").format(points=points))
    return "<br>".join(lines)


def _robustness(result: LineResult) -> Chart | None:
    traces = [
        dots(name, look, {name: value}, showlegend=False)
        for name, look, rows in _series(result)
        if (value := over_repeats(rows, "effective_robustness"))
    ]
    title = _("Effective robustness by model and by mixture")
    return robustness_chart(title, traces) if traces else None


def _coverage(result: LineResult) -> Chart | None:
    """Along the source that is mixed into the training source most often."""
    params = result.params
    added = [set(mixture) - {params.train_source} for mixture in params.mixtures]
    often = Counter(source for sources in added if len(sources) == 1 for source in sources)
    if not often:
        return None
    [(source, _times)] = often.most_common(1)
    shares = {
        mixtures.label(mixture, params): mixture.get(source, 0)
        for mixture, sources in zip(params.mixtures, added, strict=True)
        if sources <= {source}
    }
    rows = [row for row in result.rows if not row["baseline"] and row["mixture"] in shares]
    traces = []
    for size, sized in sorted(grouped(rows, "n_train").items()):
        means = {
            shares[name]: in_points(value)
            for name, group in grouped(sized, "mixture").items()
            if (value := over_repeats(group, "effective_robustness"))
        }
        means, look = dict(sorted(means.items())), style(params.mixture_sizes.index(size))
        traces.append(
            {
                "type": "scatter",
                "mode": "lines+markers",
                "name": _("{count:,} texts").format(count=size),
                "x": list(means),
                "y": [round(value.mean, 2) for value in means.values()],
                "error_y": error_bars(list(means.values()), look.colour),
                "line": look.line(),
                "marker": look.marker(),
                "hovertemplate": "%{x:.0%}: %{y:+.1f}<extra>%{fullData.name}</extra>",
            }
        )
    if not any(len(trace["x"]) > 1 for trace in traces):
        return None
    share = _("Share of {source} in training").format(source=_source(params, source))
    return Chart(
        "coverage",
        _("How much of {source} does it take?").format(source=params.named(source)),
        figure(
            traces,
            axis(share, percent=True, zeroline=False),
            points_axis(_("Points above the line")),
            showlegend=True,
        ),
        _("Effective robustness as the share grows. Along a curve, the total stays the same."),
        axes=source,
    )


def _gains(result: LineResult) -> Chart | None:
    params, traces = result.params, []
    alone, names = params.named(params.train_source), _mixture_names(params)
    for column, source, look in (
        ("ood_gain", params.test_source, style(1)),
        ("id_gain", params.train_source, style(0)),
    ):
        gains = {
            names[name]: value
            for name, rows in by_mixture(result.rows).items()
            if name != alone and (value := over_repeats(rows, column))
        }
        name = _("Tested on {source}").format(source=_source(params, source))
        traces.append(dots(name, look, gains))
    if not traces[0]["x"]:
        return None
    return Chart(
        "gains",
        _("The raw gain from each mixture"),
        figure(
            traces,
            points_axis(_("Change in accuracy (points)")),
            rows_axis(),
            height=190 + 36 * len(traces[0]["x"]),
        ),
        _(
            "Against the same model trained on as many texts of {source} alone. A fall in ID "
            "accuracy also raises effective robustness, but helps nobody."
        ).format(source=alone),
    )


def _words(result: LineResult) -> Chart | None:
    params, words = result.params, result.details["words"]
    if not words["names"]:
        return None
    traces = [
        {
            "type": "bar",
            "orientation": "h",
            "name": name.format(source=_source(params, counted["source"])),
            "x": rounded(counted["shares"]),
            "y": shortened(words["names"]),
            "marker": {
                "color": style(index).colour,
                "pattern": {"shape": "/" * index, "fillmode": "overlay"},
            },
            "hovertemplate": "%{y}: %{x:.1%}<extra>%{fullData.name}</extra>",
        }
        for index, (counted, name) in enumerate(
            zip(words["sources"], [_("{source} (training)"), _("{source} (test)")], strict=False)
        )
    ]
    if params.dataset == TOY:
        caption = _(
            "A good and a bad adjective share each row. The last six rows are the new words, which "
            "A and D never use."
        )
    else:
        caption = _("The words that say most about the label in either source.")
    return Chart(
        "words",
        _("What shifted: the words that carry the label"),
        figure(
            traces,
            axis(_("Share of texts with the word"), percent=True),
            rows_axis(),
            barmode="group",
            height=170 + 26 * len(words["names"]),
        ),
        caption,
        axes=params.dataset,
    )
