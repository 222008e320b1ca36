"""The colours of ships."""

from neatrumble_client.ui.theme import Colour
from neatrumble_shared.colours import PLAYER_COLOURS
from neatrumble_shared.species import KINDS

COLOURS = tuple(PLAYER_COLOURS.values())
SCRIPT_COLOUR = (150, 160, 176)
TEAM_COLOURS = (PLAYER_COLOURS["orange"], PLAYER_COLOURS["sky"], *COLOURS[2:])

# Bots keep to one family, so that a glance tells them from people; names tell them apart.
BOT_COLOURS: tuple[Colour, ...] = (
    (170, 130, 255),
    (196, 124, 240),
    (146, 140, 250),
    (186, 150, 250),
)

# On a training ground, green is kept for success and red for enemies.
SPECIES_COLOURS: tuple[Colour, ...] = (
    *(PLAYER_COLOURS[name] for name in ("sky", "pink", "yellow", "blue", "orange")),
    BOT_COLOURS[0],
    (90, 240, 230),
)
KIND_COLOURS: dict[str, Colour] = dict(
    zip(
        KINDS,
        (BOT_COLOURS[0], *SPECIES_COLOURS[:5], (90, 240, 230), SCRIPT_COLOUR, (245, 96, 62)),
        strict=True,
    )
)
# From the fittest down, and from light to dark, so that the order shows without the hue.
FITNESS_COLOURS: tuple[Colour, ...] = (
    (255, 240, 150),
    (255, 190, 70),
    (250, 130, 90),
    (220, 80, 150),
    (150, 80, 220),
    (80, 90, 220),
)
