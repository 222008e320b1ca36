"""Making a bot ready for a lesson. It gains senses, links or skills, and flies as before."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache

import numpy as np
from msgspec import structs

from neatrumble_server.bots.bot import Bot
from neatrumble_server.bots.brain import Brain, output_nodes, senses_dials
from neatrumble_server.bots.factory import in_line
from neatrumble_server.bots.match import trial
from neatrumble_server.bots.recipes import modernised
from neatrumble_server.bots.skills import Skills
from neatrumble_server.neat.crossover import mean_of
from neatrumble_server.neat.genes import LINEAR, MAX_NODES
from neatrumble_server.neat.genome import Genome, NodeSpec, build_genome, extended, with_links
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
        bot.recipe, bot.rules_version = modernised(bot.recipe), RULES_VERSION
        senses = (*RICH_SENSORS, *senses)
        bot.rescore()
    if bot.skills and senses_dials(bot.skills.layout):
        _set_sensors(bot, lambda module: [s for s in module.sensors if s not in DIAL_SENSORS])
    if bot.recipe.practises:
        gain_senses(bot, lambda module: senses if {*BASIC_SENSORS} <= {*module.sensors} else ())


def gain_senses(bot: Bot, wanted: Callable[[Module], tuple[str, ...]]) -> None:
    """A module that has no room for them all gets none."""
    nodes = max(len(genome.nodes) for genome in bot.champion.genomes)

    def sensors(module: Module) -> list[str]:
        more = [name for name in dict.fromkeys(wanted(module)) if name not in module.sensors]
        fits = len(module.sensors) + len(more) <= MAX_INPUTS and nodes + len(more) < _ROOMY
        return [*module.sensors, *more] if fits else [*module.sensors]

    _set_sensors(bot, sensors)


def _set_sensors(bot: Bot, sensors: Callable[[Module], list[str]]) -> None:
    """Links from the new ones have weight 0. Mutation would add them too seldom to wait for."""
    before = bot.recipe.layout
    layout = Layout(
        tuple(structs.replace(m, sensors=tuple(sensors(m)) or m.sensors) for m in before.modules)
    )
    if layout == before:
        return

    @cache
    def fitted(genome: Genome, module: Module) -> Genome:
        new = [name for name in module.inputs if name not in genome.inputs]
        links = [(s, o, 0.0) for s in new for o in module.outputs if in_line(s, o) and "move" in o]
        return with_links(extended(genome, module.inputs, output_nodes(module)), links)

    if skills := bot.skills:
        critics = map(extended, skills.critics, (module.inputs for module in layout.modules))
        skills = replace(skills.changed(layout, fitted), critics=tuple(critics))
        bot.set_skills(_widened(bot, skills, before) if skills.actors else skills)
        return
    bot.recipe = structs.replace(bot.recipe, layout=layout)
    for scored, module in zip(bot.populations, layout.modules, strict=True):
        scored.population.genomes = [fitted(g, module) for g in scored.population.genomes]
    bot.archive = tuple(
        entry._replace(genomes=tuple(map(fitted, entry.genomes, layout.modules)))
        for entry in bot.archive
    )


def hand_over(bot: Bot) -> None:
    """A bot without skills takes its champion for them."""
    if not bot.skills:
        # A random founder may fire backward, and no gradient leads from there to firing ahead. The
        # average of many leans no way.
        average = tuple(mean_of(scored.population.genomes) for scored in bot.populations)
        entry = bot.best_entry()
        brain = Brain(bot.recipe.layout, entry.genomes if entry else average)
        tally = entry.tally if entry else trial(brain, bot.recipe, draw_seed(bot.rng))
        bot.set_skills(Skills(brain.layout, brain.genomes), tally)


def with_actors(bot: Bot) -> Skills:
    """The bot's skills, with all that PPO needs."""
    assert bot.skills is not None
    if bot.skills.actors:
        return bot.skills
    skills, rng = bot.skills, np.random.default_rng(draw_seed(bot.rng))
    skills = skills.changed(skills.layout, lambda genome, module: _rescaled(genome, module, rng))
    critics = tuple(blank_critic(genome, draw_seed(rng)) for genome in skills.genomes)
    return _widened(bot, replace(skills, actors=skills.genomes, critics=critics), skills.layout)


def _widened(bot: Bot, skills: Skills, before: Layout) -> Skills:
    """Senses that are new since `before` feed nothing yet."""
    seed, hidden = draw_seed(bot.rng), bot.recipe.refinement.hidden
    known = {name for module in before.modules for name in module.sensors}
    new = {name for module in skills.layout.modules for name in module.sensors} - known
    critics = tuple(widened(critic, _CRITIC_HIDDEN, seed, new) for critic in skills.critics)
    # A fighter has no use for a second trigger.
    skills = skills.changed(skills.layout, lambda g, _: widened(g, hidden, seed, new, ["hold"]))
    return replace(skills, critics=critics)


def _rescaled(genome: Genome, module: Module, rng: np.random.Generator) -> Genome:
    """Scale down what feeds a control that evolution has driven far past its range.

    The control hardly changes, but noise can move it again, and without that nothing is learned.
    """
    network, links = Network(genome), genome.copy_links()
    outputs = np.array(
        [network(rng.normal(0, _USUAL_INPUT, len(genome.inputs))) for _ in range(64)]
    )
    for control in module.controls:
        places = np.flatnonzero([name.partition(".")[0] == control for name in genome.outputs])
        size = np.linalg.norm(outputs[:, places], axis=1).mean()
        if module.decoder == "stick" and size > 2 * _USUAL_OUTPUT:
            feeding = np.isin(links["target"], genome.first_output + places)
            links["weight"][feeding] *= _USUAL_OUTPUT / size
    return Genome(genome.inputs, genome.outputs, genome.nodes, links)


def blank_critic(actor: Genome, seed: int) -> Genome:
    blank = build_genome(actor.inputs, [NodeSpec("value", LINEAR)], ())
    return widened(blank, _CRITIC_HIDDEN, seed)
