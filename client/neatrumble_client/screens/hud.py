"""The panels and the chat over a fight, and what the keys other than those for flying do."""

from collections.abc import Callable

import pygame
from pygame import FRect

from neatrumble_client import kept_replays
from neatrumble_client.app import App
from neatrumble_client.dialogs.game_menu import GameMenu
from neatrumble_client.dialogs.grounds import GroundsDialog
from neatrumble_client.dialogs.library import LibraryDialog
from neatrumble_client.input.sticks import Sticks
from neatrumble_client.panels import chat
from neatrumble_client.panels.challenge import draw_challenges
from neatrumble_client.panels.cup.dialog import CupDialog
from neatrumble_client.panels.fight_view import FightView
from neatrumble_client.panels.sidebar import Sidebar
from neatrumble_client.panels.teaching import TeachingMeter
from neatrumble_client.state.session import Session
from neatrumble_client.state.timeline import RenderState, ShipView
from neatrumble_client.ui import theme
from neatrumble_client.ui.form import Form
from neatrumble_shared.replay.file import Replay
from neatrumble_shared.wire.requests import PlaceBeacon, Praise, PullReplay, SetPace

_BEACON_REACH = 70.0


class Hud:
    def __init__(
        self, app: App, session: Session, fight: FightView, leave: Callable[[], None]
    ) -> None:
        self.session, self.sidebar = session, Sidebar(app, session, fight.viewpoint)
        self.chat, self.sticks = chat.ChatBox(session, app.speaker), Sticks(app.bindings)
        self.meter = TeachingMeter(app, session, self.sidebar)
        self._watching = False
        self._behind_final: CupDialog | None = None
        self._app, self._fight, self._viewpoint, self._leave = app, fight, fight.viewpoint, leave

    def read(self) -> list[str]:
        """Return the actions whose keys were pressed."""
        ui = self._app.ui
        return ["menu"] if ui.shortcut(pygame.K_ESCAPE) else self.sticks.read(ui)

    def draw(self) -> list[str]:
        """Draw what lies over all else. Return the actions whose buttons were pressed."""
        ui = self._app.ui
        self._app.toasts.middle = self.sidebar.view().centerx if ui.live else None
        self.session.inspect(self.sidebar.bot)
        under_scores = Form(ui, FRect(12, 250, 196, 0), 4)
        draw_challenges(under_scores, self.session, self._app.bindings.label("watch"))
        pressed = self.sidebar.draw()
        self._follow_final()
        if self.session.roster.cup == "open" and not self._app.dialog:
            label = f"A cup is open ({self._app.bindings.label('cup')})"
            pressed += ["cup"] * under_scores.button(label, name="Open cup", primary=True)
        return pressed

    def _follow_final(self) -> None:
        """A final closes the cup's dialog, which comes back after it."""
        app, session = self._app, self.session
        if session.challenge is None and self._behind_final:
            app.dialog, self._behind_final = app.dialog or self._behind_final, None
        elif session.challenge and not self._watching and isinstance(app.dialog, CupDialog):
            app.dialog, self._behind_final = None, app.dialog
        self._watching = session.challenge is not None

    def perform(self, action: str, state: RenderState, marked: ShipView | None) -> None:
        app, session, viewpoint = self._app, self.session, self._viewpoint
        match action:
            case "train" | "inspect" | "squads" | "arena":
                self._toggle_panel(action, marked)
            case "courses":
                app.dialog = GroundsDialog(session)
            case "cup":
                app.dialog = CupDialog(app, session)
            case "watch":
                session.watch_challenge(session.challenge is None)
            case "library":
                app.dialog = LibraryDialog(session)
            case "menu":
                app.dialog = GameMenu(app, session, self._leave)
            case "chat":
                app.ui.set_focus(chat.FIELD)
            case "praise" | "scold":
                self._judge(marked, good=action == "praise")
            case "teach":
                self.meter.teach()
            case "beacon":
                self._move_beacon(state)
            case "overview" | "follow":
                self._fight.perform(action, state, self.sidebar.view())
            case "fire" if session.own is None:
                if ship := viewpoint.nearest(list(state.ships.values()), self.sidebar.view()):
                    self._follow(ship.seat)
            case "keep":
                session.pull_replay(PullReplay(), self._keep, app.toasts.warn)
            case "pause":
                session.pending.ask(SetPace(0 if state.snapshot.speed else 1))
            case "mute":
                app.preferences.muted = not app.preferences.muted
                app.toasts.tell("Sound off" if app.preferences.muted else "Sound on")
            case "help":
                app.preferences.hint_seen = not app.preferences.hint_seen

    def pick(self, seat: int) -> None:
        """Follow a ship and, if it is a bot, look inside it."""
        self._follow(seat)
        if self.session.seats[seat].kind == "bot":
            self.sidebar.open = "inspect"

    def _follow(self, seat: int) -> None:
        self._viewpoint.follow(seat)
        if (who := self.session.seats[seat]).kind == "bot":
            self.sidebar.inspector.bot = who.name

    def _keep(self, replay: Replay) -> None:
        kept_replays.keep(replay)
        seconds = replay.header.seconds
        self._app.toasts.tell(f"Kept the last {seconds:.0f} s: see Replays, in the menu")

    def _toggle_panel(self, name: str, marked: ShipView | None) -> None:
        sidebar = self.sidebar
        sidebar.open = None if sidebar.open == name else name
        if sidebar.open == "inspect":
            sidebar.inspector.bot = self.session.seats[marked.seat].name if marked else None

    def _judge(self, ship: ShipView | None, good: bool) -> None:
        if ship is None:
            self._app.toasts.warn("There is no bot in view to praise or scold")
            return
        self.session.pending.ask(Praise(self.session.seats[ship.seat].name, good))
        self._fight.effects.ring((ship.x, ship.y), 26, 90, theme.GOOD if good else theme.BAD)

    def _move_beacon(self, state: RenderState) -> None:
        """Put the chosen squad's, or the shared one, under the pointer; or lift it from there."""
        viewpoint, squad = self._viewpoint, self.sidebar.training.squad
        beacon = squad.beacon if squad else state.snapshot.beacon
        sliders = squad.sliders if squad else self.session.sliders.shared
        x, y = viewpoint.camera.x, viewpoint.camera.y
        if self.sidebar.view().collidepoint(self._app.ui.pointer.at):
            x, y = viewpoint.pointed_at()
        lifted = beacon is not None and abs(complex(x, y) - complex(*beacon)) < _BEACON_REACH
        self.session.pending.ask(
            PlaceBeacon(None if lifted else (x, y), squad.name if squad else None)
        )
        if not lifted and not sliders["beacon"].value:
            self._app.toasts.tell("Raise the “Go to beacon” slider to draw the bots to it")
