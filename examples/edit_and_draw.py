"""Export a champion, give it a gene by editing its file, import it again, and draw it."""

import json
import subprocess
import sys
from pathlib import Path

SERVER = Path(sys.executable).with_name("neatrumble-server")


def library(*words):
    subprocess.run([SERVER, "library", *words], check=True)


library("export", "starter", "layer.json")
network = json.loads(Path("layer.json").read_text())
tactics = network.setdefault("tactics", {})
tactics.setdefault("nodes", []).append({"name": "crowded", "activation": "relu"})
tactics.setdefault("links", []).append({"from": "ship2.near", "to": "crowded", "weight": 1})
tactics["links"].append({"from": "crowded", "to": "mine", "weight": 2})
Path("layer.json").write_text(json.dumps(network))
library("import", "layer.json")
library("show", "layer")
library("draw", "layer", "layer.png")
