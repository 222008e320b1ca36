"""The page of a real server that has a past, in Chromium and over bare HTTP."""

import os
import re
import socket
import time
from contextlib import contextmanager
from importlib.resources import files
from pathlib import Path
from urllib.parse import urljoin, urlsplit

import pytest

from neatrumble_server.bots.factory import clone_bot
from neatrumble_server.library import ratings
from neatrumble_server.library.autosaves import Autosaves
from neatrumble_server.library.library import Library
from neatrumble_server.library.names import BUILT_IN
from neatrumble_server.library.records import Rating
from neatrumble_server.library.thinning import DAY
from neatrumble_server.training.ladder.ladder import DUELS
from neatrumble_shared.cups import Plan
from neatrumble_shared.errors import UserError
from neatrumble_shared.wire import requests
from neatrumble_shared.wire.limits import MAX_NAME
from tests.support.browser import browser
from tests.support.past import simulate_evening, simulate_history
from tests.support.saves import small_bot
from tests.support.servers import ADMIN_CODE, CODE, Server, any_certificate, ask, fetch, until

SCRIPT = "<script>alert(1)</script>"
LONG = "W" * MAX_NAME
VIEWS = {
    "": ["Playing now", SCRIPT, "set speed to -0.50", "24 hours ago", "veteran", "How to join"],
    "?span=all": ["90 days ago", "Earlier"],
    "bots?span=week": [SCRIPT, "Vega"],
    "bot?name=Vega&span=month": ["A shared bot", "Stronger now", f'{SCRIPT} advised "slow down"'],
    "cup": ["Cup 1", SCRIPT, '0.25 h against turret, "back off"', "Winners"],
    f"squad?name={SCRIPT}": [SCRIPT, "Its bots"],
    "evening": [SCRIPT, "starter@1", "points", "The latest results"],
    "results": [SCRIPT, "5 challenges"],
    "ladder": ["starter@1", "scripted pilot"],
    "saves": [SCRIPT, "marked@1"],
    "save?ref=marked": [SCRIPT, "Download", "starter@1"],
}


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """Its one shared bot was helpless a day ago, and is now the starter."""
    settings = "[practice]\nshare = 0\nworkers = 1\nniceness = 0\n"
    server, now = Server(tmp_path_factory.mktemp("page"), settings=settings), time.time()
    with Library(server.db, clock=lambda: now - DAY) as library:
        starter = clone_bot(library.load("starter").bots[0], "Vega", 0)
        Autosaves(library, "main").write([small_bot()])
        library.clock = lambda: now
        Autosaves(library, "main").write([starter], parents=["starter"])
        library.save("marked", [small_bot()], author=LONG, note=SCRIPT, parents=["starter"])
        for points, name in enumerate((*BUILT_IN, "marked")):
            ratings.record(library.database, name, Rating(1400 - 200 * points, 9, DUELS))
        curves = dict.fromkeys(("free/group", "free/bot/vega"), starter.strength.rating)
        simulate_history(library.database, curves, now, days=90, marks_a_day=1)
        squads = {SCRIPT: SCRIPT, LONG: LONG, "Night Owls": "Ann", "starter@1": None}
        simulate_evening(library.database, squads, 5, now)
    with server:
        until(lambda: "Stronger now" in page(server, "bot?name=Vega"))
        yield server
        assert "Traceback" not in server.log


@pytest.fixture(scope="module")
def owner(server):
    link = server.join(SCRIPT)
    ask(link, requests.FoundSquad(SCRIPT, "marked", size=1))
    ask(link, requests.Steer({"kill": 0.77}, squad=SCRIPT))
    ask(link, requests.Steer({"speed": -0.5}))
    ask(link, requests.Advise("slow down"))
    ask(server.admin(), requests.OpenCup())
    ask(link, requests.EnterCup(SCRIPT))
    ask(link, requests.TrainInCup(Plan(0.25, ("turret",), advice=("back off",))))
    until(lambda: ask(link, requests.GetCup()).mine.at and "hours spent" in page(server, "cup"))
    assert "turret" not in page(server, "cup")
    ask(server.admin(), requests.CloseCup())
    until(lambda: "Winners" in page(server, "cup"))
    server.join(LONG, role="spectator")
    until(lambda: "&lt;/script&gt;</bdi></b> <bdi>set speed" in page(server, ""))
    return link


@pytest.fixture(scope="module")
def chromium(server, tmp_path_factory):
    with browser(tmp_path_factory.mktemp("chromium")) as opened:
        assert opened.open(link_of(server)), "a self-made certificate is met with a warning"
        yield opened


def link_of(server):
    return server.told["page"]


def page(server, view):
    answer = fetch(link_of(server) + view)
    assert answer.status == 200, answer.body
    return answer.body.decode()


@pytest.mark.parametrize("view", VIEWS)
def test_a_view_is_readable_on_a_phone_and_a_desktop_and_text_stays_text(
    server, owner, chromium, view, tmp_path
):
    """With NEATRUMBLE_TEST_SCREENSHOTS set to a folder, the pictures go there."""
    assert not chromium.open(link_of(server) + view)
    text = chromium.text()
    assert [part for part in VIEWS[view] if part.lower() not in text.lower()] == []
    assert chromium.script("return document.scripts.length") == 1
    grounds = set()
    for width in (390, 1280):
        for scheme in ("light", "dark"):
            chromium.emulate(width, scheme)
            assert chromium.faults() == []
            grounds.add(chromium.find("body").value_of_css_property("background-color"))
            if folder := os.environ.get("NEATRUMBLE_TEST_SCREENSHOTS"):
                name = f"{list(VIEWS).index(view)}-{width}-{scheme}.png"
                chromium.photograph(Path(folder) / name)
    assert len(grounds) == 2


def test_a_visitor_taps_their_way_to_a_squad_and_to_a_download_that_imports(
    server, owner, chromium, sqlite_url
):
    chromium.emulate(390)
    chromium.open(link_of(server).rstrip("/"))
    chromium.follow("Bots", within="header")
    chromium.follow(SCRIPT)
    chromium.follow("Week")
    assert chromium.text("h1").startswith(SCRIPT) and chromium.text("main [aria-current]") == "Week"
    chromium.follow("Saves", within="header")
    chromium.find("input").send_keys(SCRIPT)
    chromium.follow("Search")
    assert "2 saves found" in chromium.text()
    chromium.follow("marked")
    chromium.follow("starter")
    chromium.find("a", "Download").click()
    until((file := chromium.downloads / "starter-1.rumble").exists)
    with Library(sqlite_url) as home:
        brought = home.import_(file.read_bytes(), name="brought")
        assert brought.digest == home.info("starter").digest


def test_a_slash_too_many_and_the_views_of_errors_lead_on(server, owner, chromium):
    chromium.emulate(390)
    chromium.open(link_of(server) + "bots/?span=week")
    assert chromium.text("main [aria-current]") == "Week"
    chromium.follow("Vega")
    for view, onward, heading in (
        ("bot?name=Gone", "Go to Bots", "Bots"),
        ("nothing/at/all", "Go to Now", "Free for all"),
        ("download?ref=gone", "Back to the page", "Free for all"),
    ):
        chromium.open(link_of(server) + view)
        assert [fault for fault in chromium.faults() if "404" not in fault] == []
        chromium.follow(onward)
        assert chromium.text("h1").startswith(heading)


def test_now_keeps_itself_current_and_says_when_it_cannot(server, owner, chromium):
    chromium.open(link_of(server) + "?span=all")
    chromium.script("document.querySelector('details').open = true; scrollTo(0, 300)")
    first, guest = chromium.made(), server.join("Zora")
    until(lambda: "Zora" in chromium.text(".playing"))
    assert chromium.text(".presence") == "3 here" and chromium.made() > first
    assert chromium.script("return scrollY >= 300 && document.querySelector('details').open")
    guest.close()
    until(lambda: chromium.come_back() or "Zora" not in chromium.text(".playing"))
    with chromium.offline():
        until(lambda: chromium.come_back() or "does not answer" in chromium.text("footer"))
        assert "As of" in chromium.text("footer")
    until(lambda: chromium.come_back() or "does not answer" not in chromium.text("footer"))
    assert [fault for fault in chromium.faults() if "DISCONNECTED" not in fault] == []


def test_one_duel_is_shown_once_and_alike_in_both_views(server, owner, chromium):
    verdicts = []
    for view in ("", "bot?name=Vega"):
        chromium.open(link_of(server) + view)
        verdicts.append(chromium.text(".bouts"))
    assert verdicts[0] == verdicts[1] and verdicts[0].count("destroyed") == 1


def test_stacked_accents_draw_over_no_other_row(server, owner, chromium):
    chromium.emulate(390)
    chromium.open(link_of(server) + "saves")
    chromium.use_font(files("pygame_gui") / "data" / "NotoSans-Regular.ttf")  # which stacks them
    others = [chromium.find(part) for part in ("h1", "form", ".rows li:nth-child(2)")]
    note = chromium.find(".name > bdi")
    chromium.script("arguments[0].textContent = 'Z'", note)
    before = [element.screenshot_as_png for element in others]
    chromium.script("arguments[0].textContent = arguments[1]", note, "Z" + "\u0301\u0323" * 60)
    assert [element.screenshot_as_png for element in others] == before


@pytest.mark.parametrize("path", ["/healthz", "/", "/x", "save?ref=marked", "download?ref=marked"])
def test_head_gets_the_head_of_get_and_no_body(server, owner, path):
    url = urljoin(link_of(server), path)
    with unread_request(server, path, "HEAD") as visitor, visitor.makefile("rb") as answer:
        head, _, body = answer.read().partition(b"\r\n\r\n")
    got = fetch(url)
    assert head.startswith(b"HTTP/1.1 %d " % got.status) and body == b""
    for name in ("Content-Type", "Content-Length"):
        assert f"{name}: {got.headers[name]}".encode() in head


def test_behind_a_proxy_the_join_address_has_its_port_and_not_our_fingerprint(server):
    html = fetch(link_of(server), Host="arena.example.org").body.decode()
    assert "<code>arena.example.org:443</code>" in html
    assert server.told["fingerprint"] not in html and server.told["fingerprint"] in page(server, "")


def test_nothing_private_is_shown_or_can_be_downloaded(server, owner):
    ask(owner, requests.Save("ours", squad=SCRIPT))
    until(lambda: "trained it, in private" in page(server, f"squad?name={SCRIPT}"))
    [member] = [bot.name for bot in server.status().bots if bot.name != "Vega"]
    key = urlsplit(link_of(server)).path.split("/")[2]
    for view in (*VIEWS, f"bot?name={member}", "save?ref=ours"):
        html = page(server, view)
        assert not any(secret in html for secret in ("+0.77", CODE, ADMIN_CODE, key))
    assert "Download" not in page(server, "save?ref=ours")
    for ref in ("ours", "auto:main", "auto:main%20squads", "starter/x", "", "%00"):
        assert fetch(f"{link_of(server)}download?ref={ref}").status == 404


def test_without_the_key_or_tls_the_page_tells_nothing(server, owner):
    link, door = link_of(server), f"https://{server.address}/"
    refusals = {
        door: 200,
        f"{door}ladder": 404,
        f"{door}page/": 404,
        f"{door}page//download?ref=starter": 404,
        f"{link[:-2]}/": 404,
        f"{link[:-1]}x/saves": 404,
        f"http://{server.address}/": 200,
        link.replace("https", "http"): 403,
    }
    for url, status in refusals.items():
        answer = fetch(url)
        text = answer.body.decode().partition("<body>")[2]
        assert answer.status == status and not any(name in text for name in ("Vega", "alert"))
    posted = fetch(link, method="POST")
    assert (posted.status, posted.headers["Allow"]) == (405, "GET, HEAD")
    assert fetch(door, Upgrade="h2c").status == 200
    assert fetch(link).headers["Referrer-Policy"] == "no-referrer"
    assert link.split("/")[-2] not in server.log + server.get("/metrics")


@contextmanager
def unread_request(server, view, method="GET"):
    with any_certificate().wrap_socket(socket.socket()) as visitor:
        visitor.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
        visitor.connect(("127.0.0.1", server.port))
        visitor.sendall(
            f"{method} {urljoin(urlsplit(link_of(server)).path, view)} HTTP/1.1\r\n\r\n".encode()
        )
        yield visitor


def test_a_download_that_stalls_holds_up_no_view_or_save(server, owner):
    with unread_request(server, "download?ref=starter") as stalled:
        assert stalled.recv(15) == b"HTTP/1.1 200 OK"
        ask(owner, requests.Save("meanwhile"))
        assert "meanwhile" in page(server, "saves")


def test_a_new_key_the_history_and_what_somebody_last_saw_outlast_a_restart(server, owner):
    old = link_of(server)
    [verdict] = set(re.findall(r"destroyed \d+ and lost \d+", page(server, "")))
    assert old == server.status().page == ask(owner, requests.GetPage()).page
    with pytest.raises(UserError, match="only an admin"):
        ask(owner, requests.NewPageKey())
    new = ask(server.admin(), requests.NewPageKey()).page
    assert (fetch(old).status, fetch(new).status) == (404, 200)
    [was] = [bot.strength for bot in server.status().bots if bot.name == "Vega"]
    server.join("Cleo").close()
    until(lambda: "Cleo" not in [person.name for person in server.status().players])
    ask(owner, requests.Load("starter-easy"))
    assert not any(verdict in fetch(new + view).body.decode() for view in ("", "bot?name=Vega"))
    server.dismiss()
    [worker] = [one for one in server.workers() if "page_jobs" in one.cmdline()[-1]]
    worker.suspend()  # so that the server stops in the middle of a view
    with unread_request(server, "bots"):
        server.status()
        assert server.stop() == 0
    assert server.start().told["page"] == new
    assert "loaded starter-easy@1" in page(server, "bot?name=Vega&span=hours")
    strength, load = server.join("Cleo").welcome.missed
    assert strength.text.startswith(f"of the bots went from {was:.1f} to ")
    assert (load.who, load.action) == (SCRIPT, "load")
