"""The three files by which a cluster's members know each other."""

import os
import tempfile
from pathlib import Path

from platformdirs import user_data_path

from neatrumble_server.certificates import KeyPair
from neatrumble_shared.errors import UserError

AUTHORITY, CERTIFICATE, KEY = "ca.pem", "cert.pem", "key.pem"


def make_keys(folder: Path) -> bool:
    """Return False, and change nothing, if the folder has its keys already.

    The authority's own key is never written, so nobody can sign another certificate with it.
    """
    present = [name for name in (AUTHORITY, CERTIFICATE, KEY) if (folder / name).exists()]
    if len(present) == 3:
        return False
    if present:
        raise UserError(f"{folder} holds {present[0]} but not all three files; use a new folder")
    authority, member = (KeyPair(f"neatrumble cluster {role}") for role in ("authority", "member"))
    files = {
        AUTHORITY: authority.certify(authority, authority=True),
        CERTIFICATE: authority.certify(member),
        KEY: member.private_pem(),
    }
    try:
        folder.mkdir(0o700, parents=True, exist_ok=True)
        for name, data in files.items():
            with open(folder / name, "xb", opener=lambda path, how: os.open(path, how, 0o600)) as f:
                f.write(data)
    except OSError as error:
        raise UserError(f"cannot write keys to {folder}: {error.strerror}") from None
    return True


def own_keys() -> Path:
    """This user's keys for a cluster on loopback, made when first needed."""
    folder = user_data_path("neatrumble", appauthor=False) / "cluster-keys"
    try:
        if not folder.exists():
            folder.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
                make_keys(Path(scratch, "keys"))
                Path(scratch, "keys").rename(folder)
    except OSError as error:
        if not folder.exists():  # or else a worker that started with the scheduler was quicker
            raise UserError(f"cannot write keys to {folder}: {error.strerror}") from None
    return folder
