"""Mutation: a parent and a seed in, a child out. The parent is never changed."""

import math
from functools import lru_cache

import numpy as np

from neatrumble_server.compiled import Ints, Record, Table, inner, lean_kernel, table
from neatrumble_server.neat.genes import (
    ACTIVATIONS,
    MAX_LINKS,
    MAX_NODES,
    RELU,
    Link,
    Node,
    innovation,
)
from neatrumble_server.neat.genome import Genome
from neatrumble_server.neat.settings import Mutation
from neatrumble_server.rng import below, between, normal, scramble, uniform

_TRIES = 12
NO_LINK, BIAS_LINK, ANY_LINK = range(3)
_ANY_LINKS = np.zeros(0, np.int64)


class _Odds(Record):
    """`Mutation`, as a kernel reads it."""

    weights: float
    weight_share: float
    decay: float
    redraw: float
    least_nudge: float
    most_nudge: float
    relative_nudge: float
    new_weight: float
    weight_limit: float
    rescale: float
    add_link: float
    new_links: int
    add_node: float
    toggle_link: float
    remove_link: float
    remove_node: float
    recurrent: float
    node_limit: int
    link_limit: int
    hidden: int


@lru_cache(maxsize=64)
def _odds(mutation: Mutation) -> Table[_Odds]:
    odds = table(_Odds, 1)
    for name in mutation.__struct_fields__:
        value = getattr(mutation, name)
        odds[name][0] = ACTIVATIONS.index(value) if name == "hidden" else value
    return odds


@lru_cache(maxsize=64)
def _families(outputs: tuple[str, ...]) -> Ints:
    """Outputs whose names agree up to a dot, such as a stick's two axes, are rescaled together."""
    prefixes = [name.partition(".")[0] for name in outputs]
    return np.array([prefixes.index(prefix) for prefix in prefixes])


def mutate(parent: Genome, mutation: Mutation, seed: int, scope: Ints | None = None) -> Genome:
    """`scope` says for each output what may change: by default, `ANY_LINK`."""
    room = len(parent.links) + 2 + mutation.new_links
    nodes, links = table(Node, len(parent.nodes) + 1), table(Link, room)
    node_count, link_count = _mutate(
        parent.nodes,
        parent.links,
        nodes,
        links,
        parent.first_output,
        _families(parent.outputs),
        _ANY_LINKS if scope is None else scope,
        _odds(mutation),
        np.array([seed]),
    )
    return Genome(parent.inputs, parent.outputs, nodes[:node_count], links[:link_count])


@lean_kernel
def _mutate(
    parent_nodes: Table[Node],
    parent_links: Table[Link],
    nodes: Table[Node],
    links: Table[Link],
    first_output: int,
    families: Ints,
    scope: Ints,
    settings: Table[_Odds],
    rng: Ints,
) -> tuple[int, int]:
    """Write the child into arrays with room to grow. Return how much of each it fills."""
    odds = settings[0]
    node_count, link_count = len(parent_nodes), len(parent_links)
    first_hidden = first_output + len(families)
    evolved = 0
    for index in range(node_count):
        nodes[index] = parent_nodes[index]
        evolved += index >= first_hidden and nodes[index].plasticity == 1
    for index in range(link_count):
        links[index] = parent_links[index]
    if uniform(rng) < odds.weights:
        _mutate_weights(nodes, links[:link_count], first_output, scope, odds, rng)
    if uniform(rng) < odds.rescale:
        _rescale(nodes, links[:link_count], first_output, families, odds, rng)
    if link_count and uniform(rng) < odds.toggle_link:
        link = links[below(rng, link_count)]
        link.enabled ^= uniform(rng) < nodes[link.target].plasticity
    if link_count and uniform(rng) < odds.remove_link:
        link_count = _remove_link(nodes, links[:link_count], rng)
    if evolved and uniform(rng) < odds.remove_node:
        node = first_hidden + below(rng, node_count - first_hidden)
        if nodes[node].plasticity == 1:
            link_count = _remove_node(nodes[:node_count], links[:link_count], node)
            node_count -= 1
    room = 1 - link_count / odds.link_limit if link_count + 2 + odds.new_links <= MAX_LINKS else 0.0
    for _ in range(odds.new_links):
        if uniform(rng) < odds.add_link * room:
            link_count = _add_link(
                nodes[:node_count], links, link_count, first_output, scope, odds, rng
            )
    may_grow = link_count > 0 and room > 0 and node_count < MAX_NODES
    wants_node = uniform(rng) < odds.add_node * (1 - evolved / odds.node_limit)
    if (
        may_grow
        and wants_node
        and _split_link(nodes, node_count, links, link_count, first_output, scope, odds, rng)
    ):
        node_count += 1
        link_count += 2
    return node_count, link_count


@inner
def _scope(scope: Ints, output: int) -> int:
    return int(scope[output]) if output < len(scope) else ANY_LINK


@inner
def _limited(weight: float, before: float, odds: _Odds) -> float:
    """A weight that was built beyond the limit may stay there, but go no further."""
    limit = max(odds.weight_limit, abs(before))
    return min(max(weight, -limit), limit)


@inner
def _mutate_weights(
    nodes: Table[Node], links: Table[Link], first_output: int, scope: Ints, odds: _Odds, rng: Ints
) -> None:
    nudge = math.exp(between(rng, math.log(odds.least_nudge), math.log(odds.most_nudge)))
    for index in range(len(links)):
        link = links[index]
        plasticity = nodes[link.target].plasticity
        if (
            uniform(rng) >= odds.weight_share
            or _scope(scope, link.target - first_output) == NO_LINK
        ):
            continue
        if uniform(rng) < odds.redraw and plasticity == 1:
            link.weight = _limited(normal(rng) * odds.new_weight, 0.0, odds)
        else:
            spread = nudge + odds.relative_nudge * min(abs(link.weight), 2.0)
            moved = link.weight + (normal(rng) * spread - odds.decay * link.weight) * plasticity
            link.weight = _limited(moved, link.weight, odds)


@inner
def _rescale(
    nodes: Table[Node],
    links: Table[Link],
    first_output: int,
    families: Ints,
    odds: _Odds,
    rng: Ints,
) -> None:
    """A leap that nudges would take ages over: mute, weaken, boost, reverse or bias outputs."""
    chosen = below(rng, len(families))
    whole_family = uniform(rng) < 0.5
    leap = below(rng, 5)
    factor = (0.0, between(rng, 0.2, 0.8), between(rng, 1.2, 2.5), -1.0, 1.0)[leap]
    shift = 2.0 * normal(rng) if factor == 1.0 else 0.0
    for index in range(len(links)):
        link = links[index]
        output = link.target - first_output
        if output >= len(families) or nodes[link.target].plasticity < 1:
            continue
        if output == chosen or (whole_family and families[output] == families[chosen]):
            moved = link.weight * factor + (shift if link.source == 0 else 0.0)
            link.weight = _limited(moved, link.weight, odds)


@inner
def _remove_link(nodes: Table[Node], links: Table[Link], rng: Ints) -> int:
    """Of a few links, remove the one that does least."""
    weakest, least = -1, math.inf
    for _ in range(_TRIES):
        index = below(rng, len(links))
        strength = abs(links[index].weight) * links[index].enabled
        if strength < least and nodes[links[index].target].plasticity == 1:
            weakest, least = index, strength
    if weakest < 0:
        return len(links)
    for index in range(weakest, len(links) - 1):
        links[index] = links[index + 1]
    return len(links) - 1


@inner
def _remove_node(nodes: Table[Node], links: Table[Link], node: int) -> int:
    """The link that the node had split works again."""
    kept = 0
    for index in range(len(links)):
        link = links[index]
        link.enabled |= scramble(link.innovation) >> 1 == nodes[node].id >> 1
        if node not in (link.source, link.target):
            link.source -= link.source > node
            link.target -= link.target > node
            links[kept] = link
            kept += 1
    for index in range(node, len(nodes) - 1):
        nodes[index] = nodes[index + 1]
    return kept


@inner
def _insert(
    nodes: Table[Node], links: Table[Link], count: int, source: int, target: int, weight: float
) -> None:
    number = innovation(nodes[source].id, nodes[target].id)
    place = count
    while place > 0 and links[place - 1].innovation > number:
        links[place] = links[place - 1]
        place -= 1
    link = links[place]
    link.innovation, link.source, link.target = number, source, target
    link.weight, link.enabled = weight, True


@inner
def _add_link(
    nodes: Table[Node],
    links: Table[Link],
    count: int,
    first_output: int,
    scope: Ints,
    odds: _Odds,
    rng: Ints,
) -> int:
    may_recur = uniform(rng) < odds.recurrent
    for _ in range(_TRIES):
        source = below(rng, len(nodes))
        target = first_output + below(rng, len(nodes) - first_output)
        refused = nodes[source].depth >= nodes[target].depth and not may_recur
        refused |= uniform(rng) >= nodes[target].plasticity
        refused |= _scope(scope, target - first_output) < (ANY_LINK if source else BIAS_LINK)
        for index in range(count):
            refused |= links[index].source == source and links[index].target == target
        if not refused:
            weight = normal(rng) * odds.new_weight * nodes[target].plasticity
            _insert(nodes, links, count, source, target, _limited(weight, 0.0, odds))
            return count + 1
    return count


@inner
def _split_link(
    nodes: Table[Node],
    node_count: int,
    links: Table[Link],
    count: int,
    first_output: int,
    scope: Ints,
    odds: _Odds,
    rng: Ints,
) -> bool:
    for _ in range(_TRIES):
        link = links[below(rng, count)]
        source, target, weight = int(link.source), int(link.target), link.weight
        node = nodes[node_count]
        # A ReLU passes one side of its source, so there are two ways to split a link with it.
        mirrored = odds.hidden == RELU and uniform(rng) < 0.5
        node.id, sign = scramble(link.innovation) ^ mirrored, -1.0 if mirrored else 1.0
        # Off-centre by the id, so that two hidden nodes seldom tie and one can feed the other.
        low, high = nodes[source].depth, nodes[target].depth
        node.depth = low + (high - low) * (0.35 + 0.3 * node.id / 2.0**63)
        node.activation, node.plasticity = odds.hidden, 1.0
        refused = not (link.enabled and source != 0 and low < node.depth < high)
        refused |= nodes[target].plasticity < 1 or _scope(scope, target - first_output) == NO_LINK
        for index in range(node_count):
            refused |= nodes[index].id == node.id
        if not refused:
            link.enabled = False
            _insert(nodes, links, count, source, node_count, sign)
            _insert(nodes, links, count + 1, node_count, target, sign * weight)
            return True
    return False
