"""One tick of the arena, once the pilots have set their controls."""

from neatrumble_server.arena.bodies import collide_bodies, move_bodies
from neatrumble_server.arena.rounds import judge_round, wait_between_fights
from neatrumble_server.arena.shots import fly_shots
from neatrumble_server.arena.spawning import line_up, tend_powerup, tend_ships
from neatrumble_server.arena.state import Arena
from neatrumble_server.arena.weapons import fire_weapons
from neatrumble_server.compiled import lean_kernel
from neatrumble_shared.scenarios import COUNTDOWN, FIGHT


@lean_kernel
def tick(arena: Arena) -> None:
    world = arena.worlds[0]
    if world.phase == FIGHT:
        tend_ships(arena)
        fire_weapons(arena)
        move_bodies(arena)
        collide_bodies(arena)
        fly_shots(arena)
        tend_powerup(arena)
        judge_round(arena)
    else:
        if world.phase == COUNTDOWN:
            line_up(arena)
        wait_between_fights(arena)
    world.tick += 1
