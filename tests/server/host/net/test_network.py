"""Being found from another computer, here another network namespace."""

import errno
import json
import shutil
import socket
import subprocess
import sys

import ifaddr
import pytest

from neatrumble_server.host.net import network
from tests.support.servers import CODE, PATIENCE, QUIET, SERVER


def test_a_server_on_loopback_has_nowhere_to_announce_itself():
    assert network.lan_hosts("127.0.0.1") == network.lan_hosts("::1") == []


@pytest.mark.parametrize(
    "other",
    [
        ("docker0", "172.17.0.1", 16),
        ("utun4", "10.8.0.2", 24),
        ("bridge100", "192.168.64.1", 24),
        ("VirtualBox Host-Only Ethernet Adapter", "192.168.56.1", 24),
        ("Hyper-V Virtual Ethernet Adapter", "172.16.0.1", 20),
        ("work", "10.0.0.1", 32),
        ("unheard of", "100.101.1.2", 10),
        ("eth0", "169.254.3.4", 16),
    ],
)
def test_the_address_on_the_real_network_comes_first(monkeypatch, other):
    found = [("lo", "127.0.0.1", 8), other, ("Intel(R) Wi-Fi 6", "172.20.10.2", 28)]
    adapters = [ifaddr.Adapter(n, n, [ifaddr.IP(ip, prefix, n)]) for n, ip, prefix in found]
    monkeypatch.setattr(ifaddr, "get_adapters", lambda: adapters)
    assert network.lan_hosts("0.0.0.0") == ["172.20.10.2", other[1]]


def test_a_window_hosts_on_another_port_if_the_system_has_reserved_the_usual(monkeypatch):
    class Reserving(socket.socket):
        def bind(self, address):
            if address[1]:
                raise PermissionError(errno.EACCES, "forbidden by its access permissions")
            super().bind(address)

    monkeypatch.setattr(socket, "socket", Reserving)
    with network.bind("127.0.0.1", 7447, or_any_port=True) as listener:
        assert listener.getsockname()[1] not in (0, 7447)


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
