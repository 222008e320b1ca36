"""The game: each frame reads the messages, flies the ship, draws, and acts on commands."""

import math
from collections.abc import Callable
from contextlib import suppress

import pygame
from pygame import FRect

from neatrumble_client.app import App, Screen
from neatrumble_client.art.sprites import crosshair
from neatrumble_client.net.connection import Connection
from neatrumble_client.panels import banners, gauges, markers, rounds, scores, threats
from neatrumble_client.panels.ballot import draw_ballot
from neatrumble_client.panels.fight_view import FightView
from neatrumble_client.panels.tutorial import CARD_SIZE, TutorialCard
from neatrumble_client.screens.backdrop import draw_waiting
from neatrumble_client.screens.challenge import ChallengeScreen
from neatrumble_client.screens.ground import GroundScreen
from neatrumble_client.screens.hud import Hud
from neatrumble_client.screens.replay import ReplayScreen
from neatrumble_client.state.session import Session
from neatrumble_client.state.sight import as_seen
from neatrumble_client.state.timeline import RenderState, ShipView
from neatrumble_client.ui import theme
from neatrumble_shared.events import BLAST, BUMPED, HIT, KILLED, SPAWNED
from neatrumble_shared.replay.file import Replay
from neatrumble_shared.scenarios import FIGHT, STANDINGS

_SHAKES = {HIT: 3.0, BUMPED: 4.0, BLAST: 6.0, KILLED: 14.0}


class GameScreen(Screen):
    def __init__(self, app: App, link: Connection, leave: Callable[[str], None]) -> None:
        """`leave` is called with why the game ended, or with nothing if the player chose to go."""
        self.session = Session(link, app.toasts)
        fight = self._fight = FightView(app.ui, app.speaker, self.session)
        self.viewpoint, self._effects, self._kills = fight.viewpoint, fight.effects, fight.kills
        self.render_state: RenderState | None = None
        self._app, self._leave = app, leave
        self._hud = Hud(app, self.session, fight, lambda: leave(""))
        self.sidebar = self._hud.sidebar
        self._aiming = False
        self.card: TutorialCard | None = None
        self.stack: dict[object, Screen] = {}  # over the arena, top last, by what each shows

    def close(self) -> None:
        self.session.link.close()
        self._aim(False)

    def frame(self, app: App) -> None:
        session = self.session
        session.receive(app.ui.now)
        if self.card and not self.card.open:
            self.card = None
        self._restack()
        self._aim(app.ui.live and not (self.stack or app.ui.covers(app.ui.pointer.at)))
        if session.link.state == "closed" and session.link.goodbye:
            self._leave(session.link.goodbye.reason)
        elif app.server and not app.server.running:
            self._leave("the server has stopped")
        elif self.stack:
            *covered, top = self.stack.values()
            for screen in (self, *covered):
                screen.idle(app)
            top.frame(app)
        else:
            self._play()

    def _restack(self) -> None:
        """Each thing that the session has to show gets a screen, for as long as it is there."""
        app, session, old, self.stack = self._app, self.session, self.stack, {}
        if round_ := session.challenge:
            self.stack[round_] = old.get(round_) or ChallengeScreen(app, round_, self._hud)
        if ground := session.ground:
            self.stack[ground] = old.get(ground) or GroundScreen(app, self._hud, ground, self.card)
        if replay := session.replay:
            self.stack[replay] = old.get(replay) or self._replay_screen(replay)

    def _replay_screen(self, replay: Replay) -> Screen:
        """The dialog that chose the replay comes back when it is closed."""
        app = self._app
        dialog, app.dialog = app.dialog, None
        app.ui.set_focus(None)

        def back() -> None:
            app.dialog, self.session.replay = dialog, None

        return ReplayScreen(app, replay, back)

    def idle(self, app: App) -> None:
        self._hud.sticks.let_go()
        self._fly()
        self.session.timeline.advance(app.ui.seconds)  # its events pass unseen

    def _play(self) -> None:
        ui, session = self._app.ui, self.session
        actions = self._hud.read()
        self._fly()
        past = self._advance_kill_cam()
        self._play_events(shown=past is None)
        self.render_state = state = session.render_state(ui.seconds)
        if state is None:
            draw_waiting(ui, "Entering the arena")
            return
        if self.viewpoint.followed is None:
            self.render_state = state = as_seen(state, session)
        view = self.sidebar.view()
        killer = past and past.ships[session.kill_cam.subject]
        self._fight.draw_arena(view, past or state, ui.seconds, killer)
        if past:
            marked = self._draw_kill_cam(past, view)
        else:
            marked = self._marked_bot(state, view)
            self._draw_markers(state, view, marked)
        self._draw_displays(state, view, in_past=past is not None)
        actions += self._hud.draw()
        if self.card:
            self.card.draw(ui, FRect((0, 0), CARD_SIZE).move_to(midtop=(view.centerx + 10, 10)))
        for action in actions:
            self._hud.perform(action, state, marked)

    def overlay(self, app: App) -> None:
        state, own, view = self.render_state, self._own_ship(), self.sidebar.view()
        at_risk = (own and own.alive) or self.viewpoint.followed is not None
        if state is None or state.snapshot.state.phase == STANDINGS:
            return
        if at_risk and not self.stack:
            markers.draw_hill_pointer(app.ui, self.viewpoint, state, view)
            threats.draw_threats(app.ui, self.viewpoint, state, self.session.seats, view)

    def _advance_kill_cam(self) -> RenderState | None:
        """Whoever inspects a bot, or looks elsewhere, wants to see the present."""
        app, session, viewpoint = self._app, self.session, self.viewpoint
        busy = self.sidebar.open == "inspect" or viewpoint.whole or viewpoint.followed is not None
        if busy or not app.preferences.kill_cam:
            session.kill_cam.stop()
        past, events = session.kill_cam.advance(app.ui.seconds)
        for event in events:
            self._effects.show(event, session.seats, None)
        return past

    def _draw_kill_cam(self, past: RenderState, view: FRect) -> ShipView | None:
        """Return the killer if it is a bot, which praise and scolding then go to."""
        ui, session, killer = self._app.ui, self.session, self.session.kill_cam.killer
        pygame.draw.rect(ui.surface, theme.GOLD, ui.place(view), ui.pixels(3))
        ship = None if killer is None else past.ships.get(killer)
        if ship is None or session.seats[ship.seat].kind != "bot":
            return None
        if ship.alive:
            markers.draw_brackets(ui, self.viewpoint, ship)
        return ship

    def _own_ship(self) -> ShipView | None:
        own = self.session.own
        return self.render_state.ships.get(own.seat) if own and self.render_state else None

    def _aim(self, aiming: bool) -> None:
        if aiming != self._aiming:
            self._aiming = aiming
            with suppress(pygame.error):  # some video drivers have no cursors
                pygame.mouse.set_cursor(crosshair() if aiming else pygame.SYSTEM_CURSOR_ARROW)

    def _fly(self) -> None:
        ship, sender = self._own_ship(), self.session.sender
        if ship is None:
            return
        x, y = self.viewpoint.pointed_at()
        controls = self._hud.sticks.controls((x - ship.x, y - ship.y))
        if sender.fly(controls, self._app.ui.seconds):
            self._hud.sticks.tick_done()
        if ship.alive and (controls.move_x or controls.move_y):
            self.viewpoint.followed = None
        if sender.fires(ship.weapon):
            colour = self.session.seats[ship.seat].colour
            self._effects.muzzle(ship, (controls.fire_x, controls.fire_y), colour)

    def _play_events(self, shown: bool) -> None:
        ui, seats, ship = self._app.ui, self.session.seats, self._own_ship()
        if self.session.own is None or self.session.own.alive:
            self._kills.death_message = ""  # the next wait for a ship may not begin with a death
        for event in self.session.timeline.advance(ui.seconds):
            if shown:
                self._effects.show(event, seats, ship)
            if ship and self.render_state and (event.kind, event.seat) == (KILLED, ship.seat):
                self.session.kill_cam.start(event, self.render_state)
            if self.card:
                self.card.tutorial.note(event)
            self._kills.note(event, seats, ship.seat if ship else None, ui.now)
            if ship and (event.kind, event.seat) == (SPAWNED, ship.seat) and not self.sidebar.bot:
                self.viewpoint.followed = None
            near = ship and math.hypot(event.x - ship.x, event.y - ship.y) < 160
            felt = near and ship and (event.kind == BLAST or event.seat == ship.seat)
            if felt and shown and self._app.preferences.shake:
                self.viewpoint.camera.shake(_SHAKES.get(event.kind, 0.0))

    def _marked_bot(self, state: RenderState, view: FRect) -> ShipView | None:
        bots = self.session.seats.bots
        if self.sidebar.open == "inspect" and self.sidebar.bot in bots:
            return state.ships.get(bots[self.sidebar.bot].seat)
        ships = [state.ships[bot.seat] for bot in bots.values() if bot.seat in state.ships]
        return self.viewpoint.nearest(ships, view)

    def _draw_markers(self, state: RenderState, view: FRect, marked: ShipView | None) -> None:
        ui, session, viewpoint = self._app.ui, self.session, self.viewpoint
        if self.sidebar.open == "inspect":
            markers.draw_senses(ui, viewpoint, state, session.inspection)
        if marked and marked.alive:
            markers.draw_brackets(ui, viewpoint, marked)
        if viewpoint.subject(state) and not viewpoint.whole:
            markers.draw_powerup_pointer(ui, viewpoint, state, view)
        gauges.draw_instruments(ui, view, state, session, viewpoint)

    def _draw_displays(self, state: RenderState, view: FRect, in_past: bool) -> None:
        app, ui, session, viewpoint = self._app, self._app.ui, self.session, self.viewpoint
        self._hud.meter.draw(ui, view)
        self._hud.chat.draw(ui)
        voting = session.ballot.voters and state.snapshot.state.phase == STANDINGS
        rounds.draw_round(ui, view.move_to(height=view.h - 110 * bool(voting)), session, state)
        above = CARD_SIZE[1] + 4 if self.card else rounds.BAR_HEIGHT * bool(session.roster.teams)
        notices = self._notices(viewpoint.subject(state), in_past)
        banners.draw_notices(ui, view.move(0, above), session, notices)
        fighting = state.snapshot.state.phase == FIGHT
        draw_ballot(ui, view, session, fighting=fighting)
        if state.snapshot.state.phase == STANDINGS:
            return
        if not (app.preferences.hint_seen or self.card or session.ballot.voters):
            app.preferences.hint_seen = banners.draw_hint(ui, view, app.bindings)
        if fighting and session.own and not session.own.alive and viewpoint.followed is None:
            spot = view.move(0, view.h / 2 + 58) if in_past else view  # clear of the killer
            follow_key = app.bindings.label("follow")
            banners.draw_countdown(ui, spot, session.own, self._kills.death_message, follow_key)
        if (seat := scores.draw_scoreboard(ui, session, state)) is not None:
            self._hud.pick(seat)

    def _notices(self, subject: ShipView | None, in_past: bool) -> list[str]:
        session, key = self.session, self._app.bindings.label
        notices = []
        if (server := self._app.server) and server.address:
            notices.append(f"Join at {server.address} with the code {session.join_code}")
        if not session.sender.has_flown and (ship := self._own_ship()) and ship.protected:
            notices.append("Nobody can hurt you until you fly or fire")
        if in_past:
            seat = session.kill_cam.subject
            side = "" if seat == session.own_seat else f" from {session.seats[seat].name}’s side"
            notices.append(f"Replay{side} · {key('keep')} keeps it")
        elif self.viewpoint.whole:
            notices.append(f"The whole arena · {key('overview')} to go back")
        elif subject and self.viewpoint.followed is not None:
            way_back = "fly to go back" if session.own else f"{key('overview')} for the whole arena"
            notices.append(f"Following {session.seats[subject.seat].name} · {way_back}")
        elif session.own is None:
            notices.append("Watching · click a ship to follow it · Esc to fly")
        return notices
