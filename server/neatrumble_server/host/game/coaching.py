"""Advice and praise in the live game. Each is a step that its group can undo."""

from collections import deque
from dataclasses import dataclass, field

from neatrumble_server.bots.advice import Advice, added, clash
from neatrumble_server.bots.verdicts import Liking, Verdict, likeliest
from neatrumble_server.host.clock import Clock
from neatrumble_server.host.game.game import Game
from neatrumble_server.host.game.group import Group, LiveBot
from neatrumble_server.host.game.steering import Steering
from neatrumble_server.host.game.undo import Advising, Move
from neatrumble_server.host.records import Author
from neatrumble_shared.advice import Rule
from neatrumble_shared.dials import position_for
from neatrumble_shared.errors import UserError
from neatrumble_shared.species import kind_of

_RUN_SECONDS = 600.0  # without a verdict, after which a run is over
_RUN_LENGTH = 40
_FLIGHT_SECONDS = 2.0  # two verdicts this close are on one flight, and the later stands
# The belief at which a dial leans. About one run of random verdicts in ten ends above it.
_LIKELY = 0.36
_LEAN = 0.7  # of the dial's way
_CERTAIN = 0.995  # the run is then over, and the next can teach something else


@dataclass
class _Run:
    """One person's verdicts on a shared bot, or on a squad."""

    verdicts: deque[Verdict] = field(default_factory=lambda: deque(maxlen=_RUN_LENGTH))
    last: float = -_RUN_SECONDS
    lean: tuple[str, float] | None = None
    move: Move | None = None


class Coaching:
    def __init__(self, game: Game, steering: Steering, clock: Clock) -> None:
        self._game, self._steering, self._clock = game, steering, clock
        self._runs: dict[tuple[str, int], _Run] = {}

    def advise(
        self, group: Group, target: LiveBot | None, author: Author, rule: Rule, pinned: bool | None
    ) -> Advising:
        """With `pinned` None, the rule is withdrawn."""
        bots = [target] if target else group.bots
        if pinned is None:
            bots = [live for live in bots if rule in (one.rule for one in live.bot.advice)]
            advice = [tuple(one for one in live.bot.advice if one.rule != rule) for live in bots]
            if not bots:
                raise UserError(f'"{rule}" is not among the advice there')
        else:
            advice = [added(live.bot.advice, Advice(rule, author.name, pinned)) for live in bots]
            if not bots:
                raise UserError("there are no bots to advise")
        before = {
            live.name: next((one for one in live.bot.advice if clash(one.rule, rule)), None)
            for live in bots
        }
        name = target.name if target else None
        group.push(step := Advising(author.name, name, rule, pinned, before))
        for live, rules in zip(bots, advice, strict=True):
            self._set(live, rules)
        return step

    def undo(self, group: Group, step: Advising) -> None:
        group.steps.remove(step)
        for live in group.bots:
            if live.name in step.bots:
                others = tuple(one for one in live.bot.advice if not clash(one.rule, step.rule))
                before = step.bots[live.name]
                self._set(live, added(others, before) if before else others)

    def _set(self, live: LiveBot, advice: tuple[Advice, ...]) -> None:
        self._game.match.advise(live.seat, advice)
        live.meta.edit()
        live.steered, live.group.revision = True, live.group.revision + 1

    def judge(self, live: LiveBot, author: Author, *, good: bool) -> tuple[Liking | None, bool]:
        """Return what the person's verdicts show, if anything, and whether a dial moved for it."""
        match, bot, run = self._game.match, live.bot, self._run_of(live, author)
        if self._clock.monotonic() - run.last < _FLIGHT_SECONDS:
            run.verdicts.pop()
        run.verdicts.append(Verdict(match.behaviour([live.seat]), good))
        run.last, praise = self._clock.monotonic(), f"{author.name}'s praise"
        if good and (flying := live.flying(match)) and bot.teachers.get(kind_of(flying)) != praise:
            bot.teachers = {**bot.teachers, kind_of(flying): praise}
        match.praise(live.seat, 1.0 if good else -1.0)
        live.meta.edit()
        liking = likeliest(run.verdicts)
        likely = liking.belief >= _LIKELY
        lean = (liking.dial, position_for(liking.dial, liking.sign * _LEAN)) if likely else None
        if moved := lean != run.lean:
            if run.move:
                self._steering.retract(live.group, run.move)
            run.lean, run.move = lean, lean and self._steering.lean(live, author, *lean, praise)
        if liking.belief >= _CERTAIN:
            run.last = -_RUN_SECONDS
        return liking if likely else None, moved

    def _run_of(self, live: LiveBot, author: Author) -> _Run:
        now, key = self._clock.monotonic(), (author.id, id(live.squad or live.meta))
        self._runs = {key: run for key, run in self._runs.items() if now < run.last + _RUN_SECONDS}
        run = self._runs.get(key)
        if run is None or (run.move and run.move not in live.group.steps):  # it was undone
            run = self._runs[key] = _Run()
        return run
