"""Whoever can hit the player is in the open, or has a mark that nothing covers."""

from types import SimpleNamespace

import pygame
import pytest
from pygame import FRect

from neatrumble_client.app import Screen
from neatrumble_client.panels.threats import draw_threats
from neatrumble_client.render.viewpoint import Viewpoint
from neatrumble_client.state.roster import ShipStyle
from neatrumble_client.state.timeline import ShipView
from neatrumble_client.ui import theme

RED, VIEW = (255, 0, 0), FRect(0, 0, 850, 720)


class Scene(Screen):
    """One's own ship at (2000, 2000), and one more. Only marks are red."""

    def __init__(self, ui, x, y, team=0, alive=True):
        ship = ShipView(0, 2000, 2000, 0, 0, 0, 1, 1, 0, 0, True, False, False)
        other = ship._replace(seat=1, x=2000 + x, y=2000 + y, alive=alive)
        self.state = SimpleNamespace(ships={0: ship, 1: other})
        self.seats = [ShipStyle(seat, "", "person", RED, team=team) for seat in (0, 1)]
        game = SimpleNamespace(own_seat=0, world=SimpleNamespace(size=4000), look=lambda _: None)
        self.viewpoint = Viewpoint(ui, game)

    def frame(self, app):
        app.ui.surface.fill(theme.SPACE)
        self.viewpoint.aim(self.state, VIEW)
        app.ui.box(FRect(12, 12, 200, 200), theme.GLASS)
        app.ui.panel(FRect(850, 10, 420, 700))
        app.toasts.middle = VIEW.centerx
        app.toasts.tell("A toast that lies over the arena")

    def overlay(self, app):
        draw_threats(app.ui, self.viewpoint, self.state, self.seats, VIEW)


def marks(user, *place, **ship):
    user.app.show(Scene(user.ui, *place, **ship))
    user.frame()
    return pygame.mask.from_threshold(user.ui.surface, RED, (90, 90, 90)).get_bounding_rects()


@pytest.mark.parametrize(
    ("place", "mark"),
    [
        ((-400, -300), (105, 120)),  # under the scoreboard
        ((0, 325), (425, 620)),  # under a toast
        ((700, 0), (840, 360)),  # under the side panel
        ((-600, -400), (10, 83)),  # beyond the edge, where the scoreboard is
        ((0, 1900), (425, 710)),
    ],
)
def test_an_enemy_that_cannot_be_seen_is_marked(user, place, mark):
    first, *rest = marks(user, *place)
    assert first.unionall(rest).inflate(4, 4).collidepoint(mark)


def test_there_is_no_mark_for_an_enemy_in_the_open_a_team_mate_or_the_dead(user):
    assert (
        marks(user, 200, 0) == marks(user, 700, 0, team=1) == marks(user, 700, 0, alive=False) == []
    )
