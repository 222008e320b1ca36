"""Real servers on loopback, and clients for them."""

import http.client
import json
import os
import secrets
import ssl
import subprocess
import sys
import time
import urllib.request
from contextlib import closing, contextmanager, suppress
from types import SimpleNamespace
from urllib.parse import quote, urlsplit

import psutil
from prometheus_client.parser import text_string_to_metric_families
from websockets.sync.client import connect

from neatrumble_client.net.connection import Connection
from neatrumble_shared.wire.codec import decode_server, encode
from neatrumble_shared.wire.limits import PROTOCOL_VERSION
from neatrumble_shared.wire.messages import Goodbye, Hello
from neatrumble_shared.wire.requests import GetStatus

CODE, ADMIN_CODE = "join-us", "boss-only"
SERVER = [sys.executable, "-c", "from neatrumble_server.cli.main import main; main()"]
PATIENCE = 180
NO_PAUSES = "[rounds]\ncountdown_seconds = 0\nstandings_seconds = 0\n"
# Practice would keep a core busy, and at its usual priority starve on a loaded machine.
QUIET = f"{NO_PAUSES}[practice]\nshare = 0\nladder = false\nniceness = 0\n"
PRACTISING = "[practice]\nworkers = 1\nniceness = 0\nlesson_arena_hours = 0.25\n"


def any_certificate():
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    return context


def fetch(url, method="GET", **headers):
    """One request, as a browser makes it once it has accepted the certificate."""
    parts = urlsplit(quote(url, safe="%/:?&=@"))
    connection = (
        http.client.HTTPSConnection(parts.netloc, timeout=PATIENCE, context=any_certificate())
        if parts.scheme == "https"
        else http.client.HTTPConnection(parts.netloc, timeout=PATIENCE)
    )
    with closing(connection):
        connection.request(method, f"{parts.path}?{parts.query}".rstrip("?"), headers=headers)
        answer = connection.getresponse()
        return SimpleNamespace(status=answer.status, headers=answer.headers, body=answer.read())


def until(condition, seconds=PATIENCE):
    deadline = time.monotonic() + seconds
    while not (outcome := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.03)
    return outcome


def ask(link, request):
    return link.request(request).result(PATIENCE)


def heard(link, kind, test=lambda _: True):
    """Wait for a message, and discard all else that has arrived."""
    return until(lambda: [m for m in link.poll() if isinstance(m, kind) and test(m)])[0]


def hello(name="Raw", **changes):
    fields = {"protocol": PROTOCOL_VERSION, "code": CODE, "name": name}
    secrets_ = {"token": secrets.token_hex(16), "visit": secrets.token_hex(16)}
    return Hello(**fields | secrets_ | changes)


def receive(socket, kind):
    while not isinstance(message := decode_server(socket.recv(PATIENCE)), kind):
        assert not isinstance(message, Goodbye), message
    return message


def _behind_launcher(process):
    """On Windows, a virtual environment's python.exe only starts the real one."""
    if os.name != "nt" or sys.prefix == sys.base_prefix:
        return process
    return next((one for one in process.children() if one.name().startswith("python")), process)


class Server:
    """`neatrumble-server run` as a process. `start` may be called again after it has ended."""

    def __init__(self, folder, *options, db=None, settings=QUIET, codes=True):
        self.db = db or f"sqlite:///{folder / 'library.sqlite'}"
        self._log, config = folder / f"{secrets.token_hex(4)}.log", folder / "settings.toml"
        config.write_text(settings)
        self.options = ["--db", self.db, "--config", str(config), *options]
        self.options += ["--code", CODE, "--admin-code", ADMIN_CODE] * codes
        self.port, self.process, self._links = 0, None, []
        # Its certificate is in its first data folder, and each test has another.
        self._environment = os.environ.copy()

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        for link in self._links:
            link.close()
        self.kill()

    def start(self, *options):
        if self.process:
            self.process.stdin.close()
        place = ["--host", "127.0.0.1", "--port", str(self.port), "--no-discovery"]
        with self._log.open("a") as log:
            self.process = psutil.Popen(
                [*SERVER, "run", "--json", "--attached", *place, *self.options, *options],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                env=self._environment,
            )
        with self.process.stdout as output:
            line = output.readline()
        assert line, self.log
        self.told = json.loads(line)
        self.address, self.port = self.told["address"], self.told["port"]
        return self

    @property
    def log(self):
        return self._log.read_text()

    def workers(self):
        return [*map(_behind_launcher, _behind_launcher(self.process).children())]

    def stop(self):
        if os.name == "nt":  # where `terminate` kills
            self.process.stdin.close()
        else:
            self.process.terminate()
        return self.process.wait(PATIENCE)

    def kill(self):
        """Like a power cut: the workers get no chance to finish either."""
        with suppress(psutil.NoSuchProcess):
            for process in (*self.process.children(recursive=True), self.process):
                with suppress(psutil.NoSuchProcess):
                    process.kill()
        self.process.stdin.close()
        self.process.wait(PATIENCE)

    def link(self, name, *, admin=False, address=None, **options):
        """A connection that may yet be refused. Each name is another person by default."""
        code = self.told["admin_code" if admin else "code"]
        options = {"code": code, "token": f"the token of {name}".ljust(16)} | options
        self._links.append(Connection(address or self.address, name=name, **options))
        return self._links[-1]

    def join(self, name, **options):
        link = self.link(name, **options)
        link.wait_ready()
        return link

    def admin(self):
        return self.join("Boss", admin=True, role="console")

    def dismiss(self):
        while self._links:
            self._links.pop().close()

    def status(self):
        with self.join("Clerk", role="console") as link:
            return ask(link, GetStatus())

    @contextmanager
    def raw(self, greeting, **options):
        options |= {"ssl": any_certificate(), "proxy": None, "close_timeout": 0.2}
        with connect(f"wss://{self.address}", **options) as socket:
            socket.send(encode(greeting))
            yield socket

    def get(self, path, **headers):
        request = urllib.request.Request(f"http://{self.address}{path}", headers=headers)
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with opener.open(request, timeout=PATIENCE) as response:
            return response.read().decode()

    def metrics(self):
        """By name, with any label's value after a colon."""
        families = text_string_to_metric_families(self.get("/metrics"))
        return {
            ":".join(
                [sample.name.removeprefix("neatrumble_"), *sample.labels.values()]
            ): sample.value
            for family in families
            for sample in family.samples
        }
