"""Means with 95% intervals, and the test of a claim that one set-up lies above another."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import stats

from neatrumble_server.experiments.study import Result, Results


class Estimate(NamedTuple):
    mean: float
    low: float | None  # one run has no interval
    high: float | None
    median: float
    runs: int


def estimate(values: Sequence[float]) -> Estimate:
    """Student's t interval of the mean; for a count of True and False, Wilson's."""
    count, mean, median = len(values), float(np.mean(values)), float(np.median(values))
    if count < 2:
        return Estimate(mean, None, None, median, count)
    if all(isinstance(value, bool) for value in values):
        low, high = stats.binomtest(int(sum(values)), count).proportion_ci(method="wilson")
        return Estimate(mean, float(low), float(high), median, count)
    reach = float(stats.t.ppf(0.975, count - 1) * np.std(values, ddof=1) / count**0.5)
    return Estimate(mean, mean - reach, mean + reach, median, count)


def measured(runs: Sequence[Result], measure: str) -> list[float]:
    return [run.measures[measure] for run in runs if measure in run.measures]


def difference(runs: Sequence[Result], baseline: Sequence[Result], measure: str) -> Estimate | None:
    """How far the runs lie above the baseline's, pairing those that had the same seed."""
    gaps = [
        run.measures[measure] - other.measures[measure]
        for run, other in zip(runs, baseline, strict=True)
        if measure in run.measures and measure in other.measures
    ]
    return estimate(gaps) if gaps else None


def verdict(gap: Estimate | None) -> dict[str, object] | None:
    """A claim holds if the whole 95% interval of its gap is above zero, and fails if below."""
    if gap is None:
        return None
    word = "holds" if (gap.low or 0) > 0 else "fails" if (gap.high or 0) < 0 else "undecided"
    return {"verdict": word, "gap": gap.mean, "low": gap.low, "high": gap.high}


def judge_claims(results: Results, claims: Sequence[tuple[str, str, str]]) -> dict[str, object]:
    """Each claim is (higher, lower, measure). Those about set-ups that did not run are left out."""
    return {
        f"{higher} > {lower} in {measure}": found
        for higher, lower, measure in claims
        if higher in results and lower in results
        if (found := verdict(difference(results[higher], results[lower], measure)))
    }
