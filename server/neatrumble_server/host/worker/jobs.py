"""What people ask of the library, answered in the protocol's terms."""

from collections.abc import Container
from itertools import count
from pathlib import Path

import msgspec

from neatrumble_server.bots.bot import Bot
from neatrumble_server.bots.from_machine import arena_examples, machine_bot
from neatrumble_server.bots.recipes import PRESETS
from neatrumble_server.host.records import Author
from neatrumble_server.host.worker.library_service import LibraryService
from neatrumble_server.knowledge.reader import parse_machine
from neatrumble_server.library import mixing
from neatrumble_server.library.database import Unavailable
from neatrumble_server.library.files import check_inflation, decode
from neatrumble_server.library.names import (
    AUTO,
    BUILT_IN,
    MAX_NAME,
    check_save_name,
    nearest_save_name,
    parse_reference,
)
from neatrumble_server.library.records import SaveInfo
from neatrumble_server.training.ladder import ladder
from neatrumble_shared.errors import UserError
from neatrumble_shared.wire import requests, results
from neatrumble_shared.wire.text import plain_line

_PAGE = 500  # saves, which fit in one message whatever they hold


def _on_wire(info: SaveInfo, own: Container[str] = ()) -> results.SaveInfo:
    """The fields that are not named here are the same in both. `own` are private saves' refs."""
    sealed = info.private and info.ref not in own
    differing = {
        "rewards": {} if sealed else info.rewards,
        "author": plain_line(info.author),
        "time": info.created,
        "note": plain_line(info.note),
        "bots": [
            results.SavedBot(plain_line(b.name), b.modules, b.births, [] if sealed else b.taught)
            for b in info.bots
        ],
        "autosave": info.name.startswith(AUTO),
        "rating": info.rating.mu if info.rating else None,
        "uncertainty": info.rating.sigma if info.rating else None,
    }
    return msgspec.convert(msgspec.structs.asdict(info) | differing, results.SaveInfo)


def _check_quota(service: LibraryService, author: Author) -> None:
    quotas, sizes = service.settings.quotas, service.library.sizes_owned(author.id)
    if not author.admin and (len(sizes) >= quotas.saves or sum(sizes) >= quotas.megabytes * 1e6):
        raise UserError(
            f"you have used up your {quotas.saves} saves or {quotas.megabytes} MB; "
            "ask an admin to delete some"
        )


def _own_name(service: LibraryService, author: Author, wanted: str, private: bool) -> str:
    """All versions of a name are open to the same people, so none hides another from its owner."""

    def fits(name: str) -> bool:
        if not service.library.has(name):
            return True
        return service.library.info(name).private == private and service.opens(name, author)

    wanted = check_save_name(wanted)
    names = (wanted if n == 1 else f"{wanted[: MAX_NAME - 7]} ({n})" for n in count(1))
    return next(filter(fits, names))


def _name_for(service: LibraryService, author: Author, wanted: str, parents: list[str]) -> str:
    private = any(service.library.info(ref).private for ref in parents)
    return _own_name(service, author, wanted, private)


def _as_own(info: SaveInfo) -> results.SaveInfo:
    return _on_wire(info, [info.ref])


def save(
    service: LibraryService,
    author: Author,
    request: requests.Save,
    bots: list[Bot],
    rewards: dict[str, float],
    parents: list[str],
    private: bool,
) -> results.SaveInfo:
    _check_quota(service, author)
    info = service.library.save(
        _own_name(service, author, request.name, private),
        bots,
        author=author.name,
        owner=author.id,
        note=request.note,
        parents=parents,
        rewards=rewards,
        private=private,
    )
    return _as_own(info)


def browse(
    service: LibraryService,
    autosaves_of: str | None,
    after: str | None = None,
    author: Author | None = None,
) -> results.Saves:
    library = service.library
    if autosaves_of:
        return results.Saves([_as_own(info) for info in service.series(autosaves_of).history()])
    page = library.saves(limit=_PAGE + 1, after=after)
    last = page[_PAGE - 1].ref if len(page) > _PAGE else None
    infos = {info.ref: info for info in page[:_PAGE]}
    if after is None:  # the window offers the levels from the first page alone
        infos |= {info.ref: info for info in map(library.info, filter(library.has, BUILT_IN))}
    anchors = [results.Anchor(name, *points) for name, points in ladder.ANCHORS.items()]
    own = service.private_saves(author)
    return results.Saves([_on_wire(info, own) for info in infos.values()], anchors, last)


def lineage(service: LibraryService, ref: str, author: Author | None = None) -> results.Saves:
    family = service.library.lineage(service.allowed(ref, author))
    own = service.private_saves(author)
    return results.Saves([_on_wire(info, own) for info in reversed(family)])


def members(
    service: LibraryService, author: Author, request: requests.ListMembers
) -> results.Members:
    ref = f"{request.save}/{request.bot}" if request.bot else request.save
    return results.Members(mixing.members(service.load(ref, author).bots[0]))


def branch(service: LibraryService, author: Author, request: requests.Branch) -> results.SaveInfo:
    _check_quota(service, author)
    ref = service.opened(request.save, author)
    name = _name_for(service, author, request.name, [ref])
    return _as_own(
        service.library.branch(ref, name, author=author.name, owner=author.id, note=request.note)
    )


def save_machine(service: LibraryService, author: Author, name: str, text: str) -> results.SaveInfo:
    bots = [
        machine_bot(name := nearest_save_name(name), parse_machine(text), *PRESETS["default"], 0)
    ]
    if (info := service.library.holding(name, bots)) is None:
        _check_quota(service, author)
        name = _name_for(service, author, name, [])
        info = service.library.save(name, bots, author=author.name, owner=author.id)
    return _as_own(info)


def mix(service: LibraryService, author: Author, request: requests.Mix) -> results.SaveInfo:
    _check_quota(service, author)
    parts = [msgspec.structs.replace(p, save=service.opened(p.save, author)) for p in request.parts]
    name = _name_for(service, author, request.name, [part.save for part in parts])
    info = mixing.mix(
        service.library, name, parts, author=author.name, owner=author.id, note=request.note
    )
    return _as_own(info)


def prepare_download(data: bytes, path: Path) -> int:
    """Return its size."""
    try:
        return path.write_bytes(data)
    except OSError as error:
        raise Unavailable(f"the server cannot prepare the file: {error.strerror}") from None


def export(
    service: LibraryService, ref: str, path: Path, author: Author | None = None
) -> results.Parcel:
    info, data = service.library.export(service.opened(ref, author))
    return results.Parcel(_as_own(info), prepare_download(data, path))


def export_named(service: LibraryService, ref: str, path: Path) -> results.Parcel:
    """For a visitor to the page, who gets no autosave and nothing private."""
    if parse_reference(ref).key.startswith(AUTO):
        raise UserError("autosaves are for players")
    return export(service, ref, path)


def import_(
    service: LibraryService, author: Author, name: str | None, path: Path
) -> results.SaveInfo:
    """A file could claim any author, so here its author is whoever brought it."""
    _check_quota(service, author)
    data = path.read_bytes()
    check_inflation(data)
    file = decode(data)
    wanted, library = file.name if name is None else name, service.library
    if file.private or (library.has(wanted) and library.info(wanted).private):
        name = _own_name(service, author, wanted, file.private)
    return _as_own(service.library.import_(data, name=name, author=author.name, owner=author.id))


def delete(service: LibraryService, ref: str) -> str:
    info = service.library.info(service.allowed(ref))
    if info.name.startswith(AUTO) and service.library.info(info.name).ref == info.ref:
        raise UserError(
            f"a restart would resume from {info.ref}; delete it after the next autosave"
        )
    return service.library.delete(ref).ref


def examples(_: LibraryService) -> results.Names:
    return results.Names(list(arena_examples()))
