"""Refusals that know which value of a nested table they are about, so that a line can be named."""

from collections.abc import Iterator
from contextlib import contextmanager

from neatrumble_shared.errors import UserError

KeyPath = tuple[str | int, ...]


class Mistake(UserError):
    def __init__(self, path: KeyPath, message: str) -> None:
        super().__init__(path, message)
        self.path, self.message = path, message

    def __str__(self) -> str:
        return self.message


@contextmanager
def at(*path: str | int) -> Iterator[None]:
    """Give a place to the refusals raised inside that have none."""
    try:
        yield
    except Mistake:
        raise
    except UserError as refusal:
        raise Mistake(path, str(refusal)) from None


@contextmanager
def under(*table: str | int) -> Iterator[None]:
    """The places of the refusals raised inside are counted from this table."""
    try:
        with at():
            yield
    except Mistake as mistake:
        raise Mistake((*table, *mistake.path), mistake.message) from None
