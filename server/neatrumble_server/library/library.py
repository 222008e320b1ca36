"""The library of saves. Every call blocks, is one transaction, and fails with a UserError."""

import time
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager

from sqlalchemy import URL, func, select

from neatrumble_server.bots.bot import Bot
from neatrumble_server.bots.stored import digest_of, store
from neatrumble_server.library import exchange, files, save_rows
from neatrumble_server.library.contents import pack, stored_bots, unpack
from neatrumble_server.library.database import PATIENCE_SECONDS, Database
from neatrumble_server.library.lineage import family
from neatrumble_server.library.models import SaveRow
from neatrumble_server.library.names import BUILT_IN, check_name, check_save_name, parse_reference
from neatrumble_server.library.records import Save, SaveInfo
from neatrumble_server.library.save_rows import IS_AUTOSAVE, IS_PRESENT, Label
from neatrumble_server.library.schema import migrate
from neatrumble_server.library.training_plan import TrainingPlan
from neatrumble_shared.errors import UserError, unknown
from neatrumble_shared.rules import SCRIPTED_PILOTS
from neatrumble_shared.wire.text import name_key


class Library(AbstractContextManager["Library"]):
    """A `ref` is `NAME` (its newest version), `NAME@3`, `auto:SERVER` or `auto:SERVER@17`.

    An `author` is a name to show. An `owner` is a secret id, for quotas and private saves.
    """

    def __init__(
        self,
        url: str | URL | None = None,
        *,
        clock: Callable[[], float] = time.time,
        patience: float = PATIENCE_SECONDS,
    ) -> None:
        """Open a library, making or upgrading it as needed. The default is in the data folder."""
        self.database, self.clock = Database(url, patience), clock
        try:
            migrate(self.database)
            self.database.put_to_use()
            exchange.install_built_in(self.database)
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self.database.close()

    def __exit__(self, *_: object) -> None:
        self.close()

    def save(
        self,
        name: str,
        bots: Sequence[Bot],
        *,
        author: str = "",
        owner: str = "",
        note: str = "",
        parents: Iterable[str] = (),
        rewards: Mapping[str, float] | None = None,
        private: bool | None = None,
        training: TrainingPlan | None = None,
    ) -> SaveInfo:
        """Add the next version of a name. `rewards` are the arena's; by default the first bot's.

        It is private to the owner of a private parent, unless `private` says whether it is to be
        private to `owner`. That is for live bots, which may have changed hands since their origin.
        """
        name, packed = check_save_name(name), pack(bots)
        label = Label(name, self.clock(), rewards or bots[0].rewards, author, owner, note)
        label = label._replace(private=private, training=training)
        with self.database.writing() as session:
            if private is None:  # a parent that is gone may have been private
                found = [save_rows.find(session, ref, or_deleted=True) for ref in parents]
            else:
                found = save_rows.known(session, parents)
            row = save_rows.add(session, label, packed, found)
            return save_rows.info_of(session, row)

    def load(self, ref: str) -> Save:
        """The bots exactly as they were saved. `REF/BOT` gives just one of them."""
        with self.database.reading() as session:
            row = save_rows.find(session, ref)
            info, content = save_rows.info_of(session, row), row.content
            genomes = save_rows.genomes_in(session, row)
        try:
            bots = unpack(stored_bots(content), genomes)
        except UserError as fault:
            raise UserError(f"{info.ref} cannot be loaded: {fault}") from None
        if (wanted := parse_reference(ref).bot) is None:
            return Save(info, bots)
        chosen = [bot for bot in bots if name_key(bot.name) == name_key(wanted)]
        if not chosen:
            raise unknown(f"bot of {info.ref}", wanted, [bot.name for bot in bots])
        return Save(info, chosen[:1])

    def info(self, ref: str) -> SaveInfo:
        with self.database.reading() as session:
            return save_rows.info_of(session, save_rows.find(session, ref))

    def training(self, ref: str) -> TrainingPlan | None:
        """How the save was trained, if that was outside a game."""
        with self.database.reading() as session:
            return save_rows.training_of(save_rows.find(session, ref))

    def holding(self, name: str, bots: Sequence[Bot]) -> SaveInfo | None:
        """The newest version of a name, if it is public and has just these bots' genomes."""
        newest = self.info(name) if self.has(name) else None
        same = newest and not newest.private and newest.digest == digest_of(map(store, bots))
        return newest if same else None

    def has(self, ref: str) -> bool:
        with self.database.reading() as session:
            row = save_rows.look_up(session, ref)
            return row is not None and not row.deleted

    def saves(
        self, name: str | None = None, *, limit: int | None = None, after: str | None = None
    ) -> list[SaveInfo]:
        """Every version of one name, or of all but the autosaves; the last added comes first.

        `after` is the save with which the previous page ended.
        """
        wanted = ~IS_AUTOSAVE if name is None else SaveRow.key == parse_reference(name).key
        query = select(SaveRow).where(wanted, IS_PRESENT).order_by(SaveRow.id.desc())
        with self.database.reading() as session:
            if after is not None:
                query = query.where(SaveRow.id < save_rows.find(session, after, or_deleted=True).id)
            return save_rows.describe(session, session.scalars(query.limit(limit)).all())

    def sizes_owned(self, owner: str) -> list[int]:
        """The bytes of each named save that an owner has added."""
        query = select(SaveRow.size).where(SaveRow.owner == owner, IS_PRESENT, ~IS_AUTOSAVE)
        with self.database.reading() as session:
            return list(session.scalars(query))

    def private_saves(self, owners: Collection[str]) -> set[str]:
        """The refs of those that belong to one of these owners, deleted ones too."""
        query = select(SaveRow).where(SaveRow.private, SaveRow.owner.in_(owners), ~IS_AUTOSAVE)
        with self.database.reading() as session:
            return set(map(save_rows.ref_of, session.scalars(query)))

    def lineage(self, ref: str) -> list[SaveInfo]:
        """A save with its ancestors and descendants, deleted ones too, parents before children."""
        with self.database.reading() as session:
            row = save_rows.find(session, ref, or_deleted=True)
            return save_rows.describe(session, family(session, row))

    def branch(
        self, ref: str, name: str, *, author: str = "", owner: str = "", note: str = ""
    ) -> SaveInfo:
        """Carry a save on under another name."""
        info, bots = self.load(ref)
        rewards = info.rewards if len(bots) == len(info.bots) else None
        return self.save(
            name,
            bots,
            author=author,
            owner=owner,
            note=note,
            parents=[info.ref],
            rewards=rewards,
            training=self.training(info.ref),
        )

    def delete(self, ref: str) -> SaveInfo:
        """Delete one version. Its place in the lineage and its number are kept."""
        _, version, bot = parse_reference(ref)
        if bot is not None:
            raise UserError("saves never change, so one bot cannot be deleted from a save")
        with self.database.writing() as session:
            row = save_rows.find(session, ref)
            if row.key in BUILT_IN:
                raise UserError(f"{row.name} is a built-in save and cannot be deleted")
            versions = select(func.count()).where(SaveRow.key == row.key, IS_PRESENT)
            if version is None and session.scalar(versions) != 1:
                raise UserError(
                    f"{row.name} has several versions; name one, such as {save_rows.ref_of(row)}"
                )
            save_rows.empty(session, row)
            return save_rows.info_of(session, row)

    def export(self, ref: str) -> tuple[SaveInfo, bytes]:
        """The save as a file's bytes."""
        if parse_reference(ref).bot is not None:
            raise UserError(
                "a file holds a whole save; branch the bot into a save of its own first"
            )
        with self.database.reading() as session:
            row = save_rows.find(session, ref)
            info, file = save_rows.info_of(session, row), exchange.file_of(session, row)
        files.bots_in(file)  # a damaged save must not pass for a good copy
        return info, files.encode(file)

    def import_(
        self, data: bytes, *, name: str | None = None, author: str | None = None, owner: str = ""
    ) -> SaveInfo:
        """Add a file's save as the next version of its name, unless that name already has it."""
        file = files.decode(data)
        packed = files.packed(file)
        if name is None:
            # A new scripted pilot may have taken a name since a file was written.
            name = f"{file.name}-saved" if name_key(file.name) in SCRIPTED_PILOTS else file.name
        name = check_name(name)
        label = exchange.label_of(file, name, self.clock())
        label = label._replace(author=file.author if author is None else author, owner=owner)
        with self.database.writing() as session:
            row = exchange.twin(session, label, packed)
            if row is None:
                check_save_name(label.name)
                row = save_rows.add(session, label, packed, exchange.nearest_kin(session, file))
            else:
                save_rows.put_genomes(session, packed.genomes)
            return save_rows.info_of(session, row)
