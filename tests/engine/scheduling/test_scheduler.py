import asyncio

import pytest

from shiftlab.engine.runs import run as run_module
from shiftlab.engine.runs import service
from shiftlab.engine.runs.execution import MIN_UPDATE_SECONDS
from shiftlab.engine.scheduling import fair_queue
from shiftlab.engine.scheduling.jobs import BACKGROUND, class_client
from shiftlab.errors import Refusal
from tests.engine.rigged import log, rigged

pytestmark = pytest.mark.anyio


def acts(name, count):
    return [f"ok:{name}{n}" for n in range(count)]


async def test_repeat_zero_of_everything_trains_first_and_rows_stay_in_plan_order(tmp_path):
    async with rigged(tmp_path) as rig:
        run = await rig.run("ok:a", "ok:b", repeats=2)
    assert [entry[:2] for entry in log(tmp_path)] == [
        ["ok:a", "0"], ["ok:b", "0"], ["ok:a", "1"], ["ok:b", "1"],
    ]  # fmt: skip
    assert [(row["act"], row["repeat"]) for row in run.analysis.rows] == [
        ("ok:a", 0), ("ok:a", 1), ("ok:b", 0), ("ok:b", 1),
    ]  # fmt: skip


async def test_a_trial_in_flight_is_shared_between_runs(tmp_path):
    async with rigged(tmp_path, 2) as rig:
        first = await rig.start("gate", "ok:a")
        second = await rig.start("gate", "ok:b", client="bo")
        assert second.snapshot.cached == 1
        rig.open_gate()
        assert [(await rig.end(run)).status for run in (first, second)] == ["done", "done"]
    assert sorted(rig.started) == ["gate", "ok:a", "ok:b"]


async def test_a_crowd_with_overlapping_runs_trains_each_model_once(tmp_path):
    async with rigged(tmp_path, 2) as rig:
        models = acts("m", 40)
        runs = [rig.run(*models[n % 30 : n % 30 + 11], client=f"c{n}") for n in range(90)]
        assert {run.status for run in await asyncio.gather(*runs)} == {"done"}
    assert sorted(rig.started) == sorted(models)


async def test_a_free_worker_goes_to_the_client_with_the_fewest_running(tmp_path):
    async with rigged(tmp_path, 2) as rig:
        large = await rig.start("hang", "gate", *acts("large", 5))
        small = await rig.start(*acts("small", 3), client="bo")
        rig.open_gate()
        await rig.end(small)
        assert rig.started[2:5] == acts("small", 3)
        assert not large.snapshot.ended


async def test_on_one_worker_a_newcomer_passes_a_client_that_has_had_its_turn(
    tmp_path, monkeypatch
):
    monkeypatch.setattr(fair_queue, "TIME_SLICE_SECONDS", 0.2)
    async with rigged(tmp_path) as rig:
        large = await rig.start("gate", *acts("large", 5))
        await rig.start("ok:small", client="bo")
        await asyncio.sleep(0.3)  # the first trial uses up a time slice
        rig.open_gate()
        await rig.end(large)
    assert rig.started[:2] == ["gate", "ok:small"]


async def test_a_crowd_is_told_its_places_and_served_in_order(tmp_path):
    async with rigged(tmp_path) as rig:
        await rig.start("gate")
        waiting = [await rig.start(f"ok:{n}", client=f"c{n}") for n in range(4)]
        assert [(r.status, r.snapshot.position) for r in waiting] == [
            ("queued", place) for place in (1, 2, 3, 4)
        ]
        rig.open_gate()
        assert (await rig.end(waiting[-1])).position is None
    assert rig.started == ["gate", "ok:0", "ok:1", "ok:2", "ok:3"]


async def test_warming_up_yields_to_visitors(tmp_path):
    async with rigged(tmp_path) as rig:
        warming = await rig.start("gate", *acts("warm", 3), client=BACKGROUND)
        await rig.start(*acts("visitor", 3))
        rig.open_gate()
        await rig.end(warming)
    assert rig.started == ["gate", *acts("visitor", 3), *acts("warm", 3)]


async def test_work_stops_only_when_nobody_wants_it(tmp_path):
    async with rigged(tmp_path) as rig:
        run = await rig.start("gate", "ok:dropped")
        assert await rig.start("gate", "ok:dropped", client="bo") is run
        for client in ("ann", "ann", "a stranger"):
            rig.runs.unsubscribe(run, client)
        assert not run.snapshot.ended
        rig.runs.unsubscribe(run, "bo")
        assert run.status == "cancelled"
        rig.open_gate()
        await rig.run("ok:later")
        assert rig.started == ["gate", "ok:later"]

        again = await rig.run("gate", "ok:dropped")
        assert (again.id, again.status, again.cached) == (run.id, "done", 1)


async def test_cancelling_a_run_keeps_the_trials_that_another_needs(tmp_path):
    async with rigged(tmp_path) as rig:
        dropped = await rig.start("gate", "ok:shared", "ok:own")
        kept = await rig.start("ok:shared", client="bo")
        rig.runs.unsubscribe(dropped, "ann")
        rig.open_gate()
        assert (await rig.end(kept)).status == "done"
    assert rig.started == ["gate", "ok:shared"]


async def test_a_run_is_dropped_once_its_last_viewer_has_been_gone_a_while(tmp_path, monkeypatch):
    monkeypatch.setattr(run_module, "AFTER_REQUEST", 0)
    async with rigged(tmp_path) as rig:
        watched = await rig.start("gate")
        with watched.listening("ann", linger=0):
            forgotten = await rig.start("ok", client="bo")
            await rig.until(lambda: forgotten.status == "cancelled")
            assert not watched.snapshot.ended
        await rig.until(lambda: watched.status == "cancelled")


async def test_a_full_queue_says_when_to_retry_but_still_lets_people_join(tmp_path, monkeypatch):
    monkeypatch.setattr(service, "MAX_UNFINISHED", 3)
    monkeypatch.setattr(service, "MAX_UNFINISHED_PER_CLIENT", 2)
    async with rigged(tmp_path) as rig:
        first = await rig.start("gate:1")
        await rig.start("gate:2")
        with pytest.raises(Refusal, match="queue is full") as own_limit:
            await rig.start("gate:3")
        await rig.start("gate:3", client="bo")
        with pytest.raises(Refusal, match="queue is full"):
            await rig.start("gate:4", client="cy")
        assert (own_limit.value.status, own_limit.value.retry_after) == (429, 5)
        assert await rig.start("gate:1", client="cy") is first


async def test_partial_results_are_published_to_a_stream_while_the_run_goes_on(tmp_path):
    async with rigged(tmp_path) as rig:
        run = await rig.start("ok", "gate")
        with run.streaming("ann"):
            await rig.until(lambda: run.snapshot.analysis)
        assert (run.status, run.snapshot.done, run.snapshot.total) == ("running", 1, 2)
        assert [row["act"] for row in run.snapshot.analysis.rows] == ["ok"]


async def test_partial_results_are_analysed_only_when_someone_asks(tmp_path):
    async with rigged(tmp_path) as rig:
        run = await rig.start("ok", "gate")
        await rig.until(lambda: "gate" in rig.started)
        await asyncio.sleep(2 * MIN_UPDATE_SECONDS)
        assert run.snapshot.analysis is None
        latest = await rig.runs.latest(run)
        assert (latest.done, len(latest.analysis.rows)) == (1, 1)
        assert await rig.runs.latest(run) is latest


async def test_a_control_trains_first(tmp_path):
    async with rigged(tmp_path) as rig:
        await rig.run("ok:a", "ok:control")
    assert rig.started == ["ok:control", "ok:a"]


async def test_no_partial_result_lacks_the_control(tmp_path):
    async with rigged(tmp_path, 2) as rig:
        await rig.run("ok:a")
        run = await rig.start("ok:a", "gate:control", "hang")
        await rig.until(lambda: "gate:control" in rig.started)
        with run.streaming("ann"):
            assert (await rig.runs.latest(run)).analysis is None
            rig.open_gate()
            await rig.until(lambda: run.snapshot.analysis)
        assert [row["act"] for row in run.snapshot.analysis.rows] == ["ok:a", "gate:control"]


async def test_everyone_gets_a_first_repeat_before_anyone_gets_a_second(tmp_path):
    async with rigged(tmp_path) as rig:
        await rig.start("gate")
        runs = [await rig.start(*acts(n, 2), client=n, repeats=2, seconds=0.01) for n in "abc"]
        rig.open_gate()
        for run in runs:
            await rig.end(run)
    first, second = [[(act, r) for n in "abc" for act in acts(n, 2)] for r in "01"]
    assert [tuple(entry[:2]) for entry in log(tmp_path)[1:]] == first + second


async def test_a_costly_first_repeat_does_not_jump_the_queue(tmp_path):
    async with rigged(tmp_path) as rig:
        await rig.start("gate")
        small = await rig.start("ok:small", client="bo", repeats=2)
        await rig.start(*acts("large", 40), client="cy")
        rig.open_gate()
        await rig.end(small)
    assert rig.started[:3] == ["gate", "ok:small", "ok:small"]


async def test_the_expected_wait_counts_the_first_repeats_that_are_ahead(tmp_path):
    async with rigged(tmp_path) as rig:
        await rig.start("gate")
        runs = [await rig.start(*acts(n, 8), client=n, repeats=3, seconds=0.25) for n in "abc"]
        assert [run.snapshot.expected_seconds for run in runs] == [2, 4, 6]
        rig.open_gate()
        assert (await rig.end(runs[-1])).expected_seconds is None


async def test_a_changed_test_trains_nothing_again_even_in_a_crowd(tmp_path):
    async with rigged(tmp_path, 2) as rig:
        models = acts("m", 30)
        crowd = [rig.run(*models, client=f"c{n}", test=n, seconds=0.01) for n in range(20)]
        for n, run in enumerate(await asyncio.gather(*crowd)):
            assert [row["score"] for row in run.analysis.rows] == [len(m) + n for m in models]
        assert await rig.runs.probes.ask(run, 0, {}, "ann") == {"weight": len(models[0])}
        assert (await rig.run(*models, test=99, seconds=0.01)).cached == len(models)
    assert sorted(rig.started) == sorted(models)


async def test_short_trials_go_to_a_worker_together(tmp_path, monkeypatch):
    async with rigged(tmp_path) as rig:
        calls, send = [], rig.runs.pool.run
        monkeypatch.setattr(rig.runs.pool, "run", lambda *args: calls.append(1) or send(*args))
        assert len((await rig.run(*acts("m", 100), seconds=0.001)).analysis.rows) == 100
    assert len(calls) == 3


async def test_a_quick_run_and_a_probe_pass_long_trials_on_the_only_worker(tmp_path):
    async with rigged(tmp_path) as rig:
        await rig.start("hang:1", seconds=9)
        await rig.start("hang:2", client="bo", seconds=9)
        quick = await rig.run("ok:quick", client="cy")
        await rig.start("hang:short", client="di")
        await rig.until(lambda: "hang:short" in rig.started)
        assert await rig.runs.probes.ask(quick, 0, {}, "cy") == {"weight": 8}
        assert sorted(rig.started) == ["hang:1", "hang:short", "ok:quick"]


def member(code, name, *, is_live=False):
    return class_client(code, name, is_live=is_live)


async def test_a_homeworks_crowd_has_one_share_of_the_workers(tmp_path):
    async with rigged(tmp_path, 2) as rig:
        await rig.start("hang", client=member("crowd", "first"))
        await rig.start("gate", client="early")
        crowd = [await rig.start(f"ok:{n}", client=member("crowd", n)) for n in range(5)]
        await rig.start("ok:visitor", client="bo")
        await rig.start("ok:other-class", client=member("other", "cy"))
        rig.open_gate()
        await rig.end(crowd[-1])
    assert rig.started[2:] == ["ok:visitor", "ok:other-class", *acts("", 5)]


async def test_a_class_shares_its_turns_between_its_members(tmp_path):
    async with rigged(tmp_path, 2) as rig:
        large = await rig.start("hang", "gate", *acts("large", 3), client=member("class", "ann"))
        small = await rig.start(*acts("small", 3), client=member("class", "bo"))
        rig.open_gate()
        await rig.end(small)
        assert rig.started[2:5] == acts("small", 3)
        assert not large.snapshot.ended


async def test_a_live_class_goes_first_even_into_a_full_queue(tmp_path, monkeypatch):
    monkeypatch.setattr(service, "MAX_UNFINISHED", 3)
    async with rigged(tmp_path) as rig:
        await rig.start("gate")
        await rig.start("ok:visitor", client="bo")
        last = await rig.start("ok:homework", client=member("homework", "cy"))
        live = await rig.start("ok:live", client=member("live", "di", is_live=True), repeats=2)
        assert live.snapshot.position == 1
        rig.open_gate()
        await rig.end(last)
    assert rig.started == ["gate", "ok:live", "ok:live", "ok:visitor", "ok:homework"]


async def test_a_live_class_does_not_wait_while_others_runs_are_planned(tmp_path):
    async with rigged(tmp_path) as rig:
        async with rig.runs._planning:
            waiting = asyncio.create_task(rig.start("ok"))
            await asyncio.sleep(0)
            live = await rig.start("ok", client=member("live", "bo", is_live=True))
        assert (await waiting).id == (await rig.end(live)).id
    assert rig.started == ["ok"]


async def test_equal_large_runs_are_told_that_they_take_turns_to_the_end(tmp_path):
    async with rigged(tmp_path) as rig:
        await rig.start("hang")
        runs = [await rig.start(*acts(n, 40), client=n, seconds=0.5) for n in "abc"]
        # Each needs 20 s. Before the first ends, the others have had six turns of 3 s too.
        await rig.until(lambda: runs[0].snapshot.expected_seconds == 56)
        assert runs[-1].snapshot.expected_seconds == 60


async def test_a_page_that_has_counted_down_is_told_its_wait_again(tmp_path):
    async with rigged(tmp_path) as rig:
        await rig.start("hang")
        run = await rig.start(*acts("m", 10), client="bo", seconds=0.5)
        told = run.snapshot
        rig.runs._unfinished[run.id].told -= 60
        await rig.until(lambda: run.snapshot is not told)
        assert run.snapshot.expected_seconds == told.expected_seconds == 5


async def test_two_workers_have_one_extra_process_for_short_trials(tmp_path):
    async with rigged(tmp_path, 2) as rig:
        await rig.start("hang:1", "hang:2", seconds=9)
        runs = [await rig.start(f"hang:{name}", client=name) for name in ("bo", "cy")]
        assert [run.status for run in runs] == ["running", "queued"]
