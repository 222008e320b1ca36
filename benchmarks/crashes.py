"""Kill a server of trained bots at random moments, and check what each restart has kept.

python -m benchmarks.crashes --kills 300
"""

import argparse
import json
import random
import subprocess
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import psutil
from msgspec.structs import replace

from neatrumble_server.library.autosaves import Autosaves
from neatrumble_server.library.library import Library
from neatrumble_shared.controls import Controls
from neatrumble_shared.errors import UserError
from neatrumble_shared.wire import requests
from tests.support.courses import NEAR_BEACON
from tests.support.habits import show_flying
from tests.support.saves import digest_of
from tests.support.servers import SERVER, Server, ask, until

# A practice worker takes longer to start than most runs last, so only the long runs have one.
SETTINGS = """kept_autosaves = 2000
[practice]
share = 0
workers = 1
lesson_arena_hours = 0.25
ladder = false
niceness = 0
[quotas]
saves = 100000
megabytes = 100000
"""
_MOST_ANSWERS = 4  # before a kill; counted, so that a slow machine tests as much as a quick one
_REQUEST_SECONDS = 0.6
_PLANS = ("squad's steer", "teach", "ground")  # what the owner must get done before a kill


class Clients:
    """One saves and another replaces the shared bots, noting what the server confirms."""

    def __init__(self, luck):
        self.digests = {}  # of the confirmed saves, by ref
        self.kept = []  # autosaves that were promised to hold replaced bots
        self.done, self.killed = Counter(), False
        self._luck = luck

    def work(self, step, link):
        """Return what was under way at the kill."""
        while True:
            for kind, request in step():
                try:
                    answer = ask(link, request)
                except UserError:
                    if self.killed:
                        return kind
                    raise
                self.done[kind] += 1
                if kind == "save":
                    self.digests[answer.ref] = answer.digest
                elif "what it replaced is in" in answer.text:
                    self.kept.append(answer.text.rpartition(" ")[2])

    def save(self):
        yield "save", requests.Save("crash test")
        time.sleep(self._luck.uniform(0, _REQUEST_SECONDS))  # or the bots would never hold work

    def replace(self):
        luck = self._luck
        yield "steer", requests.Steer({"speed": luck.uniform(-1, 1)})
        if luck.random() < 0.4:
            yield "rollback", requests.RollBack(0)
            return
        yield "load", requests.Load(luck.choice(["starter", "auto:main", *list(self.digests)[-3:]]))
        if luck.random() < 0.3:
            yield "undo", requests.Undo()


class Owner:
    """Trains a squad of one, and knows what must be true of it after a kill."""

    def __init__(self, luck):
        self.facts = None  # of the squad as last confirmed, or None without one
        self.under_way = None  # the facts if the request that is under way was carried out
        self.done, self.broken, self.put_away = Counter(), [], []
        self._luck = luck

    def work(self, link, db, plan, killed):
        """Return what was under way at the kill."""
        kind = "found"
        try:
            while True:
                for kind, request, changes in self._steps(link, plan):
                    self.under_way = changes and (self.facts or {}) | changes
                    answer = ask(link, request)
                    if kind == "ground":
                        until(lambda: _ground_of(link).status.pace == "stop")
                    if kind == "teach" and not _is_taught(_squad_bot(link, db)):
                        # Flying in which no habit shows adds no gene.
                        self.under_way["taught"] = False
                        self.done["teach, of no habit"] += 1
                    if kind == "disband" and "saved as" in answer.text:
                        self.put_away.append(answer.text.rpartition(" ")[2])
                    self.facts = self.under_way
                    self.done[kind] += 1
        except UserError:
            if killed():
                return kind
            raise

    def _steps(self, link, plan):
        luck, blank = self._luck, {"taught": False, "passed": None}
        if self.facts is None:
            found = requests.FoundSquad("Reds", "starter-easy", 1)
            yield "found", found, blank | {"kill": 0.1, "drawn": None}
        kill = round(luck.uniform(-1, 1), 3)
        yield "squad's steer", requests.Steer({"kill": kill}, squad="Reds"), {"kill": kill}
        if plan == "teach":
            yield "teach", requests.Teach("Reds-1"), {"taught": True}
        elif plan == "ground":
            ask(link, requests.VisitGround("Reds-1"))
            course = replace(NEAR_BEACON, seconds=round(luck.uniform(4, 8), 3))
            yield "draw", requests.SetCourse(course), {"drawn": course.seconds}
            yield "ground", requests.SetGroundPace("fast"), {"passed": course.seconds}
        if luck.random() < 0.5:
            yield "squad's load", requests.Load("starter-easy", "Reds-1"), blank
        elif luck.random() < 0.3:
            yield "disband", requests.Disband("Reds"), None

    def check(self, server):
        link, found = server.join("Owner", admin=True, role="console"), None
        if ask(link, requests.GetStatus()).squads:
            bot = _squad_bot(link, server.db)
            found = {
                "kill": bot.rewards["kill"],
                "taught": _is_taught(bot),
                "drawn": bot.draft and bot.draft.seconds,
                "passed": bot.courses[-1].seconds if bot.courses else None,
            }
        if found not in (self.facts, self.under_way):
            self.broken.append({"confirmed": self.facts, "found": found})
        self.facts = self.under_way = found


def _ground_of(link):
    return ask(link, requests.ListGrounds()).grounds[0]


def _squad_bot(link, db):
    with Library(db) as library:
        [bot] = library.load(ask(link, requests.Save("check", squad="Reds")).ref).bots
        library.delete("check")
    return bot


def _is_taught(bot):
    return bool(bot.skills and bot.skills.habits) or len(bot.taught.links) > 0


def _kill_while_starting(server, seconds):
    place = ["--host", "127.0.0.1", "--port", "0", "--no-discovery"]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    process = psutil.Popen([*SERVER, "run", *place, *server.options], **quiet)
    time.sleep(seconds)
    for victim in (*process.children(), process):
        with suppress(psutil.NoSuchProcess):
            victim.kill()
    process.wait()


def _kill_while_busy(server, clients, owner, plan, luck):
    def answered():
        return clients.done.total() - clients.done["steer"]

    def is_time():
        return answered() >= wanted and clients.digests and clients.kept and owner.done[plan] > done

    link = server.join("Owner", admin=True, role="player" if plan == "teach" else "console")
    if plan == "teach":
        show_flying(server, "Owner", lambda x, y: link.send_controls(Controls(x, y)))
    ask(server.admin(), requests.SetPace(0 if plan == "teach" else 4))  # an idle ship forgets
    clients.killed, wanted = False, answered() + luck.randint(0, _MOST_ANSWERS)
    done = owner.done[plan] - (luck.random() < 0.3)  # some kills fall within the first
    with ThreadPoolExecutor(3) as pool:
        steps = (clients.save, clients.replace)
        jobs = [pool.submit(clients.work, step, server.admin()) for step in steps]
        jobs.append(pool.submit(owner.work, link, server.db, plan, lambda: clients.killed))
        try:
            until(lambda: is_time() or any(job.done() for job in jobs))
            time.sleep(luck.uniform(0, _REQUEST_SECONDS))
        finally:
            clients.killed = True
            server.kill()
            killed = time.time()
            server.dismiss()
    return killed, [job.result() for job in jobs]


def _ask_for_rollback(server):
    """As `library rollback` does. Left until after the kill, it would recover the database."""
    with Library(server.db) as library:
        series = Autosaves(library, "main")
        return series.roll_back(series.history()[0].version).ref


def _unloadable(db, clients, owner):
    """Of the confirmed saves, the promised autosaves, and whatever other autosaves there are."""

    def loads(ref):
        try:
            info, bots = library.load(ref)
        except UserError:
            return False
        return digest_of(bots) == clients.digests.get(ref, info.digest)

    with Library(db) as library:
        autosaves = [info.ref for info in library.saves("auto:main")]
        promised = {*clients.digests, *clients.kept, *owner.put_away}
        return [ref for ref in {*promised, *autosaves} if not loads(ref)]


def crash_test(folder, kills, *, bots=10, seed=0, db=None, settings=SETTINGS, longest=70.0):
    """One kill in ten falls in a start, one in fifty after a long run, the rest among requests."""
    luck, clients = random.Random(seed), Clients(random.Random(seed + 1))
    owner = Owner(random.Random(seed + 2))
    moments, ages, made, starting = Counter(), [], 0, 3.0
    options = ("--bots", str(bots), "--seed", str(seed), "--from", "starter")
    with Server(folder, *options, db=db, settings=settings) as server:
        while made < kills:
            rollback = _ask_for_rollback(server) if made % 5 == 3 else None
            if made % 50 == 5:
                ask(server.admin(), requests.SetPractice(0.1))
                time.sleep(luck.uniform(0, longest))
                server.kill()
                killed, under_way = time.time(), ["long run"]
                server.dismiss()
            else:
                plan = _PLANS[made % len(_PLANS)]
                killed, under_way = _kill_while_busy(server, clients, owner, plan, luck)
            made += 1
            if made % 10 == 4 and made < kills:
                _kill_while_starting(server, luck.uniform(0.5, 1) * starting)
                made, under_way = made + 1, [*under_way, "start"]
            moments.update(under_way)
            logged, began = len(server.log), time.time()
            server.start()
            starting, told = time.time() - began, server.log[logged:]
            assert "resumed" in told and "Passing over" not in told, told
            owner.check(server)
            history = ask(server.admin(), requests.Browse(autosaves=True)).saves
            assert len(history[0].bots) == bots
            if rollback:
                assert any(save.note == f"rolled back to {rollback}" for save in history), told
                clients.done["library rollback"] += 1
            ages.append(killed - max(save.time for save in history if save.time < killed))
            print(f"{made} of {kills} kills", end="\r", file=sys.stderr)
        assert "Traceback" not in server.log, server.log
    return {
        "kills": made,
        "under_way_at_a_kill": dict(moments),
        "confirmed": dict(clients.done + owner.done),
        "promised_autosaves": len(clients.kept),
        "lost_saves": _unloadable(server.db, clients, owner),
        "broken_promises_to_the_owner": owner.broken,
        "most_seconds_since_an_autosave": round(max(ages), 1),
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=300)
    parser.add_argument("--bots", type=int, default=10)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--db", help="an empty database; by default a new SQLite file")
    with tempfile.TemporaryDirectory() as scratch:
        outcome = crash_test(Path(scratch), **vars(parser.parse_args()))
    print(json.dumps(outcome, indent=2))
    sys.exit(bool(outcome["lost_saves"] or outcome["broken_promises_to_the_owner"]))
