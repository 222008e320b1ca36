"""A bot in a seat of a match: its live episodes, one after another."""

from collections import deque
from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from neatrumble_server.arena.state import TALLY_ROWS_PER_SEAT, Arena
from neatrumble_server.arena.tally import ALIVE, COLUMNS, SECONDS
from neatrumble_server.bots.bot import Bot
from neatrumble_server.bots.brain import Brain, Genomes
from neatrumble_server.bots.fitness import close_episode
from neatrumble_server.bots.handicap import NO_HANDICAP, Handicap
from neatrumble_server.bots.policy import choose
from neatrumble_server.bots.simulation import BrainBuffers, install, install_tactics
from neatrumble_server.compiled import Floats
from neatrumble_shared.rules import TICK_RATE, TICKS_PER_DECISION


class _Episode(NamedTuple):
    tally_row: int
    members: list[int]
    counts: bool  # flown without a handicap, so that it tells of its members


class EpisodeRunner:
    brain: Brain  # the one that is flying
    genomes: Genomes  # its members of the populations

    def __init__(
        self, bot: Bot, seat: int, arena: Arena, buffers: BrainBuffers, taken: Collection[str]
    ) -> None:
        self.bot, self.seat = bot, seat
        self._arena, self._buffers = arena, buffers
        self.handicap, arena.ships[seat].lapse = NO_HANDICAP, 0.0
        self._open: deque[_Episode] = deque()  # the running one last
        self.closed = np.zeros(len(COLUMNS))  # the sum of the episodes credited so far
        self._await_birth()
        self._start_episode(taken, explore=False)
        # Bots that start together must not all change pilots, or try a child, at the same time.
        self._next_birth -= seat % 3 * (self._next_birth - self._now()) // 3
        self.episode_ends += seat * TICKS_PER_DECISION

    @property
    def members(self) -> list[int]:
        """The ids of the genomes that are flying, by population."""
        return self._open[-1].members

    def total(self) -> Floats:
        """All that this seat has tallied."""
        first = self.seat * TALLY_ROWS_PER_SEAT
        total: Floats = self.closed + self._arena.tallies[first : first + TALLY_ROWS_PER_SEAT].sum(
            0
        )
        return total

    def next_episode(self, taken: Collection[str], *, explore: bool = True) -> None:
        self._settle()
        explore &= not self._held_back  # a child could not prove itself
        if explore and self._now() >= self._next_birth:
            self.bot.give_birth()
            self._await_birth()
        self._start_episode(taken, explore=explore)

    def obey(self, taken: Collection[str]) -> None:
        """After a change of rewards or advice: fly the best for them now."""
        if self.bot.recipe.selection == "greedy":
            self.next_episode(taken, explore=False)
        else:
            tactics = self.brain.tactics if self.bot.skills else self.bot.prior
            self.brain = self.brain._replace(goals=self.bot.goals, tactics=tactics)
            install_tactics(self._arena, self._buffers, self.seat, self.brain)

    def hold_back(self, handicap: Handicap) -> bool:
        """Return whether it takes a new episode."""
        skills, held_back = self.handicap.skills, self._held_back
        self.handicap, self._arena.ships[self.seat].lapse = handicap, handicap.lapse
        return handicap.skills is not skills or self._held_back != held_back

    def praise(self, amount: float) -> None:
        for scored, member in zip(self.bot.populations, self.members, strict=False):
            if (slot := scored.slot_of(member)) is not None:
                self.bot.births += scored.judge([slot], amount, self.bot.rng)

    def land(self) -> None:
        """Credit every open episode, for a bot that is leaving its seat."""
        while self._open:
            self._credit(self._open.popleft())

    @property
    def _held_back(self) -> bool:
        return self.handicap.rating is not None

    def _now(self) -> int:
        return int(self._arena.worlds[0].tick)

    def _await_birth(self) -> None:
        self._next_birth = self._now() + round(self.bot.recipe.birth_seconds * TICK_RATE)

    def _settle(self) -> None:
        """Credit the episodes that have no shot left in flight, and one more if none is free."""
        in_flight = self._arena.shots["tally_row"][: self._arena.worlds[0].shots]
        while self._open and (
            len(self._open) == TALLY_ROWS_PER_SEAT or self._open[0].tally_row not in in_flight
        ):
            self._credit(self._open.popleft())

    def _credit(self, episode: _Episode) -> None:
        arena = self._arena
        tally = close_episode(arena.tallies[episode.tally_row].copy())
        arena.tallies[episode.tally_row] = 0
        in_flight = arena.shots["tally_row"][: arena.worlds[0].shots]
        in_flight[in_flight == episode.tally_row] = (
            len(arena.tallies) - 1
        )  # a row that nobody reads
        self.closed += tally
        for scored, member in zip(self.bot.populations, episode.members, strict=False):
            if member in scored.engaged:  # unless the population was founded anew
                scored.engaged.remove(member)
            # An episode that was cut very short would be all luck, and one spent dead says nothing.
            telling = tally[SECONDS] >= self.bot.recipe.episode_seconds / 4 and tally[ALIVE] > 0
            if telling and episode.counts:
                scored.credit(member, tally, live=True)

    def _start_episode(self, taken: Collection[str], *, explore: bool) -> None:
        bot, ship = self.bot, self._arena.ships[self.seat]
        members, genomes = [], []
        for scored in bot.populations:
            slot = choose(scored, bot.recipe, bot.rng, taken, explore=explore)
            members.append(scored.population.ids[slot])
            genomes.append(scored.population.genomes[slot])
            scored.engaged.append(members[-1])
        self.genomes = tuple(genomes)
        self.brain = bot.brain(self.genomes)
        if earlier := self.handicap.skills:
            self.brain = earlier.brain._replace(goals=bot.goals, tactics=self.brain.tactics)
        install(self._arena, self._buffers, [self.seat], self.brain)
        ship.tally_row = (
            self.seat * TALLY_ROWS_PER_SEAT + (ship.tally_row + 1) % TALLY_ROWS_PER_SEAT
        )
        self._open.append(_Episode(int(ship.tally_row), members, not self._held_back))
        self.episode_ends = self._now() + round(bot.recipe.episode_seconds * TICK_RATE)
