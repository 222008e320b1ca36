import numpy as np

from neatrumble_client.state.timeline import Timeline
from neatrumble_shared.rules import DT
from neatrumble_shared.wire import snapshot as wire

PACE = 4  # pixels a beat


def snapshot(beat):
    """One ship in steady flight, and one event that carries the beat."""
    ship, event = np.zeros(1, wire.SHIP), np.zeros(1, wire.EVENT)
    ship["flags"], ship["x"] = wire.ALIVE, beat * PACE * wire.STEPS_PER_PIXEL
    event["x"] = beat * wire.STEPS_PER_PIXEL
    return wire.Snapshot(
        beat, beat, 1, 0, None, None, None, None, ship.tobytes(), b"", b"", event.tobytes()
    )


def play(arrivals, frames):
    timeline, places, events = Timeline(), [], []
    waiting = sorted(arrivals.items())
    for frame in range(frames):
        while waiting and waiting[0][1] <= frame:
            timeline.add(snapshot(waiting.pop(0)[0]))
        events += [event.x for event in timeline.advance(DT)]
        if state := timeline.render_state():
            places.append(state.ships[0].x)
    return np.array(places), events


def test_jittered_snapshots_give_steady_motion_and_each_event_once():
    rng = np.random.default_rng(2)
    places, events = play({beat: beat + rng.uniform(2, 6) for beat in range(0, 900, 2)}, 900)
    steps = np.diff(places[180:])
    assert steps.min() > 0.9 * PACE and steps.max() < 1.1 * PACE
    assert events == list(range(0, 2 * len(events), 2)) and len(events) > 440


def test_picture_catches_up_at_once_after_a_stall():
    arrivals = {beat: 400 if 100 < beat < 400 else beat for beat in range(0, 500, 2)}
    places, _ = play(arrivals, 402)
    assert places[390] <= 100 * PACE
    assert places[-1] > 380 * PACE


def test_a_spectator_in_a_crowd_sees_steady_motion_from_ten_snapshots_a_second():
    places, _ = play({beat: beat + 1 for beat in range(0, 1800, 6)}, 1800)
    steps = np.diff(places[180:])
    assert steps.min() > 0.9 * PACE and steps.max() < 1.1 * PACE
