"""Who is behind a role and an id, and when two of those are one person."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass

from bot.published import documents
from bot.published.cache import DocumentCache, Superseded
from bot.settings.config import Settings
from storage.accounts import linking
from storage.accounts.linking import ROLES, Account
from storage.database import Store


@dataclass(frozen=True)
class SignedIn:
    name: str
    roles: tuple[str, ...]


class People:
    def __init__(self, store: Store, cache: DocumentCache, settings: Settings) -> None:
        self._store, self._cache = store, cache
        self._declared = [set(map(_account, group)) for group in settings.invites.same_person]

    async def are_one(self, held: Collection[Account]) -> bool:
        found = set(held)
        if len(found) < 2:
            return True
        one_in_each_role = len(dict(found)) == len(found)
        return one_in_each_role and found <= await self.accounts_of(min(found))

    async def accounts_of(self, account: Account) -> set[Account]:
        """All that the records, or the operator, show to be this person's."""
        own, unvisited = {account}, [account]
        while unvisited:
            known = unvisited.pop()
            found = {each for group in self._declared if known in group for each in group}
            found |= await self._under_the_same_id(*known)
            unvisited += found - own
            own |= found
        return own

    async def signed_in(self, roles: dict[str, str]) -> SignedIn:
        names = [name for role, id_ in roles.items() for name in await self._names(role, id_)]
        held = tuple(role for role in ROLES if role in roles)
        return SignedIn(min(names, default=roles[held[0]]), held)

    async def _under_the_same_id(self, role: str, id_: str) -> set[Account]:
        """Teachers and advisors share one series of ids, unless their names say otherwise.
        Students are numbered apart, so there the name must agree as well."""
        names = {each: _folded(await self._names(each, id_)) for each in ROLES}
        same = {other for other in ROLES if names[other] and names[other] == names[role]}
        if role != "student" and not (names["teacher"] and names["advisor"]):
            same |= {"teacher", "advisor"}
        return {(other, id_) for other in same}

    async def _names(self, role: str, id_: str) -> set[str]:
        if role != "student":
            return await linking.staff_names(self._store, role, id_)
        while True:
            try:
                record = await (await self._cache.latest()).get(documents.STUDENT, id_)
            except Superseded:
                continue
            return {record.name} if record and record.name else set()


def _account(written: str) -> Account:
    role, _, id_ = written.partition(":")
    return role, id_


def _folded(names: Iterable[str]) -> set[str]:
    return {" ".join(name.casefold().split()) for name in names}
