"""The colours of ships."""

from neatrumble_client.ui.theme import Colour

# People choose among these. They differ in lightness as well as hue, and a test holds them apart
# under simulated protanopia, deuteranopia and tritanopia.
PLAYER_COLOURS: dict[str, Colour] = {
    "sky": (96, 200, 255),
    "orange": (255, 150, 20),
    "green": (110, 180, 100),
    "yellow": (245, 225, 100),
    "blue": (70, 100, 255),
    "red": (220, 50, 40),
    "pink": (250, 50, 170),
    "white": (245, 245, 255),
}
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
