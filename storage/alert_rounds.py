"""One sync's changes to all alerts, in one transaction with what they queue."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from sqlalchemy import bindparam, delete, insert, select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from storage import outbox
from storage.alerts import Alert
from storage.database import Store
from storage.tables import alerts as tables
from storage.tables.accounts import opt_outs
from storage.tables.alerts import alert_basis, alerts

Tidings = tuple[str, str, outbox.Event]  # role, person and event


@dataclass(frozen=True)
class Ledger:
    alerts: list[Alert]
    unannounced: set[int]  # alerts whose first digest has not gone out
    opted_out: set[str]


@dataclass(frozen=True)
class Revision:
    alert: Alert  # with id 0 if it is new
    tell: tuple[Tidings, ...]


async def latest_basis(store: Store) -> str | None:
    async with store.read() as connection:
        basis: str | None = await connection.scalar(select(alert_basis))
    return basis


async def settle(
    store: Store, basis: str, revise: Callable[[Ledger], Sequence[Revision]]
) -> Sequence[Revision]:
    async with store.write() as connection:
        revisions = revise(await _ledger(connection))
        ids = await _save(connection, [revision.alert for revision in revisions])
        entries = (
            outbox.Entry(*tidings, alert_id)
            for revision, alert_id in zip(revisions, ids, strict=True)
            for tidings in revision.tell
        )
        await outbox.queue(store, connection, entries)
        never_heard = select(alerts.c.id).where(alerts.c.announced_risk == 0)
        await connection.execute(
            delete(tables.outbox).where(tables.outbox.c.alert_id.in_(never_heard))
        )
        await connection.execute(delete(alert_basis))
        await connection.execute(insert(alert_basis).values(basis=basis))
    return revisions


async def _ledger(connection: AsyncConnection) -> Ledger:
    rows = await connection.execute(select(alerts).with_for_update())
    unannounced = select(tables.outbox.c.alert_id).where(tables.outbox.c.event == "raised")
    return Ledger(
        [Alert(*row) for row in rows],
        set(await connection.scalars(unannounced)),
        set(await connection.scalars(select(opt_outs))),
    )


async def _save(connection: AsyncConnection, changed: Sequence[Alert]) -> list[int]:
    def values(alert: Alert) -> dict[str, object]:
        return {k: v for k, v in vars(alert).items() if k != "id"} | {"changed_at": time.time()}

    if known := [values(alert) | {"known": alert.id} for alert in changed if alert.id]:
        await connection.execute(update(alerts).where(alerts.c.id == bindparam("known")), known)
    new_ids = iter([0])
    if new := [values(alert) for alert in changed if not alert.id]:
        adding = insert(alerts).returning(alerts.c.id, sort_by_parameter_order=True)
        new_ids = iter((await connection.scalars(adding, new)).all())
    return [alert.id or next(new_ids) for alert in changed]
