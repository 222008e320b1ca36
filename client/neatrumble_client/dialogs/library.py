"""The library browser: save, load, watch, branch, mix, download and upload."""

from functools import partial
from pathlib import Path

from pygame import FRect

from neatrumble_client.dialogs.lineage import draw_lineage
from neatrumble_client.dialogs.loading import LoadConfirmation
from neatrumble_client.dialogs.mixer import Mixer
from neatrumble_client.dialogs.prompts import Confirmation, Naming
from neatrumble_client.dialogs.save_list import byline, draw_save_list, matching
from neatrumble_client.dialogs.squads import FoundDialog
from neatrumble_client.dialogs.watch import WatchDialog
from neatrumble_client.net import transfers
from neatrumble_client.state.session import Session
from neatrumble_client.ui import theme
from neatrumble_client.ui.canvas import Column, split
from neatrumble_client.ui.dialog import Dialog
from neatrumble_client.ui.files import FileDialog
from neatrumble_client.ui.widgets import Ui
from neatrumble_shared.rewards import TERMS
from neatrumble_shared.wire import requests
from neatrumble_shared.wire.results import Done, SaveInfo, Saves

SUFFIX = ".rumble"
_ORDERS = {name: name for name in ("Newest", "Best", "Autosaves")}
_REFRESH_SECONDS = 10.0


class LibraryDialog(Dialog):
    title = "Library"
    size = (1180, 660)

    def __init__(self, session: Session) -> None:
        self._session, self._pending = session, session.pending
        self._listing = Saves([])
        self._answered = False  # the listing is the one that the order asks for
        self._family: list[SaveInfo] = []
        self._chosen: SaveInfo | None = None
        self._bot: str | None = None  # the live bot to save or load into; None for all
        self._order, self._search = "Newest", ""
        self._age = _REFRESH_SECONDS

    def draw(self, ui: Ui, body: FRect) -> None:
        left, right = (Column(half) for half in split(body, 1, 1.12, gap=24))
        search, order_cell = split(left.take(30), 1, 1.15)
        self._search = ui.field("Search", search, self._search, "Search names, people, notes")
        order = ui.choice("Order", order_cell, _ORDERS, self._order)
        self._age += ui.seconds
        if order != self._order:
            self._set_order(order)
        elif self._age >= _REFRESH_SECONDS:
            self._refresh()
        chosen = self._chosen.ref if self._chosen else None
        picked = draw_save_list(
            ui,
            left.rest(spare=42),
            self._listed(),
            self._listing.anchors,
            chosen,
            waiting=not self._answered,
        )
        self._live_bots(ui, left.take(34))
        if self._chosen:
            self._details(ui, right, self._chosen)
            picked = (
                draw_lineage(ui, right.rest(spare=80), self._family, self._chosen.ref) or picked
            )
            self._actions(ui, right, self._chosen)
        ui.text(self.trouble, (body.x + 110, body.y - 26), 13, theme.BAD, room=body.w - 160)
        if picked:
            self._choose(picked)

    def _set_order(self, order: str) -> None:
        if (order == "Autosaves") != (self._order == "Autosaves"):
            self._listing, self._chosen, self._answered = Saves([]), None, False
        self._order = order
        self._refresh()

    def _refresh(self) -> None:
        autosaves = self._order == "Autosaves"

        def take(listing: Saves) -> None:
            self._age = 0.0
            if autosaves != (self._order == "Autosaves"):
                return
            self._listing, self._answered, self.trouble = listing, True, ""
            if self._chosen is None and listing.saves:
                self._choose(listing.saves[0])

        self._age = 0.0
        self._session.browse(autosaves, take, self.refuse)

    def _choose(self, save: SaveInfo) -> None:
        def take(family: Saves) -> None:
            self._family = family.saves

        self._chosen = save
        self._pending.ask(requests.Lineage(save.ref), take, self.refuse)

    def _made(self, save: SaveInfo) -> None:
        self._search = ""
        self._set_order("Newest")
        self._choose(save)

    def _listed(self) -> list[SaveInfo]:
        saves = matching(self._listing.saves, self._search)
        if self._order == "Best":
            saves.sort(key=lambda save: (save.rating is None, -(save.rating or 0)))
        return saves

    def _live_bots(self, ui: Ui, row: FRect) -> None:
        options: dict[str | None, str] = {None: "All shared bots"}
        session = self._session
        options |= {name: name for name in session.seats.bots if not session.is_private(name)}
        scope, save, upload = split(row, 2, 1.6, 1.2)
        self._bot = ui.cycler("Live", scope, options, self._bot if self._bot in options else None)
        subject = self._bot or "the live bots"
        if ui.button(f"Save {subject}…", save, name="Save…", primary=True):
            request = partial(requests.Save, bot=self._bot)
            self.child = Naming(self._pending, f"Save {subject}", request, self._made)
        if ui.button("Upload…", upload, tip="Bring a save from a file on this computer"):
            self.child = FileDialog("Upload a save", SUFFIX, self._upload)

    def _details(self, ui: Ui, rows: Column, save: SaveInfo) -> None:
        width = rows.area.w
        ui.text(save.ref, rows.take(30, 0).midleft, 22, bold=True, room=width)
        modules = " + ".join(dict.fromkeys(name for bot in save.bots for name in bot.modules))
        births = sum(bot.births for bot in save.bots)
        bots = f"{len(save.bots)} bot{'s' * (len(save.bots) != 1)} ({modules})"
        facts = f"{byline(save)} · {bots} · {births:,} births"
        ui.text(facts, rows.take(20).midleft, 12, theme.MUTED, room=width)
        lines = ui.wrap(save.note, 13, width - 12)
        with ui.scrolling(f"note of {save.ref}", rows.take(56), len(lines) * 18.2) as note:
            ui.paragraph(save.note, note.area.topleft, width - 12, 13)
        whose = f"Its sliders are private to {save.author or 'the host'}"
        ui.heading(whose if save.sealed else "Its rewards", rows.take(16, 4))
        paid = [(term, save.rewards[term.name]) for term in TERMS if save.rewards.get(term.name)]
        cells = [cell for _ in range(4) for cell in split(rows.take(18, 0), 1, 1, 1, 1, gap=14)]
        for (term, value), cell in zip(paid, cells, strict=False):
            ui.text(term.label, cell.midleft, 12, theme.MUTED)
            colour = theme.GOOD if value > 0 else theme.BAD
            ui.text(f"{value:+.2f}", cell.midright, 12, colour, bold=True, anchor="midright")
        ui.heading("Lineage: from parents to children", rows.take(24, 4))

    def _actions(self, ui: Ui, rows: Column, save: SaveInfo) -> None:
        pending, session, opens = self._pending, self._session, not save.sealed
        enabled = session.may_change_bots and opens
        watch, branch, mix, download, delete = split(rows.take(30), 1, 1, 1, 1, 1)
        if ui.button(
            "Watch…", watch, enabled=opens, tip="See it fight another save, or a scripted pilot"
        ):
            self.child = WatchDialog(self._session, save)
        if ui.button(
            "Branch…", branch, enabled=opens, tip="Copy it under a new name, to take another way"
        ):
            request = partial(requests.Branch, save.ref)
            self.child = Naming(pending, f"Branch {save.ref}", request, self._made)
        if ui.button(
            "Mix…", mix, enabled=opens, tip="Make a bot from parts of this and other saves"
        ):
            saves = [other for other in self._listing.saves if not other.sealed]
            self.child = Mixer(pending, saves, save, self._made)
        if ui.button("Download…", download, enabled=opens, tip="Take it home as a file"):
            name = f"{save.name}-{save.version}{SUFFIX}"
            chosen = partial(self._download, save)
            self.child = FileDialog(f"Download {save.ref}", SUFFIX, chosen, name)
        deletable = self._session.admin and not save.builtin and (save.kept or not save.autosave)
        if ui.button("Delete…", delete, enabled=deletable):
            question = f"{save.ref} will be gone from the library for good."
            self.child = Confirmation(
                pending, "Delete", question, requests.Delete(save.ref), self._deleted
            )
        load, add, found, fight = split(rows.take(34), 1.75, 1.35, 1.1, 0.8)
        label, tip = (
            f"Load into {self._bot or 'all shared bots'}",
            "What it replaces is saved first",
        )
        loadable = enabled and (not save.private or session.owns(self._bot))
        if ui.button(label, load, name="Load", primary=not save.private, enabled=loadable, tip=tip):
            order = requests.Load(save.ref, self._bot)
            self.child = LoadConfirmation(self._session, order, save.ref, self._loaded)
        if ui.button("Add as one more bot", add, enabled=enabled and not save.private):
            pending.ask(requests.AddBot(save=save.ref), lambda _: self.close())
        if ui.button(
            "Found a squad…", found, name="Found from it", primary=save.private, enabled=enabled
        ):
            self.child = FoundDialog(session, save, lambda _: self.close())
        tip = "Send your squad against it, in a best of three that everybody watches"
        if ui.button(
            "Challenge", fight, enabled=session.may_change_bots and bool(session.squads), tip=tip
        ):
            pending.ask(
                requests.Challenge(save=save.ref, squad=session.challenger), lambda _: self.close()
            )

    def _loaded(self, done: Done) -> None:
        self._pending.toasts.tell(done.text)
        self.close()

    def _deleted(self, _done: Done) -> None:
        self._chosen = None
        self._refresh()

    def _download(self, save: SaveInfo, path: Path) -> None:
        # The file dialog has asked before it gives a file that exists.
        job = transfers.THREAD.submit(
            transfers.pull, self._session.link, save.ref, path, force=True
        )
        self._pending.follow(job, lambda _: self._pending.toasts.tell(f"Written to {path}"))

    def _upload(self, path: Path) -> None:
        def uploaded(save: SaveInfo) -> None:
            self._pending.toasts.tell(f"Uploaded as {save.ref}")
            self._made(save)

        self._pending.follow(
            transfers.THREAD.submit(transfers.push, self._session.link, path), uploaded
        )
