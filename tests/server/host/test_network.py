"""TLS, and being found from another computer, here another network namespace."""

import datetime
import ipaddress
import json
import shutil
import subprocess
import sys

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from neatrumble_server.host import network
from neatrumble_server.host.settings import Settings
from neatrumble_shared.errors import UserError
from neatrumble_shared.wire import requests
from tests.support.servers import CODE, PATIENCE, QUIET, SERVER, Server, ask


def certify(folder):
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.datetime.now(datetime.UTC)
    name, day = x509.Name.from_rfc4514_string("CN=test"), datetime.timedelta(days=1)
    here = x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address("127.0.0.1"))])
    draft = x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
    pem = serialization.Encoding.PEM
    signed = draft.add_extension(here, critical=False).sign(key, hashes.SHA256())
    (folder / "cert.pem").write_bytes(signed.public_bytes(pem))
    plain = serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    (folder / "key.pem").write_bytes(key.private_bytes(pem, *plain))


def test_tls_serves_only_those_who_trust_the_certificate(tmp_path, monkeypatch):
    certify(tmp_path)
    with pytest.raises(UserError, match="its private key"):
        network.tls_context(Settings(certificate=str(tmp_path / "cert.pem")))
    settings = f'certificate = "cert.pem"\nkey = "key.pem"\n{QUIET}'
    with Server(tmp_path, "--bots", "0", settings=settings) as server:
        with pytest.raises(UserError, match="not trusted"):
            server.join("Ann")
        with pytest.raises(UserError, match="ws:// or wss://"):
            server.join("Ann", address=f"127.0.0.1:{server.port}")
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "cert.pem"))
        assert ask(server.join("Ann"), requests.GetStatus()).players[0].name == "Ann"
        assert server.stop() == 0


def test_a_server_on_loopback_has_nowhere_to_announce_itself():
    assert network.lan_hosts("127.0.0.1") == network.lan_hosts("::1") == []


# Runs in one new namespace, and starts the server in a second, at the far end of a cable.
TWO_COMPUTERS = """
import json, subprocess as sp, sys
from neatrumble_client.connection import Connection
from neatrumble_client.discovery import Browser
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
