"""A duel as a replay. Its arenas are flown once more, and being seeded, go just as they did."""

from collections.abc import Iterator, Sequence
from itertools import islice

from neatrumble_server.arena.state import Arena
from neatrumble_server.bots.simulation import BrainBuffers
from neatrumble_server.packing import Frame, pack_events
from neatrumble_server.training.rollouts import Rollout, go_on, set_up
from neatrumble_shared.errors import UserError
from neatrumble_shared.replay.contents import BLOCK_FRAMES, MAX_MINUTES, Header, Pilot, Stage
from neatrumble_shared.replay.conversion import SIZES, TICKS_PER_FRAME, block_of, walls_of
from neatrumble_shared.replay.file import replay_bytes
from neatrumble_shared.rules import TICK_RATE
from neatrumble_shared.wire.snapshot import Snapshot


def check_length(minutes: float) -> None:
    if minutes > MAX_MINUTES:
        raise UserError(f"a recorded duel lasts at most {MAX_MINUTES} minutes")


def record_duel(a: str, b: str, rollouts: Sequence[Rollout]) -> bytes:
    """`a` and `b` name the sides of `duels.duel_rollouts`."""
    blocks, frames, a_lost, b_lost = [], 0, 0, 0
    for number, rollout in enumerate(rollouts, start=1):
        arena, buffers = set_up(rollout)
        caption = f"Arena {number} of {len(rollouts)}" if len(rollouts) > 1 else ""
        stage = _stage(a, b, rollout, arena, caption)
        snapshots = _snapshots(rollout, arena, buffers)
        while some := list(islice(snapshots, BLOCK_FRAMES)):
            blocks.append(block_of(stage, some))
            frames += len(some)
        a_lost += arena.ships["lost"][0::2].sum()
        b_lost += arena.ships["lost"][1::2].sum()
    result = f"{a} lost {a_lost} ships and {b} lost {b_lost}"
    return replay_bytes(Header(f"{a} against {b}", frames, SIZES, result=result), blocks)


def _stage(a: str, b: str, rollout: Rollout, arena: Arena, caption: str) -> Stage:
    pilots, scenario = list(_pilots(a, b, rollout, arena)), rollout.scenario
    teams = {pilot.team: pilot.squad for pilot in pilots if pilot.team}
    map = scenario.map.fitted(len(pilots))
    return Stage(
        map.size,
        pilots,
        "hill" if scenario.goal == "hill" else "teams" if teams else "free",
        scenario.winning_score,
        walls_of(map),
        [teams[team] for team in sorted(teams)],
        caption,
    )


def _pilots(a: str, b: str, rollout: Rollout, arena: Arena) -> Iterator[Pilot]:
    for seat, pilot in enumerate(rollout.pilots):
        rank, is_b = divmod(seat, 2)
        squad = b if is_b else a
        yield Pilot(
            seat,
            f"{'AB'[is_b]}{rank + 1} {squad}",
            "script" if isinstance(pilot, str) else "bot",
            colour=1 - is_b,  # orange and blue, like teams
            team=int(arena.ships["team"][seat]),
            owner="AB"[is_b],
            squad=squad,
            side="b" if is_b else "a",
        )


def _snapshots(rollout: Rollout, arena: Arena, buffers: BrainBuffers) -> Iterator[Snapshot]:
    ticks = round(rollout.seconds * TICK_RATE)
    for done in range(0, max(ticks, 1), TICKS_PER_FRAME):
        go_on(rollout, arena, buffers, min(TICKS_PER_FRAME, ticks - done))
        world = arena.worlds[0]
        events, world.events = pack_events(arena.events[: world.events]), 0
        yield Frame(arena, done, 1, events).whole()
