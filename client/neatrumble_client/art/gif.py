"""Pictures as an animated GIF that loops."""

import tempfile
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pygame
from PIL import Image

GIF_RATE = 20  # frames a second. A GIF counts in hundredths, so 30 and 60 cannot be had
_SAMPLE_STEP = 97  # pixels: a prime, so that the samples do not line up in columns


def _palette(samples: Image.Image) -> Image.Image:
    """Some for the common colours, lest the sky have bands, and the rest for rare, bright ones."""
    parts = samples.quantize(80), samples.quantize(175, Image.Quantize.MAXCOVERAGE)
    palette = Image.new("P", (1, 1))
    palette.putpalette([level for part in parts for level in part.getpalette() or ()])
    return palette


def write_gif(path: Path, frames: Iterable[pygame.Surface]) -> None:
    """`frames` are of one size, and may be one surface that is drawn on again and again.

    They share a palette, or still parts would flicker. Until it is known they wait on disk.
    """
    with tempfile.TemporaryFile() as spool:
        samples = []
        for frame in frames:
            size, pixels = frame.size, pygame.image.tobytes(frame, "RGB")
            spool.write(pixels)
            samples.append(np.frombuffer(pixels, np.uint8).reshape(-1, 3)[::_SAMPLE_STEP].copy())
        palette = _palette(Image.fromarray(np.stack(samples)))
        spool.seek(0)
        first, *rest = (
            Image.frombytes("RGB", size, spool.read(len(pixels))).quantize(
                palette=palette, dither=Image.Dither.NONE
            )
            for _ in samples
        )
    first.save(path, "GIF", save_all=True, append_images=rest, duration=1000 // GIF_RATE, loop=0)
