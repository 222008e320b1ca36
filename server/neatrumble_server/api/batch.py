"""Many arenas, stepped together. Each environment is this, in the form that its library expects."""

import os
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from numbers import Integral
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from neatrumble_server.api.arguments import check_argument, checked
from neatrumble_server.api.episodes import CourseTask, FightTask
from neatrumble_server.api.global_state import state_names, state_of
from neatrumble_server.api.picture import picture
from neatrumble_server.api.saves import Contestant, course_of
from neatrumble_server.api.stepping import Agent, Channel, new_observer, observe
from neatrumble_server.bots.observing import ACTIONS, frame_named, goals_of, parse_columns
from neatrumble_server.compiled import Bools
from neatrumble_server.extras import importing
from neatrumble_shared.courses import Course
from neatrumble_shared.errors import UserError, unknown
from neatrumble_shared.maps import Map

with importing("env"):
    from gymnasium.spaces import Box

Singles = NDArray[np.float32]
Seeds = int | Sequence[int | None] | None
MAX_ARENAS = 4096


class ArenaBatch:
    """Its arrays have a row for each agent, arena after arena. docs/api.md has the arguments."""

    @checked
    def __init__(
        self,
        arenas: int,
        agents: int | None = None,
        opponents: Sequence[Contestant] | None = None,
        *,
        seconds: float | None = None,
        mode: str | None = None,
        map: str | Path | Map | None = None,
        teams: bool | Sequence[int] | None = None,
        course: str | os.PathLike[str] | Course | None = None,
        sensors: Sequence[str] | None = None,
        frame: str = "target",
        rewards: Mapping[str, float] | None = None,
        db: str | None = None,
        render_mode: str | None = None,
    ) -> None:
        if not 1 <= arenas <= MAX_ARENAS:
            raise UserError(f"a batch has 1 to {MAX_ARENAS} arenas")
        if render_mode not in (None, "rgb_array"):
            raise unknown("render mode", str(render_mode), ["rgb_array"])
        fight: dict[str, Any] = {"agents": agents, "opponents": opponents, "seconds": seconds}
        fight |= {"mode": mode, "map": map, "teams": teams}
        fight = {name: value for name, value in fight.items() if value is not None}
        if course is None:
            self.task: FightTask | CourseTask = FightTask(**fight, rewards=rewards or {}, db=db)
        elif fight.pop("agents", 1) != 1 or fight:
            wrong = ", ".join(fight) or "agents"
            raise UserError(f"a course has one agent and its own rules: leave out {wrong}")
        else:
            self.task = CourseTask(course_of(course, db), rewards or {})
        sensors = self.task.usual_sensors if sensors is None else sensors
        self.sensors = (sensors,) if isinstance(sensors, str) else tuple(sensors)
        self.arenas, self.frame, self.render_mode = arenas, frame_named(frame), render_mode
        columns = parse_columns(self.sensors, self.frame)
        self._observer, self._goals = new_observer(columns, self.frame), goals_of(columns)
        self.size = arenas * self.task.agents
        self.agents = np.zeros(self.size, Agent.dtype)
        self.observations = np.zeros((self.size, len(columns)), np.float32)
        self._actions = np.zeros((self.size, len(ACTIONS)))
        # Until an arena is seeded it has no generator, which copies of the batch would share.
        self._rngs: list[np.random.Generator | None] = [None] * arenas
        rng = np.random.default_rng()
        self._episodes = [self.task.begin(rng, self._goals)] * arenas
        self.state_names = state_names(self._episodes[0].arena, self.task.agents, self.sensors)

    def __getstate__(self) -> dict[str, Any]:
        """Copies of views would no longer look into the copy's arrays."""
        return {name: value for name, value in vars(self).items() if name != "_channels"}

    @cached_property
    def _channels(self) -> list[Channel]:
        arrays: tuple[Any, ...] = self.agents, self._actions, self.observations
        parts = (np.split(array, self.arenas) for array in arrays)
        return [Channel(*rows) for rows in zip(*parts, strict=True)]

    def observation_space(self) -> Box:
        low, high = self._observer.ranges.T.astype(np.float32)
        return Box(low, high)

    def action_space(self) -> Box:
        return Box(-1, 1, (len(ACTIONS),))

    def state_space(self) -> Box:
        return Box(-3, 3, (len(self.state_names),))

    def reset(self, seed: Seeds = None) -> None:
        """One seed counts up from arena to arena. A list has one for each arena, or each row."""
        if isinstance(seed, Integral):
            seed = range(int(seed), int(seed) + self.arenas)
        seeds = np.array([None] * self.arenas if seed is None else seed, object, ndmin=1).ravel()
        for each in seeds:
            if each is not None:
                check_argument("seed", each)
        if len(seeds) not in (self.arenas, self.size):
            raise UserError(f"give one seed, or a list of {self.arenas}: one for each arena")
        for index, own in enumerate(seeds.reshape(self.arenas, -1)):
            if given := [int(each) for each in own if each is not None]:
                self._rngs[index] = np.random.default_rng(given)
        self._begin(range(self.arenas))

    def step(self, actions: ArrayLike) -> None:
        """An arena whose episode is over begins another instead."""
        try:
            values = np.asarray(actions, float)
        except (TypeError, ValueError):
            values = np.zeros(0)
        if values.shape != self._actions.shape or not np.isfinite(values).all():
            raise UserError(
                f"each of the {self.size} agents' actions is five finite numbers: "
                + ", ".join(ACTIONS)
            )
        self._actions[:] = values
        over = self.over[:: self.task.agents].tolist()
        for index, (episode, channel) in enumerate(
            zip(self._episodes, self._channels, strict=True)
        ):
            if over[index]:
                self._begin([index])
            else:
                episode.step(self._observer, channel, self.task.most_steps)

    @property
    def over(self) -> Bools:
        over: Bools = self.agents["terminated"] | self.agents["truncated"]
        return over

    def reset_finished(self) -> None:
        self._begin(np.flatnonzero(self.over[:: self.task.agents]).tolist())

    def infos(self) -> dict[str, NDArray[Any]]:
        return {name: self.agents[name].copy() for name in self.task.infos}

    def infos_by_agent(self, rows: slice | Bools = slice(None)) -> list[dict[str, Any]]:
        names = self.task.infos
        return [dict(zip(names, row, strict=True)) for row in self.agents[[*names]][rows].tolist()]

    def states(self) -> Singles:
        """A row for each arena."""
        pairs = zip(self._episodes, self._channels, strict=True)
        return np.array(
            [state_of(episode.arena, channel, self.task.most_steps) for episode, channel in pairs]
        )

    def pictures(self) -> list[NDArray[np.uint8]]:
        """For each row, its arena."""
        drawn = [picture(episode.arena) for episode in self._episodes] if self.render_mode else []
        return [each for each in drawn for _ in range(self.task.agents)]

    def _begin(self, arenas: Iterable[int]) -> None:
        for index in arenas:
            episode = self.task.begin(self._rngs[index] or np.random.default_rng(), self._goals)
            self._episodes[index], channel = episode, self._channels[index]
            channel.agents[:] = 0
            observe(episode.arena, self._observer, channel)
