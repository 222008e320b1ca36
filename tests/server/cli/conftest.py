import json
import sys

import pytest

from neatrumble_server.cli import main as cli


@pytest.fixture
def server(monkeypatch, capsys, tmp_path):
    """Run `neatrumble-server` in a scratch folder. Return its output, or else its refusal."""
    monkeypatch.chdir(tmp_path)

    def run(command):
        monkeypatch.setattr(sys, "argv", ["neatrumble-server", *command.split()])
        with pytest.raises(SystemExit) as stop:
            cli.main()
        printed = capsys.readouterr().out
        return stop.value.code or (json.loads(printed) if "--json" in command else printed)

    return run
