"""The game: each frame reads the messages, flies the ship, draws, and acts on commands."""

import math
from collections.abc import Callable
from contextlib import suppress

import pygame
from pygame import FRect

from neatrumble_client.app import App, Screen
from neatrumble_client.art.sprites import crosshair
from neatrumble_client.input.sticks import Sticks
from neatrumble_client.net.connection import Connection
from neatrumble_client.panels import banners, chat, gauges, markers, rounds, scores, threats
from neatrumble_client.panels.challenge_view import ChallengeView, draw_offer
from neatrumble_client.panels.sidebar import Sidebar
from neatrumble_client.panels.spectator_view import WATCHING_ACTIONS
from neatrumble_client.panels.teaching import TeachingMeter
from neatrumble_client.panels.tutorial import CARD_SIZE, TutorialCard
from neatrumble_client.render.arena_renderer import ArenaRenderer
from neatrumble_client.render.effects import Effects
from neatrumble_client.render.viewpoint import Viewpoint
from neatrumble_client.screens.backdrop import draw_waiting
from neatrumble_client.screens.ground import GroundScreen
from neatrumble_client.screens.replay import ReplayScreen
from neatrumble_client.screens.shortcuts import Shortcuts
from neatrumble_client.state.challenge import ChallengeRound
from neatrumble_client.state.ground import GroundView
from neatrumble_client.state.session import Session
from neatrumble_client.state.sight import as_seen
from neatrumble_client.state.timeline import RenderState, ShipView
from neatrumble_client.ui import theme
from neatrumble_client.ui.widgets import ENTER_KEYS
from neatrumble_shared.events import BLAST, BUMPED, HIT, KILLED, SPAWNED
from neatrumble_shared.replay.file import Replay
from neatrumble_shared.scenarios import FIGHT, STANDINGS

_SHAKES = {HIT: 3.0, BUMPED: 4.0, BLAST: 6.0, KILLED: 14.0}
_AIMED_ACTIONS = ("praise", "scold", "beacon")  # in a challenge they have nothing to aim at


def _show_crosshair(aiming: bool) -> None:
    with suppress(pygame.error):  # some video drivers have no cursors
        pygame.mouse.set_cursor(crosshair() if aiming else pygame.SYSTEM_CURSOR_ARROW)


class GameScreen(Screen):
    def __init__(self, app: App, link: Connection, leave: Callable[[str], None]) -> None:
        """`leave` is called with why the game ended, or with nothing if the player chose to go."""
        self.session = Session(link, app.toasts)
        self.viewpoint = Viewpoint(app.ui, self.session)
        self.sidebar = Sidebar(app, self.session, self.viewpoint)
        self.render_state: RenderState | None = None
        self.address = ""  # for a host to read out
        self._app, self._leave = app, leave
        self._sticks = Sticks(app.bindings)
        self._effects = Effects(self.viewpoint.camera, app.speaker)
        self._renderer = ArenaRenderer(app.ui, self.viewpoint.camera, self._effects)
        self._kills = scores.KillFeed()
        self._chat = chat.ChatBox(self.session, app.speaker)
        self._meter = TeachingMeter(app, self.session, self.sidebar)
        self._shortcuts = Shortcuts(
            app,
            self.session,
            self.viewpoint,
            self.sidebar,
            self._effects,
            self._meter,
            lambda: leave(""),
        )
        self._mouse_in_arena = False
        self.watched: ReplayScreen | None = None
        self.ground: GroundScreen | None = None
        self.card: TutorialCard | None = None
        self._challenge: ChallengeView | None = None

    def close(self) -> None:
        self.session.link.close()
        _show_crosshair(False)

    def frame(self, app: App) -> None:
        ui, session = app.ui, self.session
        session.receive(ui.now)
        if session.link.state == "closed" and session.link.goodbye:
            self._leave(session.link.goodbye.reason)
            return
        if app.server and not app.server.running:
            self._leave("the server has stopped")
            return
        if session.replay:
            self._watch(session.replay)
            return
        if self.card and not self.card.open:
            self.card = None
        if session.ground:
            self._train(session.ground)
            return
        self.ground = None
        actions = self._read_input()
        if session.challenge:
            self._watch_challenge(session.challenge, actions)
            return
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
        app.toasts.middle = view.centerx if ui.live else None
        self.viewpoint.aim(past or state, view, past and past.ships[session.kill_cam.subject])
        self._effects.advance(past or state, session.seats, ui.seconds)
        self._renderer.draw(past or state, session)
        if past:
            marked = self._draw_kill_cam(past, view)
        else:
            marked = self._marked_bot(state, view)
            self._draw_markers(state, view, marked)
        self._draw_displays(state, view, in_past=past is not None)
        draw_offer(ui, session)
        actions += self.sidebar.draw()
        if self.card:
            self.card.draw(ui, FRect((0, 0), CARD_SIZE).move_to(midtop=(view.centerx + 10, 10)))
        for action in actions:
            self._shortcuts.perform(action, state, marked)
        session.inspect(self.sidebar.bot)

    def _watch_challenge(self, round_: ChallengeRound, actions: list[str]) -> None:
        """The panels and the chat stay, so squads can be trained for the next one meanwhile."""
        app, ui, session, view = self._app, self._app.ui, self.session, self.sidebar.view()
        if self._challenge is None or self._challenge.round is not round_:
            self._challenge = ChallengeView(ui, app.speaker, round_)
        self._sticks.tick_done()
        app.toasts.middle = view.centerx if ui.live else None
        if (state := self._challenge.draw(view, session.board)) is None:
            draw_waiting(ui, "A challenge begins")
        self._chat.draw(ui)
        banners.draw_notices(ui, view.move(0, rounds.BAR_HEIGHT), session, [])
        draw_offer(ui, session)
        for action in [*actions, *self.sidebar.draw()]:
            if state and action in WATCHING_ACTIONS:
                self._challenge.perform(action, state, view)
            elif state and action not in _AIMED_ACTIONS:
                self._shortcuts.perform(action, state, None)
        session.inspect(self.sidebar.bot)

    def overlay(self, app: App) -> None:
        state, own, view = self.render_state, self._own_ship(), self.sidebar.view()
        at_risk = (own and own.alive) or self.viewpoint.followed is not None
        if state is None or state.snapshot.state.phase == STANDINGS:
            return
        if at_risk and not (self.watched or self.ground or self.session.challenge):
            markers.draw_hill_pointer(app.ui, self.viewpoint, state, view)
            threats.draw_threats(app.ui, self.viewpoint, state, self.session.seats, view)

    def _train(self, ground: GroundView) -> None:
        app, ui = self._app, self._app.ui
        if self.ground is None or self.ground.ground is not ground:
            self.ground = GroundScreen(app, self.session, ground)
            self._leave_arena()
        (self.session.challenge or self.session).timeline.advance(ui.seconds)
        self.session.inspect(None)
        chats = not ui.focus and ui.key(*ENTER_KEYS)
        place = self.ground.frame(CARD_SIZE[1] if self.card else 0)
        self._chat.draw(ui, self.ground.board.area.inflate(-16, -16).bottomleft)
        draw_offer(ui, self.session)
        if chats:
            ui.set_focus(chat.FIELD)
        if self.card:
            self.card.draw(ui, place)

    def _leave_arena(self) -> None:
        self._app.ui.set_focus(None)
        self._sticks.let_go()
        _show_crosshair(False)
        self._mouse_in_arena = False

    def _watch(self, replay: Replay) -> None:
        """The dialog that chose the replay comes back when it is closed."""
        app, session = self._app, self.session
        if self.watched is None:
            dialog, app.dialog = app.dialog, None

            def back() -> None:
                app.dialog, session.replay, self.watched = dialog, None, None

            self.watched = ReplayScreen(app, replay, back)
            self._leave_arena()
        self._fly()
        (session.challenge or session).timeline.advance(app.ui.seconds)  # its events pass unseen
        self.watched.frame(app)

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

    def _read_input(self) -> list[str]:
        ui = self._app.ui
        if not ui.live or ui.focus:
            self._sticks.let_go()
            return []
        in_arena = not ui.covers(ui.pointer.at)
        if in_arena != self._mouse_in_arena:
            self._mouse_in_arena = in_arena
            _show_crosshair(in_arena)
        return self._sticks.take(ui.events, in_arena) + ["menu"] * ui.key(pygame.K_ESCAPE)

    def _fly(self) -> None:
        ship, sender = self._own_ship(), self.session.sender
        if ship is None:
            return
        x, y = self.viewpoint.pointed_at()
        controls = self._sticks.controls((x - ship.x, y - ship.y))
        if sender.fly(controls, self._app.ui.seconds):
            self._sticks.tick_done()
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
        subject = viewpoint.subject(state)
        if subject and not viewpoint.whole:
            markers.draw_powerup_pointer(ui, viewpoint, state, view)
            gauges.draw_gauges(ui, view, subject, session.own)
            gauges.draw_minimap(ui, state, session, viewpoint)

    def _draw_displays(self, state: RenderState, view: FRect, in_past: bool) -> None:
        app, ui, session, viewpoint = self._app, self._app.ui, self.session, self.viewpoint
        self._meter.draw(ui, view)
        self._kills.draw(ui, view)
        self._chat.draw(ui)
        rounds.draw_round(ui, view, session, state)
        above = CARD_SIZE[1] + 4 if self.card else rounds.BAR_HEIGHT * bool(session.roster.teams)
        banners.draw_notices(
            ui, view.move(0, above), session, self._notices(viewpoint.subject(state), in_past)
        )
        if state.snapshot.state.phase == STANDINGS:
            return
        if not (app.preferences.hint_seen or self.card):
            app.preferences.hint_seen = banners.draw_hint(ui, view, app.bindings)
        fighting = state.snapshot.state.phase == FIGHT
        if fighting and session.own and not session.own.alive and viewpoint.followed is None:
            spot = view.move(0, view.h / 2 + 58) if in_past else view  # clear of the killer
            banners.draw_countdown(
                ui, spot, session.own, self._kills.death_message, app.bindings.label("follow")
            )
        if (seat := scores.draw_scoreboard(ui, session, state)) is not None:
            self._shortcuts.pick(seat)

    def _notices(self, subject: ShipView | None, in_past: bool) -> list[str]:
        session, key = self.session, self._app.bindings.label
        notices = [f"Join at {self.address} with the code {session.join_code}"] * bool(self.address)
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
