"""Three people and an admin play evenings on a host, while everything goes wrong around them.

For a long run, set NEATRUMBLE_TEST_STEPS=100000, and perhaps NEATRUMBLE_TEST_SEED.
"""

import os
import shutil
import tempfile
from collections import Counter
from contextlib import ExitStack, suppress
from functools import lru_cache
from pathlib import Path
from random import Random

import pytest
from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, precondition, rule, run_state_machine_as_test
from msgspec.structs import replace

from neatrumble_server.host.worker import replay_jobs
from neatrumble_server.library import exchange, genome_bytes
from neatrumble_server.library.autosaves import Autosaves
from neatrumble_server.library.backup import back_up, restore
from neatrumble_server.library.library import Library
from neatrumble_server.neat import regression
from neatrumble_server.replays import clips
from neatrumble_server.training import bouts, imitation, rating, teaching, trainer
from neatrumble_shared.errors import UserError
from neatrumble_shared.wire import requests as r
from tests.server.host.evenings import wishes
from tests.server.host.evenings.facts import GameFacts
from tests.server.host.evenings.promises import PEOPLE, Asked, Promises
from tests.support.hosts import Host, Link, until
from tests.support.saves import small_bot

STEPS = int(os.environ.get("NEATRUMBLE_TEST_STEPS", "400"))
_EVENING = 80  # steps
_TOLD = 16  # of the last events, after a failure
_TINY = {
    "schooling": {"episode_seconds": 1, "learners": 2},
    "refinement": {"hidden": 2, "children": 1},
}
_LUCK = st.randoms(use_true_random=True)
done = Counter()  # steps, and the kinds of request that were carried out


class Eavesdropped(Link):
    """Keeps all that arrives, and decodes only what it must."""

    async def _take(self, data):
        self._host.received.setdefault(self.hello.name, []).append(data)
        if any(kind in data[:24] for kind in (b"Reply", b"Refusal", b"Goodbye", b"Welcome")):
            await super()._take(data)
        self.roster = True


class SmallHost(Host):
    link_kind = Eavesdropped

    def load_settings(self, changes):
        loaded = super().load_settings(changes)
        practice = replace(loaded.practice, lesson_arena_hours=0.004)
        return replace(loaded, practice=practice, database_patience=0.001)


class Evening(RuleBasedStateMachine):
    template = None

    def __init__(self):
        super().__init__()
        self._ending = ExitStack()
        self.folder = Path(self._ending.enter_context(tempfile.TemporaryDirectory()))
        shutil.copy(self.template, self.folder / "library.sqlite")
        short = {
            "hero": {"swarm": 1},
            "challenges": {"round_seconds": 5},
            "grounds": {"workers": 2},
        }
        self.server = SmallHost(
            self.folder, source="beginning", seats=16, code=None, recipe=_TINY, **short
        )
        self.server.received, self.links, self.backup = {}, {}, None
        self._ending.enter_context(self.server)
        self.promises = Promises(self.server)
        self._ending.callback(lambda: self.promises.shelves.close())
        self.troubled, self.story = False, []

    def teardown(self):
        self._ending.close()

    # Asking

    def _link(self, person):
        if person not in self.links or self.links[person].state == "closed":
            code, partners = (
                self.server.parts.store.record.code,
                {**self.server.parts.game.partners},
            )
            try:
                self.links[person] = (
                    self.server.join(person, admin=True)
                    if person == "Boss"
                    else self.server.join(person, code=code)
                )
            except UserError:  # banned
                return None
            if partners != self.server.parts.game.partners:  # one has made way
                self._store()
        return self.links[person]

    def _store(self):
        """For what the server does by itself, and stores within a second."""
        self.server.loop.run_until_complete(self.server.parts.saver.confirm())

    def _ground_of(self, person):
        visits = self.server.parts.grounds.visits.items()
        return next((v.ground.live for user, v in visits if user.name == person), None)

    def _wisher(self, person, luck, discreet=False):
        game, saves = self.server.parts.game, list(self.promises.saves)
        return wishes.Wisher(person, luck, game, saves, self._ground_of(person), discreet)

    def _send(self, person, request):
        ground = self._ground_of(person)
        if (link := self._link(person)) is None:
            return None
        if isinstance(request, r.Teach):
            with suppress(ValueError, KeyError):  # they have no ship
                link.show_flying(seconds=12)
        return Asked(person, request, ground and ground.name), link.request(request)

    def _ask(self, *wanted):
        """Send some requests at once, each by a person, and check all once they are answered."""
        for person, _ in wanted:
            self._link(person)
        training, asked = self._training(), []
        for one, answer in filter(None, [self._send(*each) for each in wanted]):
            try:
                asked.append(one._replace(answer=answer.result()))
                done[type(one.request)] += 1
            except UserError as refusal:
                assert "ran into an error" not in str(refusal), self.server.log
                asked.append(one)
        for one in asked:
            unstored = getattr(one.answer, "unstored", None)
            assert not unstored or self.server.parts.store.trouble or not self.troubled
        self._check(asked, training)
        return asked[0].answer if asked else None

    def _training(self):
        """The bots whose grounds may give them what they have learned."""
        return {one.name for one in self.server.parts.grounds.all if one.backed_up or one.running}

    def _check(self, asked=(), training=frozenset(), **how):
        received = {name: b"".join(data) for name, data in self.server.received.items()}
        self.server.received.clear()
        self.story += [f"{one.person}: {one.request} -> {one.answer}"[:300] for one in asked]
        self.story += [self.server.log] if self.server.log else []
        try:
            self.promises.check(asked, training | self._training(), received, **how)
        except Exception as failure:
            failure.add_note("\n".join(self.story[-_TOLD:]))
            raise
        assert "Traceback" not in self.server.log, self.server.log
        self.server.forget_log()

    def _wish(self, luck, kinds, person=None):
        done["steps"] += 1
        person = person or luck.choice(["Ann", "Ann", "Bob", "Bob", "Cy", "Boss"])
        return self._ask((person, self._wisher(person, luck).request(luck.choice(list(kinds)))))

    @rule(luck=_LUCK)
    def be_there(self, luck):
        self._wish(luck, wishes.BEING_THERE | wishes.CHALLENGES)

    @rule(luck=_LUCK)
    def train(self, luck):
        self._wish(luck, [r.Steer, r.Steer, r.Undo, *wishes.TRAINING])

    @rule(luck=_LUCK)
    def play_a_cup(self, luck):
        cup, person = self.server.parts.competition.cup, luck.choice(list(wishes.SECRETS))
        if cup is None or cup.phase == "over":
            self._wish(luck, [r.OpenCup], "Boss")
        if luck.random() < 0.6:
            self._wish(luck, [r.EnterCup], person)
        self._wish(luck, [*[r.TrainInCup] * 8, r.GetCup, *wishes.CUP], person)
        self._wish(luck, [r.GetCup, r.GetCup, r.WatchEntrant, r.Browse, r.ReadLog])

    @rule(luck=_LUCK)
    def replace_bots(self, luck):
        self._wish(luck, [*[r.Load, r.Undo] * 3, r.Remove, r.AddBot, r.RollBack, *wishes.REPLACING])

    @rule(luck=_LUCK)
    def found_a_squad(self, luck):
        self._wish(luck, [r.FoundSquad, r.FoundSquad, r.Adopt, r.Invite])

    @rule(luck=_LUCK)
    def manage_a_squad(self, luck):
        self._wish(luck, [r.Save, r.Steer, r.Invite, *wishes.SQUADS])

    @rule(luck=_LUCK)
    def use_the_library(self, luck):
        person = luck.choice(list(wishes.SECRETS))
        parcel = self._wish(luck, [r.Save, r.Save, *wishes.LIBRARY], person)
        if getattr(parcel, "save", None) and (chunk := self._ask((person, r.Fetch(0)))):
            self._ask((person, r.Upload(0, chunk.data)))
            self._ask((person, self._wisher(person, luck).request(r.Push)))

    @rule(luck=_LUCK)
    def use_a_ground(self, luck):
        visitors = [user.name for user in self.server.parts.grounds.visits]
        if luck.random() < 0.15:
            self._pass_a_course(luck)
        elif visitors and luck.random() < 0.85:
            kinds = [r.SetCourse, r.SteerCourse, r.SetGroundPace, *wishes.GROUNDS]
            self._wish(luck, kinds, luck.choice(visitors))
        else:
            self._wish(luck, [r.VisitGround])

    def _pass_a_course(self, luck):
        done["steps"] += 1
        wisher = self._wisher(person := luck.choice(["Ann", "Bob"]), luck)
        for request in (
            r.VisitGround(wisher.bot()),
            r.SetCourse(wisher.course()),
            r.SetGroundPace("fast"),
        ):
            self._ask((person, request))
        self._pass_time(0)
        self._ask((person, r.SetGroundPace("stop")))

    @rule(luck=_LUCK)
    def run_the_server(self, luck):
        record, bans = self.server.parts.store.record, self.server.parts.store.bans
        if (record.locked or bans) and luck.random() < 0.6:  # or the evening would be dull
            done["steps"] += 1
            self._ask(("Boss", r.Lock(False) if record.locked else r.Unban(min(bans.values()))))
        else:
            kinds = [r.Kick, r.SetMode, r.HandOver, r.RollBack, *wishes.RUNNING]
            self._wish(luck, kinds, luck.choice(["Boss"] * 9 + ["Cy"]))

    @rule(luck=_LUCK)
    def ask_at_once(self, luck):
        done["steps"] += 1
        kinds = [
            *wishes.REPLACING,
            *wishes.SQUADS,
            *wishes.TRAINING,
            r.Save,
            r.SetMode,
            r.SetCourse,
        ]
        kinds.remove(r.Teach)
        people = luck.sample(list(wishes.SECRETS), 2)
        self._ask(
            *((one, self._wisher(one, luck, True).request(luck.choice(kinds))) for one in people)
        )

    # What befalls them

    @rule(luck=_LUCK)
    def pass_time(self, luck):
        """Lessons, grounds, challenges and autosaves finish."""
        done["steps"] += 1
        if luck.random() < 0.06 and self._ask((luck.choice(["Ann", "Bob"]), r.Teach())):
            for _ in range(3):  # a taught bot changes shape in its first lesson
                self._pass_time(25)
        self._pass_time(luck.choice([0, 0, 5, 25]))

    def _pass_time(self, seconds):
        training = self._training()
        self.server.skip(seconds)
        self._check(training=training)

    @rule(luck=_LUCK)
    def suffer(self, luck):
        done["steps"] += 1
        if self.troubled:
            return self._mend()
        mishaps = [self._fill_disk, self._lock_database, self._kill, self._kill_during_a_request]
        mishaps += [self._stop, self._roll_back, self._restore if self.backup else self._back_up]
        mishap = luck.choice(mishaps)
        self.story.append(mishap.__name__)
        return mishap(luck)

    @precondition(lambda self: self.troubled)
    @rule(luck=_LUCK)
    def recover(self, luck):
        done["steps"] += 1
        self._kill(luck) if luck.random() < 0.3 else self._mend()

    def _fill_disk(self, _):
        self.troubled = True
        self.server.fill_disk()

    def _lock_database(self, _):
        self.troubled = True
        self.server.lock_database()

    def _mend(self):
        training, self.troubled = self._training(), False
        self.server.mend()
        until(lambda: self.server.skip(3) or not self.server.parts.store.trouble, 1)
        self._store()
        self._check(training=training)

    def _start(self, **options):
        self.troubled, self.links = False, {}
        self.server.mend()
        self.server.start(**options)
        self.server.received.clear()

    def _kill(self, _):
        """Whatever was confirmed is there again. What was said to be unstored need not be."""
        promises, unstored = self.promises, self.server.parts.store.trouble
        stored = promises.shelves.game()
        self.server.kill()
        self._start()
        if unstored:
            promises.begin_run()
        else:
            self._check(restarted=True)
        if not stored.bans:
            assert GameFacts.flying(self.server.parts)[:3] == stored[:3]

    def _kill_during_a_request(self, luck):
        person = luck.choice(list(wishes.SECRETS))
        kinds = [r.Load, r.Remove, r.Undo, r.RollBack, r.AddBot, r.Save, r.HandOver, *wishes.SQUADS]
        self._link(person)
        training = self._training()
        sent = self._send(person, self._wisher(person, luck).request(luck.choice(kinds)))
        self.server.wait(luck.uniform(0, 0.4))
        self.server.kill()
        self._start()
        self._check([sent[0]] if sent else [], training, restarted=True)

    def _stop(self, luck):
        training, afresh = self._training(), luck.random() < 0.25
        self.server.stop()
        self._start(afresh=afresh)
        self._check(training=training, restarted=True, anew=afresh)

    def _roll_back(self, luck):
        """As `library rollback` does."""
        group, service = luck.choice(self.server.parts.game.groups), self.server.machine.service
        series, training = (
            Autosaves(service.library, service.series_name(group.record.id)),
            self._training(),
        )
        if history := series.history():
            series.roll_back(luck.choice(history).version)
            while series.pending_rollback():
                self.server.skip(10)
            self._check([Asked("Boss", r.RollBack(0, group.name or None), None)], training)

    def _back_up(self, _):
        back_up(self.server.db, self.folder / "backup.sqlite")
        self.backup = self.promises.shelves.game(), dict(self.promises.claims)

    def _restore(self, _):
        (game, claims), knows, self.backup = self.backup, self.promises.knows, None
        self.server.stop()
        self.promises.shelves.close()
        with self.server.library() as library:
            restore(library.database, self.folder / "backup.sqlite", replace=True)
        (self.folder / "backup.sqlite").unlink()
        self._start()
        self.promises = Promises(self.server)
        self.promises.knows, self.promises.claims = knows, claims
        assert game.bans or self.promises.game[:3] == game[:3]
        self._check()


@pytest.fixture
def small_world(tmp_path, monkeypatch):
    """No built-in saves, and short duels and teaching, so that there is time for more evenings."""
    monkeypatch.setattr(exchange, "BUILT_IN_FOLDER", tmp_path)
    monkeypatch.setattr(trainer, "SHIP_SECONDS_PER_ARENA_HOUR", 600)
    monkeypatch.setattr(bouts, "ROUND_MINUTES", 0.002)
    monkeypatch.setattr(clips, "_APPROACH_SECONDS", 0)
    monkeypatch.setattr(clips, "_SECONDS", 1)
    monkeypatch.setattr(rating, "_SECONDS", 1.0)
    monkeypatch.setattr(regression, "_STEPS", 3)
    monkeypatch.setattr(teaching, "_DUEL_MINUTES", 0.02)
    monkeypatch.setattr(imitation, "_DECISIONS", 60)
    monkeypatch.setattr(replay_jobs, "_WATCHED_MINUTES", 0.02)
    monkeypatch.setattr(genome_bytes, "decode", lru_cache(4096)(genome_bytes.decode))
    monkeypatch.setattr(Evening, "template", tmp_path / "library.sqlite")
    with Library(f"sqlite:///{Evening.template}") as library:
        bots = [
            small_bot(n, name=name, **_TINY) for n, name in enumerate(("Vega", "Rigel", "Mira"))
        ]
        library.save("beginning", bots)


def test_the_evenings_know_every_kind_of_request():
    assert set(wishes.WISHES) == set(r.KINDS)
    assert set(PEOPLE.values()) == set(wishes.SECRETS)


@pytest.mark.timeout(STEPS)
def test_no_evening_loses_spoils_or_leaks_anybodys_work(small_world):
    done.clear()
    options = settings(
        max_examples=min(STEPS // _EVENING + 1, 20),
        stateful_step_count=_EVENING,
        derandomize=False,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    luck = Random(int(os.environ.get("NEATRUMBLE_TEST_SEED", "0")))
    while done["steps"] < STEPS:
        run_state_machine_as_test(seed(luck.getrandbits(64))(Evening), settings=options)
    print({getattr(kind, "__name__", kind): count for kind, count in done.most_common()})
    assert len(done) > len(r.KINDS) / 3
