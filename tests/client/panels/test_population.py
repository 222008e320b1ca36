import pygame
from pygame import FRect

from neatrumble_client.app import Screen
from neatrumble_client.panels.population import PopulationStrip
from neatrumble_client.ui import theme
from neatrumble_shared.wire.messages import Ranked

AREA = FRect(0, 0, 110, 410)  # 100 by 400 inside


class Showing(Screen):
    def __init__(self, ranking):
        self.ranking, self.strip, self.clicked = ranking, PopulationStrip(), []

    def frame(self, app):
        if (member := self.strip.draw(app.ui, AREA, self.ranking, None)) is not None:
            self.clicked.append(member)


def settled(user, *fitnesses):
    screen = user.app.screen = Showing([Ranked(n, 0, 0.0, f) for n, f in enumerate(fitnesses)])
    for _ in range(60):
        user.frame()
    return screen


def foot_of_bar(user, place):
    return user.ui.surface.get_at((8, 55 + 100 * place))[:3]


def near(one, other):
    return pygame.Vector3(one).distance_to(other) < 30


def test_at_a_birth_the_parent_turns_gold_the_child_white_and_the_one_that_left_red(user):
    screen = settled(user, 4.0, 3.0, 2.0, 1.0)
    plain = foot_of_bar(user, 1)
    screen.ranking = [*screen.ranking[:3], Ranked(9, 0, 0.0, None, parents=(0,))]
    user.frame()
    assert near(foot_of_bar(user, 0), theme.GOLD) and foot_of_bar(user, 1) == plain
    assert near(user.ui.surface.get_at((5, 355))[:3], theme.WHITE)
    assert near(user.ui.surface.get_at((20, 355))[:3], theme.BAD)


def test_a_click_picks_the_member_in_that_place(user):
    screen = settled(user, -1.0, -2.0, None)
    user.click("Population")
    assert screen.clicked == [1]
