"""What happened during a tick, for clients to show and sound."""

from neatrumble_server.arena.state import MAX_EVENTS, Arena
from neatrumble_server.compiled import inner


@inner
def announce(
    arena: Arena, kind: int, seat: int, other: int, weapon: int, x: float, y: float
) -> None:
    """Record an event. Nobody reads a headless arena's, so they stop at the limit."""
    world = arena.worlds[0]
    if world.events < MAX_EVENTS:
        event = arena.events[world.events]
        event.kind, event.seat, event.other, event.weapon = kind, seat, other, weapon
        event.x, event.y = x, y
        world.events += 1
