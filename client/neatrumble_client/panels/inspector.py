"""Inside one bot: its networks as they fire, its species, and how it has fared."""

from pygame import FRect

from neatrumble_client.panels.network import draw_network
from neatrumble_client.panels.population import PopulationStrip
from neatrumble_client.panels.squads import adoption_button
from neatrumble_client.render.viewpoint import Viewpoint
from neatrumble_client.state.session import Session
from neatrumble_client.ui import theme
from neatrumble_client.ui.canvas import Column, split
from neatrumble_client.ui.charts import curve, short_number
from neatrumble_client.ui.widgets import Ui
from neatrumble_shared.wire.messages import Anatomy, Curves, Network
from neatrumble_shared.wire.requests import Praise

_MATCHED_TIP = (
    "Match me has it fly an earlier champion to suit you. Praise or scold it, and today’s genomes "
    "fly instead, held back as much."
)
_STRENGTH_TIP = (
    "The ships that the scripted pilots lose for each one of this bot’s: on average, and against "
    "the one that suits it least. 1 is even."
)


class InspectorPanel:
    def __init__(self, session: Session, viewpoint: Viewpoint) -> None:
        self.bot: str | None = None
        self._session, self._viewpoint = session, viewpoint
        self._module = 0
        self._strips: dict[tuple[str, int], PopulationStrip] = {}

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
        if self._session.is_private(bot):
            owner = bots[bot].owner
            note = f"{bot} is in {owner}’s squad. Only its trainers can look inside it."
            ui.paragraph(note, (area.x, rows.y + 12), area.w, 13, theme.MUTED)
        elif inspection.anatomy and inspection.bot == bot:
            self._brain(ui, Column(rows.rest(spare=96), 4), inspection.anatomy)
            _curves(ui, rows.rest(), inspection.curves)

    def _kills(self, bot: str) -> int:
        standing = self._session.standings.get(self._session.seats.bots[bot].seat)
        return standing.kills if standing else 0

    def _actions(self, ui: Ui, row: FRect, bot: str) -> None:
        praise, scold, follow = split(row, 1, 1, 1)
        enabled = self._session.may_change_bots and not self._session.is_private(bot)
        for label, cell in (("Praise", praise), ("Scold", scold)):
            tip = "It moves the genome that is flying now up or down the ranking below"
            if ui.button(label, cell, enabled=enabled, tip=tip, size=12):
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
                "arena-hours": short_number(standing.practised),
            }
            if strength := standing.strength:
                figures["strength"] = f"{strength.rating:.2f}"
                figures[f"worst: {strength.worst_against}"] = f"{strength.worst_ratio:.2f}"
            else:
                figures |= {"strength": "–", "worst": "–"}
            cells = split(row, 1.2, 1.2, 1.1, 0.9, 1.3, gap=0)
            for (label, figure), cell in zip(figures.items(), cells, strict=True):
                ui.text(figure, (cell.centerx, cell.y + 13), 16, bold=True, anchor="center")
                ui.text(label, (cell.centerx, cell.y + 31), 11, theme.MUTED, anchor="center")
            ui.hovering(cells[-2].union(cells[-1]), _STRENGTH_TIP)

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
        title = "An earlier champion" if network.member is None else f"Genome {network.member}"
        ui.heading(f"{title} · {hidden} hidden · {network.link_count:,} links", head)
        ui.hovering(head, _MATCHED_TIP * (network.member is None))
        box = rows.rest(spare=74)
        draw_network(ui, box, network, thought.values if thought else ())
        if thought and thought.state:
            text = f"State: {thought.state}"
            chip = FRect(0, 0, ui.width_of(text, 13, True) + 20, 24)
            ui.box(
                chip := chip.move_to(midtop=(box.centerx, box.y + 6)), theme.PANEL, theme.GOLD, 12
            )
            ui.text(text, chip.center, 13, theme.GOLD, bold=True, anchor="center")
        shown = (anatomy.bot, self._module)
        self._strips = {shown: self._strips.get(shown) or PopulationStrip()}
        _ranking(ui, rows, network, self._strips[shown])


def _ranking(ui: Ui, rows: Column, network: Network, strip: PopulationStrip) -> None:
    ranking, head = network.ranking, rows.take(18, 2)
    species = len({ranked.species for ranked in ranking})
    ui.heading(f"{len(ranking)} genomes in {species} species, fittest first", head)
    strip.draw(ui, rows.take(48), ranking, network.member)
    for place, ranked in enumerate(ranking, start=1):
        if ranked.member == network.member:
            ui.text(f"flying: place {place}", head.midright, 11, anchor="midright")


def _curves(ui: Ui, area: FRect, curves: Curves | None) -> None:
    points, marks = (curves.points, curves.marks) if curves else ([], [])
    times = [point.seconds for point in points] or [0.0]
    span = (times[0], max([times[-1], times[0] + 30, *(time for time, _ in marks)]))
    fitness = [(point.seconds, point.best) for point in points if point.best is not None]
    strength = [(point.seconds, point.strength) for point in points if point.strength is not None]
    left, right = (Column(half, 2) for half in split(area, 1, 1))
    minutes = max(round((span[1] - span[0]) / 60), 1)
    ui.heading(f"Best fitness, last {minutes} min", left.take(18))
    curve(ui, left.rest(), fitness, span, theme.ACCENT, marks)
    ui.heading("Strength", head := right.take(18))
    ui.text("| a slider moved", head.midright, 11, theme.GOLD, anchor="midright")
    curve(ui, right.rest(), strength, span, theme.GOOD, marks, level=1.0)
