"""Inside one bot: its networks as they fire, its species, and how it has fared."""

from pygame import FRect

from neatrumble_client.art.palette import COLOURS
from neatrumble_client.panels.network import draw_network
from neatrumble_client.panels.training import adoption_button
from neatrumble_client.render.viewpoint import Viewpoint
from neatrumble_client.state.session import Session
from neatrumble_client.ui import theme
from neatrumble_client.ui.canvas import Column, split
from neatrumble_client.ui.charts import curve, short_number
from neatrumble_client.ui.widgets import Ui
from neatrumble_shared.wire.messages import Anatomy, Curves, Network
from neatrumble_shared.wire.requests import Praise


class InspectorPanel:
    def __init__(self, session: Session, viewpoint: Viewpoint) -> None:
        self.bot: str | None = None
        self._session, self._viewpoint = session, viewpoint
        self._module = 0

    def draw(self, ui: Ui, area: FRect) -> None:
        bots, inspection = self._session.seats.bots, self._session.inspection
        if not bots:
            self.bot = None
            ui.text("There are no bots to inspect", area.center, 14, theme.MUTED, anchor="center")
            return
        rows = Column(area, 6)
        shown = self.bot if self.bot in bots else max(bots, key=self._kills)
        picker, adopt = split(rows.take(28), 4.3, 1.15)
        bot = ui.cycler("Inspected", picker, {name: name for name in bots}, shown)
        if bot != shown or self.bot not in bots:
            self._viewpoint.follow(bots[bot].seat)
        self.bot = bot
        adoption_button(ui, adopt, self._session, bot)
        self._actions(ui, rows.take(24), bot)
        self._figures(ui, rows.take(40), bots[bot].seat)
        if inspection.anatomy and inspection.bot == bot:
            self._brain(ui, Column(rows.rest(spare=196), 4), inspection.anatomy)
            _curves(ui, Column(rows.rest(), 2), inspection.curves)

    def _kills(self, bot: str) -> int:
        standing = self._session.standings.get(self._session.seats.bots[bot].seat)
        return standing.kills if standing else 0

    def _actions(self, ui: Ui, row: FRect, bot: str) -> None:
        praise, scold, follow = split(row, 1, 1, 1)
        for label, cell in (("Praise", praise), ("Scold", scold)):
            tip = "It counts for the genome that is flying now"
            if ui.button(label, cell, enabled=self._session.may_change_bots, tip=tip, size=12):
                self._session.pending.ask_aloud(Praise(bot, good=label == "Praise"))
        seat = self._session.seats.bots[bot].seat
        following = self._viewpoint.followed == seat
        if ui.button("Follow", follow, selected=following, size=12):
            self._viewpoint.follow(None if following else seat)

    def _figures(self, ui: Ui, row: FRect, seat: int) -> None:
        if standing := self._session.standings.get(seat):
            figures = {
                "kills : deaths": f"{standing.kills} : {standing.deaths}",
                "births": f"{standing.births:,}",
                "hours practised": short_number(standing.practised),
                "strength": f"{standing.strength.rating:.2f}" if standing.strength else "–",
            }
            for (label, figure), cell in zip(figures.items(), split(row, 1, 1, 1, 1), strict=True):
                ui.text(figure, (cell.centerx, cell.y + 13), 16, bold=True, anchor="center")
                ui.text(label, (cell.centerx, cell.y + 31), 11, theme.MUTED, anchor="center")

    def _brain(self, ui: Ui, rows: Column, anatomy: Anatomy) -> None:
        names = dict(enumerate(network.module.name for network in anatomy.networks))
        self._module = min(self._module, len(names) - 1)
        if len(names) > 1:
            self._module = ui.choice("Module", rows.take(22), names, self._module)
        network, thoughts = anatomy.networks[self._module], self._session.inspection.thoughts
        fits = thoughts and len(thoughts.thoughts) == len(names)
        thought = thoughts.thoughts[self._module] if thoughts and fits else None
        head = rows.take(16)
        hidden = len(network.depths) - 1 - len(network.module.inputs) - len(network.module.outputs)
        ui.heading(
            f"Genome {network.member} · {hidden} hidden · {network.link_count:,} links", head
        )
        box = rows.rest(spare=40)
        draw_network(ui, box, network, thought.values if thought else ())
        if thought and thought.state:
            text = f"State: {thought.state}"
            chip = FRect(0, 0, ui.width_of(text, 13, True) + 20, 24)
            ui.box(
                chip := chip.move_to(midtop=(box.centerx, box.y + 6)), theme.PANEL, theme.GOLD, 12
            )
            ui.text(text, chip.center, 13, theme.GOLD, bold=True, anchor="center")
        sizes = network.species_sizes
        ui.heading(f"{len(sizes)} species among {sum(sizes.values())} genomes", rows.take(18, 2))
        _species(ui, rows.take(14), network)


def _species(ui: Ui, row: FRect, network: Network) -> None:
    sizes = {species: size for species, size in sorted(network.species_sizes.items()) if size}
    cells = split(row, *sizes.values(), gap=2) if sizes else []
    for (species, size), cell in zip(sizes.items(), cells, strict=True):
        flying = species == network.species
        ui.fill(cell, theme.blend(theme.ROW, COLOURS[species % len(COLOURS)], 1 if flying else 0.4))
        ui.hovering(cell, f"Species {species}: {size} genomes")
        if flying and cell.w > 40:
            ui.text("flying", cell.center, 10, theme.SPACE, bold=True, anchor="center")


def _curves(ui: Ui, rows: Column, curves: Curves | None) -> None:
    points, marks = (curves.points, curves.marks) if curves else ([], [])
    times = [point.seconds for point in points] or [0.0]
    span = (times[0], max([times[-1], times[0] + 30, *(time for time, _ in marks)]))
    fitness = [(point.seconds, point.best) for point in points if point.best is not None]
    strength = [(point.seconds, point.strength) for point in points if point.strength is not None]
    height = rows.area.h / 2 - 22
    head = rows.take(18)
    ui.heading(f"Best fitness, last {max(round((span[1] - span[0]) / 60), 1)} min", head)
    ui.text("| a slider moved", head.midright, 11, theme.GOLD, anchor="midright")
    curve(ui, rows.take(height, 4), fitness, span, theme.ACCENT, marks)
    head = rows.take(18)
    ui.heading("Strength", head)
    ui.hovering(
        head,
        "Ships that the scripted pilots lose, on average, for each one of this bot’s. 1 is even.",
    )
    curve(ui, rows.take(height), strength, span, theme.GOOD, marks, level=1.0)
