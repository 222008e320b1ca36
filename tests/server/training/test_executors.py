import multiprocessing
import os
import time

import pytest

from neatrumble_server.training.executors import open_executor
from neatrumble_shared.errors import UserError


@pytest.mark.timeout(60)
def test_a_dead_worker_is_named_in_one_line():
    with pytest.raises(UserError, match="worker process died"), open_executor(2) as executor:
        executor.submit(time.sleep, 10_000)
        fatal = executor.submit(os._exit, 1)
        executor.submit(int)  # the pool watches a new worker only from its next event on
        fatal.result()


def test_an_interruption_does_not_wait_for_long_tasks():
    before = set(multiprocessing.active_children())
    with pytest.raises(KeyboardInterrupt), open_executor(2) as executor:
        endless = executor.submit(time.sleep, 10_000)
        executor.submit(int).result()
        assert endless.running()
        raise KeyboardInterrupt
    assert set(multiprocessing.active_children()) <= before
