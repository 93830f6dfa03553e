from unittest.mock import AsyncMock, Mock

import pytest

from shiftlab.data.content import WITH_MODEL
from shiftlab.engine.workers import local_pool
from shiftlab.engine.workers.worker import Call

pytestmark = pytest.mark.anyio


async def test_the_pretrained_model_stays_in_one_worker_while_that_is_enough(monkeypatch):
    def worker(*_setup):
        return Mock(call=AsyncMock(return_value=("done", object())))

    monkeypatch.setattr(local_pool, "WorkerProcess", worker)
    pool = local_pool.LocalPool(3)
    served = [await pool.run(Call(print, (), name), None, 60) for name in [WITH_MODEL, None] * 3]
    assert served == served[:2] * 3
    assert served[0] is not served[1]
