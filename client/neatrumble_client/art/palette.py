"""The colours of ships."""

from neatrumble_client.ui.theme import Colour
from neatrumble_shared.colours import PLAYER_COLOURS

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
