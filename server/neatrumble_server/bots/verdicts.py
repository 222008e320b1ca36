"""What a person likes, inferred from the flights that they praise and scold.

Each hypothesis is that they praise more of one behaviour, or less, than some standard, and now and
then slip. It is weighed against the hypothesis that their verdicts have nothing to do with these.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from neatrumble_shared.dials import DIALS

# By dial: what it means to like less of it, and more.
_WORDS = {
    "speed": ("flying slowly", "flying fast"),
    "approach": ("keeping its distance", "fighting close"),
    "fire": ("holding its fire", "firing freely"),
    "mine": ("laying no mines", "laying mines"),
}
_MOSTS = np.array([dial.most for dial in DIALS if dial.name in _WORDS])
_PRIORS = np.array([1.0, 1.0, 1.0, 0.5])
_NO_LIKING = 14.0  # its prior, on the same scale
_SLIPS = 0.13
_BLUR = 0.1  # of a behaviour's spread: near the standard, a verdict may go either way
_LEAST_SPREAD = 0.03
_QUANTILES = np.linspace(0.15, 0.85, 8)
_RECENT = 6


class Verdict(NamedTuple):
    behaviour: Mapping[str, float]  # as `fitness.behaviour` gives it
    good: bool


class Liking(NamedTuple):
    dial: str
    sign: int
    belief: float  # the probability that this is what is meant

    @property
    def words(self) -> str:
        return _WORDS[self.dial][self.sign > 0]


def likeliest(verdicts: Sequence[Verdict]) -> Liking:
    shown = np.array([[verdict.behaviour[dial] for dial in _WORDS] for verdict in verdicts])
    shown /= _MOSTS
    said = np.array([1.0 if verdict.good else -1.0 for verdict in verdicts])
    # A standard is some fixed amount, or what the bot has shown so far, or lately.
    fixed = np.quantile(shown, _QUANTILES, axis=0)[:, None] + np.zeros_like(shown)
    moving = [
        [np.median(shown[max(n - span, 0) : max(n, 1)], axis=0) for n in range(len(shown))]
        for span in (len(shown), _RECENT, 1)
    ]
    weights = [0.5 / len(fixed)] * len(fixed) + [0.3, 0.1, 0.1]
    above = (shown - np.concatenate([fixed, moving])) / np.maximum(shown.std(0), _LEAST_SPREAD)
    agreement = np.tanh(above / (2 * _BLUR)) * said[:, None] * (1 - 2 * _SLIPS)
    # By sign and dial: how much likelier the verdicts are than if a coin had been tossed.
    odds = np.array([weights @ (1 + sign * agreement).prod(1) for sign in (-1, 1)]) * _PRIORS
    # Somebody who only ever praises, or only scolds, tells nothing of what for.
    leanings = np.array([-0.72, 0.0, 0.0, 0.0, 0.0, 0.72])
    unrelated = _NO_LIKING * (1 + leanings[:, None] * said).prod(1).mean()
    more, dial = np.unravel_index(odds.argmax(), odds.shape)
    return Liking(list(_WORDS)[dial], 1 if more else -1, odds.max() / (odds.sum() + unrelated))
