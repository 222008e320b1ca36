"""Inside one bot: its tactics in sentences, its species, and its networks as they fire."""

from neatrumble_client.art.palette import KIND_COLOURS
from neatrumble_client.panels.network import choose_module, draw_network
from neatrumble_client.panels.population import PopulationStrip
from neatrumble_client.panels.squads import adoption_button
from neatrumble_client.render.viewpoint import Viewpoint
from neatrumble_client.state.session import Session
from neatrumble_client.ui import theme
from neatrumble_client.ui.canvas import Text, split
from neatrumble_client.ui.charts import bands, curve, short_number
from neatrumble_client.ui.form import Form, Row
from neatrumble_shared.species import kind_of
from neatrumble_shared.wire.messages import Anatomy, Curves, Network
from neatrumble_shared.wire.requests import Praise

_VERDICTS = {name: name for name in ("Praise", "Scold")}
_PAGES = {name: name for name in ("Tactics", "Network")}
_SKILLS_TIP = "The network that flies, aims and dodges. Practice improves it, whatever the sliders."
_STRENGTH_TIP = (
    "The ships that the scripted pilots lose for each one of this bot’s: on average, and against "
    "the one that suits it least. 1 is even."
)


class InspectorPanel:
    def __init__(self, session: Session, viewpoint: Viewpoint) -> None:
        self.bot: str | None = None
        self._session, self._viewpoint = session, viewpoint
        self._module, self._page = 0, "Tactics"
        self._strips: dict[tuple[str, int], PopulationStrip] = {}

    def draw(self, form: Form) -> None:
        bots, inspection = self._session.seats.bots, self._session.inspection
        if not bots:
            self.bot = None
            form.row(form.area.h).text(
                "There are no bots to inspect", 14, theme.MUTED, anchor="center"
            )
            return
        shown = self.bot if self.bot in bots else max(bots, key=self._kills)
        row = form.row(28, 4.3, 1.15)
        bot = row.cycler("Inspected", {name: name for name in bots}, shown)
        if bot != shown or self.bot not in bots:
            self._viewpoint.follow(bots[bot].seat)
        self.bot = bot
        adoption_button(row, self._session, bot)
        self._actions(form.row(24, 2, 1), bot)
        self._figures(form.row(40, 1.2, 1.1, 0.9, 1.3, gap=0), bots[bot].seat)
        if self._session.is_private(bot):
            owner = bots[bot].owner
            form.note(f"{bot} is in {owner}’s squad. Only its trainers can look inside it.")
        elif inspection.anatomy and inspection.bot == bot:
            self._page = form.choice("Page", _PAGES, self._page)
            page = _tactics if self._page == "Tactics" else self._brain
            page(Form(form.ui, form.rest(spare=110), 4), inspection.anatomy)
            _curves(form, inspection.curves)

    def _kills(self, bot: str) -> int:
        standing = self._session.standings.get(self._session.seats.bots[bot].seat)
        return standing.kills if standing else 0

    def _actions(self, row: Row, bot: str) -> None:
        enabled = self._session.may_change_bots and not self._session.is_private(bot)
        tip = "For its last few seconds. After some verdicts it leans to what you like."
        if verdict := row.choice("", _VERDICTS, "", dict.fromkeys(_VERDICTS, tip), enabled):
            self._session.pending.ask(Praise(bot, good=verdict == "Praise"))
        seat = self._session.seats.bots[bot].seat
        following = self._viewpoint.followed == seat
        if row.button("Follow", selected=following):
            self._viewpoint.follow(None if following else seat)

    def _figures(self, row: Row, seat: int) -> None:
        if standing := self._session.standings.get(seat):
            figures = {
                "kills : deaths": f"{standing.kills} : {standing.deaths}",
                "arena-hours": short_number(standing.practised),
            }
            if strength := standing.strength:
                figures["strength"] = f"{strength.rating:.2f}"
                figures[f"worst: {strength.worst_against}"] = f"{strength.worst_ratio:.2f}"
            else:
                figures |= {"strength": "–", "worst": "–"}
            row.ui.hovering(row.cells[-2].union(row.cells[-1]), _STRENGTH_TIP)
            for label, figure in figures.items():
                cell = Form(row.ui, row.take(), 0)
                cell.text(figure, 16, bold=True, anchor="center")
                cell.text(label, 11, theme.MUTED, anchor="center")

    def _brain(self, form: Form, anatomy: Anatomy) -> None:
        ui, thoughts = form.ui, self._session.inspection.thoughts
        module = self._module = choose_module(form, anatomy.networks, self._module)
        network, fits = anatomy.networks[module], thoughts and len(thoughts.thoughts) > module
        thought = thoughts.thoughts[module] if thoughts and fits else None
        hidden = len(network.depths) - 1 - len(network.inputs) - len(network.outputs)
        title = "Skills" if network.member is None else "Flying now"
        form.heading(f"{title} · {hidden} hidden · {network.link_count:,} links")
        if network.member is None:
            ui.hovering(form.last, _SKILLS_TIP)
        draw_network(ui, form.rest(spare=76), network, thought.values if thought else ())
        if thought and thought.state:
            state = Text(f"State: {thought.state}", 13, theme.GOLD, bold=True)
            ui.card(state, edge=theme.GOLD, paint=theme.PANEL, midtop=form.last.move(0, 6).midtop)
        shown = (anatomy.bot, module)
        self._strips = {shown: self._strips.get(shown) or PopulationStrip()}
        _ranking(form, network if network.ranking else anatomy.networks[0], self._strips[shown])


def _tactics(form: Form, anatomy: Anatomy) -> None:
    ui, total = form.ui, sum(species.size for species in anatomy.species)
    form.heading("Species (• is flying now)")
    for species in anatomy.species[:6]:
        row, kind = form.row(20, 1.8, 1, 0.5, 2), kind_of(species.name)
        flying = species.name == anatomy.flying
        row.text("• " * flying + species.name, 13, KIND_COLOURS[kind], bold=flying)
        ui.meter(row.take().inflate(0, -12), species.size / total, KIND_COLOURS[kind])
        row.text(f"{species.size / total:.0%}", 12, anchor="midright")
        row.text(anatomy.origins.get(kind, ""), 11, theme.GOLD)
        ui.hovering(row.area, ", ".join(f"{dial} {x:.0%}" for dial, x in species.behaviour.items()))
    form.y = max(form.y, form.area.y + 144)  # species come and go, and the rest should stay put
    form.heading("Its champion’s tactics, the strongest first")
    with form.scrolling("tactics") as rows:
        for sentence in anatomy.tactics:
            rows.note(sentence.capitalize(), 14, theme.TEXT)
            rows.note(
                anatomy.origins.get(sentence, "evolved by itself"),
                11,
                theme.GOLD if sentence in anatomy.origins else theme.FAINT,
            )
            rows.take(5)
        if not anatomy.tactics:
            rows.note(
                "None yet. Advice and sliders give it some, and evolution goes on from there."
            )


def _ranking(form: Form, network: Network, strip: PopulationStrip) -> None:
    form.heading("Its population, the fittest first")
    strip.draw(form.ui, form.take(48), network.ranking, network.member)


def _curves(form: Form, curves: Curves | None) -> None:
    points, marks = (curves.points, curves.marks) if curves else ([], [])
    times = [point.seconds for point in points] or [0.0]
    span = (times[0], max([times[-1], times[0] + 30, *(time for time, _ in marks)]))
    strength = [(point.seconds, point.strength) for point in points if point.strength is not None]
    left, right = (Form(form.ui, half) for half in split(form.rest(), 1, 1))
    left.heading(f"Species, last {max(round((span[1] - span[0]) / 60), 1)} min")
    bands(form.ui, left.rest(), [(p.seconds, p.shares) for p in points], span, KIND_COLOURS)
    right.heading("Strength")
    form.ui.text("| people’s doing", right.last.midright, 11, theme.GOLD, anchor="midright")
    curve(form.ui, right.rest(), strength, span, theme.GOOD, marks, level=1.0)
