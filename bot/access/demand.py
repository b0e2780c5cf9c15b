"""Seats needed, from a programme's plans. They are made when first asked for, and not by a sync."""

import asyncio

from cachetools import LRUCache

from bot.access.scope import Scope
from bot.published import documents
from bot.published.graduation import ENROLLED, Ways
from engine.graduation.demand import Demand, demand_of, sampled
from engine.graduation.route import Route, find_route
from storage.accounts import privacy

_counted = LRUCache[object, Demand | None](maxsize=256)


async def demand_in(scope: Scope, program: str) -> Demand | None:
    key = program, scope.settings.planning.max_credits, *sorted(scope.published.versions.items())
    if key not in _counted:
        _counted[key] = await _count(scope, program)
    return _counted[key]


async def _count(scope: Scope, program: str) -> Demand | None:
    everyone = await scope.published.get(ENROLLED, program) or []
    ids, withheld = sampled(everyone), await privacy.opted_out(scope.store)
    records = await scope.published.many(documents.STUDENT, ids)
    forecasts = await scope.published.many(documents.FORECASTS, ids)
    ways, terms = Ways(scope.published, scope.settings, scope.catalogue), []
    for student_id, record in records.items():
        enrolled = forecasts[student_id].enrolments if student_id in forecasts else ()
        student = await ways.of(record, None if student_id in withheld else enrolled)
        route = student and await asyncio.to_thread(find_route, student)
        terms.append(route.plan.term(route.situation.coming) if isinstance(route, Route) else ())
    return demand_of(terms, len(everyone))
