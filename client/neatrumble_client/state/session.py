"""What the server has told this window, gathered for the panels to read."""

from collections import deque
from typing import NamedTuple

from neatrumble_client.net.connection import Connection
from neatrumble_client.state.input_sender import Cockpit
from neatrumble_client.state.pending_requests import Errands
from neatrumble_client.state.roster import Cast
from neatrumble_client.state.timeline import Moment, Timeline
from neatrumble_client.ui.toasts import Toasts
from neatrumble_shared.wire import messages
from neatrumble_shared.wire.requests import Inspect
from neatrumble_shared.wire.results import Entry
from neatrumble_shared.wire.snapshot import Own, Snapshot

SERVER = "The server"  # stands for nobody in the log
HISTORY_SECONDS = 60
_KEPT_LINES = 100
_LONGEST_SHOT_LEAD = 15.0


class Line(NamedTuple):
    """Something said or done, for the chat box."""

    who: str
    text: str
    spoken: bool
    time: float


class Insight:
    """What is known of the inspected bot."""

    def __init__(self, bot: str | None) -> None:
        self.bot = bot
        self.anatomy: messages.Anatomy | None = None
        self.thoughts: messages.Thoughts | None = None
        self.curves: messages.Curves | None = None
        self.behaviour: deque[dict[str, float]] = deque(maxlen=HISTORY_SECONDS)


class Session:
    def __init__(self, link: Connection, toasts: Toasts) -> None:
        assert link.welcome and link.roster and link.sliders
        self.link = link
        self.join_code = ""  # known only to a host
        self.welcome, self.roster, self.sliders = link.welcome, link.roster, link.sliders
        self.cast = Cast(self.roster)
        self.errands = Errands(link, toasts)
        self.timeline = Timeline()
        self.cockpit = Cockpit(link)
        self.insight = Insight(None)
        self.lines: deque[Line] = deque(maxlen=_KEPT_LINES)
        self.behaviour: deque[dict[str, float]] = deque(maxlen=HISTORY_SECONDS)
        self.standings: dict[int, messages.Standing] = {}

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

    def inspect(self, bot: str | None) -> None:
        if bot != self.insight.bot:
            self.insight = Insight(bot)
            self.errands.ask(Inspect(bot))

    def receive(self, now: float) -> None:
        for message in self.link.poll():
            self._take(message, now)
        self.errands.settle()

    def moment(self, seconds: float) -> Moment | None:
        """The others as they were a moment ago, and one's own ship as it is about to be."""
        moment, own = self.timeline.moment(), self.own
        if moment is None or own is None or own.seat not in moment.ships:
            return moment
        moment.ships[own.seat] = self.cockpit.shown(moment.ships[own.seat], seconds)
        if self.cockpit.predictor.flight is None:
            return moment
        lead = min(self.cockpit.lead, _LONGEST_SHOT_LEAD)
        shots = self.timeline.with_own_shots(moment.shots, own.seat, lead)
        half = self.welcome.world_size / 2
        inside = (abs(shots["x"] - half) < half) & (abs(shots["y"] - half) < half)
        return moment._replace(shots=shots[inside])

    def _take(self, message: messages.ServerMessage, now: float) -> None:
        insight = self.insight
        match message:
            case Snapshot():
                self.timeline.add(message)
                self.cockpit.confirm(message, self.welcome.world_size)
            case messages.Welcome():
                # A server that restarted counts its beats from 0 again.
                self.welcome, self.timeline = message, Timeline()
                self._note_missed(message.missed, now)
            case messages.Roster():
                self.roster, self.cast = message, Cast(message)
            case messages.Sliders():
                self.sliders = message
            case messages.Pulse():
                self.behaviour.append(message.behaviour)
                self.standings = {standing.seat: standing for standing in message.standings}
                if insight.thoughts:
                    insight.behaviour.append(insight.thoughts.behaviour)
            case messages.Chat():
                self.lines.append(Line(message.who, message.text, True, now))
            case messages.Notice():
                self.lines.append(Line(message.entry.who or SERVER, message.entry.text, False, now))
            case messages.Anatomy() if message.bot == insight.bot:
                insight.anatomy = message
            case messages.Thoughts() if message.bot == insight.bot:
                insight.thoughts = message
            case messages.Curves() if message.bot == insight.bot:
                insight.curves = message

    def _note_missed(self, missed: list[Entry], now: float) -> None:
        self.lines.extend(
            Line("While you were away,", f"{entry.who or SERVER.lower()} {entry.text}", False, now)
            for entry in missed
        )
