"""The arena as a PettingZoo `ParallelEnv`. Agents sense and steer exactly as bots do."""

import math
from collections.abc import Mapping, Sequence
from itertools import cycle
from typing import Any, ClassVar, get_args

import numpy as np
from gymnasium.spaces import Box
from numpy.typing import ArrayLike, NDArray
from pettingzoo import ParallelEnv

from neatrumble_server.api.picture import picture
from neatrumble_server.api.saves import Contestant, pilots_of
from neatrumble_server.arena.seating import place_beacon, set_controls, take_seat
from neatrumble_server.arena.senses import bind_sensors, new_sensor_buffers, read_sensors
from neatrumble_server.arena.state import OUTSIDE, TALLY_ROWS_PER_SEAT
from neatrumble_server.arena.tally import LANDED, SECONDS
from neatrumble_server.bots.brain import Pilot
from neatrumble_server.bots.fitness import PERIOD, accuracy_edge, weights
from neatrumble_server.bots.match import Match
from neatrumble_server.bots.recipes import NO_COSTS, Recipe
from neatrumble_server.rng import draw_seed
from neatrumble_shared.controls import NEUTRAL, Controls
from neatrumble_shared.errors import UserError, unknown
from neatrumble_shared.layouts import RICH_SENSORS, Frame, Module
from neatrumble_shared.rewards import DEFAULT_REWARDS, check_rewards
from neatrumble_shared.rules import MAX_SHIPS, SIGHT, TICK_RATE, TICKS_PER_DECISION, world_size
from neatrumble_shared.sensors import sensor_range

Observations = dict[str, NDArray[np.float32]]
Infos = dict[str, dict[str, Any]]
Flags = dict[str, bool]

_STEPS_A_SECOND = TICK_RATE // TICKS_PER_DECISION
_ACTION = ("move x", "move y", "fire x", "fire y", "mine")
_MINE_THRESHOLD = 0.5


def _line_up(opponents: Sequence[Contestant], db: str | None) -> list[Pilot]:
    """One ship for each entry. A save that is listed again seats its next bot."""
    keys = [opponent if isinstance(opponent, str) else id(opponent) for opponent in opponents]
    distinct = dict(zip(keys, opponents, strict=True))
    turns = {key: cycle(pilots_of(opponent, db)) for key, opponent in distinct.items()}
    return [next(turns[key]) for key in keys]


class ArenaEnv(ParallelEnv):  # type: ignore[misc]
    """A destroyed ship respawns, so no agent is terminated; all are truncated when time is up."""

    metadata: ClassVar[dict[str, Any]] = {
        "name": "neatrumble_v0",
        "render_modes": ["rgb_array"],
        "render_fps": _STEPS_A_SECOND,
    }

    def __init__(
        self,
        agents: int = 2,
        opponents: Sequence[Contestant] = ("hunter", "ace"),
        *,
        seconds: float = 60.0,
        sensors: Sequence[str] = RICH_SENSORS,
        frame: Frame = "target",
        rewards: Mapping[str, float] | None = None,
        teams: bool = False,
        db: str | None = None,
        render_mode: str | None = None,
    ) -> None:
        opponents = [opponents] if isinstance(opponents, Contestant) else opponents
        if not 1 <= agents <= MAX_SHIPS - len(opponents):
            raise UserError(f"an arena holds at least one agent, and {MAX_SHIPS} ships at most")
        if not 0 < seconds < math.inf:
            raise UserError("an episode lasts a positive, finite number of seconds")
        if frame not in get_args(Frame):
            raise unknown("frame", frame, get_args(Frame))
        if render_mode not in (None, "rgb_array"):
            raise unknown("render mode", str(render_mode), ["rgb_array"])
        self.sensors = Module("agent", ("move",), tuple(sensors)).sensors
        self.possible_agents = [f"agent_{seat}" for seat in range(agents)]
        self.agents: list[str] = []
        self.max_cycles = math.ceil(seconds * _STEPS_A_SECOND)
        self.render_mode = render_mode
        self._low, self._high = np.array([sensor_range(name) for name in sensors], np.float32).T
        self.observation_spaces = {
            agent: Box(self._low, self._high) for agent in self.possible_agents
        }
        self.action_spaces = {agent: Box(-1, 1, (len(_ACTION),)) for agent in self.possible_agents}
        self._sensing = new_sensor_buffers(agents)
        for seat in range(agents):
            bind_sensors(self._sensing, seat, self.sensors, frame, SIGHT)
        self._points = weights(
            DEFAULT_REWARDS | check_rewards(rewards or {}), Recipe(costs=NO_COSTS)
        )
        self._opponents, self._teams = _line_up(opponents, db), teams
        self._rng = np.random.default_rng()
        self._earned = np.zeros(agents)
        self._begin()

    def observation_space(self, agent: str) -> Box:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Box:
        return self.action_spaces[agent]

    def reset(
        self, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observations, Infos]:
        if seed is not None:
            self._rng = np.random.default_rng(seed)
        self._begin()
        self.agents = self.possible_agents.copy()
        return self._observe(), self._infos()

    def step(
        self, actions: Mapping[str, ArrayLike]
    ) -> tuple[Observations, dict[str, float], Flags, Flags, Infos]:
        """An agent that is given no action lets go of its sticks."""
        if not self.agents:
            raise UserError("no episode is running: call reset()")
        if strangers := actions.keys() - set(self.agents):
            raise unknown("agent", str(strangers.pop()), self.agents)
        for seat, agent in enumerate(self.agents):
            controls = self._controls(seat, actions[agent]) if agent in actions else NEUTRAL
            set_controls(self._match.arena, seat, controls)
        self._match.step(TICKS_PER_DECISION)
        self._cycles += 1
        over = self._cycles >= self.max_cycles
        tallies = self._match.arena.tallies[::TALLY_ROWS_PER_SEAT][: len(self.agents)]
        counts = tallies.copy()
        # Accuracy is a share and no count, so it is paid once, for the whole episode.
        counts[:, LANDED] = [accuracy_edge(t) * t[SECONDS] / PERIOD if over else 0 for t in tallies]
        before, self._earned = self._earned, counts @ self._points
        rewards = dict(zip(self.agents, (self._earned - before).tolist(), strict=True))
        terminated, truncated = dict.fromkeys(self.agents, False), dict.fromkeys(self.agents, over)
        observations, infos = self._observe(), self._infos()
        self.agents = [] if over else self.agents
        return observations, rewards, terminated, truncated, infos

    def render(self) -> NDArray[np.uint8] | None:
        return picture(self._match.arena) if self.render_mode else None

    def _begin(self) -> None:
        agents = len(self.possible_agents)
        match = Match(agents + len(self._opponents), draw_seed(self._rng), watched=False)
        for _ in range(agents):
            take_seat(match.arena, OUTSIDE, team=1 if self._teams else 0)
        for pilot in self._opponents:
            match.add_pilot(pilot, team=2 if self._teams else 0)
        x, y = self._rng.uniform(0.15, 0.85, 2) * world_size(len(match.arena.ships))
        place_beacon(match.arena, (x, y))
        match.step()  # ships spawn in the first tick
        self._match, self._cycles, self._earned = match, 0, np.zeros(agents)

    def _controls(self, seat: int, action: ArrayLike) -> Controls:
        """Turn the sticks from the frame of the last observation into the world's."""
        values = np.asarray(action, float)
        if values.shape != (len(_ACTION),) or not np.isfinite(values).all():
            raise UserError(f"an action is five finite numbers: {', '.join(_ACTION)}")
        view = self._sensing.views[seat]
        ahead = complex(view.ahead_x, view.ahead_y)
        sticks = complex(*values[0:2]), complex(*values[2:4])
        move, fire = (stick / max(abs(stick), 1.0) * ahead for stick in sticks)
        return Controls(move.real, move.imag, fire.real, fire.imag, values[4] > _MINE_THRESHOLD)

    def _observe(self) -> Observations:
        """A ship that waits to respawn senses nothing: all zeros."""
        arena = self._match.arena
        readings = np.zeros((len(self.agents), len(self.sensors)))
        for seat, row in enumerate(readings):
            if arena.ships[seat].alive:
                read_sensors(arena, seat, self._sensing, seat, row)
        rows = readings.astype(np.float32).clip(self._low, self._high)
        return dict(zip(self.agents, rows, strict=True))

    def _infos(self) -> Infos:
        ships, names = self._match.arena.ships, ("alive", "score", "kills", "deaths")
        columns = {name: ships[name].tolist() for name in names}
        return {
            agent: {name: columns[name][seat] for name in names}
            for seat, agent in enumerate(self.agents)
        }
