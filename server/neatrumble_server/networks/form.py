"""A champion as JSON that people can edit. docs/networks.md describes it."""

import json
from collections.abc import Mapping, Sequence
from graphlib import CycleError, TopologicalSorter
from typing import Annotated, Any, Literal

import msgspec
import numpy as np
from msgspec import Meta, Struct, field

from neatrumble_server.bots.bot import Bot
from neatrumble_server.bots.brain import Brain, output_nodes
from neatrumble_server.bots.factory import blank_bot
from neatrumble_server.bots.fitness import with_amounts
from neatrumble_server.bots.match import trial
from neatrumble_server.bots.recipes import Recipe
from neatrumble_server.bots.skills import Skills
from neatrumble_server.bots.tactics import GATES, MAX_TACTICS_LINKS, NO_TACTICS
from neatrumble_server.neat.genes import ACTIVATIONS, LINEAR, MAX_LINKS, MAX_NODES, MAX_WEIGHT
from neatrumble_server.neat.genome import BIAS, Genome, NodeSpec, build_genome
from neatrumble_shared.dials import DIAL_NAMES
from neatrumble_shared.errors import UserError, unknown
from neatrumble_shared.layouts import MAX_MODULES, Layout, Module
from neatrumble_shared.rewards import DEFAULT_REWARDS, check_rewards
from neatrumble_shared.util.settings import as_number, converted, respelt, tidied
from neatrumble_shared.util.spelling import known
from neatrumble_shared.wire.text import name_key

VERSION = 1
MAX_CHARACTERS = 8_000_000

Name = Annotated[str, Meta(min_length=1, max_length=100)]
Share = Annotated[float, Meta(ge=0, le=1)]


class Part(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    pass


class Node(Part, frozen=True):
    name: Name
    activation: Name = "linear"
    depth: Annotated[float, Meta(gt=0, le=1)] | None = None
    plasticity: Share = 1.0
    id: Annotated[str, Meta(pattern=r"^[0-7][0-9a-fA-F]{15}\Z")] | None = None


class Link(Part, frozen=True):
    source: Name = field(name="from")
    target: Name = field(name="to")
    weight: Annotated[float, Meta(ge=-MAX_WEIGHT, le=MAX_WEIGHT)]


Nodes = Annotated[list[Node], Meta(max_length=MAX_NODES)]
Links = Annotated[list[Link], Meta(max_length=MAX_LINKS)]


class Tactics(Part, frozen=True):
    nodes: Nodes = []
    links: Annotated[list[Link], Meta(max_length=MAX_TACTICS_LINKS // 2)] = []


class Network(Part, frozen=True):
    module: Module
    nodes: Nodes = []
    links: Links = []


class Form(Part, frozen=True):
    format: Literal["neatrumble network"]
    version: int
    skills: Annotated[list[Network], Meta(min_length=1, max_length=MAX_MODULES)]
    tactics: Tactics = Tactics()
    sliders: dict[str, float] = {}
    usual: dict[str, Share] = {}  # by dial: the amount from which its slider counts


def node_names(genome: Genome) -> list[str]:
    hidden = enumerate(genome.nodes["id"][genome.first_hidden :].tolist(), start=1)
    return [BIAS, *genome.inputs, *genome.outputs, *(GATES.get(id, f"h{n}") for n, id in hidden)]


def _genes(genome: Genome) -> tuple[list[Node], list[Link]]:
    names, nodes = node_names(genome), []
    for place in range(genome.first_output, len(names)):
        id, depth, plasticity, activation = np.asarray(genome.nodes)[place].item()
        known_as = f"{id:016x}" if place >= genome.first_hidden else None
        nodes.append(Node(names[place], ACTIVATIONS[activation], depth, plasticity, known_as))
    ends = np.asarray(genome.links)[genome.links["enabled"]][
        ["target", "source", "weight"]
    ].tolist()
    return nodes, [Link(names[source], names[to], weight) for to, source, weight in sorted(ends)]


def write_form(bot: Bot) -> str:
    """With a line for each node and each link."""
    brain = bot.champion
    skills = map(Network, brain.layout.modules, *zip(*map(_genes, brain.genomes), strict=True))
    nodes, links = _genes(brain.tactics)
    tactics = Tactics([node for node in nodes if node.id], links)
    sliders = {term: x for term, x in bot.rewards.items() if x != DEFAULT_REWARDS[term]}
    dials = zip(DIAL_NAMES, bot.usual_amounts, brain.goals, strict=True)
    usual = {dial: amount for dial, amount, goal in dials if goal >= 0}
    if not bot.recipe.dials:  # they are payments, which its network has answered already
        sliders = {term: x for term, x in sliders.items() if term not in DIAL_NAMES}
    form = Form("neatrumble network", VERSION, list(skills), tactics, sliders, usual)
    return _laid_out(msgspec.to_builtins(form), "") + "\n"


def _laid_out(value: Any, indent: str) -> str:
    parts = (
        value.values()
        if isinstance(value, dict)
        else value
        if isinstance(value, list | tuple)
        else ()
    )
    if not any(isinstance(part, dict | list | tuple) for part in parts):
        return json.dumps(value)
    keys = (
        [f"{json.dumps(key)}: " for key in value] if isinstance(value, dict) else [""] * len(value)
    )
    lines = (
        f"{indent}  {key}{_laid_out(part, indent + '  ')}"
        for key, part in zip(keys, parts, strict=True)
    )
    opening, closing = "{}" if isinstance(value, dict) else "[]"
    return f"{opening}\n" + ",\n".join(lines) + f"\n{indent}{closing}"


def _folded(value: Any) -> Any:
    """Every word in the file is a name or a keyword, whose case and spaces do not count."""
    if isinstance(value, Mapping):
        return {key: _folded(part) for key, part in respelt(value, name_key).items()}
    if isinstance(value, list):
        return [*map(_folded, value)]
    return name_key(value) if isinstance(value, str) else value


def read_form(table: Mapping[str, Any]) -> Form:
    table = _folded(table)
    if (version := as_number(table.get("version")) or 0) > VERSION:
        raise UserError(f"it has version {version}, from a newer neatrumble; upgrade this one")
    return converted(tidied(table, Form, {}), Form)


def _depths(
    nodes: Mapping[str, Node], links: Sequence[tuple[str, str, float]], outputs: Sequence[str]
) -> dict[str, float]:
    """A node that has none lies deeper than all that feed it, and above all that it feeds."""
    depths = {name: node.depth for name, node in nodes.items() if node.depth}
    feeders: dict[str, set[str]] = {name: set() for name in nodes if name not in depths}
    fed: dict[str, set[str]] = {name: set() for name in nodes}
    for source, target, _ in links:
        if source in nodes:
            fed[source].add(target)
            feeders.get(target, set()).add(source)
    try:
        order = [name for name in TopologicalSorter(feeders).static_order() if name in feeders]
    except CycleError as loop:
        raise UserError(
            f"the node {loop.args[1][0]} is in a loop; give the nodes in it depths"
        ) from None
    ceilings: dict[
        str, tuple[float, int]
    ] = {}  # the depth that it must stay above, and by how many
    for name in reversed(order):
        below = [(depths[one], 0) if one in depths else ceilings[one] for one in fed[name]]
        depth = min((depth for depth, _ in below), default=1.0)
        ceilings[name] = depth, max((n + 1 for _, n in below), default=int(name not in outputs))
    for name in order:
        floor, (ceiling, steps) = (
            max((depths[one] for one in feeders[name]), default=0.0),
            ceilings[name],
        )
        if floor >= ceiling:
            raise UserError(f"the node {name} fits nowhere between its links; give it a depth")
        depths[name] = floor + (ceiling - floor) / (steps + 1) if steps else ceiling
    return depths


def genome_of(
    inputs: Sequence[str], outputs: Sequence[NodeSpec], genes: Network | Tactics
) -> Genome:
    """An output that is not listed among the nodes is as usual."""
    nodes = {node.name: node for node in genes.nodes}
    if len(nodes) < len(genes.nodes):
        raise UserError("two nodes have the same name; letter case makes no difference")
    nodes = {one.name: Node(one.name, ACTIVATIONS[one.activation]) for one in outputs} | nodes
    links = [(one.source, one.target, one.weight) for one in genes.links]
    sources, seen = {BIAS, *inputs, *nodes}, set()
    for source, target, _ in links:
        if source not in sources:
            raise unknown("start of a link", source, sorted(sources))
        if target not in nodes:
            raise unknown("end of a link", target, nodes)
        if (source, target) in seen:
            raise UserError(f"the link from {source} to {target} is given twice")
        seen.add((source, target))
    depths = _depths(nodes, links, [one.name for one in outputs])
    specs = [
        NodeSpec(
            name,
            ACTIVATIONS.index(known(f"activation of {name}", node.activation, ACTIVATIONS)),
            depths[name],
            node.plasticity,
            int(node.id, 16) if node.id else None,
        )
        for name, node in nodes.items()
    ]
    return build_genome(inputs, specs[: len(outputs)], links, specs[len(outputs) :])


def bot_of(form: Form, name: str) -> Bot:
    """The networks become its skills."""
    layout = Layout(tuple(network.module for network in form.skills))
    genomes = tuple(genome_of(n.module.inputs, output_nodes(n.module), n) for n in form.skills)
    urges = [NodeSpec(urge, LINEAR) for urge in NO_TACTICS.outputs]
    if any(node.name in NO_TACTICS.outputs for node in form.tactics.nodes):
        raise UserError("an urge cannot be listed among the nodes of the tactics")
    tactics, recipe = genome_of(NO_TACTICS.inputs, urges, form.tactics), Recipe(layout)
    usual = {known("dial", dial, DIAL_NAMES): amount for dial, amount in form.usual.items()}
    bot, tally = blank_bot(name, recipe, {}, 0), trial(Brain(layout, genomes), recipe, 0)
    bot.set_skills(Skills(layout, genomes), with_amounts(tally, usual))
    if len(tactics.links):
        bot.instil(tactics)
    bot.steer(check_rewards(form.sliders))
    return bot
