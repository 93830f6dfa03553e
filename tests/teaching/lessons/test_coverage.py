"""Which runs are prepared for a lesson or a link, in what order and at what cost."""

import cProfile

import pytest

from shiftlab.engine.requests.request import resolved, run_id
from shiftlab.labs.registry import LABS
from shiftlab.teaching.lessons.shared_link import SharedLink
from shiftlab.teaching.lessons.store import BUILT_IN, built_in_source
from shiftlab.teaching.publishing.coverage import (
    DEFAULT_MINUTES,
    MAX_RUNS,
    lesson_coverage,
    link_coverage,
)
from tests.labs.compute import NO_DATASETS
from tests.teaching.lessons.sample import read


def of_lesson(lesson, minutes=DEFAULT_MINUTES):
    return lesson_coverage("id", {"en": lesson}, minutes, LABS, NO_DATASETS)


def of_link(url, minutes=DEFAULT_MINUTES):
    return link_coverage(SharedLink.read(url, LABS, NO_DATASETS), minutes)


def work(point):
    return sum(point.work.values())


def values(coverage, *names):
    return [tuple(point.params[name] for name in names) for point in coverage.points]


@pytest.mark.parametrize("id", BUILT_IN)
def test_a_built_in_lessons_coverage_is_every_run_of_its_controls_in_either_language(id):
    coverage = of_lesson(read(built_in_source(id, "en")))
    reachable = {
        run_id(lab, resolved(lab, settings, NO_DATASETS).params)
        for step in read(built_in_source(id, "zh")).steps
        for settings in step.reachable_settings()
        for lab in [LABS[step.experiment]]
    }
    assert {point.run for point in coverage.points} == reachable
    assert coverage.combinations == len(coverage.points) == len(reachable)


def test_every_steps_own_run_is_taken_however_little_time_there_is():
    coverage = of_lesson(read(), minutes=1e-6)
    assert values(coverage, "sizes") == [([20],), ([20, 320],)]
    assert [point.steps for point in coverage.points] == [[0, 2], [1]]
    assert coverage.combinations == 3


def test_a_model_that_two_runs_share_is_paid_for_once():
    few, both, many = map(work, of_lesson(read()).points)
    assert many < min(few, both)


def test_one_gesture_comes_before_two_and_a_short_slide_before_a_long_one():
    coverage = of_link("/lab/sample-size?train_shift=0&view.controls=train_shift,dataset")
    found = values(coverage, "dataset", "train_shift")
    assert found[0] == ("seven_segment", 0)
    assert found[1][0] == "handwritten"
    assert found[2:5] == [("seven_segment", shift) for shift in (1, 2, 3)]
    assert coverage.combinations == len(found) == len(set(found))


def test_a_coverage_that_is_too_large_is_cut_at_its_time_or_at_the_most_runs():
    short = of_link("/lab/adversarial?methods=pgd&view.controls=epsilon", minutes=1)
    assert 60 - 2 * work(short.points[-1]) < sum(map(work, short.points)) <= 60
    distances = [round(abs(epsilon - 0.15), 9) for (epsilon,) in values(short, "epsilon")]
    assert distances == sorted(distances)
    assert short.combinations == 51

    many = of_link("/lab/sample-size?steps=10", minutes=60)
    assert len(many.points) == MAX_RUNS < many.combinations


def test_a_control_resets_the_settings_that_depend_on_it_as_the_page_does():
    coverage = of_link("/lab/adversarial?methods=standard&epsilon=0.3&view.controls=dataset")
    assert values(coverage, "dataset", "epsilon")[:3] == [
        ("handwritten", 0.3),
        ("toy_reviews", 0.8),
        ("moons", 0.35),
    ]


def test_a_link_without_controls_is_its_own_run_with_its_pin_and_sweep():
    coverage = of_link("/lab/sample-size?view.controls=&view.pin=seed%3D2&view.sweep=seed=0,5")
    assert values(coverage, "seed") == [(0,), (2,), (5,)]
    assert coverage.combinations == 3


def test_a_control_starts_no_download_that_the_link_does_not_need():
    coverage = of_link("/lab/line?view.controls=dataset")
    assert values(coverage, "dataset") == [("toy_reviews",)]
    assert coverage.combinations == 2


def test_a_links_grid_is_prepared_with_it():
    coverage = of_link("/lab/sample-size?view.controls=&view.grid=seed=0,5&view.by=hidden=4,32")
    assert values(coverage, "seed", "hidden") == [(0, 32), (0, 4), (5, 4), (5, 32)]


def test_the_search_from_a_link_plans_each_run_once_and_resolves_it_a_few_times(monkeypatch):
    monkeypatch.setattr("shiftlab.teaching.publishing.coverage.MAX_RUNS", 120)
    link = SharedLink.read("/lab/line?repeats=1", LABS, NO_DATASETS)
    with cProfile.Profile() as profile:
        runs = len(link_coverage(link, 60).points)
    calls = {entry.code: entry.callcount for entry in profile.getstats()}
    assert runs == 120
    assert calls[link.experiment.training.plan.__code__] < 1.5 * runs
    assert calls[resolved.__code__] < 8 * runs
