"""The project's colours, from the palette of Okabe and Ito for colour-blind readers."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

UP = "#D55E00"  # higher expression, or a gain
DOWN = "#0072B2"  # lower expression, or a loss
OF_DIRECTION = {"gain": UP, "loss": DOWN}
ACCENT = "#009E73"
HIGHLIGHT = "#E69F00"
INK = "#222222"
SOFT = "#6B6B6B"
MUTED = "#A6A6A6"
STRIPE = "#F1F1F1"
WHITE = "#FFFFFF"
NOT_MEASURED = "#CFCFCF"
CATEGORIES = (ACCENT, "#CC79A7", HIGHLIGHT, "#56B4E9", "#F0E442", INK, DOWN, UP)


def as_rgb(colours: Sequence[str]) -> NDArray[np.uint8]:
    return np.array([list(bytes.fromhex(colour[1:])) for colour in colours], np.uint8)


def ramp(colours: Sequence[str], count: int) -> list[str]:
    """`count` colours at even steps through the given ones."""
    steps = np.linspace(0, len(colours) - 1, count)
    channels = [np.interp(steps, np.arange(len(colours)), own) for own in as_rgb(colours).T]
    return [f"#{rgb.tobytes().hex()}" for rgb in np.transpose(channels).round().astype(np.uint8)]


def pale(colour: str) -> str:
    return ramp([WHITE, colour], 6)[2]
