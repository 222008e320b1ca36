"""One round of the challenge that is being played, which a window shows in place of the game."""

from neatrumble_client.state.game_view import GameView
from neatrumble_client.state.timeline import Timeline
from neatrumble_shared.wire.messages import ChallengeFrame, Roster, Welcome


class ChallengeRound(GameView):
    def __init__(self, welcome: Welcome, stage: Roster, serial: int) -> None:
        super().__init__(welcome, stage)
        self.serial, self.timeline = serial, Timeline()
        self.speed = 1

    def add(self, frame: ChallengeFrame) -> None:
        """A frame of the round before may come after the news of this one."""
        if frame.serial == self.serial:
            self.timeline.add(frame.snapshot)
            self.speed = frame.snapshot.speed
