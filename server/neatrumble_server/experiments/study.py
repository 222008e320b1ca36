"""What a study is: named set-ups, and a function that runs one of them with one seed."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Generic, NamedTuple, TypeVar

from msgspec import Struct

Settings = TypeVar("Settings", bound=Struct)


class Champion(Struct, frozen=True):
    """A bot, as the library packs it."""

    content: bytes
    genomes: list[bytes]


class Result(Struct, frozen=True):
    """One run. Every number is a finite Python number; what was not measured is left out."""

    measures: dict[str, int | float | bool]  # so that counts stay whole in the tables
    curve: list[dict[str, int | float]] = []  # the same keys in every row
    champion: Champion | None = None


# Each set-up's runs, in order. Run k has the same seed in every set-up.
Results = Mapping[str, Sequence[Result]]


class Curves(NamedTuple):
    """A picture of one curve column against another: each set-up's mean, with its interval."""

    file: str  # without the suffix
    x: str
    y: str | tuple[str, ...]  # several columns get a panel each
    title: str = ""
    marks: Mapping[str, float] = {}  # labelled levels of y
    setups: Sequence[str] = ()  # all of them by default

    @property
    def columns(self) -> tuple[str, ...]:
        return (self.y,) if isinstance(self.y, str) else self.y


class Bars(NamedTuple):
    """A picture of one measure: each set-up's runs, their mean and its interval."""

    file: str
    measure: str
    title: str = ""
    marks: Mapping[str, float] = {}


@dataclass(frozen=True)
class Study(Generic[Settings]):
    """`run` goes to a worker, so it is a function at the top level of a module.

    Settings are a frozen struct that forbids unknown fields and holds only what JSON can. They
    hold a file's contents, never its path: a worker may be on another machine, and a study that
    resumes must notice an edit.
    """

    name: str
    setups: Mapping[str, Settings]  # the others are compared with the first
    run: Callable[[Settings, int], Result]
    runs: int  # for each set-up, at full size
    pictures: Sequence[Curves | Bars] = ()
    shown: Sequence[str] = ()  # the measures in the printed table; all of them by default
    conclude: Callable[[Results], Mapping[str, Any]] | None = None  # more keys for the summary
    ranked_by: str | None = None  # if its runs have champions: the measure of them
