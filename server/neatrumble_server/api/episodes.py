"""What an episode is: a fight among agents and opponents, or one agent's flight of a course."""

import math
from collections.abc import Callable, Mapping, Sequence
from itertools import cycle
from pathlib import Path
from typing import ParamSpec

import numba
import numpy as np
from msgspec.structs import replace

from neatrumble_server.api.saves import Contestant, pilots_of
from neatrumble_server.api.stepping import Channel, Observer, observe, steer, step_fight
from neatrumble_server.arena.seating import take_seat
from neatrumble_server.arena.state import OUTSIDE
from neatrumble_server.bots.brain import Pilot
from neatrumble_server.bots.fitness import weights
from neatrumble_server.bots.match import Match
from neatrumble_server.bots.recipes import NO_COSTS, Recipe
from neatrumble_server.compiled import Floats
from neatrumble_server.modes.headless import HEADLESS_MODES, scenario_on
from neatrumble_server.modes.waves import Waves
from neatrumble_server.rng import draw_seed
from neatrumble_server.training.courses import flights
from neatrumble_server.training.courses.course_arena import CourseArena, senses_of
from neatrumble_server.training.rollouts import drop_beacon
from neatrumble_shared.courses import Course, with_sliders
from neatrumble_shared.errors import UserError
from neatrumble_shared.layouts import RICH_SENSORS
from neatrumble_shared.map_files import load_map
from neatrumble_shared.maps import Map
from neatrumble_shared.rewards import DEFAULT_REWARDS, check_rewards
from neatrumble_shared.rules import MAX_SHIPS, TICK_RATE, TICKS_PER_DECISION
from neatrumble_shared.sensors import HILL_SENSORS, RANGE_SENSORS, nearest
from neatrumble_shared.util.spelling import known

STEPS_A_SECOND = TICK_RATE // TICKS_PER_DECISION
_MODES = HEADLESS_MODES | {"waves": Waves()}
MOST_STEPS = 2**62
_Arguments = ParamSpec("_Arguments")


def _without_dispatch(kernel: Callable[_Arguments, None]) -> Callable[_Arguments, None]:
    """For a kernel whose arguments always have the same types.

    To work out those of an arena's forty arrays at each call would take a third of a step.
    """
    compiled: list[Callable[_Arguments, None]] = []

    def call(*arguments: _Arguments.args, **keywords: _Arguments.kwargs) -> None:
        if not compiled:
            compiled.append(kernel.compile(tuple(map(numba.typeof, arguments))))  # type: ignore[attr-defined]
        compiled[0](*arguments, **keywords)

    return call


_step_fight, _fly = _without_dispatch(step_fight), _without_dispatch(flights.fly)
_steer, _observe = _without_dispatch(steer), _without_dispatch(observe)


def _line_up(opponents: Sequence[Contestant], db: str | None) -> list[Pilot]:
    """One ship for each entry. A save that is listed again seats its next bot."""
    keys = [opponent if isinstance(opponent, str) else id(opponent) for opponent in opponents]
    distinct = dict(zip(keys, opponents, strict=True))
    turns = {key: cycle(pilots_of(opponent, db)) for key, opponent in distinct.items()}
    return [next(turns[key]) for key in keys]


def _teams(teams: bool | Sequence[int], agents: int, needed: bool) -> list[int]:
    chosen = np.asarray(teams, object)
    if chosen.ndim == 0 and teams in (False, True):
        return [1 if teams or needed else 0] * agents
    if chosen.shape != (agents,) or not np.isin(chosen, (1, 2)).all():
        raise UserError(f"teams is True, or a list with 1 or 2 for each of the {agents} agents")
    return [int(team) for team in chosen]


class FightTask:
    def __init__(
        self,
        agents: int = 2,
        opponents: Sequence[Contestant] = ("hunter", "ace"),
        seconds: float = 60.0,
        mode: str = "free",
        map: str | Path | Map = "open",
        teams: bool | Sequence[int] = False,
        *,
        rewards: Mapping[str, float],
        db: str | None,
    ) -> None:
        opponents = [opponents] if isinstance(opponents, Contestant) else opponents
        if not 1 <= agents <= MAX_SHIPS - len(opponents):
            raise UserError(f"an arena holds at least one agent, and {MAX_SHIPS} ships at most")
        if not 0 < seconds < math.inf:
            raise UserError("an episode lasts a positive, finite number of seconds")
        self.agents, self.most_steps = agents, math.ceil(min(seconds * STEPS_A_SECOND, MOST_STEPS))
        scenario = scenario_on(_MODES[known("mode", mode, _MODES)], load_map(map))
        # The standings hold the arena as the round left it, for the last observation.
        self._scenario = scenario._replace(round_seconds=0, standings_seconds=1)
        scored = scenario.goal != "kills"
        self._teams = _teams(teams, agents, scored)
        if scenario.goal == "waves" and not (1 in self._teams and (opponents or 2 in self._teams)):
            raise UserError("waves need defenders on team 1, and opponents or agents on team 2")
        sliders = DEFAULT_REWARDS | check_rewards(rewards)
        self._points = weights(sliders, Recipe(costs=NO_COSTS, dials=False))
        self._beacon = sliders["beacon"] != 0
        self._opponents = _line_up(opponents, db)
        self.usual_sensors = (
            *RICH_SENSORS,
            *RANGE_SENSORS * bool(scenario.map.walls),
            *HILL_SENSORS * (scenario.goal == "hill"),
            *nearest("ally", 1, "rich") * scored,
        )
        self.infos = (  # fields of `stepping.Agent`
            *("alive", "score", "kills", "deaths", "lost", "opponents_lost"),
            *("team_score", "rival_score", "won") * scored,
        )

    def begin(self, rng: np.random.Generator, goals: Sequence[float]) -> "_Fight":
        """`goals` are what the agents' dials ask."""
        seats = self.agents + len(self._opponents)
        match = Match(seats, draw_seed(rng), self._scenario, watched=False)
        for team in self._teams:
            take_seat(match.arena, OUTSIDE, team=team, side=int(team == 2))
        for pilot in self._opponents:
            match.add_pilot(pilot, team=2 if any(self._teams) else 0, side=1)
        match.arena.goals[: self.agents] = goals
        if self._beacon:
            drop_beacon(match.arena, rng)
        match.step()  # ships spawn in the first tick
        return _Fight(match, self._points)


class _Fight:
    def __init__(self, match: Match, points: Floats) -> None:
        self.arena, self._buffers, self._points = match.arena, match.buffers, points

    def step(self, observer: Observer, channel: Channel, most_steps: int) -> None:
        _step_fight(self.arena, self._buffers, observer, channel, self._points, most_steps)


class CourseTask:
    agents = 1
    infos: tuple[str, ...] = ("alive", "success")

    def __init__(self, course: Course, rewards: Mapping[str, float]) -> None:
        self._course = replace(course, rewards=with_sliders(course.rewards, rewards))
        self.most_steps = int(flights.track_of(self._course).rules[0].decisions)
        self.usual_sensors = tuple(dict.fromkeys((*RICH_SENSORS, *senses_of(course))))

    def begin(self, rng: np.random.Generator, goals: Sequence[float]) -> "_Flight":
        """Dials rest on a course, as they do for bots."""
        return _Flight(self._course, draw_seed(rng))


class _Flight:
    def __init__(self, course: Course, seed: int) -> None:
        ground = CourseArena(course)
        ground.arena.ships[0].pilot = OUTSIDE
        ground.launch(seed)
        self.arena, self._buffers, self._log = ground.arena, ground.buffers, ground.log
        self._track = flights.track_of(course)

    def step(self, observer: Observer, channel: Channel, most_steps: int) -> None:
        _steer(self.arena, channel)
        _fly(self.arena, self._buffers, self._track, self._log, 1)
        _observe(self.arena, observer, channel)
        agent, flight = channel.agents[0], self._log.flights[0]
        earned = float(self.arena.tallies[0] @ self._log.points)
        agent.reward, agent.earned = earned - agent.earned, earned
        agent.steps = flight.decisions
        if flight.state != flights.FLYING or agent.steps >= most_steps:
            agent.success = flight.state == flights.SUCCEEDED
            agent.terminated = agent.success or not agent.alive
            agent.truncated = not agent.terminated
