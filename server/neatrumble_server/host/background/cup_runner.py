"""The cup's work: each squad's steps, and at the close the round robin and the final."""

import asyncio
from dataclasses import dataclass
from itertools import combinations

from neatrumble_server.bots.brain import Pilot
from neatrumble_server.bots.description import advised
from neatrumble_server.host.background.scheduler import Scheduler, report_failure
from neatrumble_server.host.clock import Clock
from neatrumble_server.host.cup_records import START, Cup, Entry, Order, Squad
from neatrumble_server.host.game.announcer import Announcer
from neatrumble_server.host.game.challenge import Side
from neatrumble_server.host.game.challenges import Challenges
from neatrumble_server.host.game.cups import Competition
from neatrumble_server.host.game.standings import Standings
from neatrumble_server.host.processes import WorkerLost
from neatrumble_server.host.records import SERVER, ChallengeRecord, Entrant
from neatrumble_server.host.storage.library_client import LibraryClient
from neatrumble_server.host.worker import challenge_jobs, cup_jobs
from neatrumble_server.library.database import Unavailable
from neatrumble_server.modes.headless import headless_mode, scenario_on
from neatrumble_server.training import bouts, cup_steps
from neatrumble_server.training.comparison import Team, compare
from neatrumble_server.training.environments import Environment
from neatrumble_shared.cups import BLANK
from neatrumble_shared.errors import UserError
from neatrumble_shared.rewards import DEFAULT_REWARDS
from neatrumble_shared.wire.results import CupStep, TableRow, line_to

_LOOK_SECONDS, _RETRY_SECONDS = 0.1, 3.0
_TEST_ROUNDS = 12
# A round robin has about so many rounds in all, and each pair between these.
_ROUNDS, _PAIR_ROUNDS = 840, (10, 100)


def environment_in(cup: Cup) -> Environment:
    mode = headless_mode(cup.mode)
    return Environment(scenario_on(mode, cup.map), mode.sides())


@dataclass
class CupRunner:
    _competition: Competition
    _library: LibraryClient
    _scheduler: Scheduler
    _challenges: Challenges
    _announcer: Announcer
    _clock: Clock

    async def run(self) -> None:
        working: dict[str, asyncio.Task[None]] = {}
        async with asyncio.TaskGroup() as tasks:
            while True:
                await asyncio.sleep(_LOOK_SECONDS)
                if (cup := self._competition.cup) is None or cup.phase == "over":
                    continue
                if cup.phase == "open" and cup.closes and self._clock.wall() >= cup.closes:
                    self.close(cup, "")
                working = {id: task for id, task in working.items() if not task.done()}
                for entry in cup.entries:
                    if entry.orders and entry.group.id not in working:
                        working[entry.group.id] = tasks.create_task(self._carry_out(cup, entry))
                if cup.phase == "closing" and not working:
                    try:
                        await self._decide(cup)
                    except Exception as failure:
                        report_failure("Deciding the cup", failure)
                        await asyncio.sleep(_RETRY_SECONDS)

    def close(self, cup: Cup, who: str) -> str:
        """Steps that are paid for are finished first."""
        cup.phase, self._announcer.roster_changed = "closing", True
        self._competition.changed()
        return self._announcer.announce(who, "cup", f"closed cup {cup.number}").text

    async def squad(self, key: str) -> Squad:
        squads, cup = self._competition.squads, self._competition.cup
        squad = squads.get(key) or await self._library.call(cup_jobs.load, key)
        if cup and cup is self._competition.cup and key in (e.key() for e in cup.entries):
            squads[key] = squad
        return squad

    async def _carry_out(self, cup: Cup, entry: Entry) -> None:
        try:
            await self._train(cup, entry, entry.orders[0])
        except (Unavailable, WorkerLost) as failure:
            report_failure("A step in the cup", failure)
            await asyncio.sleep(_RETRY_SECONDS)
        except Exception as failure:
            report_failure("A step in the cup", failure)
            entry.trouble = str(failure) if isinstance(failure, UserError) else "the step failed"
            entry.spent = round(entry.spent - entry.orders.pop(0).plan.arena_hours, 6)
            self._competition.changed()
        finally:
            self._competition.training.pop(entry.group.id, None)

    async def _opponent(self, order: Order, name: str) -> Pilot:
        if name in order.keys:
            return (await self.squad(order.keys[name])).bot.champion
        _, [(_, pilot), *_] = await self._library.call(challenge_jobs.champions, name, SERVER)
        return pilot

    async def _first(self, cup: Cup, entry: Entry) -> Squad:
        """A built-in rival has luck of its own, so that it is the same rival each time."""
        if entry.key() == START and entry.seed != cup.seed:
            return Squad((await self._library.call(cup_jobs.start_of, BLANK, entry.seed))[1], [])
        return await self.squad(entry.key())

    async def _train(self, cup: Cup, entry: Entry, order: Order) -> None:
        plan, seed, call = order.plan, entry.seed + len(entry.steps), self._scheduler.call_first
        against = [await self._opponent(order, name) for name in plan.against]
        task = cup_steps.Task(environment_in(cup), against, order.course)
        before = await self._first(cup, entry)
        squad = before._replace(bot=cup_steps.prepared(before.bot, plan, order.trainer, seed))
        curve, used, passed = [], 0.0, False
        for hours in cup_steps.lessons_in(plan):
            if not passed:
                self._competition.training[entry.group.id] = squad, used / plan.arena_hours
                squad, passed = await call(cup_jobs.lesson, squad.bot, hours, task)
                used += hours
                curve.append((hours, squad.bot.strength.rating if squad.bot.strength else 0.0))
        self._competition.training[entry.group.id] = squad, 1.0
        rival = Team(" + ".join(plan.against), against) if against else None
        step = await self.tested(cup, entry, before, squad, rival)
        stored = await self._library.call(cup_jobs.stored, squad)
        step.plan, step.curve = f"{plan}{', passed' * passed}", curve
        entry.spent = round(entry.spent - plan.arena_hours + used, 6)
        entry.orders.pop(0)
        self._competition.add_step(entry, step, squad, stored)

    async def tested(
        self, cup: Cup, entry: Entry, before: Squad, after: Squad, rival: Team | None = None
    ) -> CupStep:
        bot, number = after.bot, len(entry.steps)
        sides = Team(entry.group.name, [bot.champion]), Team("this step", [before.bot.champion])
        rival = rival or Team(cup_jobs.YARDSTICK, [cup_jobs.YARDSTICK])
        tested = await self._scheduler.call_first(
            compare, *sides, rival, entry.seed + number, environment_in(cup), _TEST_ROUNDS
        )
        moved = {term: x for term, x in bot.rewards.items() if x != DEFAULT_REWARDS[term]}
        return CupStep(number, entry.at, "", [], tested.text, moved, advised(bot))

    async def _decide(self, cup: Cup) -> None:
        bots = {e.group.name: (await self.squad(e.key())).bot.copy() for e in cup.entries}
        sides = {
            name: Side(Entrant(name, entry.group.owner), entry.group.colour, [(name, bot.champion)])
            for entry, (name, bot) in zip(cup.entries, bots.items(), strict=True)
        }
        pairs, standings, saves = list(combinations(bots, 2)), Standings(), []
        rounds = min(max(_ROUNDS // max(len(pairs), 1), _PAIR_ROUNDS[0]), _PAIR_ROUNDS[1])
        for a, b in pairs:
            pilots = [bots[a].champion], [bots[b].champion]
            bout = await self._scheduler.call_first(
                bouts.fight, *pilots, rounds, cup.seed, environment_in(cup)
            )
            scores = [(ours, theirs) for ours, theirs in bout.scores.tolist()]
            standings.count(ChallengeRecord(sides[a].entrant, sides[b].entrant, scores))
        for entry, (name, bot) in zip(cup.entries, bots.items(), strict=True):
            bot.name, plans = name, [step.plan for step in line_to(entry.steps, entry.at)]
            note = f"Cup {cup.number}: {'; '.join(plans)}"
            title = f"cup {cup.number} {name}"
            saves.append(await self._library.call(cup_jobs.publish, title, bot, entry.owner, note))
        table = standings.table() or [TableRow(e.group.name, e.owner.name) for e in cup.entries]
        self._competition.finish(cup, table, saves)
        self._announcer.roster_changed = True
        won = f"saw {table[0].name} win cup {cup.number}" if table else "ended an empty cup"
        self._announcer.announce("", "cup", won)
        if pairs:
            self._challenges.show_final(sides[table[0].name], sides[table[1].name], cup.map)
