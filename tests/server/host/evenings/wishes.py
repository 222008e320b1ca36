"""What people ask for in an evening: every kind of request, mostly about things that are there."""

from dataclasses import dataclass
from random import Random

from msgspec.structs import replace

from neatrumble_server.knowledge.files import examples
from neatrumble_shared.cups import Plan
from neatrumble_shared.map_files import load_map
from neatrumble_shared.maps import Zone
from neatrumble_shared.wire import requests as r
from tests.support.courses import NEAR_BEACON

# Each person sets sliders that are private to a value of their own, and shared ones never.
SECRETS = {"Ann": 0.71357, "Bob": 0.82468, "Cy": 0.93579, "Boss": 0.64213}
CUP_SECRETS = {"Ann": -0.37, "Bob": -0.38, "Cy": -0.39, "Boss": -0.41}  # for `suicide`
_RULES = ("lay mines", "close in", "back off", "when shield is low, slow down")
# So few that they clash: a squad with a save, a bot with a squad.
_NAMES = ("Reds", "Blues", "Vega", "club")
_MAPS = [load_map(name) for name in ("open", "pillars")]


@dataclass
class Wisher:
    person: str
    luck: Random
    game: object
    saves: list[str]
    at_ground: object  # the bot at whose ground they are
    discreet: bool  # no secrets, since another request may make a squad's bot everybody's first

    def one(self, *choices):
        return self.luck.choice(choices)

    def perhaps(self, value, chance=0.5):
        return value if self.luck.random() < chance else None

    def _own_first(self, things, is_own):
        own = [thing for thing in things if is_own(thing)]
        return self.luck.choice(own if own and self.luck.random() < 0.7 else things)

    def _trains(self, group):
        return self.person in (one and one.name for one in (group.owner, *group.record.trainers))

    def bot(self):
        bots = self.game.all_bots
        return self._own_first(bots, lambda live: self._trains(live.group)).name if bots else "Vega"

    def squad(self):
        return self._own_first(self.game.squads, self._trains).name if self.game.squads else "Reds"

    def target(self):
        return self.one({}, {"bot": self.bot()}, {"bot": self.bot()}, {"squad": self.squad()})

    def name(self):
        return self.one(*_NAMES)

    def save(self):
        ref = self.one("beginning", *self.saves[-8:], *self.saves[-3:])
        return self.one(ref, ref, ref.partition("@")[0])

    def friend(self):
        """Cy and the admin mostly stay strangers, to have somebody to keep secrets from."""
        return self.one(*["Ann", "Bob"] * 8, "Cy", "Boss")

    def value(self, private):
        if private and not self.discreet and self.luck.random() < 0.7:
            return SECRETS[self.person]
        return self.one(-1.0, -0.5, 0.25, 0.5)

    def steer(self):
        target = self.target()
        named = [live for live in self.game.all_bots if live.name == target.get("bot")]
        private = "squad" in target or any(live.group.owner for live in named)
        if self.perhaps(True, 0.1):
            return r.Steer(preset=self.one("default", "sniper"), **target)
        return r.Steer({self.one("kill", "speed"): self.value(private)}, **target)

    def course(self):
        beacon = self.one(*(Zone(700, 700, radius) for radius in (200, 190, 180)), None)
        return replace(NEAR_BEACON, name=self.one("untitled", "untitled", "near"), beacon=beacon)

    def request(self, kind):
        return WISHES[kind](self)


def _of(*kinds):
    return {kind: lambda _, kind=kind: kind() for kind in kinds}


BEING_THERE = {
    **_of(r.GetStatus, r.GetPage, r.Look, r.ReadLog, r.ListExamples, r.ListReplays),
    r.Sense: lambda w: r.Sense(("ship1.near", "dial_speed.gap")),
    r.Say: lambda w: r.Say("hello"),
    r.Inspect: lambda w: r.Inspect(w.perhaps(w.bot(), 0.8)),
    r.Play: lambda w: r.Play(w.one(True, True, False)),
    r.ChooseTeam: lambda w: r.ChooseTeam(w.one("orange", "blue")),
    r.SetColour: lambda w: r.SetColour(w.one(1, 2)),
    r.Elevate: lambda w: r.Elevate("a guess"),
    r.BeHero: lambda w: r.BeHero(w.one(True, False)),
    r.AddPartner: lambda w: r.AddPartner("turret"),
    r.PullReplay: lambda w: r.PullReplay(w.perhaps(1)),
}
TRAINING = {
    r.Steer: Wisher.steer,
    r.Undo: lambda w: r.Undo(w.perhaps(w.squad())),
    r.Praise: lambda w: r.Praise(w.bot(), w.one(True, False)),
    r.Advise: lambda w: r.Advise(
        w.one(*_RULES), **w.target(), pinned=w.one(True, False), withdraw=w.one(True, False, False)
    ),
    r.Vote: lambda w: r.Vote(w.one("racer", "all-rounder")),
    r.TestFight: lambda w: r.TestFight(**w.target(), rival=w.one(w.save(), w.squad(), "ace")),
    r.PlaceBeacon: lambda w: r.PlaceBeacon(w.perhaps((300, 400)), w.perhaps(w.squad())),
}
REPLACING = {
    r.AddBot: lambda w: r.AddBot(
        w.perhaps(w.name()), **w.one({}, {"save": w.save()}, {"preset": "default"})
    ),
    r.Remove: lambda w: r.Remove(w.one(w.bot(), w.bot(), "turret")),
    r.Load: lambda w: r.Load(w.save(), **w.target()),
    r.RollBack: lambda w: r.RollBack(w.one(0, 1, 5, 30), w.perhaps(w.squad(), 0.7)),
    r.Teach: lambda w: r.Teach(w.perhaps(w.bot())),
    r.MatchMe: lambda w: r.MatchMe(w.one(True, False)),
}
SQUADS = {
    r.FoundSquad: lambda w: r.FoundSquad(w.perhaps(w.name(), 0.8), w.save(), w.one(1, 2, None)),
    r.Adopt: lambda w: r.Adopt(w.bot(), w.one(True, False)),
    r.Invite: lambda w: r.Invite(w.squad(), w.friend(), w.one(True, True, True, False)),
    r.Rename: lambda w: r.Rename(w.bot(), w.name()),
    r.Disband: lambda w: r.Disband(w.squad()),
}
CHALLENGES = {
    **_of(r.GetChallenges, r.AnswerChallenge),
    r.Challenge: lambda w: r.Challenge(**w.one({"rival": w.squad()}, {"save": w.save()})),
    r.WatchChallenge: lambda w: r.WatchChallenge(w.one(True, False)),
}
CUP = {
    **_of(r.GetCup, r.CloseCup),
    r.OpenCup: lambda w: r.OpenCup(1.0, w.one("beginning", "beginning", "blank", w.save())),
    r.GiveCourse: lambda w: r.GiveCourse("near"),
    r.RemoveEntrant: lambda w: r.RemoveEntrant(w.name()),
    r.EnterCup: lambda w: r.EnterCup(w.name()),
    r.InviteToCup: lambda w: r.InviteToCup(w.friend(), w.one(True, True, False)),
    r.WatchEntrant: lambda w: r.WatchEntrant(w.name()),
    r.GoBackInCup: lambda w: r.GoBackInCup(w.one(0, 1, 2)),
    r.BeginInCup: lambda w: r.BeginInCup(example="sentry"),
    r.TrainInCup: lambda w: r.TrainInCup(
        Plan(
            w.one(0.25, 0.25, 0.5, 1.0),
            (w.one("turret", "turret", "self", "step 1", w.name(), w.save()),),
            rewards={"suicide": CUP_SECRETS[w.person]},
        )
    ),
}
LIBRARY = {
    r.Save: lambda w: r.Save(w.name(), **w.target()),
    r.Browse: lambda w: r.Browse(w.one(True, False), squad=w.perhaps(w.squad())),
    r.Lineage: lambda w: r.Lineage(w.save()),
    r.ListMembers: lambda w: r.ListMembers(w.save()),
    r.Branch: lambda w: r.Branch(w.save(), w.name()),
    r.Mix: lambda w: r.Mix(w.name(), (r.MixPart(w.save()), r.MixPart(w.save()))),
    r.SaveMachine: lambda w: r.SaveMachine(w.name(), examples()["sentry"]),
    r.Pull: lambda w: r.Pull(w.save()),
    r.Fetch: lambda w: r.Fetch(0),
    r.Upload: lambda w: r.Upload(0, b"no save"),
    r.Push: lambda w: r.Push(w.perhaps(w.name())),
    r.RecordDuel: lambda w: r.RecordDuel(w.save(), "turret"),
}
GROUNDS = {
    **_of(r.ListGrounds, r.UndoCourse, r.ListCourses),
    r.VisitGround: lambda w: r.VisitGround(w.perhaps(w.one(w.bot(), w.bot(), w.squad()), 0.7)),
    r.SetCourse: lambda w: r.SetCourse(w.course()),
    r.SteerCourse: lambda w: r.SteerCourse({"haste": w.value(w.at_ground and w.at_ground.squad)}),
    r.SetGroundPace: lambda w: r.SetGroundPace(w.one("stop", "stop", "watch", "fast")),
    r.PickMember: lambda w: r.PickMember(w.perhaps(3)),
    r.JudgeMember: lambda w: r.JudgeMember(w.luck.randrange(8), w.one(True, False)),
    r.GetCourse: lambda w: r.GetCourse("near"),
    r.SaveCourse: lambda w: r.SaveCourse(NEAR_BEACON),
}
RUNNING = {
    **_of(r.ListBans, r.NewPageKey, r.RoundRobin, r.CallOff, r.ClearTable, r.ShowChallenge),
    r.Kick: lambda w: r.Kick(w.one("Ann", "Bob", "Cy"), ban=w.one(True, False)),
    r.Unban: lambda w: r.Unban(w.one("Ann", "Bob", "Cy")),
    r.Lock: lambda w: r.Lock(w.one(True, False, False)),
    r.SetPace: lambda w: r.SetPace(w.one(0, 1, 1, 2)),
    r.SetPractice: lambda w: r.SetPractice(w.one(0, 0.5, 1, 1)),
    r.SetMode: lambda w: r.SetMode(w.one("free", "teams", "hill", "waves", "hero", "hero")),
    r.SetMap: lambda w: r.SetMap(w.one(*_MAPS)),
    r.SetCodes: lambda w: r.SetCodes(w.perhaps("")),
    r.Delete: lambda w: r.Delete(w.one("club", *w.saves[1:][-6:])),
    r.DeleteCourse: lambda w: r.DeleteCourse("near"),
    r.HandOver: lambda w: r.HandOver(w.squad(), w.friend()),
}
WISHES = BEING_THERE | TRAINING | REPLACING | SQUADS | CHALLENGES | LIBRARY | GROUNDS | RUNNING
WISHES |= CUP
