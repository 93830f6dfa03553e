"""What the page shows of `label-noise`."""

from ...i18n import N_, _
from ...labkit.cards import Card, Gallery
from ...labkit.charts import Chart, axis, figure, style
from ...labkit.experiment import Measure, ProbeForm, Result
from ...labkit.trial import Json, Row
from . import evidence, probe
from .evidence import TEST, scored
from .examples import filled, pixels, training_and_test
from .figures import accuracy_axis, during_training, series
from .label_noise import remedies
from .settings import LabelNoiseSettings

NAMES = {"noisy": N_("Not cleaned"), "cleaned": N_("Cleaned"), "wider": N_("Wider network")}
LOOKS = {"noisy": style(1), "cleaned": style(0), "wider": style(2)}


def _against_rate(traces: list[Json], y: str) -> Json:
    hover = {"hovertemplate": "%{x:.0%}: %{y:.1%}<extra>%{fullData.name}</extra>"}
    x = axis(_("Labels redrawn"), tickformat="~%", zeroline=False)
    return figure([trace | hover for trace in traces if trace["x"]], x, accuracy_axis(y))


def figures(result: Result[LabelNoiseSettings]) -> list[Chart]:
    rows = result.rows
    curves = [
        series(_(NAMES[name]), scored(rows, **kind), rows, "rate", TEST, LOOKS[name])
        for name, kind in remedies(result.params).items()
    ]
    charts = [
        Chart(
            "accuracy",
            _("Test accuracy against label noise"),
            _against_rate(curves, _("Test accuracy")),
            _("Only training labels are redrawn: test labels are right. Bars are 95% intervals."),
        )
    ]
    flags = [
        series(_("Precision"), rows, rows, "rate", "flag_precision", style(6)),
        series(_("Recall"), rows, rows, "rate", "flag_recall", style(4)),
    ]
    if any(trace["x"] for trace in flags):
        caption = _(
            "Precision is the share of dropped images that were mislabelled. Recall is the share "
            "of mislabelled images that were dropped."
        )
        picture = _against_rate(flags, _("Share of images"))
        charts.append(Chart("flags", _("Does cleaning drop the right images?"), picture, caption))
    runs = {
        _(NAMES[name]): (history, LOOKS[name])
        for name, history in result.details.get("history", {}).items()
    }
    caption = _(
        "With {rate:.0%} of the labels redrawn. Training accuracy, dotted, is measured against the "
        "labels as they were given, wrong ones included."
    ).format(rate=result.details.get("rate", 0))
    return charts + during_training(result.params.steps, runs, caption)


def _flagged(picture: Json) -> Card:
    caught = picture["given"] != picture["truth"]
    caption = (
        _("Judged {predicted}. Really {truth}.")
        if caught
        else _("Judged {predicted}. False alarm.")
    )
    title = _("Labelled {given}").format(**picture)
    return Card([pixels(picture)], title, caption.format(**picture), "good" if caught else "bad")


def examples(result: Result[LabelNoiseSettings]) -> list[Gallery]:
    flagged = Gallery(
        _("Images that cleaning dropped"),
        [_flagged(picture) for picture in result.details.get("flagged", [])],
        _("The first few on the noisiest labels. You see the true digit; the judges never do."),
    )
    return filled([flagged, *training_and_test(result.details)])


def _noisiest(result: Result[LabelNoiseSettings], rate: float) -> dict[str, list[Row]]:
    kinds = remedies(result.params)
    return {name: scored(result.rows, rate=rate, **kind) for name, kind in kinds.items()}


def measures(result: Result[LabelNoiseSettings]) -> list[Measure]:
    labels = {
        "noisy": _("Test accuracy with the most label noise"),
        "cleaned": _("Test accuracy with the most label noise, after cleaning"),
        "wider": _("Test accuracy with the most label noise and a wider network"),
    }
    groups = _noisiest(result, max(result.params.rates))
    return evidence.measured(*((name, labels[name], rows, TEST) for name, rows in groups.items()))


def bench(result: Result[LabelNoiseSettings]) -> ProbeForm | None:
    def name(row: Row) -> str:
        kind = next(n for n, columns in remedies(result.params).items() if scored([row], **columns))
        return _("{name}, {percent:g}% redrawn").format(
            name=_(NAMES[kind]), percent=100 * row["rate"]
        )

    groups = _noisiest(result, result.details.get("rate", 0))
    return probe.bench(result, name, [rows[0] for rows in groups.values() if rows])
