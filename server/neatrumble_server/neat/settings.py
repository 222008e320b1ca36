"""The numbers that steer evolution. The defaults are NEAT's usual ones."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

Chance = Annotated[float, Meta(ge=0, le=1)]
Size = Annotated[float, Meta(gt=0, le=100)]


class Mutation(Struct, frozen=True, forbid_unknown_fields=True, cache_hash=True):
    weights: Chance = 0.8  # of a child having its weights mutated
    weight_share: Chance = 1.0  # of each weight being among them
    decay: Chance = 0.0  # the share of itself that each weight then loses
    redraw: Chance = 0.1  # of such a weight being drawn afresh, not nudged
    least_nudge: Size = 0.5  # each child's nudge is drawn log-uniformly between these
    most_nudge: Size = 0.5
    relative_nudge: Chance = 0.0  # a nudge grows by this share of the weight's size
    new_weight: Size = 1.0  # spread of redrawn weights and new links
    weight_limit: Annotated[float, Meta(gt=0, le=1e6)] = 8.0
    rescale: Chance = 0.0  # of scaling, flipping or shifting all that feeds an output or a stick
    add_link: Chance = 0.05
    new_links: Annotated[int, Meta(ge=1, le=8)] = 1  # so many times that chance is given
    add_node: Chance = 0.03
    toggle_link: Chance = 0.01
    remove_link: Chance = 0.01
    remove_node: Chance = 0.005
    recurrent: Chance = 0.2  # of a new link being allowed to be recurrent
    # Growth slows to nothing at these sizes while removal goes on, so that genomes level off.
    node_limit: Annotated[int, Meta(ge=1, le=256)] = 24
    link_limit: Annotated[int, Meta(ge=1, le=4096)] = 512
    hidden: Literal["sigmoid", "tanh", "linear", "relu", "step"] = "sigmoid"


class Breeding(Struct, frozen=True, forbid_unknown_fields=True):
    size: Annotated[int, Meta(ge=2, le=1000)] = 50
    species: Annotated[int, Meta(ge=1, le=100)] = 4  # the count that the threshold moves toward
    disjoint_cost: Annotated[float, Meta(ge=0, le=100)] = 1.0
    weight_cost: Annotated[float, Meta(ge=0, le=100)] = 0.4
    pressure: Annotated[float, Meta(ge=0, le=20)] = 1.0  # shared fitness is rank to this power
    # A member leaves after this many births for each slot, so that luck is not kept; 0 for never.
    lifespan: Annotated[float, Meta(ge=0, le=1000)] = 0.0
    parents: Chance = 0.2  # the top share of a species that may breed
    crossover: Chance = 0.75
    averaging: Chance = 0.4  # of a crossover averaging matching weights, not picking among them
    mates: Annotated[int, Meta(ge=1, le=32)] = 1  # other parents in a crossover
    mutation: Mutation = Mutation()
