"""What the server has told this window, gathered for the panels to read."""

from collections import deque
from collections.abc import Callable
from typing import NamedTuple

from neatrumble_client.net import transfers
from neatrumble_client.net.connection import Connection
from neatrumble_client.state.game_view import GameView
from neatrumble_client.state.input_sender import InputSender
from neatrumble_client.state.kill_cam import KillCam
from neatrumble_client.state.pending_requests import PendingRequests, Refused
from neatrumble_client.state.roster import RosterView
from neatrumble_client.state.timeline import RenderState, Timeline
from neatrumble_client.ui.toasts import Toasts
from neatrumble_shared.replay.file import Replay
from neatrumble_shared.wire import messages
from neatrumble_shared.wire.requests import Browse, Inspect, Look, PullReplay, RecordDuel
from neatrumble_shared.wire.results import Entry, Saves
from neatrumble_shared.wire.snapshot import Own, Snapshot

SERVER = "The server"  # stands for nobody in the log
HISTORY_SECONDS = 60
_KEPT_LINES = 100
_LONGEST_SHOT_LEAD = 15.0

Measures = messages.Pulse | messages.Thoughts  # the `behaviour` and `dials` of all bots, or of one


class Line(NamedTuple):
    """Something said or done, for the chat box."""

    who: str
    text: str
    spoken: bool
    time: float


class Inspection:
    """What is known of the inspected bot."""

    def __init__(self, bot: str | None) -> None:
        self.bot = bot
        self.anatomy: messages.Anatomy | None = None
        self.thoughts: messages.Thoughts | None = None
        self.curves: messages.Curves | None = None
        self.history: deque[Measures] = deque(maxlen=HISTORY_SECONDS)


class Session(GameView):
    def __init__(self, link: Connection, toasts: Toasts) -> None:
        assert link.welcome and link.roster and link.sliders
        super().__init__(link.welcome, link.roster)
        self.link, self.sliders = link, link.sliders
        self.join_code = ""  # known only to a host
        self.pending = PendingRequests(link, toasts)
        self.timeline, self.kill_cam = Timeline(), KillCam()
        self.replay: Replay | None = None  # shown in place of the game, which goes on
        self.sender = InputSender(link)
        self.inspection = Inspection(None)
        self.lines: deque[Line] = deque(maxlen=_KEPT_LINES)
        self.history: deque[Measures] = deque(maxlen=HISTORY_SECONDS)

    @property
    def own(self) -> Own | None:
        return self.link.snapshot.own if self.link.snapshot else None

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

    def inspect(self, bot: str | None) -> None:
        if bot != self.inspection.bot:
            self.inspection = Inspection(bot)
            self.pending.ask(Inspect(bot))

    def browse(self, autosaves: bool, then: Callable[[Saves], None], refused: Refused) -> None:
        """Ask for every page of the saves."""

        def take(listing: Saves) -> None:
            if listing.more_after:
                rest = Browse(autosaves, listing.more_after)
                self.pending.ask(rest, lambda page: take(listing.followed_by(page)), refused)
            else:
                then(listing)

        self.pending.ask(Browse(autosaves), take, refused)

    def pull_replay(
        self, request: PullReplay | RecordDuel, then: Callable[[Replay], None], refused: Refused
    ) -> None:
        job = transfers.THREAD.submit(transfers.pull_replay, self.link, request)
        self.pending.follow(job, then, refused)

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
                self._note_missed(message.missed, now)
            case messages.Roster():
                self.roster, self.seats = message, RosterView(message)
            case messages.Sliders():
                self.sliders = message
            case messages.Pulse():
                self.history.append(message)
                self.standings = {standing.seat: standing for standing in message.standings}
                if inspection.thoughts:
                    inspection.history.append(inspection.thoughts)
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

    def _note_missed(self, missed: list[Entry], now: float) -> None:
        self.lines.extend(
            Line("While you were away,", f"{entry.who or SERVER.lower()} {entry.text}", False, now)
            for entry in missed
        )
