"""A person who flies sees no more through walls than a bot does."""

import numpy as np

from neatrumble_client.state.game_view import GameView
from neatrumble_client.state.timeline import RenderState
from neatrumble_shared.world import places


def as_seen(state: RenderState, view: GameView) -> RenderState:
    """Take out the enemies, and their shots, that walls hide from one's own living ship."""
    world, own = view.world, state.ships.get(view.own.seat) if view.own else None
    if not (world.walls and own and own.alive):
        return state
    teams = {ship.seat: ship.team for ship in view.roster.ships}
    team = teams.get(own.seat)
    friends = [own.seat, *(seat for seat in teams if team and teams[seat] == team)]
    enemies = [ship for ship in state.ships.values() if ship.alive and ship.seat not in friends]
    eye = complex(own.x, own.y)
    behind = world.hides_ships(eye, [complex(ship.x, ship.y) for ship in enemies])
    hidden = {
        ship.seat: ship._replace(alive=False)
        for ship, is_behind in zip(enemies, behind, strict=True)
        if is_behind
    }
    shown = np.isin(state.shots["owner"], friends) | ~world.blocks(eye, places(state.shots))
    return state._replace(
        ships=state.ships | hidden,
        shots=state.shots[shown],
        eye=(own.x, own.y),
        hidden=frozenset(hidden),
    )
