"""The goals of the lesson `methods` hold on a class's seed. A browser test has the lesson's own."""

import pytest

from tests.teaching.lessons.exercises import EXERCISES, PART_WAY, WRONG, Solving, solution


@pytest.mark.parametrize("kind", EXERCISES)
def test_the_solution_earns_all_a_weaker_method_half_and_the_starter_or_a_slip_nothing(http, kind):
    solving = Solving(http, "methods", EXERCISES[kind], seed=2718)
    codes = solution(kind), solution(kind, PART_WAY), solving.starter, solution(kind, WRONG)
    assert [solving.credit(code) for code in codes] == [1, 0.5, 0, 0]
    if kind != "attack":  # The harness itself says what is wrong with an attack.
        assert solving.check(solving.entry(codes[-1])).json()["reason"]
    assert solving.picture()["mistakes"] == []
