"""Putting a claim to the test: does one set-up lie above another?"""

from collections.abc import Sequence

from neatrumble_server.experiments.statistics import Estimate, difference
from neatrumble_server.experiments.study import Results


def verdict(gap: Estimate | None) -> dict[str, object] | None:
    """A claim holds if the whole 95% interval of its gap is above zero, and fails if below."""
    if gap is None:
        return None
    word = "holds" if gap.above_zero else "fails" if gap.below_zero else "undecided"
    return {"verdict": word, "gap": gap.mean, "low": gap.low, "high": gap.high}


def judge_claims(results: Results, claims: Sequence[tuple[str, str, str]]) -> dict[str, object]:
    """Each claim is (higher, lower, measure). Those about set-ups that did not run are left out."""
    return {
        f"{higher} > {lower} in {measure}": found
        for higher, lower, measure in claims
        if higher in results and lower in results
        if (found := verdict(difference(results[higher], results[lower], measure)))
    }
