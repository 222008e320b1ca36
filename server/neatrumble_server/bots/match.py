"""A match: an arena in which people, scripts and evolving bots come and go. It has no clock."""

from collections import deque
from collections.abc import Iterable, Mapping
from typing import TypedDict, Unpack

import numpy as np

from neatrumble_server.arena.resizing import resize
from neatrumble_server.arena.seating import lay_out, leave_seat, new_arena, set_rules, take_seat
from neatrumble_server.arena.state import BRAIN, OUTSIDE, TALLY_ROWS_PER_SEAT, Event
from neatrumble_server.arena.tally import COLUMNS
from neatrumble_server.bots.advice import Advice
from neatrumble_server.bots.bot import Bot
from neatrumble_server.bots.brain import Brain, Pilot, script_number
from neatrumble_server.bots.episode_runner import EpisodeRunner
from neatrumble_server.bots.fitness import behaviour, close_episode
from neatrumble_server.bots.handicap import Handicap
from neatrumble_server.bots.recipes import PAST_SELF, Recipe
from neatrumble_server.bots.recording import Recording
from neatrumble_server.bots.simulation import advance, install, new_brain_buffers
from neatrumble_server.compiled import Floats, Table
from neatrumble_shared.rewards import check_rewards
from neatrumble_shared.rules import SCRIPTED_PILOTS, TICK_RATE, TICKS_PER_DECISION
from neatrumble_shared.scenarios import ENDLESS, FIGHT, Scenario

_SAMPLE_TICKS = TICK_RATE // 2
_BEHAVIOUR_SAMPLES = 10  # five seconds
_AMOUNT_SAMPLES = 4


class Loadout(TypedDict, total=False):
    team: int
    side: int
    shield: float
    weapon: int
    owner: int  # a seat


Sides = tuple[Loadout, Loadout]
NO_TEAMS: Sides = ({}, {})


class Match:
    """Outside pilots and the beacon are set on `arena`, by `arena.seating`."""

    def __init__(
        self,
        seats: int,
        seed: int,
        scenario: Scenario = ENDLESS,
        *,
        watched: bool = True,
        room: int = 0,
    ):
        """An unwatched match measures no behaviour, and runs faster for it.

        The world has room for so many ships, or else for one in each seat.
        """
        self.scenario, self.room = scenario, room or seats
        self.arena = new_arena(seats, seed, scenario, self.room)
        self.buffers = new_brain_buffers(seats)
        self.runners: dict[int, EpisodeRunner] = {}
        self.recordings: dict[int, Recording] = {}  # of people, by seat
        self._watched = watched
        self._totals: dict[int, deque[Floats]] = {}
        self._amounts: deque[Floats] = deque(maxlen=_AMOUNT_SAMPLES)
        self._steered: dict[int, None] = {}  # an ordered set of seats

    @property
    def tick(self) -> int:
        return int(self.arena.worlds[0].tick)

    @property
    def fighting(self) -> bool:
        """False during a countdown and the standings."""
        return bool(self.arena.worlds[0].phase == FIGHT)

    @property
    def bots(self) -> dict[int, Bot]:
        return {seat: runner.bot for seat, runner in self.runners.items()}

    def set_scenario(self, scenario: Scenario, room: int = 0) -> None:
        """Begin a round by these rules. Another map, or other room, replaces `arena`."""
        room = room or self.room
        if scenario.map.fitted(room) != self.scenario.map.fitted(self.room):
            self.arena = lay_out(self.arena, scenario.map, room)
        self.scenario, self.room = scenario, room
        set_rules(self.arena, scenario)

    def resize(self, room: int) -> None:
        """Give the world room for so many ships, and go on with the round. It replaces `arena`."""
        self.arena, self.room = resize(self.arena, self.scenario.map, room), room

    def add_person(self, **loadout: Unpack[Loadout]) -> int:
        seat = take_seat(self.arena, OUTSIDE, person=True, **loadout)
        self.recordings[seat] = Recording()
        return seat

    def add_pilot(self, pilot: Pilot, **loadout: Unpack[Loadout]) -> int:
        """Seat a scripted pilot, or a brain that does not evolve."""
        if not isinstance(pilot, str):
            seat = take_seat(self.arena, BRAIN, **loadout)
            install(self.arena, self.buffers, [seat], pilot)
            return seat
        return take_seat(self.arena, script_number(pilot), **loadout)

    def add_bot(self, bot: Bot, **loadout: Unpack[Loadout]) -> int:
        seat = take_seat(self.arena, BRAIN, **loadout)
        self.replace_bot(seat, bot)
        return seat

    def replace_bot(self, seat: int, bot: Bot) -> None:
        """Give a bot's ship, with its score, to another bot."""
        if seat in self.runners:
            self.runners[seat].land()
        self.runners[seat] = EpisodeRunner(bot, seat, self.arena, self.buffers, self._taken(seat))
        self._totals[seat] = deque([np.zeros(len(COLUMNS))], _BEHAVIOUR_SAMPLES)

    def remove(self, seat: int) -> None:
        if seat in self.runners:
            self.runners.pop(seat).land()
        for by_seat in (self.recordings, self._totals, self._steered):
            by_seat.pop(seat, None)
        leave_seat(self.arena, seat)

    def steer(self, changes: Mapping[str, float], seats: Iterable[int] | None = None) -> None:
        """Move sliders for some bots, or all. They then change pilots, one bot in each tick."""
        changes = check_rewards(changes)
        for seat in self.runners if seats is None else seats:
            self.runners[seat].bot.steer(changes)
            self._steered[seat] = None

    def advise(self, seat: int, advice: tuple[Advice, ...]) -> None:
        self.runners[seat].bot.set_advice(advice)
        self._steered[seat] = None

    def praise(self, seat: int, amount: float) -> None:
        """Judge the genomes now flying. The praised (+1) breed, and the scolded (−1) make way."""
        self.runners[seat].praise(amount)
        if amount < 0:
            self.runners[seat].next_episode(self._taken(seat), explore=False)

    def hold_back(self, seat: int, handicap: Handicap) -> None:
        if self.runners[seat].hold_back(handicap):
            self.runners[seat].next_episode(self._taken(seat), explore=False)

    def step(self, ticks: int = 1) -> None:
        now = self.tick
        end = now + ticks
        while now < end:
            stop = min(end, self._next_chore(now))
            advance(self.arena, self.buffers, stop - now)
            now = self.tick
            if now < stop:  # `stop_at_round` was reached
                return
            self._do_chores(now)

    def take_events(self) -> Table[Event]:
        world = self.arena.worlds[0]
        events, world.events = self.arena.events[: world.events].copy(), 0
        return events

    def behaviour(self, seats: Iterable[int] | None = None) -> dict[str, float]:
        """What some bots, or all, have done in the last five seconds: see `fitness.behaviour`."""
        recent = np.zeros(len(COLUMNS))
        for seat in self.runners if seats is None else seats:
            recent += self.runners[seat].total() - self._totals[seat][0]
        return behaviour(np.maximum(recent, 0))

    def amounts(self) -> Floats:
        """By seat and dial: the running amount, averaged over the last two seconds."""
        amounts: Floats = np.mean([*self._amounts, self.arena.amounts], axis=0)
        return amounts

    def _taken(self, seat: int) -> set[str]:
        """No two ships fly one genome. Unwatched, bots are not clones, and hashing is spared."""
        others = (
            runner for other, runner in self.runners.items() if other != seat and self._watched
        )
        return {genome.digest for runner in others for genome in runner.genomes}

    def _next_chore(self, now: int) -> int:
        if self._steered or self.recordings:
            return now + 1
        ends = [runner.episode_ends for runner in self.runners.values()]
        if self._watched:
            ends.append(now + _SAMPLE_TICKS - now % _SAMPLE_TICKS)
        return max(min(ends, default=2**62), now + 1)

    def _do_chores(self, now: int) -> None:
        if self._steered:
            seat = next(iter(self._steered))
            del self._steered[seat]
            self.runners[seat].obey(self._taken(seat))
        for seat, runner in self.runners.items():
            if now >= runner.episode_ends:
                runner.next_episode(self._taken(seat))
            if self._watched and now % _SAMPLE_TICKS == 0:
                self._totals[seat].append(runner.total())
        if self._watched and now % _SAMPLE_TICKS == 0:
            self._amounts.append(self.arena.amounts.copy())
        for seat, recording in self.recordings.items():
            if (now + seat) % TICKS_PER_DECISION == 0 and self.fighting:
                recording.sample(self.arena, seat)


def trial(brain: Brain, recipe: Recipe, seed: int) -> Floats:
    """Fly one practice arena, because every champion has a tally for the sliders to judge."""
    schooling = recipe.schooling
    rivals = [brain if rival == PAST_SELF else rival for rival in schooling.opponents]
    rivals = rivals or list(SCRIPTED_PILOTS[: schooling.learners])
    match = Match(schooling.learners + len(rivals), seed, watched=False)
    for pilot in (*[brain] * schooling.learners, *rivals):
        match.add_pilot(pilot)
    match.step(round(schooling.episode_seconds * TICK_RATE))
    tally_rows = match.arena.tallies[: schooling.learners * TALLY_ROWS_PER_SEAT]
    return close_episode(tally_rows.sum(0))
