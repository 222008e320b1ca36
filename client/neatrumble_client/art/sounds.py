"""Sound effects, synthesised at start-up. Without an audio device they are simply not played."""

import io
import wave
from typing import Literal

import numpy as np
import pygame

from neatrumble_client.art.glow import Field

Effect = Literal[
    "laser", "rocket", "mine", "hit", "bump", "blast", "death", "pickup", "spawn", "win", "chat"
]

RATE = 22050
_CHANNELS = 24
_LEAST_GAP_MS = 45


def _fade(samples: int, decay: float) -> Field:
    """An envelope that starts and ends at 0, so that nothing clicks."""
    progress = np.linspace(0, 1, samples)
    return np.asarray(
        (np.arange(samples) / 60).clip(0, 1) * np.exp(-decay * progress) * (1 - progress)
    )


def _sweep(start: float, end: float, seconds: float, decay: float = 3, bite: float = 0) -> Field:
    samples = round(seconds * RATE)
    phase = np.cumsum(np.geomspace(start, end, samples)) * 2 * np.pi / RATE
    return np.asarray(np.sin(phase + bite * np.sin(2 * phase)) * _fade(samples, decay))


def _rumble(seconds: float, smoothing: int, decay: float) -> Field:
    samples = round(seconds * RATE)
    noise = np.random.default_rng(smoothing).normal(size=samples)
    muffled = np.convolve(noise, np.hanning(smoothing), "same")
    return np.asarray(muffled / np.abs(muffled).max() * _fade(samples, decay))


def _tune(notes: tuple[int, ...], step: float, ring: float) -> Field:
    """Overlapping notes, given in semitones above A."""
    tune = np.zeros(round((step * len(notes) + ring) * RATE))
    for index, note in enumerate(notes):
        pitch = 440 * 2 ** (note / 12)
        tone, start = _sweep(pitch, pitch, ring, bite=0.4), round(index * step * RATE)
        tune[start : start + len(tone)] += tone
    return tune


def synthesise() -> dict[Effect, Field]:
    """Every effect as samples between -1 and 1."""
    return {
        "laser": 0.16 * _sweep(1500, 280, 0.13, bite=0.8),
        "rocket": 0.35 * _rumble(0.45, 9, 2) + 0.2 * _sweep(110, 330, 0.45),
        "mine": 0.25 * _tune((-9, -14), 0.07, 0.1),
        "hit": 0.2 * _sweep(520, 760, 0.12, bite=2) + 0.15 * _rumble(0.12, 5, 5),
        "bump": 0.4 * _sweep(120, 50, 0.2) + 0.3 * _rumble(0.2, 50, 5),
        "blast": 0.6 * _rumble(0.7, 36, 4) + 0.35 * _sweep(110, 35, 0.7, 5),
        "death": 0.6 * _rumble(1.1, 22, 4) + 0.35 * _sweep(240, 30, 1.1, 4, bite=1.5),
        "pickup": 0.22 * _tune((3, 7, 10, 15), 0.06, 0.22),
        "spawn": 0.2 * _sweep(200, 900, 0.35, 1),
        "win": 0.22 * _tune((-2, 3, 7, 10, 7, 15), 0.13, 0.6),
        "chat": 0.14 * _tune((10, 15), 0.07, 0.16),
    }


def _as_wav(samples: Field) -> io.BytesIO:
    """As a file, a sound is converted by the mixer to whatever format the device took."""
    file = io.BytesIO()
    with wave.open(file, "wb") as wav:
        wav.setparams((1, 2, RATE, 0, "NONE", ""))
        wav.writeframes((samples * 32767).astype("<i2").tobytes())
    file.seek(0)
    return file


class Speaker:
    def __init__(self) -> None:
        self.volume = 1.0
        self._sounds: dict[Effect, pygame.mixer.Sound] = {}
        self._last_played: dict[Effect, int] = {}
        try:
            pygame.mixer.init(buffer=512)
        except pygame.error:
            return
        pygame.mixer.set_num_channels(_CHANNELS)
        self._sounds = {name: pygame.mixer.Sound(_as_wav(s)) for name, s in synthesise().items()}

    @property
    def present(self) -> bool:
        return bool(self._sounds)

    def play(self, effect: Effect, loudness: float = 1.0, pan: float = 0.0) -> None:
        """`pan` runs from -1, left, to 1. Far sounds give way to near ones in a crowd."""
        now = pygame.time.get_ticks()
        crowded = loudness < 0.9 and now - self._last_played.get(effect, 0) < _LEAST_GAP_MS
        level = loudness * self.volume**2
        if not self.present or crowded or level <= 0:
            return
        self._last_played[effect] = now
        if channel := self._sounds[effect].play():
            channel.set_volume(level * min(1 - pan, 1), level * min(1 + pan, 1))
