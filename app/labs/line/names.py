"""What users read for a source and a mixture. Settings, rows and summaries keep the letters.

A name is an argument for a stored sentence. `i18n.worded` turns it into text.
"""

from ...i18n import N_, Argument, _, phrase, term, worded
from ...kit.corpus import source_name
from ...kit.trial import Json
from . import mixtures
from .settings import LineSettings, Mixture
from .tasks import TOY

# Each made-up source's name, and the short form that stands in a mixture.
_TOY = {
    "A": (N_("Everyday reviews"), N_("Everyday")),
    "B": (N_("Foodie reviews"), N_("Foodie")),
    "C": (N_("Critics' reviews"), N_("Critics")),
    "D": (N_("Texted reviews"), N_("Texted")),
}
_SHARE = phrase("line.share", "{percent:g}% {source}")
_BLEND = phrase("line.blend", "{first} + {second}")


def source_term(dataset: str, source: str, *, short: bool = False) -> Argument:
    """Such as "Everyday reviews" or "Yelp". An upload's sources keep their owner's names."""
    return term(_TOY[source][short]) if dataset == TOY else source_name(dataset, source)


def mixture_term(params: LineSettings, mixture: Mixture) -> Argument:
    """Such as "90% Everyday + 10% Critics" or "100% Yelp"."""
    blend, *others = (
        _SHARE(percent=100 * mixture[s], source=source_term(params.dataset, s, short=True))
        for s in mixtures.in_order(mixture, params.train_source)
    )
    for share in others:
        blend = _BLEND(first=blend, second=share)
    return blend


def mixture_terms(params: LineSettings) -> dict[str, Argument]:
    """The name for each value of the rows' `mixture`, which also keys the summary."""
    every = [{params.train_source: 1.0}, *params.mixtures]
    return {mixtures.label(mixture, params): mixture_term(params, mixture) for mixture in every}


def source_text(dataset: str, source: str) -> str:
    return worded(source_term(dataset, source))


def mixture_texts(params: LineSettings) -> dict[str, str]:
    return {label: worded(name) for label, name in mixture_terms(params).items()}


def mixtures_text(params: LineSettings) -> str:
    return "; ".join(worded(mixture_term(params, mixture)) for mixture in params.mixtures)


def marked_texts(params: LineSettings, summary: Json) -> dict[str, str]:
    """As `mixture_texts`, but a mixture that holds the test source is marked as not shifted."""
    texts, marked = mixture_texts(params), _("{mixture} (not OOD)")
    return texts | {one: marked.format(mixture=texts[one]) for one in summary["not_ood"]}
