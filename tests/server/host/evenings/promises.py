"""What must hold after every step of an evening, whatever the step was."""

from dataclasses import dataclass
from typing import NamedTuple

import msgspec

from neatrumble_server.bots.stored import store
from neatrumble_server.library.contents import pack
from neatrumble_shared.wire import requests as r
from neatrumble_shared.wire.identity import person_id
from neatrumble_shared.wire.text import name_key
from tests.server.host.evenings.cup_promises import CupPromises
from tests.server.host.evenings.facts import BotFacts, GameFacts, Shelves, secrets_in
from tests.server.host.evenings.wishes import SECRETS
from tests.support.hosts import token_of

PEOPLE = {person_id(token_of(name)): name for name in SECRETS}
_OPENING = (r.Load, r.AddBot, r.FoundSquad, r.ListMembers, r.Branch, r.Pull)
_FOR_OWNERS = (r.Load, r.Teach, r.Rename)


class Asked(NamedTuple):
    person: str
    request: r.Request
    at_ground: str | None  # the bot at whose ground they were
    answer: object = None  # None for a refusal, or if the server was killed first


@dataclass
class Seen:
    """One bot in one ship, from step to step."""

    bot: object
    group: object
    owner: str | None
    facts: BotFacts
    least_births: int  # the library must have it at least so far
    praised_at: int = 0  # the last save before then
    in_training: bool = False  # what it learns at a ground is stored later, like a lesson


class Promises:
    def __init__(self, server):
        self.server, self.shelves = server, Shelves(server)
        self.saves = self.shelves.saves()
        self.knows = {name: {name} for name in SECRETS}  # whose secrets each may have seen
        self.claims = {}  # by the ref of a save that holds replaced bots: whom it must open for
        self.seen, self._saveable, self._pristine = {}, {}, []
        self._cup = CupPromises(server)
        self.begin_run()

    def begin_run(self):
        self.seen = {}
        self.seen = self._look()
        self.game = GameFacts.flying(self.server.parts)

    def _look(self):
        """By group and name."""
        found = {}
        for live in self.server.parts.game.all_bots:
            was = next((one for one in self.seen.values() if one.bot is live.bot), None)
            facts, owner = BotFacts.of(live.bot), live.group.owner and live.group.owner.id
            now = Seen(live.bot, live.group, owner, facts, facts.births - 1)
            if was:
                now.least_births, now.praised_at = was.least_births, was.praised_at
                now.in_training = was.in_training
            elif live.meta.checkpoint and live.meta.checkpoint.ref is None and not facts.births:
                self._pristine.append(facts._replace(work=({}, None, (), False, [])))
            found[live.group.record.id, live.name] = now
        return found

    def check(self, asked=(), training=(), received=None, *, restarted=False, anew=False):
        """`training` are the bots whose grounds ran, and `received` is by person."""
        before, earlier_saves = self.seen, self.saves
        self.saves, self.seen = self.shelves.saves(), self._look()
        self._check_saveable()
        named = self._named(asked, before)
        for now in self.seen.values():
            now.in_training |= now.facts.name in training
        for place, was in before.items():
            if not anew and was.facts.name not in {*named, *training}:
                self._check_unchanged(place, was, restarted)
            if was.facts.name not in training and not was.in_training:
                self._check_kept(place, was, asked, restarted)
        self._note_praise(asked, earlier_saves)
        self._check_claims(asked)
        if not restarted:
            self._check_rights(asked, before, earlier_saves)
        self._check_privacy(asked, received or {}, before)
        self._cup.check(received or {}, stored=not self.server.parts.store.trouble)
        self.game = GameFacts.flying(self.server.parts)
        if not self.server.parts.store.trouble:
            self.check_same(self.shelves.game(), self.game)

    def _check_saveable(self):
        for one in self.seen.values():
            if self._saveable.get(id(one.bot)) != (one.facts, one.bot.recipe):
                pack([one.bot])
                self._saveable[id(one.bot)] = one.facts, one.bot.recipe

    def _named(self, asked, before):
        """The bots that the requests may have changed."""

        def of_group(squad):
            key = squad and name_key(squad)
            groups = [one for one in before.values() if bool(one.owner) == bool(squad)]
            return {one.facts.name for one in groups if key in (None, name_key(one.group.name))}

        def called(name):
            return {one.facts.name for one in before.values() if one.facts.name == name}

        names = set()
        for _, request, at_ground, _ in asked:
            match request:
                case r.Steer(bot=str(bot)) | r.Praise(bot=bot):
                    squads = [
                        o.group.name for o in before.values() if o.facts.name == bot and o.owner
                    ]
                    names |= of_group(squads[0]) if squads else called(bot)
                case (
                    r.Load(bot=str(bot))
                    | r.Adopt(bot=bot)
                    | r.Rename(bot=bot)
                    | r.Advise(bot=str(bot))
                ):
                    names |= called(bot)
                case r.Remove(name=bot) | r.Teach(name=bot):
                    names |= called(bot)
                case r.Steer() | r.Advise() | r.Load() | r.Undo() | r.RollBack() | r.Disband():
                    names |= of_group(request.squad)
                case r.SetMode():
                    names |= of_group(None)
                case r.SetCourse() | r.SteerCourse() | r.UndoCourse():
                    names |= called(at_ground)
        # A ban puts squads away as soon as the library lets it.
        bans = {*self.game.bans, *self.server.parts.store.bans}
        names |= {one.facts.name for one in before.values() if one.owner in bans}
        return {one.facts.name for one in before.values()} if asked[1:] and names else names

    def _check_unchanged(self, place, was, restarted):
        now = self.seen.get(place)
        assert now, f"{place} has gone"
        if not (restarted and was.in_training):
            assert restarted or now.bot is was.bot, f"{place} has been replaced"
            assert (now.facts.life, now.facts.work) == (was.facts.life, was.facts.work), place

    def _check_kept(self, place, was, asked, restarted):
        """A bot that has left is in a lasting save that its owner, or else anybody, can open."""
        if restarted:
            if any(now.facts.life == was.facts.life for now in self.seen.values()):
                return
        elif any(now.bot is was.bot and now.owner == was.owner for now in self.seen.values()):
            return
        if not was.owner and was.group.record.id != self.server.parts.game.shared.record.id:
            return  # it waits for its mode
        states = [was.facts, BotFacts.of(was.bot)]  # it may have had a lesson meanwhile
        if not was.praised_at and any(one.is_copy_of(states[1]) for one in self._pristine):
            return
        holders = [
            ref
            for ref, save in self.saves.items()
            if save.lasting and save.owner in (None, was.owner) and save.number > was.praised_at
            if any(one.is_copy_of(state) for one in save.bots for state in states)
        ]
        if any(isinstance(one.request, r.Delete) for one in asked) or (asked[1:] and not holders):
            return  # the other request may have changed it first
        assert holders, f"{place} is lost: {was.facts[2:5]}"
        self.claims[holders[-1]] = was.owner

    def _note_praise(self, asked, earlier_saves):
        for _, request, _, answer in asked:
            for one in self.seen.values():
                if isinstance(request, r.Praise) and answer and one.facts.name == request.bot:
                    lasting = [save.number for save in earlier_saves.values() if save.lasting]
                    one.praised_at = 0 if asked[1:] else max(lasting, default=0)

    def _check_claims(self, asked):
        for ref, owner in list(self.claims.items()):
            if ref not in self.saves and any(isinstance(one.request, r.Delete) for one in asked):
                del self.claims[ref]
            else:
                assert self.saves[ref].lasting and self.saves[ref].owner in (None, owner), ref

    def _check_rights(self, asked, before, earlier_saves):
        """Only its owner changes which bots a squad has, and opens a private save."""
        if asked[1:]:
            return
        for person, request, _, answer in asked:
            if answer and isinstance(request, _OPENING) and request.save:
                versions = [
                    ref
                    for ref in earlier_saves
                    if name_key(request.save) in map(name_key, (ref, ref.partition("@")[0]))
                ]
                owner = earlier_saves[versions[-1]].owner
                assert owner is None or PEOPLE.get(owner) == person, f"{person} opened {request}"
            if isinstance(request, (*_FOR_OWNERS, r.Undo)):
                for place, was in before.items():
                    replaced = place not in self.seen or self.seen[place].bot is not was.bot
                    if was.owner and replaced and not self.seen.get(place, was).in_training:
                        assert PEOPLE[was.owner] == person or was.owner in self.game.bans, place

    def _check_privacy(self, asked, received, before):
        circles = [
            {PEOPLE[one.id] for one in (squad.owner, *squad.record.trainers)}
            for squad in self.server.parts.game.squads
        ]
        for _, request, _, _ in asked:
            if isinstance(request, r.HandOver | r.Invite):
                circles += [
                    {PEOPLE[one.owner], request.person}
                    for one in before.values()
                    if one.owner and name_key(one.group.name) == name_key(request.squad)
                ]
        for circle in circles * 2:
            shared = set().union(*(self.knows[name] for name in circle))
            self.knows |= dict.fromkeys(circle, shared)
        for person, data in received.items():
            assert secrets_in(data) <= self.knows[person], f"{person} was told a secret"
        assert not secrets_in(self.server.log.encode()), "the log tells a secret"
        for ref, save in self.saves.items():
            assert save.secrets <= self.knows.get(PEOPLE.get(save.owner), set()), ref
        for place, one in self.seen.items():
            if place not in before or before[place].bot is not one.bot:
                held = secrets_in(msgspec.msgpack.encode(store(one.bot)))
                assert held <= self.knows.get(PEOPLE.get(one.owner), set()), place

    def check_same(self, stored, flying):
        """All that was confirmed is stored. Only what bots learn by themselves may be behind."""
        assert (stored.house, stored.bans) == (flying.house, flying.bans)
        for id in {*stored.groups, *flying.groups}:
            assert stored.groups.get(id) == flying.groups.get(id), (
                stored.groups.get(id),
                flying.groups.get(id),
            )
        assert stored.bots.keys() == flying.bots.keys()
        for place, now in flying.bots.items():
            then, seen = stored.bots[place], self.seen.get(place)
            if seen and seen.in_training:
                seen.in_training = (then.life, then.work) != (now.life, now.work)
            elif seen:
                assert (then.life, then.work) == (now.life, now.work), place
                assert seen.least_births <= then.births <= now.births, place
