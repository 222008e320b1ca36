from typing import get_args

import numpy as np
import pygame

from neatrumble_client.art.sounds import Effect, Speaker, synthesise


def test_every_effect_is_audible_and_neither_clips_nor_clicks():
    effects = synthesise()
    assert set(effects) == set(get_args(Effect))
    for samples in effects.values():
        assert 0.05 < np.abs(samples).max() < 1
        assert abs(samples[0]) < 0.01 and abs(samples[-1]) < 0.01


def test_speaker_is_silent_without_an_audio_device(monkeypatch):
    monkeypatch.setenv("SDL_AUDIODRIVER", "none-such")
    speaker = Speaker()
    speaker.play("blast")
    assert not speaker.present


def test_mute_stops_sounds_from_starting(user):
    for muted in (True, False):
        user.app.preferences.muted = muted
        user.app.screen.frame = lambda _: None
        user.frame()
        pygame.mixer.pause()
        user.app.speaker.play("win")
        assert pygame.mixer.get_busy() != muted
