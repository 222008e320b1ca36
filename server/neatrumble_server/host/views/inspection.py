"""What is going on inside one bot, for whoever is looking."""

import math
from collections.abc import Iterator

import numpy as np

from neatrumble_server.arena.senses import bind_sensors, new_sensor_buffers, read_sensors
from neatrumble_server.arena.tally import PRAISE
from neatrumble_server.bots.description import origins
from neatrumble_server.bots.match import Match
from neatrumble_server.bots.scored_population import ScoredPopulation
from neatrumble_server.bots.simulation import last_thoughts
from neatrumble_server.bots.tactics import sentences
from neatrumble_server.host.game.group import LiveBot
from neatrumble_server.host.views.dials import bot_readings
from neatrumble_server.host.worker.networks import describe_networks
from neatrumble_shared.layouts import Module
from neatrumble_shared.sensors import FAR_KINDS, FAR_WIDTHS, KINDS, SENSORS
from neatrumble_shared.wire.messages import (
    Anatomy,
    Curves,
    Ranked,
    ServerMessage,
    Sighting,
    Thought,
    Thoughts,
)

_SENSING = new_sensor_buffers(1)


def updates(match: Match, live: LiveBot, shown: dict[str, object]) -> Iterator[ServerMessage]:
    """The messages that bring an inspector up to date. `shown` remembers what it has."""
    history = live.history
    praise = [scored.live[:, PRAISE].sum() for scored in live.bot.populations]
    runner = match.runners[live.seat]
    ranked = (live.bot.births, *live.bot.rewards.values(), *live.bot.advice, *praise)
    flying = (id(live.bot), id(runner.handicap.skills), *runner.members, *ranked)
    if shown.get("anatomy") != flying:
        shown["anatomy"] = flying
        yield _anatomy(match, live)
    if shown.get("curves") != (id(history), history.version):
        shown["curves"] = (id(history), history.version)
        yield Curves(live.name, history.points, list(history.marks))
    yield _thoughts(match, live)


def _anatomy(match: Match, live: LiveBot) -> Anatomy:
    bot, runner = live.bot, match.runners[live.seat]
    rankings = [_ranking(scored) for scored in bot.populations]
    networks = describe_networks(
        runner.brain, runner.members, rankings, has_skills=bool(bot.skills)
    )
    radii = {module.radius for module in runner.brain.layout.modules}
    live.count_species()
    told = (
        sentences(bot.champion.tactics),
        [*live.species.values()],
        live.flying(match),
        origins(bot),
    )
    return Anatomy(live.name, live.seat, networks, sorted(radii), *told)


def _ranking(scored: ScoredPopulation) -> list[Ranked]:
    population, praise = scored.population, scored.live[:, PRAISE].tolist()
    fitness = [None if math.isnan(value) else value for value in scored.fitness().tolist()]
    ids, species = population.ids, population.species.tolist()
    return [
        Ranked(ids[s], species[s], praise[s], fitness[s], scored.parents.get(ids[s], ()))
        for s in scored.ranking()
    ]


def _thoughts(match: Match, live: LiveBot) -> Thoughts:
    modules = match.runners[live.seat].brain.layout.modules
    found = last_thoughts(match.buffers, live.seat, tactics=bool(live.bot.skills))
    states = [*[()] * (len(found) - len(modules)), *(module.states for module in modules)]
    thoughts = [
        Thought(values.tolist(), named[state].name if named else None)
        for (values, state), named in zip(found, states, strict=True)
    ]
    sightings = {seen.slot: seen for m in modules for seen in _sightings(match, live.seat, m)}
    if "ship1" in sightings:
        sightings.pop("enemy", None)  # the same ship
    behaviour, dials = match.behaviour([live.seat]), bot_readings(match, live)
    return Thoughts(live.name, thoughts, list(sightings.values()), behaviour, dials)


def _sightings(match: Match, seat: int, module: Module) -> Iterator[Sighting]:
    """Look again through the module's own sensors, but in the world's frame."""
    ship = match.arena.ships[seat]
    slots = sorted({SENSORS[name].slot for name in module.sensors if SENSORS[name].group in KINDS})
    if not (ship.alive and slots):
        return
    sensors = [f"{slot}.{feature}" for slot in slots for feature in ("seen", "x", "y")]
    values = np.zeros(len(sensors))
    bind_sensors(_SENSING, 0, sensors, "world", module.radius)
    read_sensors(match.arena, seat, _SENSING, 0, values)
    for slot, (seen, x, y) in zip(slots, values.reshape(-1, 3).tolist(), strict=True):
        if seen:
            reach = match.arena.worlds[0].width * FAR_WIDTHS if slot in FAR_KINDS else module.radius
            yield Sighting(slot, float(ship.x + x * reach), float(ship.y + y * reach))
