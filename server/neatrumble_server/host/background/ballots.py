"""Between rounds, everybody may vote for a species of the shared bots. The winner breeds more."""

import asyncio
from collections import Counter
from dataclasses import dataclass

from neatrumble_server.bots.brain import Brain
from neatrumble_server.bots.description import shares_of
from neatrumble_server.host.background.scheduler import Scheduler, report_failure
from neatrumble_server.host.clock import Clock
from neatrumble_server.host.game.announcer import Announcer
from neatrumble_server.host.game.game import Game
from neatrumble_server.host.game.group import LiveBot
from neatrumble_server.host.game.lobby import Lobby
from neatrumble_server.host.records import Author, ServerRecord
from neatrumble_server.host.worker import practice_jobs
from neatrumble_server.training.environments import environment_of
from neatrumble_shared.errors import UserError, unknown
from neatrumble_shared.scenarios import STANDINGS
from neatrumble_shared.species import kind_of
from neatrumble_shared.wire.limits import BALLOT_SECONDS
from neatrumble_shared.wire.messages import Ballot
from neatrumble_shared.wire.text import name_key

_CANDIDATES = 4
_LOOK_SECONDS = 0.2
_NAMED = 3


def _members(live: LiveBot, kind: str) -> list[int]:
    """Slots, the fittest first."""
    scored = live.bot.populations[0]
    numbers = [number for number, one in live.species.items() if kind_of(one.name) == kind]
    return [slot for slot in scored.ranking() if scored.population.species[slot] in numbers]


@dataclass
class Ballots:
    _game: Game
    _lobby: Lobby
    _announcer: Announcer
    _scheduler: Scheduler
    _record: ServerRecord
    _clock: Clock

    def __post_init__(self) -> None:
        self._kinds: list[str] = []
        self._votes: dict[str, tuple[str, str]] = {}  # by person: their name, and a kind

    async def run(self) -> None:
        while True:
            await asyncio.sleep(_LOOK_SECONDS)
            ended = self._game.match.arena.worlds[0].phase == STANDINGS
            if ended and self._lobby.people and not self._record.locked:
                try:
                    await self.hold()
                except Exception as failure:
                    report_failure("A vote", failure)
                    await asyncio.sleep(BALLOT_SECONDS)

    async def hold(self) -> None:
        game = self._game
        for live in game.bots:
            live.count_species()
        candidates = {
            kind: self._brain(kind) for kind in list(shares_of(game.shared.species))[:_CANDIDATES]
        }
        if len(candidates) < 2:
            return
        environment, brains = environment_of(game.match, game.bots[0].seat), [*candidates.values()]
        clips = await self._scheduler.call_first(
            practice_jobs.close_ups, brains, game.seed(), environment
        )
        self._kinds, self._votes = list(candidates), {}
        self._announcer.broadcast(Ballot(self.voters(), clips))
        try:
            await asyncio.sleep(BALLOT_SECONDS)
            self._count()
        finally:
            self._kinds = []
            self._announcer.broadcast(Ballot({}))

    def _brain(self, kind: str) -> Brain:
        live = max(self._game.bots, key=lambda live: len(_members(live, kind)))
        slot, bot = _members(live, kind)[0], live.bot
        first = bot.populations[0].population.genomes[slot]
        return bot.brain((first, *bot.champion_genomes[1:]))

    def voters(self) -> dict[str, list[str]]:
        votes = self._votes.values()
        return {kind: [name for name, vote in votes if vote == kind] for kind in self._kinds}

    def vote(self, author: Author, typed: str) -> str:
        if not self._kinds:
            raise UserError("no vote is open; one opens when a round ends")
        if (kind := name_key(typed)) not in self._kinds:
            raise unknown("species", typed, self._kinds)
        self._votes[author.id] = author.name, kind
        self._announcer.broadcast(Ballot(self.voters()))
        return kind

    def _count(self) -> None:
        """All that tie for the most votes win."""
        votes, group = Counter(kind for _, kind in self._votes.values()), self._game.shared
        for kind in (kind for kind in votes if votes[kind] == max(votes.values())):
            names = self.voters()[kind]
            who = ", ".join(names[:_NAMED]) + " and others" * (len(names) > _NAMED)
            for live in group.bots:
                live.count_species()
                if not live.at_ground and (slots := _members(live, kind)):
                    live.bot.births += live.bot.populations[0].judge(slots, 1.0, live.bot.rng)
                    live.bot.teachers = {**live.bot.teachers, kind: f"the vote of {who}"}
                    live.meta.edit()
            group.revision += 1
            text = f"voted for the {kind}s, which now breed more"
            self._announcer.announce(who, "vote", text)
            self._announcer.mark(who, text, group.bots)
