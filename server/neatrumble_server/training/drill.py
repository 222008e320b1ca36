"""The arenas in which a bot is schooled: who else is in them, and for how long."""

from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import dataclass

from neatrumble_server.bots.bot import Bot
from neatrumble_server.bots.brain import Brain, Pilot
from neatrumble_server.bots.recipes import ELDER
from neatrumble_server.dice import draw_seed
from neatrumble_server.training.flights import Flight, Sortie


@dataclass(frozen=True)
class Drill:
    """`opponents` replaces the recipe's line-up. `ghosts` take over most of its seats."""

    executor: Executor
    opponents: Sequence[Pilot] = ()
    ghosts: Sequence[Brain] = ()

    def arena_cost(self, bot: Bot) -> float:
        """Ship-seconds in one flight."""
        schooling = bot.recipe.schooling
        return (schooling.learners + len(schooling.opponents)) * schooling.episode_seconds

    def send(self, bot: Bot, crews: Sequence[Sequence[Brain]], arenas: int = 1) -> Sortie:
        """Fly each crew of learners in so many arenas, crew after crew."""
        flights = [
            Flight(
                [*crew, *self._line_up(bot, turn * arenas + repeat)],
                bot.recipe.schooling.episode_seconds,
                draw_seed(bot.rng),
                beacon=True,
            )
            for turn, crew in enumerate(crews)
            for repeat in range(arenas)
        ]
        return Sortie(self.executor, flights)

    def _line_up(self, bot: Bot, turn: int) -> list[Pilot]:
        seats = len(bot.recipe.schooling.opponents)
        named = self.opponents or bot.recipe.schooling.opponents
        line_up = [named[(turn * seats + seat) % len(named)] for seat in range(seats)]
        for seat in range(seats):
            if self.ghosts and seat < seats - 1:
                line_up[seat] = self.ghosts[(turn * seats + seat) % len(self.ghosts)]
            elif line_up[seat] == ELDER and bot.elders:
                line_up[seat] = Brain(bot.recipe.layout, bot.elders[turn % len(bot.elders)])
            elif line_up[seat] == ELDER:
                line_up[seat] = "hunter"
        return line_up
