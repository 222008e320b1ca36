"""One tick of the arena, once the pilots have set their controls."""

from neatrumble_server.arena.bodies import collide_bodies, move_bodies
from neatrumble_server.arena.rounds import judge_round
from neatrumble_server.arena.shots import fly_shots
from neatrumble_server.arena.spawning import tend_powerup, tend_ships
from neatrumble_server.arena.state import Arena
from neatrumble_server.arena.weapons import fire_weapons
from neatrumble_server.compiled import lean_kernel


@lean_kernel
def tick(arena: Arena) -> None:
    tend_ships(arena)
    fire_weapons(arena)
    move_bodies(arena)
    collide_bodies(arena)
    fly_shots(arena)
    tend_powerup(arena)
    judge_round(arena)
    arena.worlds[0].tick += 1
