"""Making a bot ready for a lesson. It gains senses and links, and fights exactly as before."""

from collections.abc import Callable
from functools import cache

import numpy as np
from msgspec.structs import replace

from neatrumble_server.bots.archive import ArchiveEntry, filed, holder
from neatrumble_server.bots.bot import ActorCritic, Bot
from neatrumble_server.bots.brain import Genomes, output_nodes
from neatrumble_server.bots.first_links import with_first_links
from neatrumble_server.bots.recipes import modernised
from neatrumble_server.neat.crossover import cross
from neatrumble_server.neat.genes import LINEAR, MAX_NODES
from neatrumble_server.neat.genome import BIAS, Genome, NodeSpec, build_genome, extended
from neatrumble_server.neat.network import Network
from neatrumble_server.neat.widening import widened
from neatrumble_server.rng import draw_seed
from neatrumble_shared.layouts import BASIC_SENSORS, MAX_INPUTS, RICH_SENSORS, Layout, Module
from neatrumble_shared.rules import RULES_VERSION
from neatrumble_shared.sensors import DIAL_SENSORS

_CRITIC_HIDDEN = 32
_ROOMY = MAX_NODES - 16  # a champion may have a few more nodes than any member
_USUAL_INPUT, _USUAL_OUTPUT = 0.3, 1.2


def make_ready(bot: Bot, senses: tuple[str, ...] = ()) -> None:
    """Modules that have all the default senses also gain `senses`."""
    if bot.rules_version == 1:
        modernise(bot)
    if bot.recipe.practises:
        gain_senses(bot, lambda module: senses * ({*BASIC_SENSORS} <= {*module.sensors}))
    if bot.recipe.refinement.share > 0 and not bot.actor_critics:
        _prepare_refinement(bot)


def modernise(bot: Bot) -> None:
    """A module that had all the default senses gets today's. A designed one keeps its own."""
    bot.recipe, bot.rules_version = modernised(bot.recipe), RULES_VERSION
    for scored, points in zip(bot.populations, bot.points, strict=True):
        scored.shrink(bot.recipe.breeding, points)
    if bot.recipe.practises:
        _add_sensors(bot, lambda module: RICH_SENSORS * ({*BASIC_SENSORS} <= {*module.sensors}))


def gain_senses(bot: Bot, wanted: Callable[[Module], tuple[str, ...]]) -> None:
    before, hidden = bot.recipe.layout, bot.recipe.refinement.hidden
    senses = [name for m in before.modules for name in wanted(m) if name not in m.sensors]
    if senses:
        _add_sensors(bot, wanted)
    if bot.recipe.layout == before:
        return
    seed, quiet = draw_seed(bot.rng), (*senses, *DIAL_SENSORS)

    def linked(genome: Genome, module: Module) -> Genome:
        genome = with_first_links(extended(genome, module.inputs))
        return widened(genome, hidden, seed, quiet, ["hold"]) if bot.actor_critics else genome

    _change_genomes(bot, linked)
    bot.actor_critics = tuple(
        ActorCritic(
            linked(actor, module),
            widened(extended(critic, module.inputs), _CRITIC_HIDDEN, seed, quiet),
        )
        for (actor, critic), module in zip(
            bot.actor_critics, bot.recipe.layout.modules, strict=False
        )
    )


def _prepare_refinement(bot: Bot) -> None:
    settings, seed = bot.recipe.refinement, draw_seed(bot.rng)
    if settings.makes_dials:
        _keep_few_champions(bot)
        _add_sensors(bot, lambda module: DIAL_SENSORS, safety=True)
        _change_genomes(bot, lambda genome, _: with_first_links(genome))
    # The safety answers the dials alone. A fighter has no use for a second trigger.
    _change_genomes(bot, lambda g, _: widened(g, settings.hidden, seed, DIAL_SENSORS, ["hold"]))
    entry = bot.best_entry()
    # A random founder may fire backward, and no gradient leads from there to firing ahead. The
    # average of many leans no way.
    members = (scored.population.genomes for scored in bot.populations)
    actors = entry.genomes if entry else [cross(first, rest, True, 0) for first, *rest in members]
    rng = np.random.default_rng(seed)
    actors = [_tempered(*pair, rng) for pair in zip(actors, bot.recipe.layout.modules, strict=True)]
    bot.actor_critics = tuple(ActorCritic(actor, blank_critic(actor, seed + 1)) for actor in actors)


def _keep_few_champions(bot: Bot) -> None:
    """An older save has dozens, which are about to grow large. Dials make most of them needless."""
    kept: tuple[ArchiveEntry, ...] = ()
    present = bot.best_entry()
    for entry in bot.archive:
        if entry.rewards == bot.without_dials(entry.rewards):
            kept = filed(kept, entry)
    if present and holder(kept, payments := bot.without_dials(bot.rewards)) is None:
        kept = filed(kept, present._replace(rewards=payments))
    bot.archive = kept


def _tempered(genome: Genome, module: Module, rng: np.random.Generator) -> Genome:
    """Scale down what feeds a control that evolution has driven far past its range.

    The control hardly changes, but noise can move it again, and without that nothing is learned.
    """
    network, links = Network(genome), genome.copy_links()
    sensed = np.array([name not in DIAL_SENSORS for name in (BIAS, *genome.inputs)])
    outputs = np.array(
        [network(rng.normal(0, _USUAL_INPUT, len(genome.inputs)) * sensed[1:]) for _ in range(64)]
    )
    undialled = ~np.isin(links["source"], np.flatnonzero(~sensed))
    for control in module.controls:
        places = np.flatnonzero([name.partition(".")[0] == control for name in genome.outputs])
        size = np.linalg.norm(outputs[:, places], axis=1).mean()
        if module.decoder == "stick" and size > 2 * _USUAL_OUTPUT:
            feeding = np.isin(links["target"], genome.first_output + places) & undialled
            links["weight"][feeding] *= _USUAL_OUTPUT / size
    return Genome(genome.inputs, genome.outputs, genome.nodes, links)


def blank_critic(actor: Genome, seed: int) -> Genome:
    blank = build_genome(actor.inputs, [NodeSpec("value", LINEAR)], ())
    return widened(blank, _CRITIC_HIDDEN, seed, DIAL_SENSORS)


def _add_sensors(
    bot: Bot, wanted: Callable[[Module], tuple[str, ...]], *, safety: bool = False
) -> None:
    """A module that has no room for them all gets none."""
    modules = []
    for module, scored in zip(bot.recipe.layout.modules, bot.populations, strict=True):
        sensors = tuple(dict.fromkeys((*module.sensors, *wanted(module))))
        nodes = max(len(genome.nodes) for genome in scored.population.genomes)
        fits = len(sensors) <= MAX_INPUTS and nodes + len(sensors) - len(module.sensors) < _ROOMY
        modules.append(
            replace(module, sensors=sensors, safety=module.safety or safety) if fits else module
        )
    bot.recipe = replace(bot.recipe, layout=Layout(tuple(modules)))
    _change_genomes(
        bot, lambda genome, module: extended(genome, module.inputs, output_nodes(module))
    )
    bot.steer({})


def _change_genomes(bot: Bot, change: Callable[[Genome, Module], Genome]) -> None:
    modules, changed = bot.recipe.layout.modules, cache(change)

    def brain(genomes: Genomes) -> Genomes:
        return tuple(map(changed, genomes, modules))

    for scored, module in zip(bot.populations, modules, strict=True):
        scored.population.genomes = [changed(g, module) for g in scored.population.genomes]
    bot.archive = tuple(entry._replace(genomes=brain(entry.genomes)) for entry in bot.archive)
    bot.past_champions = tuple(map(brain, bot.past_champions))
    bot.habits = bot.habits._replace(genomes=brain(bot.habits.genomes))
