class FakeClock:
    """Stands still until it is put forward."""

    def __init__(self):
        self._now = 1.0

    def advance(self, seconds):
        self._now += seconds

    def monotonic(self):
        return self._now

    def wall(self):
        return 1.7e9 + self._now
