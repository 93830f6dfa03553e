import asyncio

import pytest

from shiftlab.web.http.traffic import Traffic


async def nothing(scope, receive, send):
    pass


@pytest.mark.anyio
@pytest.mark.parametrize(
    ("path", "is_visitor"),
    [("/api/v1/runs/1", True), ("/api/v1/preparations/1", False), ("/healthz", False)],
)
async def test_background_work_pauses_only_after_a_visitors_request(path, is_visitor):
    traffic = Traffic()
    await traffic.watch(nothing)({"path": path}, None, None)
    passing = asyncio.create_task(traffic.give_way())
    await asyncio.sleep(0)
    assert passing.done() != is_visitor
    passing.cancel()
