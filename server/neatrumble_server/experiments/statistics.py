"""Means with 95% intervals."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import stats

from neatrumble_server.experiments.study import Result


class Estimate(NamedTuple):
    mean: float
    low: float | None  # one run has no interval
    high: float | None
    median: float
    runs: int

    @property
    def above_zero(self) -> bool:
        return self.low is not None and self.low > 0

    @property
    def below_zero(self) -> bool:
        return self.high is not None and self.high < 0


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
