"""A lab's presets, and the headline that `benchmarks/headlines.py` expects of each."""

from benchmarks.headlines import holds
from shiftlab.kit.claims import claims
from tests.labs.compute import NO_DATASETS


def presets_of(experiment):
    """The settings of each preset by its id, with the lab's own defaults as "default"."""
    return {"default": {}} | {preset.id: preset.settings for preset in experiment.presets}


def datasets_for(settings, request):
    """Only a run on the real reviews is skipped where the public data is missing."""
    is_real = settings.get("dataset") == "real_reviews"
    return request.getfixturevalue("datasets") if is_real else NO_DATASETS


def assert_headline_holds(run, preset):
    claim = claims(run.analysis.findings)[0]
    assert holds(run.experiment.id, preset, claim), f"{claim}: {run.findings[0]}"
