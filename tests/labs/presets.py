"""A lab's presets, and the headline that `benchmarks/headlines.py` expects of each."""

from benchmarks.headlines import holds
from shiftlab.labkit.claims import claims


def presets_of(experiment):
    """The settings of each preset by its id, with the lab's own defaults as "default"."""
    return {"default": {}} | {preset.id: preset.settings for preset in experiment.presets}


def assert_headline_holds(run, preset):
    claim = claims(run.analysis.findings)[0]
    assert holds(run.experiment.id, preset, claim), f"{claim}: {run.findings[0]}"
