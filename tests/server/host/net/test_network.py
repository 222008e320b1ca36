"""Being found from another computer, here another network namespace."""

import json
import shutil
import subprocess
import sys

import pytest

from neatrumble_server.host.net import network
from tests.support.servers import CODE, PATIENCE, QUIET, SERVER


def test_a_server_on_loopback_has_nowhere_to_announce_itself():
    assert network.lan_hosts("127.0.0.1") == network.lan_hosts("::1") == []


# Runs in one new namespace, and starts the server in a second, at the far end of a cable.
TWO_COMPUTERS = """
import json, subprocess as sp, sys
from neatrumble_client.net.connection import Connection
from neatrumble_client.net.discovery import Browser
from tests.support.servers import CODE, until

def plug(end, host):
    return f"ip link set lo up; ip addr add 10.77.0.{host}/24 dev {end}; ip link set {end} up"

far = f'echo; read cable; {plug("far", 2)}; exec "$@"'
pipes = {"stdin": sp.PIPE, "stdout": sp.PIPE}
server = sp.Popen(["unshare", "-n", "sh", "-ec", far, "sh", *sys.argv[1:]], **pipes)
server.stdout.readline()
cable = f"ip link add near type veth peer name far netns {server.pid}; {plug('near', 1)}"
sp.run(["sh", "-ec", cable], check=True)
server.stdin.write(b"\\n")
server.stdin.flush()
told = json.loads(server.stdout.readline())
browser = Browser()
[found] = until(browser.servers)
with Connection(found.address, code=CODE, name="Ann") as link:
    link.wait_ready()
    until(lambda: [each.players for each in browser.servers()] == [1])
server.stdin.close()
until(lambda: not browser.servers())
browser.close()
print(json.dumps([found._asdict(), told["addresses"], server.wait()]))
"""


def test_a_server_is_found_from_another_network_namespace(tmp_path, request):
    alone = ["unshare", "--map-root-user", "--net"]
    if not shutil.which("ip") or subprocess.run([*alone, "true"]).returncode:
        pytest.skip("needs network namespaces and iproute2")
    (tmp_path / "quiet.toml").write_text(QUIET)
    options = ["--name", "Den", "--bots", "0", "--code", CODE, "--config", tmp_path / "quiet.toml"]
    ran = subprocess.run(
        [
            *alone,
            sys.executable,
            "-c",
            TWO_COMPUTERS,
            *SERVER,
            "run",
            "--json",
            "--attached",
            *options,
        ],
        cwd=request.config.rootpath,
        stdout=subprocess.PIPE,
        check=True,
        timeout=4 * PATIENCE,
    )
    found, addresses, status = json.loads(ran.stdout)
    assert found["name"].startswith("Den on ") and found["compatible"]
    assert ([found["address"]], addresses, status) == (["10.77.0.2:7447"], ["10.77.0.2:7447"], 0)
