"""XOR: the smallest puzzle that cannot be solved without growing a hidden node."""

from neatrumble_server.experiments.puzzles import Respond, Search, Verdict, puzzle_study, solve
from neatrumble_server.experiments.study import Result
from neatrumble_server.neat.network import Network
from neatrumble_server.neat.settings import Breeding, Mutation

_CASES = (((0.0, 0.0), 0), ((0.0, 1.0), 1), ((1.0, 0.0), 1), ((1.0, 1.0), 0))


def judge(respond: Respond) -> Verdict:
    """Solved when all four outputs are on the right side of 0.5."""
    errors = []
    for inputs, wanted in _CASES:
        # A recurrent network could otherwise learn the order of the cases.
        if isinstance(respond, Network):
            respond.reset()
        errors.append(abs(float(respond(inputs)[0]) - wanted))
    return Verdict(4 - sum(error**2 for error in errors), max(errors) < 0.5)


def run(search: Search, seed: int) -> Result:
    return solve(search, ("a", "b"), judge, seed)


# At NEAT's usual rates the right structure is slow to appear. These were chosen on seeds 0 to 29.
_MUTATION = Mutation(add_node=0.2, add_link=0.5, most_nudge=2.0, weight_limit=4.0, recurrent=0.0)
SEARCH = Search(breeding=Breeding(size=150, species=10, weight_cost=0.1, mutation=_MUTATION))
STUDY = puzzle_study("xor", "XOR", SEARCH, run, published_evaluations=4755, published_runs=100)
