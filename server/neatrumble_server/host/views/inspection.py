"""What is going on inside one bot, for whoever is looking."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from neatrumble_server.arena.senses import bind_sensors, new_sensor_buffers, read_sensors
from neatrumble_server.arena.tally import PRAISE
from neatrumble_server.bots.bot import Bot
from neatrumble_server.bots.match import Match
from neatrumble_server.bots.simulation import last_thought
from neatrumble_server.host.game.game import LiveBot
from neatrumble_server.host.views.dials import bot_readings
from neatrumble_shared.layouts import Module
from neatrumble_shared.sensors import FAR_KINDS, FAR_WIDTHS, KINDS, SENSORS
from neatrumble_shared.wire.messages import (
    Anatomy,
    Curves,
    Network,
    Ranked,
    ServerMessage,
    Sighting,
    Thought,
    Thoughts,
)

_SENSING = new_sensor_buffers(1)
_MOST_LINKS = 300  # of thousands, which could neither be sent so often nor drawn


def updates(match: Match, live: LiveBot, shown: dict[str, object]) -> Iterator[ServerMessage]:
    """The messages that bring an inspector up to date. `shown` remembers what it has."""
    history = live.history
    praise = [scored.live[:, PRAISE].sum() for scored in live.bot.populations]
    runner = match.runners[live.seat]
    flying = (id(live), id(runner.handicap.champion), *runner.members, *praise)
    if shown.get("anatomy") != flying:
        shown["anatomy"] = flying
        yield _anatomy(match, live)
    if shown.get("curves") != (id(history), history.version):
        shown["curves"] = (id(history), history.version)
        yield Curves(live.name, history.points, list(history.marks))
    yield _thoughts(match, live)


def _anatomy(match: Match, live: LiveBot) -> Anatomy:
    bot, runner = live.bot, match.runners[live.seat]
    networks = []
    for index, module in enumerate(runner.brain.layout.modules):
        genome, member = runner.brain.genomes[index], None
        ranking: list[Ranked] = []
        if runner.members:
            member, ranking = runner.members[index], _ranking(bot, index)
        links = np.asarray(genome.links)[genome.links["enabled"]]
        networks.append(
            Network(
                module,
                member,
                ranking,
                genome.nodes["depth"].tolist(),
                _strongest(links, genome.first_output)[["source", "target", "weight"]].tolist(),
                len(links),
            )
        )
    return Anatomy(live.name, live.seat, bot.recipe.selection, networks)


def _ranking(bot: Bot, module: int) -> list[Ranked]:
    scored = bot.populations[module]
    ids, species = scored.population.ids, scored.population.species.tolist()
    return [
        Ranked(ids[slot], species[slot], float(scored.live[slot, PRAISE]))
        for slot in scored.ranking(bot.points[module])
    ]


def _strongest(links: NDArray[Any], first_output: int) -> NDArray[Any]:
    """Links from the inputs far outnumber the rest, and must leave room for them."""
    order = np.argsort(-np.abs(links["weight"]), kind="stable")
    from_input = links["source"][order] < first_output
    inner = order[~from_input][: _MOST_LINKS // 3]
    return links.take(np.concatenate([order[from_input][: _MOST_LINKS - len(inner)], inner]))


def _thoughts(match: Match, live: LiveBot) -> Thoughts:
    thoughts: list[Thought] = []
    sightings: dict[str, Sighting] = {}
    for index, module in enumerate(match.runners[live.seat].brain.layout.modules):
        thought = last_thought(match.buffers, live.seat, index)
        state = module.states[thought.state].name if module.states else None
        thoughts.append(Thought(thought.values.tolist(), thought.ahead, state))
        sightings |= {seen.slot: seen for seen in _sightings(match, live.seat, module)}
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
