"""The arena as a PettingZoo `ParallelEnv`. Agents sense and steer exactly as bots do."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from neatrumble_server.api.batch import ArenaBatch, Singles
from neatrumble_server.api.episodes import STEPS_A_SECOND
from neatrumble_server.api.observing import ACTIONS
from neatrumble_server.api.saves import Contestant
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
        "render_modes": ["rgb_array"],
        "render_fps": STEPS_A_SECOND,
    }

    def __init__(
        self,
        agents: int | None = None,
        opponents: Sequence[Contestant] | None = None,
        **options: Any,
    ) -> None:
        self._batch = batch = ArenaBatch(1, agents, opponents, **options)
        self.sensors, self.frame, self.render_mode = batch.sensors, batch.frame, batch.render_mode
        self.possible_agents = [f"agent_{seat}" for seat in range(batch.size)]
        self.agents: list[str] = []
        self.max_cycles = batch.task.most_steps
        self.observation_spaces = {name: batch.observation_space() for name in self.possible_agents}
        self.action_spaces = {name: batch.action_space() for name in self.possible_agents}
        self.state_space, self.state_names = batch.state_space(), batch.state_names

    def observation_space(self, agent: str) -> Box:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Box:
        return self.action_spaces[agent]

    def reset(
        self, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observations, Infos]:
        self._batch.reset(seed)
        self.agents = self.possible_agents.copy()
        return self._observations(), self._by_agent(self._batch.infos_by_agent())

    def step(
        self, actions: Mapping[str, ArrayLike]
    ) -> tuple[Observations, dict[str, float], Flags, Flags, Infos]:
        """An agent that is given no action lets go of its sticks."""
        if not self.agents:
            raise UserError("no episode is running: call reset()")
        if strangers := actions.keys() - set(self.agents):
            raise unknown("agent", str(strangers.pop()), self.agents)
        batch = self._batch
        rows: list[Any] = [actions.get(agent, _NEUTRAL) for agent in self.agents]
        batch.step(rows)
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
        return next(iter(self._batch.pictures()), None)

    def _observations(self) -> Observations:
        return self._by_agent([*self._batch.observations.copy()])

    def _by_agent(self, values: list[Any]) -> dict[str, Any]:
        return dict(zip(self.possible_agents, values, strict=True))
