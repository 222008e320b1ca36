"""Small files that are written once and are their owner's alone, such as keys."""

import os
import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path


def read_or_create(path: Path, make: Callable[[], bytes]) -> bytes:
    """Two programs that start together end up with the same, whole, private file."""
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile(dir=path.parent) as draft, suppress(FileExistsError):
            draft.write(make())
            draft.flush()
            os.fsync(draft.fileno())
            os.link(draft.name, path)
    return path.read_bytes()
