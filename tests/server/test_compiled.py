"""The cache of compiled kernels: never stale, and never in the way."""

import os
import subprocess
import sys

import pytest

KERNEL = """
from neatrumble_server.compiled import kernel
{imports}

@kernel
def answer():
    return {value}
"""
# Each way to reach VALUE in neatrumble_probe/values.py.
IMPORTS = {
    "from neatrumble_probe.values import VALUE": "VALUE",
    "from neatrumble_probe import values": "values.VALUE",
    "from neatrumble_probe import (\n    values as v,\n)": "v.VALUE",
    "import neatrumble_probe.values": "neatrumble_probe.values.VALUE",
    "import os, neatrumble_probe.values as v": "v.VALUE",
    "from . import values": "values.VALUE",
    "from .values import VALUE": "VALUE",
    "if True:\n    from neatrumble_probe.values import VALUE": "VALUE",
    "from neatrumble_probe.relay import VALUE": "VALUE",
}
ASK = """
from importlib import import_module
for index in range({count}):
    answer = import_module(f"neatrumble_probe.kernel{{index}}").answer
    print(answer(), "cached" if answer.stats.cache_hits else "compiled")
"""


@pytest.fixture
def package(tmp_path):
    folder = tmp_path / "neatrumble_probe"
    folder.mkdir()
    (folder / "__init__.py").touch()
    (folder / "values.py").write_text("VALUE = 1")
    (folder / "relay.py").write_text("from .values import *")
    return folder


def answers(package, count):
    environment = os.environ | {"NUMBA_CACHE_DIR": str(package.parent / "cache")}
    command = [sys.executable, "-B", "-c", ASK.format(count=count)]
    done = subprocess.run(
        command, cwd=package.parent, env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.splitlines()


def test_a_kernel_follows_a_change_behind_any_form_of_import(package):
    for index, (imports, value) in enumerate(IMPORTS.items()):
        (package / f"kernel{index}.py").write_text(KERNEL.format(imports=imports, value=value))
    assert answers(package, len(IMPORTS)) == ["1 compiled"] * len(IMPORTS)
    (package / "values.py").write_text("VALUE = 2")
    assert answers(package, len(IMPORTS)) == ["2 compiled"] * len(IMPORTS)


def test_a_damaged_cache_is_compiled_again_and_mended(package):
    value = 0x1122334455667788
    damages = [
        ("nbi", lambda data: b""),
        ("nbi", lambda data: data[:-20]),
        ("nbc", lambda data: b""),
        ("nbc", lambda data: bytes(len(data))),
        # Still a sound pickle, and sound machine code, with another result.
        ("nbc", lambda data: data.replace(value.to_bytes(8, "little"), bytes(8))),
    ]
    for index in range(len(damages)):
        (package / f"kernel{index}.py").write_text(KERNEL.format(imports="", value=value))
    answers(package, len(damages))
    for index, (suffix, damage) in enumerate(damages):
        (file,) = package.parent.glob(f"cache/*/kernel{index}.*.{suffix}")
        file.write_bytes(damage(file.read_bytes()))
    assert answers(package, len(damages)) == [f"{value} compiled"] * len(damages)
    assert answers(package, len(damages)) == [f"{value} cached"] * len(damages)
