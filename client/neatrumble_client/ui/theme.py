"""The colours of the interface."""

Colour = tuple[int, int, int]
Paint = Colour | tuple[int, int, int, int]

WHITE = (255, 255, 255)
SPACE = (6, 8, 18)
PANEL = (15, 21, 39)
GLASS = (10, 14, 28, 205)
WELL = (8, 11, 23)
RAISED = (33, 43, 71)
HOVER = (50, 65, 104)
ROW = (24, 32, 56)
EDGE = (52, 66, 104)

TEXT = (230, 236, 250)
MUTED = (148, 161, 192)
FAINT = (112, 126, 160)
ACCENT = (92, 200, 255)
GOLD = (255, 205, 84)
# A bluish green and a vermilion, which the colour-blind can tell apart too.
GOOD = (44, 214, 164)
BAD = (245, 96, 62)


def blend(start: Colour, end: Colour, share: float) -> Colour:
    red, green, blue = (round(a + (b - a) * share) for a, b in zip(start, end, strict=True))
    return red, green, blue
