"""The host's one source of time, so that a test can put it forward."""

import time


class Clock:
    def __init__(self) -> None:
        self._start = time.perf_counter()

    def monotonic(self) -> float:
        """Seconds since the server started."""
        return time.perf_counter() - self._start

    def wall(self) -> float:
        return time.time()
