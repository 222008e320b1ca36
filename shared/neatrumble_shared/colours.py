"""The colours that people choose among, as the window and the page show them."""

# They differ in lightness as well as hue, and a test holds them apart under simulated protanopia,
# deuteranopia and tritanopia.
PLAYER_COLOURS: dict[str, tuple[int, int, int]] = {
    "sky": (96, 200, 255),
    "orange": (255, 150, 20),
    "green": (110, 180, 100),
    "yellow": (245, 225, 100),
    "blue": (70, 100, 255),
    "red": (220, 50, 40),
    "pink": (250, 50, 170),
    "white": (245, 245, 255),
}
