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
from neatrumble_client.panels import banners, chat, gauges, markers, scores
from neatrumble_client.panels.sidebar import Sidebar
from neatrumble_client.panels.teaching import TeachingMeter
from neatrumble_client.render.arena_renderer import ArenaRenderer
from neatrumble_client.render.effects import Effects
from neatrumble_client.render.viewpoint import Viewpoint
from neatrumble_client.screens.backdrop import draw_waiting
from neatrumble_client.screens.shortcuts import Shortcuts
from neatrumble_client.state.session import Session
from neatrumble_client.state.timeline import RenderState, ShipView
from neatrumble_shared.events import BLAST, BUMPED, HIT, KILLED, SPAWNED

_SHAKES = {HIT: 3.0, BUMPED: 4.0, BLAST: 6.0, KILLED: 14.0}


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
        actions = self._read_input()
        self._fly()
        self._play_events()
        self.render_state = state = session.render_state(ui.seconds)
        if state is None:
            draw_waiting(ui, "Entering the arena")
            return
        view = self.sidebar.view()
        app.toasts.middle = view.centerx if ui.live else None
        self.viewpoint.aim(state, view)
        self._effects.advance(state, session.seats, ui.seconds)
        self._renderer.draw(state, session)
        marked = self._marked_bot(state, view)
        self._draw_displays(state, view, marked)
        actions += self.sidebar.draw()
        for action in actions:
            self._shortcuts.perform(action, state, marked)
        session.inspect(self.sidebar.bot)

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

    def _play_events(self) -> None:
        ui, seats, ship = self._app.ui, self.session.seats, self._own_ship()
        if self.session.own is None or self.session.own.alive:
            self._kills.death_message = ""  # the next wait for a ship may not begin with a death
        for event in self.session.timeline.advance(ui.seconds):
            self._effects.show(event, seats, ship)
            self._kills.note(
                event, seats, ship.seat if ship else None, self.session.roster.mode, ui.now
            )
            if ship and (event.kind, event.seat) == (SPAWNED, ship.seat) and not self.sidebar.bot:
                self.viewpoint.followed = None
            near = ship and math.hypot(event.x - ship.x, event.y - ship.y) < 160
            felt = near and ship and (event.kind == BLAST or event.seat == ship.seat)
            if felt and self._app.preferences.shake:
                self.viewpoint.camera.shake(_SHAKES.get(event.kind, 0.0))

    def _marked_bot(self, state: RenderState, view: FRect) -> ShipView | None:
        bots = self.session.seats.bots
        if self.sidebar.open == "inspect" and self.sidebar.bot in bots:
            return state.ships.get(bots[self.sidebar.bot].seat)
        ships = [state.ships[bot.seat] for bot in bots.values() if bot.seat in state.ships]
        return self.viewpoint.nearest(ships, view)

    def _draw_displays(self, state: RenderState, view: FRect, marked: ShipView | None) -> None:
        app, ui, session, viewpoint = self._app, self._app.ui, self.session, self.viewpoint
        if self.sidebar.open == "inspect":
            markers.draw_senses(ui, viewpoint, state, session.inspection)
        if marked and marked.alive:
            markers.draw_brackets(ui, viewpoint, marked)
        subject = viewpoint.subject(state)
        if subject and not viewpoint.whole:
            markers.draw_pointers(ui, viewpoint, state, session.seats, view)
            gauges.draw_gauges(ui, view, subject, session.own)
            gauges.draw_minimap(ui, state, session, viewpoint)
        self._meter.draw(ui, view)
        self._kills.draw(ui, view)
        self._chat.draw(ui)
        banners.draw_notices(ui, view, session, self._notices(subject))
        if not app.preferences.hint_seen:
            app.preferences.hint_seen = banners.draw_hint(ui, view, app.bindings)
        if session.own and not session.own.alive and viewpoint.followed is None:
            banners.draw_countdown(
                ui, view, session.own, self._kills.death_message, app.bindings.label("follow")
            )
        if (seat := scores.draw_scoreboard(ui, session, state)) is not None:
            self._shortcuts.pick(seat)

    def _notices(self, subject: ShipView | None) -> list[str]:
        session, key = self.session, self._app.bindings.label
        notices = [f"Join at {self.address} with the code {session.join_code}"] * bool(self.address)
        if self.viewpoint.whole:
            notices.append(f"The whole arena · {key('overview')} to go back")
        elif subject and self.viewpoint.followed is not None:
            way_back = "fly to go back" if session.own else f"{key('overview')} for the whole arena"
            notices.append(f"Following {session.seats[subject.seat].name} · {way_back}")
        elif session.own is None:
            notices.append("Watching · click a ship to follow it · Esc to fly")
        return notices
