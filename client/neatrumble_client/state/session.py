"""What the server has told this window, gathered for the panels to read."""

from collections import deque
from collections.abc import Callable
from typing import NamedTuple

from msgspec.structs import replace

from neatrumble_client.art.palette import COLOURS
from neatrumble_client.net import transfers
from neatrumble_client.net.connection import Connection
from neatrumble_client.state.challenge import ChallengeRound
from neatrumble_client.state.game_view import Beacon, GameView
from neatrumble_client.state.ground import GroundView
from neatrumble_client.state.input_sender import InputSender
from neatrumble_client.state.kill_cam import KillCam
from neatrumble_client.state.pending_requests import PendingRequests, Refused
from neatrumble_client.state.roster import RosterView
from neatrumble_client.state.timeline import RenderState, Timeline
from neatrumble_client.ui.toasts import Toasts
from neatrumble_shared.replay.file import Replay
from neatrumble_shared.wire import messages
from neatrumble_shared.wire.requests import (
    AnswerChallenge,
    Browse,
    Challenge,
    Inspect,
    Look,
    PullReplay,
    RecordDuel,
    VisitGround,
    WatchChallenge,
)
from neatrumble_shared.wire.results import ChallengeBoard, Entry, Saves
from neatrumble_shared.wire.snapshot import Own, Snapshot

SERVER = "The server"  # stands for nobody in the log
HISTORY_SECONDS = 60
_KEPT_LINES = 100
_LONGEST_SHOT_LEAD = 15.0

# The `behaviour` and `dials` of the shared bots, of one bot, or of a squad.
Measures = messages.Pulse | messages.Thoughts | messages.OwnSquad


class Line(NamedTuple):
    """Something said or done, for the chat box."""

    who: str
    text: str
    spoken: bool
    time: float
    missed: bool = False  # it tells of the time away, and stays longer


class Inspection:
    """What is known of the inspected bot."""

    def __init__(self, bot: str | None) -> None:
        self.bot = bot
        self.anatomy: messages.Anatomy | None = None
        self.thoughts: messages.Thoughts | None = None
        self.curves: messages.Curves | None = None
        self.history: deque[Measures] = deque(maxlen=HISTORY_SECONDS)


def _sides(*names: str | None) -> frozenset[str]:
    """In either order, and without the version that the server adds to a save's name."""
    return frozenset(name.partition("@")[0] for name in names if name)


def _to_come(board: ChallengeBoard) -> set[frozenset[str]]:
    return {_sides(one.challenger, one.rival) for one in (*board.offers, *board.waiting)}


class Session(GameView):
    def __init__(self, link: Connection, toasts: Toasts) -> None:
        assert link.welcome and link.roster and link.sliders
        super().__init__(link.welcome, link.roster)
        self.link, self.sliders = link, link.sliders
        self.join_code = ""  # known only to a host
        self.pending = PendingRequests(link, toasts)
        self.timeline, self.kill_cam = Timeline(), KillCam()
        self.replay: Replay | None = None  # shown in place of the game, which goes on
        self.ground: GroundView | None = None  # likewise
        self.sender = InputSender(link)
        self.inspection = Inspection(None)
        self.lines: deque[Line] = deque(maxlen=_KEPT_LINES)
        self.history: deque[Measures] = deque(maxlen=HISTORY_SECONDS)
        self.squads: dict[str, messages.OwnSquad] = {}  # those that this person trains
        self.squad_histories: dict[str, deque[Measures]] = {}
        self._welcomed = False  # and the roster that follows has yet to come
        self.chosen_challenger: str | None = None
        self.board, self.ballot = ChallengeBoard(), messages.Ballot({})
        self.challenge: ChallengeRound | None = None  # while it is watched in place of the game
        self._awaited: set[frozenset[str]] = set()  # challenges made or accepted here, by sides

    @property
    def own(self) -> Own | None:
        return self.link.snapshot.own if self.link.snapshot else None

    @property
    def speed(self) -> int:
        shown = self.challenge or self.link.snapshot
        return shown.speed if shown else 1

    @property
    def admin(self) -> bool:
        return any(one.admin and one.name == self.welcome.name for one in self.roster.people)

    @property
    def colour(self) -> int | None:
        """The server gives another than the one wished for, if that is taken."""
        return next((p.colour for p in self.roster.people if p.name == self.welcome.name), None)

    @property
    def may_change_bots(self) -> bool:
        return self.admin or not self.roster.locked

    def look(self, look: Look) -> None:
        self.pending.ask(look)

    @property
    def squad_beacons(self) -> list[Beacon]:
        colours = {squad.name: COLOURS[squad.colour] for squad in self.roster.squads}
        return [
            Beacon(squad.beacon, colours[name])
            for name, squad in self.squads.items()
            if squad.beacon and name in colours
        ]

    @property
    def challenger(self) -> str | None:
        """The squad with which this person challenges: the chosen one, or their largest."""
        if self.chosen_challenger in self.squads:
            return self.chosen_challenger
        sizes = {squad.name: len(squad.bots) for squad in self.roster.squads}
        ranks = {name: (squad.owned, sizes.get(name, 0)) for name, squad in self.squads.items()}
        return max(ranks, key=ranks.__getitem__, default=None)

    def species_at(self, seat: int) -> str:
        own = (squad.flying[seat] for squad in self.squads.values() if seat in squad.flying)
        return next(own, super().species_at(seat))

    def owned_squad_of(self, bot: str | None) -> str | None:
        """The squad that a bot is in, if this person owns it."""
        ship = self.seats.bots.get(bot or "")
        squad = self.squads.get(ship.squad or "") if ship else None
        return squad.name if squad and squad.owned else None

    def owns(self, bot: str | None) -> bool:
        return self.owned_squad_of(bot) is not None

    def is_private(self, bot: str | None) -> bool:
        """Whether it is in a squad that this person does not train."""
        ship = self.seats.bots.get(bot or "")
        return bool(ship and ship.squad and ship.squad not in self.squads)

    def inspect(self, bot: str | None) -> None:
        bot = None if self.is_private(bot) else bot
        if bot != self.inspection.bot:
            self.inspection = Inspection(bot)
            self.pending.ask(Inspect(bot))

    def browse(self, autosaves: bool, squad: str | None = None) -> Saves | None:
        """Every page of the saves that has come so far. `squad` asks for its autosaves."""
        listing = self.pending.latest(Browse(autosaves, squad=squad), 10)
        while listing and listing.more_after:
            if (page := self.pending.latest(Browse(autosaves, listing.more_after), 10)) is None:
                break
            listing = listing.followed_by(page)
        return listing

    def pull_replay(
        self, request: PullReplay | RecordDuel, then: Callable[[Replay], None], refused: Refused
    ) -> None:
        job = transfers.THREAD.submit(transfers.pull_replay, self.link, request)
        self.pending.follow(job, then, refused)

    def visit_ground(
        self,
        bot: str | None,
        then: Callable[[], None] | None = None,
        refused: Refused | None = None,
    ) -> None:
        """Go to a bot's training ground, or with None come back."""

        def arrived(_: object) -> None:
            if bot is None:
                self.ground = None
            if then:
                then()

        if bot is None and self.link.state == "reconnecting":
            self.ground = None  # no answer will come, and the menu lies this way
        self.pending.ask(VisitGround(bot), arrived, refused)

    def enter_challenge(self, request: Challenge | AnswerChallenge, *sides: str | None) -> None:
        """Make or accept a challenge, and go to it when it begins."""

        def refused(reason: str) -> None:
            self._awaited -= added
            self.pending.toasts.warn(reason)

        added = {_sides(*sides)} - self._awaited
        self._awaited |= added  # now, since it may begin before the answer is read
        self.pending.ask(request, None, refused)

    def watch_challenge(self, on: bool) -> None:
        if self.ground:
            self.visit_ground(None)
        self.pending.ask(WatchChallenge(on))

    def watch(self, replay: Replay) -> None:
        self.replay = replay

    def receive(self, now: float) -> None:
        for message in self.link.poll():
            self._take(message, now)
        self.pending.settle()

    def render_state(self, seconds: float) -> RenderState | None:
        """The others as they were a moment ago, and one's own ship as it is about to be."""
        state, own = self.timeline.render_state(), self.own
        if state is None or own is None or own.seat not in state.ships:
            return state
        state.ships[own.seat] = self.sender.shown(state.ships[own.seat], seconds)
        if self.sender.predictor.motion is None:
            return state
        lead = min(self.sender.lead, _LONGEST_SHOT_LEAD)
        shots = self.timeline.with_own_shots(state.shots, own.seat, lead, self.world)
        half = self.world.size / 2
        inside = (abs(shots["x"] - half) < half) & (abs(shots["y"] - half) < half)
        return state._replace(shots=shots[inside])

    def _take(self, message: messages.ServerMessage, now: float) -> None:
        inspection = self.inspection
        match message:
            case Snapshot():
                self.timeline.add(message)
                self.kill_cam.add(message)
                self.sender.confirm(message, self.world)
            case messages.Welcome():
                # A server that restarted counts its beats from 0 again.
                self.welcome, self.timeline, self.kill_cam = message, Timeline(), KillCam()
                self.challenge, self.ground, self._welcomed = None, None, True
                self.ballot = messages.Ballot({})
                self._note_missed(message.missed, now)
            case messages.Roster():
                self.roster, self.seats = message, RosterView(message)
                if self._welcomed:
                    self._recognise_squads()
            case messages.Sliders():
                self.sliders = message
            case messages.ChallengeNews():
                self._follow_challenge(message)
            case messages.ChallengeFrame() if self.challenge:
                self.challenge.add(message)
            case messages.OwnSquads():
                self.squads = {squad.name: squad for squad in message.squads}
            case messages.Pulse():
                self._extend_squad_histories()
                self.history.append(message)
                self.standings = {standing.seat: standing for standing in message.standings}
                if inspection.thoughts:
                    inspection.history.append(inspection.thoughts)
            case messages.GroundState() if self.ground is None:
                self.ground = GroundView(message, self.pending)
                self._leave_challenge()
            case messages.GroundClosed():
                self.pending.toasts.warn(message.reason)
                self.visit_ground(None)
            case _ if self.ground and isinstance(message, messages.GroundMessage):
                self.ground.take(message)
            case messages.Ballot():
                self.ballot = replace(message, clips=message.clips or self.ballot.clips)
            case messages.Chat():
                self.lines.append(Line(message.who, message.text, True, now))
            case messages.Notice():
                self.lines.append(Line(message.entry.who or SERVER, message.entry.text, False, now))
            case messages.Anatomy() if message.bot == inspection.bot:
                inspection.anatomy = message
            case messages.Thoughts() if message.bot == inspection.bot:
                inspection.thoughts = message
            case messages.Curves() if message.bot == inspection.bot:
                inspection.curves = message

    def _recognise_squads(self) -> None:
        """After a reconnection, keep those that are still ours. If none is, no news will come."""
        me, self._welcomed = self.welcome.name, False
        ours = {squad.name for squad in self.roster.squads if me in (squad.owner, *squad.trainers)}
        self.squads = {name: squad for name, squad in self.squads.items() if name in ours}

    def _follow_challenge(self, news: messages.ChallengeNews) -> None:
        playing = news.board.playing
        if playing and (begun := _sides(playing.challenger, playing.rival)) in self._awaited:
            self._awaited.remove(begun)
            self.watch_challenge(True)
        self._awaited -= _to_come(self.board) - _to_come(news.board)  # declined, or called off
        self.board = news.board
        if news.stage is None:
            self._leave_challenge()
        elif not (self.challenge and self.challenge.serial == news.serial):
            self.challenge = ChallengeRound(self.welcome, news.stage, news.serial)

    def _leave_challenge(self) -> None:
        if self.challenge:
            # They would take the gap in the game's snapshots for a bad connection.
            self.challenge, self.timeline, self.kill_cam = None, Timeline(), KillCam()

    def _extend_squad_histories(self) -> None:
        earlier, self.squad_histories = self.squad_histories, {}
        for name, squad in self.squads.items():
            self.squad_histories[name] = earlier.get(name) or deque(maxlen=HISTORY_SECONDS)
            self.squad_histories[name].append(squad)

    def _note_missed(self, missed: list[Entry], now: float) -> None:
        for index, entry in enumerate(missed):
            who = entry.who or SERVER.lower()
            who = who if index else f"While you were away, {who}"
            self.lines.append(Line(who, entry.text, False, now, missed=True))
