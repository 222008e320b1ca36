"""The arena as a PettingZoo `ParallelEnv`. Agents sense and steer exactly as bots do."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from neatrumble_server.api.arguments import check_argument
from neatrumble_server.api.batch import ArenaBatch, Singles
from neatrumble_server.api.episodes import MOST_STEPS, STEPS_A_SECOND
from neatrumble_server.api.saves import Contestant
from neatrumble_server.bots.observing import ACTIONS
from neatrumble_server.extras import importing
from neatrumble_shared.errors import UserError, unknown

with importing("env"):
    from gymnasium.spaces import Box
    from pettingzoo import ParallelEnv

Observations = dict[str, Singles]
Infos = dict[str, dict[str, Any]]
Flags = dict[str, bool]

_NEUTRAL = (0.0,) * len(ACTIONS)


class ArenaEnv(ParallelEnv):  # type: ignore[misc]
    """An episode ends for all agents at once. The options are those of `ArenaBatch`."""

    metadata: ClassVar[dict[str, Any]] = {
        "name": "neatrumble_v0",
        "render_modes": ["human", "rgb_array"],
        "render_fps": STEPS_A_SECOND,
    }

    def __init__(
        self,
        agents: int | None = None,
        opponents: Sequence[Contestant] | None = None,
        *,
        max_cycles: int | None = None,
        render_mode: str | None = None,
        **options: Any,
    ) -> None:
        drawing = "rgb_array" if render_mode == "human" else render_mode
        self._batch = batch = ArenaBatch(1, agents, opponents, render_mode=drawing, **options)
        self.sensors, self.frame, self.render_mode = batch.sensors, batch.frame, render_mode
        self.possible_agents = [f"agent_{seat}" for seat in range(batch.size)]
        self.agents: list[str] = []
        if max_cycles is not None:
            self.max_cycles = max_cycles
        self.observation_spaces = {name: batch.observation_space() for name in self.possible_agents}
        self.action_spaces = {name: batch.action_space() for name in self.possible_agents}
        self.state_space, self.state_names = batch.state_space(), batch.state_names

    @property
    def max_cycles(self) -> int:
        """The most steps in an episode. A course also ends at its own time limit."""
        return self._batch.task.most_steps

    @max_cycles.setter
    def max_cycles(self, steps: int) -> None:
        check_argument("max_cycles", steps)
        if steps < 1:
            raise UserError("max_cycles must be at least 1")
        self._batch.task.most_steps = min(int(steps), MOST_STEPS)

    def observation_space(self, agent: str) -> Box:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Box:
        return self.action_spaces[agent]

    def reset(
        self, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observations, Infos]:
        self._batch.reset(seed)
        self.agents = self.possible_agents.copy()
        self._show()
        return self._observations(), self._by_agent(self._batch.infos_by_agent())

    def step(
        self, actions: Mapping[str, ArrayLike]
    ) -> tuple[Observations, dict[str, float], Flags, Flags, Infos]:
        """An agent that is given no action lets go of its sticks."""
        if not self.agents:
            raise UserError("no episode is running: call reset()")
        if not isinstance(actions, Mapping):
            raise UserError("the actions must be a dictionary, by agent")
        if strangers := actions.keys() - set(self.agents):
            raise unknown("agent", str(strangers.pop()), self.agents)
        batch = self._batch
        rows: list[Any] = [actions.get(agent, _NEUTRAL) for agent in self.agents]
        batch.step(rows)
        self._show()
        rewards, terminated, truncated = (
            self._by_agent(batch.agents[field].tolist())
            for field in ("reward", "terminated", "truncated")
        )
        self.agents = [] if batch.over[0] else self.agents
        infos = self._by_agent(batch.infos_by_agent())
        return self._observations(), rewards, terminated, truncated, infos

    def state(self) -> Singles:
        state: Singles = self._batch.states()[0]
        return state

    def render(self) -> NDArray[np.uint8] | None:
        """A window shows each step by itself."""
        return self._batch.pictures()[0] if self.render_mode == "rgb_array" else None

    def close(self) -> None:
        if self.render_mode == "human":
            from neatrumble_server.api import window

            window.close()

    def _show(self) -> None:
        if self.render_mode == "human":
            from neatrumble_server.api import window  # only now, as pygame prints a greeting

            window.show(self._batch.pictures()[0], STEPS_A_SECOND)

    def _observations(self) -> Observations:
        return self._by_agent([*self._batch.observations.copy()])

    def _by_agent(self, values: list[Any]) -> dict[str, Any]:
        return dict(zip(self.possible_agents, values, strict=True))
