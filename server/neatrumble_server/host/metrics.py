"""What `/metrics` tells Prometheus. It holds no names and no codes."""

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

_TICK_BUCKETS = (0.001, 0.002, 0.003, 0.004, 0.006, 0.008, 0.012, 0.016, 0.033, 0.1, 1.0)


class Metrics:
    def __init__(self) -> None:
        self.registry = CollectorRegistry()
        ProcessCollector(registry=self.registry)
        self.tick_delay = Histogram(
            "neatrumble_tick_delay_seconds",
            "From when a tick was due until its snapshots were sent",
            buckets=_TICK_BUCKETS,
            registry=self.registry,
        )
        self.skipped_ticks = self._counter("skipped_ticks", "Ticks given up after a long stall")
        self.sent_bytes = self._counter("sent_bytes", "Bytes of messages sent to clients")
        self.joins = self._counter("joins", "Connections let in")
        self.drops = self._counter("drops", "Connections refused or dropped", "cause")
        self.lessons = self._counter("lessons", "Lessons of practice taken in")
        self.lost_workers = self._counter("lost_workers", "Practice workers that died")
        self.autosaves = self._counter("autosaves", "Autosaves committed")
        self.last_autosave = self._gauge("last_autosave_timestamp_seconds", "When the last was")
        self.saving_works = self._gauge("saving_works", "0 while the library cannot be written")
        self.people = self._gauge("people", "Players and spectators who are connected")
        self.bots = self._gauge("bots", "Bots in the game")
        self.births = self._gauge("births", "Children born to the bots now in the game")
        self.practised = self._gauge("practised_arena_hours", "Practice behind those bots")
        self.strength = self._gauge("strength", "Their mean rating against the scripted pilots")
        self.worst_ratio = self._gauge("worst_ratio", "The worst match-up of any of them")
        self.tasks = self._gauge("tasks", "Tasks on the event loop")

    def _counter(self, name: str, meaning: str, *labels: str) -> Counter:
        return Counter(f"neatrumble_{name}", meaning, labels, registry=self.registry)

    def _gauge(self, name: str, meaning: str) -> Gauge:
        return Gauge(f"neatrumble_{name}", meaning, registry=self.registry)
