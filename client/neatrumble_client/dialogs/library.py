"""The library browser: save, load, watch, branch, mix, download and upload."""

from functools import partial
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from neatrumble_client.dialogs.lineage import draw_lineage
from neatrumble_client.dialogs.loading import LoadConfirmation
from neatrumble_client.dialogs.mixer import Mixer
from neatrumble_client.dialogs.prompts import Confirmation, Naming, RequestDialog
from neatrumble_client.dialogs.save_list import byline, draw_save_list
from neatrumble_client.dialogs.squads import FoundDialog
from neatrumble_client.dialogs.watch import WatchDialog
from neatrumble_client.net import transfers
from neatrumble_client.state.session import Session
from neatrumble_client.ui import theme
from neatrumble_client.ui.files import FileDialog
from neatrumble_client.ui.form import Form, Row
from neatrumble_client.ui.signed_slider import draw_value
from neatrumble_client.ui.wording import counted
from neatrumble_shared.rewards import TERMS
from neatrumble_shared.wire import requests
from neatrumble_shared.wire.results import Done, SaveInfo, Saves

SUFFIX = ".rumble"
_ORDERS = {name: name for name in ("Newest", "Best", "Autosaves")}


class _Target(NamedTuple):
    """What is saved, or loaded into: one bot, a squad, or else all the shared bots."""

    bot: str | None = None
    squad: str | None = None


class LibraryDialog(RequestDialog):
    title = "Library"
    size = (1180, 660)

    def __init__(self, session: Session, autosaves_of: str | None = None) -> None:
        super().__init__(session)
        self._family = Saves([])
        self._chosen: SaveInfo | None = None
        self._target = _Target(squad=autosaves_of)
        self._order, self._search = "Autosaves" if autosaves_of else "Newest", ""

    @property
    def _own_squad(self) -> str | None:
        """The target's, if it is this person's. Autosaves are then that squad's."""
        return self._target.squad or self.session.owned_squad_of(self._target.bot)

    def draw(self, form: Form) -> None:
        left, right = form.columns(1, 1.12)
        row = left.row(30, 1, 1.15)
        self._search = row.field("Search", self._search, "Search names, people, notes")
        order = row.choice("Order", _ORDERS, self._order)
        if (order == "Autosaves") != (self._order == "Autosaves"):
            self._chosen = None
        self._order, squad = order, self._own_squad if order == "Autosaves" else None
        listing = self.session.browse(order == "Autosaves", squad)
        if listing and order == "Best":
            listing = replace(listing, saves=sorted(listing.saves, key=_by_rating))
        if listing and listing.saves and not (self._chosen or self.pending.waiting):
            self._chosen = listing.saves[0]
        save, ref = self._chosen, self._chosen.ref if self._chosen else None
        picked = draw_save_list(left, "saves", listing, self._search, ref, spare=40)
        if save:
            _details(right, save)
            self._family = self.pending.latest(requests.Lineage(save.ref)) or self._family
            picked = draw_lineage(right, self._family.saves, save.ref, spare=76) or picked
            self._library_actions(right.row(30, 1, 1, 1, 1, 1), save, listing or Saves([]))
            self._game_actions(right.row(34, 1.75, 1.35, 1.1, 0.8), save)
        self._chosen = picked or save
        self._live_bots(left.row(34, 2, 1.6, 1.2))
        if order == "Autosaves" and squad != self._own_squad:
            self._chosen = None

    def _made(self, save: SaveInfo) -> None:
        self._search, self._order, self._chosen = "", "Newest", save

    def _live_bots(self, row: Row) -> None:
        session, options = self.session, {_Target(): "All shared bots"}
        squads = [name for name, squad in session.squads.items() if squad.owned]
        options |= {_Target(squad=name): f"Squad {name}" for name in squads}
        options |= {_Target(bot): bot for bot in session.seats.bots if not session.is_private(bot)}
        chosen = self._target if self._target in options else _Target()
        self._target = bot, squad = row.cycler("Live", options, chosen)
        subject = bot or squad or "the live bots"
        if row.button(f"Save {subject}…", name="Save…", primary=True):
            request = partial(requests.Save, bot=bot, squad=squad)
            self.child = Naming(self.session, f"Save {subject}", request, self._made)
        if row.button("Upload…", tip="Bring a save from a file on this computer"):
            self.child = FileDialog("Upload a save", SUFFIX, self._upload)

    def _library_actions(self, row: Row, save: SaveInfo, listing: Saves) -> None:
        button = partial(row.button, enabled=not save.sealed)
        if button("Watch…", tip="See it fight another save, or a scripted pilot"):
            self.child = WatchDialog(self.session, save)
        if button("Branch…", tip="Copy it under a new name, to take another way"):
            request = partial(requests.Branch, save.ref)
            self.child = Naming(self.session, f"Branch {save.ref}", request, self._made)
        if button("Mix…", tip="Make a bot from parts of this and other saves"):
            saves = [other for other in listing.saves if not other.sealed]
            self.child = Mixer(self.session, saves, save, self._made)
        if button("Download…", tip="Take it home as a file"):
            name, chosen = f"{save.name}-{save.version}{SUFFIX}", partial(self._download, save)
            self.child = FileDialog(f"Download {save.ref}", SUFFIX, chosen, name)
        deletable = self.session.admin and not save.builtin and (save.kept or not save.autosave)
        if row.button("Delete…", enabled=deletable):
            question = f"{save.ref} will be gone from the library for good."
            order = requests.Delete(save.ref)
            self.child = Confirmation(self.session, "Delete", question, order, self._deleted)

    def _game_actions(self, row: Row, save: SaveInfo) -> None:
        session, (bot, squad) = self.session, self._target
        enabled = session.may_change_bots and not (save.sealed or self.waiting)
        label = f"Load into {bot or squad or 'all shared bots'}"
        fits, tip = not save.private or bool(self._own_squad), "What it replaces is saved first"
        if row.button(label, name="Load", primary=fits, enabled=enabled and fits, tip=tip):
            order = requests.Load(save.ref, bot, squad)
            self.child = LoadConfirmation(session, order, save.ref, self._loaded)
        if row.button("Add as one more bot", enabled=enabled and not save.private):
            self.submit(requests.AddBot(save=save.ref))
        if row.button("Found a squad…", name="Found from it", primary=not fits, enabled=enabled):
            self.child = FoundDialog(session, save, lambda _: self.close())
        mine, tip = session.challenger, "Send your squad against it, in a best of three"
        if row.button("Challenge", enabled=session.may_change_bots and bool(mine), tip=tip):
            session.enter_challenge(requests.Challenge(save=save.ref, squad=mine), mine, save.ref)
            self.close()

    def _loaded(self, done: Done) -> None:
        self.pending.toasts.tell(done.text)
        self.close()

    def _deleted(self, _done: Done) -> None:
        self._chosen = None

    def _download(self, save: SaveInfo, path: Path) -> None:
        job = transfers.THREAD.submit(transfers.pull, self.session.link, save.ref, path, force=True)
        self.pending.follow(job, lambda _: self.pending.toasts.tell(f"Written to {path}"))

    def _upload(self, path: Path) -> None:
        def uploaded(save: SaveInfo) -> None:
            self.pending.toasts.tell(f"Uploaded as {save.ref}")
            self._made(save)

        job = transfers.THREAD.submit(transfers.push, self.session.link, path)
        self.pending.follow(job, uploaded)


def _by_rating(save: SaveInfo) -> tuple[bool, float]:
    return save.rating is None, -(save.rating or 0)


def _details(form: Form, save: SaveInfo) -> None:
    form.text(save.ref, 22, bold=True)
    modules = " + ".join(dict.fromkeys(name for bot in save.bots for name in bot.modules))
    form.text(f"{byline(save)} · {counted(len(save.bots), 'bot')} ({modules})", 12, theme.MUTED)
    if taught := dict.fromkeys(line for bot in save.bots for line in bot.taught):
        form.text("; ".join(taught), 12, theme.GOLD)
    with Form(form.ui, form.take(56)).scrolling(f"note of {save.ref}") as note:
        note.note(save.note, 13, theme.TEXT)
    whose = f"Its sliders are private to {save.author or 'the host'}"
    form.heading(whose if save.sealed else "Its rewards")
    grid = Form(form.ui, form.take(72), 0).grid(18, len(TERMS), 4, gap=14)
    for term in TERMS:
        if value := save.rewards.get(term.name):
            grid.text(term.label, 12, theme.MUTED)
            draw_value(form.ui, grid.last.midright, value, "midright")
    form.heading("Lineage: from parents to children")
