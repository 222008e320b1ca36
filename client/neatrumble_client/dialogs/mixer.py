"""Mixing saves: modules from here and there, blends, or hand-picked genomes."""

from collections.abc import Callable
from dataclasses import dataclass, field

from pygame import FRect

from neatrumble_client.dialogs.prompts import RequestDialog
from neatrumble_client.state.pending_requests import PendingRequests
from neatrumble_client.ui import theme
from neatrumble_client.ui.canvas import Column, split
from neatrumble_client.ui.charts import short_number
from neatrumble_client.ui.dialog import Dialog
from neatrumble_client.ui.widgets import Ui
from neatrumble_shared.wire.limits import MAX_NOTE
from neatrumble_shared.wire.requests import ListMembers, Mix, MixPart
from neatrumble_shared.wire.results import Member, Members, SaveInfo

_MOST_PARTS = 6
_ROW = 26


@dataclass
class _Part:
    save: SaveInfo
    bot: int = 0
    module: str | None = None
    ranks: set[int] = field(default_factory=set)

    def request(self) -> MixPart:
        bot = self.save.bots[self.bot].name
        return MixPart(self.save.ref, self.module, bot, tuple(sorted(self.ranks)))


class Mixer(RequestDialog):
    title = "Mix saves into a new bot"
    size = (980, 530)

    def __init__(
        self,
        pending: PendingRequests,
        saves: list[SaveInfo],
        first: SaveInfo,
        then: Callable[[SaveInfo], None],
    ) -> None:
        super().__init__(pending, then)
        self._saves = {save.ref: save for save in (first, *saves)}
        second = next((save for save in saves if save.ref != first.ref), first)
        self._parts = [_Part(first), _Part(second)]
        self._name = self._note = ""

    def draw(self, ui: Ui, body: FRect) -> None:
        rows = Column(body, 6)
        note = (
            "Take different parts to join them, such as one bot’s moving and another’s shooting. "
            "Take the same part twice to blend the populations."
        )
        ui.paragraph(note, rows.take(36).topleft, body.w, 13, theme.MUTED)
        headings = ("Save", "Bot", "Part", "Genomes", "")
        for heading, cell in zip(headings, _cells(rows.take(16)), strict=True):
            ui.heading(heading, cell)
        for index, part in enumerate(self._parts.copy()):
            self._part(ui, rows.take(30), index, part)
        if len(self._parts) < _MOST_PARTS and ui.button("Add a part", _cells(rows.take(28))[0]):
            self._parts.append(_Part(self._parts[-1].save))
        name, note_cell = split(FRect(body.x, body.bottom - 84, body.w, 36), 1, 2)
        self._name = ui.field("Mix name", name, self._name, "Name of the new save")
        self._note = ui.field("Mix note", note_cell, self._note, "Note (optional)", MAX_NOTE)
        if self.confirmed(ui, body, "Mix", bool(self._name.strip())):
            parts = tuple(part.request() for part in self._parts)
            self.submit(Mix(self._name.strip(), parts, self._note))

    def _part(self, ui: Ui, row: FRect, index: int, part: _Part) -> None:
        save_cell, bot_cell, module_cell, genomes, remove = _cells(row)
        refs = {ref: ref for ref in self._saves}
        bots = dict(enumerate(bot.name for bot in part.save.bots))
        modules: dict[str | None, str] = {None: "Whole", "move": "Moving", "shoot": "Shooting"}
        names = part.save.bots[part.bot].modules
        if len(names) > 1:
            modules |= {name: name for name in names if name not in modules}
        ref = ui.cycler(f"Save {index}", save_cell, refs, part.save.ref)
        bot = ui.cycler(f"Bot {index}", bot_cell, bots, part.bot)
        module = ui.choice(f"Module {index}", module_cell, modules, part.module)
        if ref != part.save.ref:
            self._parts[index] = _Part(self._saves[ref])
        elif bot != part.bot:
            self._parts[index] = _Part(part.save, bot)
        elif module != part.module:
            self._parts[index] = _Part(part.save, bot, module)
        label = f"{len(part.ranks)} picked…" if part.ranks else "All of them…"
        if ui.button(label, genomes, name=f"Genomes {index}", tip="Pick genomes by hand"):
            self.child = _GenomePicker(self.pending, part)
        if ui.button("×", remove, name=f"Remove {index}", enabled=len(self._parts) > 1, size=16):
            del self._parts[index]


def _cells(row: FRect) -> list[FRect]:
    return split(row, 8, 6, 8, 4, 1, gap=10)


class _GenomePicker(Dialog):
    size = (560, 600)

    def __init__(self, pending: PendingRequests, part: _Part) -> None:
        self.title, self._part = f"Pick genomes of {part.save.ref}", part
        self._members: list[Member] = []
        pending.ask(ListMembers(part.save.ref, part.request().bot), self._take, self.refuse)

    def _take(self, result: Members) -> None:
        names = self._part.save.bots[self._part.bot].modules
        module = self._part.module if self._part.module in names else names[0]
        self._members = [member for member in result.members if member.module == module]

    def draw(self, ui: Ui, body: FRect) -> None:
        rows, ranks = Column(body, 4), self._part.ranks
        note = "Rank 1 is the fittest. Pick none to take them all."
        ui.text(note, rows.take(22).midleft, 13, theme.MUTED)
        headings = ("Rank", "Fitness", "Species", "Hidden", "Links")
        for heading, cell in zip(headings, split(rows.take(18), *[1] * 5), strict=True):
            ui.heading(heading, cell.move(10, 0))
        with ui.scrolling("genomes", rows.rest(spare=46), len(self._members) * _ROW) as listed:
            for member in self._members:
                row = listed.take(_ROW - 2, 2)
                if ui.row(f"rank:{member.rank}", row, member.rank in ranks):
                    ranks ^= {member.rank}
                fitness = "–" if member.fitness is None else short_number(member.fitness)
                figures = (member.rank, fitness, member.species, member.hidden, member.links)
                for figure, cell in zip(figures, split(row, *[1] * 5), strict=True):
                    ui.text(str(figure), (cell.x + 10, cell.centery), 13)
        if self.confirmed(ui, body, "Done"):
            self.close()
