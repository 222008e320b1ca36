"""A population as a ranked strip: the worst leaves, parents light up, and the child enters."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from pygame import FRect

from neatrumble_client.art.palette import FITNESS_COLOURS, SPECIES_COLOURS
from neatrumble_client.ui import theme
from neatrumble_client.ui.canvas import Point
from neatrumble_client.ui.charts import short_number
from neatrumble_client.ui.widgets import Ui
from neatrumble_shared.wire.messages import Ranked

Colouring = Literal["species", "fitness"]

_GLIDE = 7.0  # a second, toward a new place or length
_EVENT_SECONDS = 0.9  # for which a birth or a death shows
_MOST_TRACED = 3  # births with lines from their parents at one time: more would be a tangle
_STUB = 0.1  # of the longest bar: the least fit, and the untried


def member_colours(ranking: Sequence[Ranked], colouring: Colouring) -> dict[int, theme.Colour]:
    if colouring == "species":
        return {r.member: SPECIES_COLOURS[r.species % len(SPECIES_COLOURS)] for r in ranking}
    tried = [r.member for r in ranking if r.fitness is not None]
    colours = dict.fromkeys((r.member for r in ranking), theme.MUTED)
    for place, member in enumerate(tried):
        colours[member] = FITNESS_COLOURS[place * len(FITNESS_COLOURS) // len(tried)]
    return colours


@dataclass
class _Bar:
    ranked: Ranked
    place: float
    length: float
    colour: theme.Colour = theme.MUTED
    born: float = -math.inf
    bred: float = -math.inf
    left: float = -math.inf


class PopulationStrip:
    """It runs down a tall area, and along a wide one. A bar's length is its member's fitness."""

    def __init__(self) -> None:
        self.pointed: int | None = None  # the member under the pointer
        self._bars: dict[int, _Bar] = {}
        self._leaving: list[_Bar] = []
        self._area, self._count = FRect(), 1

    def draw(
        self,
        ui: Ui,
        area: FRect,
        ranking: Sequence[Ranked],
        marked: int | None,
        colouring: Colouring = "species",
    ) -> int | None:
        """Return the member that was clicked, if any."""
        ui.box(area, theme.WELL)
        self._area, self._count, self.pointed = area.inflate(-10, -10), max(len(ranking), 1), None
        self._follow(ranking, ui.now)
        self._glide(ranking, colouring, ui.seconds)
        with ui.clipped(area):
            for bar in self._leaving:
                age = _age(bar.left, ui.now)
                spot = self._rect(bar.place, age**2 * 0.9, max(bar.length, 0.25))
                ui.fill(spot, theme.blend(theme.BAD, theme.WELL, age))
            for bar in self._bars.values():
                self._draw_bar(ui, bar, bar.ranked.member == marked)
            self._draw_births(ui)
        for place, ranked in enumerate(ranking if ui.hovering(area) else ()):
            if ui.hovering(self._rect(place, 0, 1, gap=0)):
                self.pointed = ranked.member
                ui.hovering(area, _describe(ranked, place + 1))
        return self.pointed if ui.clicked("Population", area) else None

    def _follow(self, ranking: Sequence[Ranked], now: float) -> None:
        """Tell births and deaths from how the members have changed."""
        old, members = self._bars, {ranked.member for ranked in ranking}
        gone = [bar for member, bar in old.items() if member not in members]
        # A fast-forward or a lesson replaces so many at once that only the outline can be followed.
        singly = bool(old) and len(gone) <= max(len(ranking) // 4, 1)
        lengths = [bar.length for bar in old.values()]
        self._leaving = [bar for bar in self._leaving if _age(bar.left, now) < 1]
        for bar in gone if singly else ():
            bar.left = now
            self._leaving.append(bar)
        self._bars = {}
        for place, ranked in enumerate(ranking):
            if ranked.member in old:
                bar = old[ranked.member]
                bar.place = bar.place if singly else place
            elif singly:
                bar = _Bar(ranked, place, 0.0, born=now)
                for parent in old.keys() & ranked.parents:
                    old[parent].bred = now
            else:
                bar = _Bar(ranked, place, lengths[place] if place < len(lengths) else 0.0)
            bar.ranked, self._bars[ranked.member] = ranked, bar

    def _glide(self, ranking: Sequence[Ranked], colouring: Colouring, seconds: float) -> None:
        known = [ranked.fitness for ranked in ranking if ranked.fitness is not None]
        low, high = min([0.0, *known]), max(known, default=0.0)
        share, colours = 1 - math.exp(-_GLIDE * seconds), member_colours(ranking, colouring)
        for place, ranked in enumerate(ranking):
            bar, length = self._bars[ranked.member], _STUB
            if ranked.fitness is not None and high > low:
                length += (0.92 - _STUB) * (ranked.fitness - low) / (high - low)
            bar.place += (place - bar.place) * share
            bar.length += (length - bar.length) * share
            bar.colour = colours[ranked.member]

    def _draw_bar(self, ui: Ui, bar: _Bar, marked: bool) -> None:
        ranked, bred, born = bar.ranked, _age(bar.bred, ui.now), _age(bar.born, ui.now)
        if marked or bred < 1:
            glow = theme.HOVER if marked else theme.blend(theme.GOLD, theme.WELL, 0.7 + 0.3 * bred)
            ui.fill(self._rect(bar.place, 0, 1, gap=0), glow)
        colour = theme.blend(theme.WELL, bar.colour, 0.45 if ranked.fitness is None else 0.85)
        colour = theme.blend(theme.WHITE, theme.blend(theme.GOLD, colour, bred**2), born**2)
        ui.fill(self._rect(bar.place, 0, bar.length), theme.WHITE if marked else colour)
        if ranked.praise or ranked.succeeds:
            ink = theme.BAD if ranked.praise < 0 else theme.GOOD
            ui.fill(self._rect(bar.place, 0.95, 0.05), ink)

    def _draw_births(self, ui: Ui) -> None:
        """A curve grows from each parent's tip to the child's."""
        young = [bar for bar in self._bars.values() if _age(bar.born, ui.now) < 1]
        for child in sorted(young, key=lambda bar: bar.born)[:_MOST_TRACED]:
            age = _age(child.born, ui.now)
            ink, grown = theme.blend(theme.GOLD, theme.WELL, age**3), min(age * 2.5, 1.0)
            for parent in (self._bars[p] for p in child.ranked.parents if p in self._bars):
                points = [self._on_curve(parent, child, grown * step / 10) for step in range(11)]
                ui.lines(points, ink)
                ui.circle(points[-1], 2.5, ink)

    def _on_curve(self, parent: _Bar, child: _Bar, share: float) -> Point:
        place = parent.place + (child.place - parent.place) * share + 0.5
        out = (1 - share) ** 2 * parent.length + 2.2 * share * (1 - share) + share**2 * child.length
        area, along = self._area, place / self._count
        if area.h > area.w:
            return area.x + area.w * out, area.y + area.h * along
        return area.x + area.w * along, area.bottom - area.h * out

    def _rect(self, place: float, start: float, length: float, gap: float = 0.22) -> FRect:
        area, tall = self._area, self._area.h > self._area.w
        step, reach = (area.h / self._count, area.w) if tall else (area.w / self._count, area.h)
        gap = min(gap * step, 3)
        along, thickness, size = step * place + gap / 2, step - gap, max(reach * length, 2)
        if tall:
            return FRect(area.x + reach * start, area.y + along, size, thickness)
        return FRect(area.x + along, area.bottom - reach * start - size, thickness, size)


def _age(since: float, now: float) -> float:
    return min((now - since) / _EVENT_SECONDS, 1.0)


def _describe(ranked: Ranked, place: int) -> str:
    fitness = ranked.fitness
    facts = [
        "Untried" if fitness is None else f"Place {place}, with {short_number(fitness)} points"
    ]
    if ranked.praise:
        facts.append("praised" if ranked.praise > 0 else "scolded")
    return "; ".join(facts)
