"""Which course counts where, and how far each requirement is met."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from engine.degree.blocks import Block, Outcome
from engine.degree.holdings import average, earned, expected, fact_state
from engine.degree.layout import UNIT, Kind, Layout, bits
from engine.degree.rules import CAPS, Holding, Record, Rule, State

STATES: tuple[State, ...] = ("complete", "if_passed", "incomplete")


@dataclass(frozen=True)
class Progress:
    """`done`, `under_way` and `needed` are in the rule's own unit: credits, courses or parts."""

    rule: Rule
    depth: int
    state: State
    needed: float = 0
    done: float | None = 0  # of an average, the average
    under_way: float = 0
    passed: tuple[str, ...] = ()
    taking: tuple[str, ...] = ()
    options: tuple[str, ...] = ()  # courses that would fill what is missing
    low: tuple[str, ...] = ()  # passed, but not shown to reach `min_grade`
    over: tuple[str, ...] = ()  # of a cap, the courses that it keeps from counting
    chosen: bool = True  # on the shortest way to the degree, and not merely an alternative

    @property
    def missing(self) -> float:
        return max(round(self.needed - (self.done or 0) - self.under_way, 3), 0)


@dataclass
class _Course:
    holding: Holding  # as it will be once the courses under way are passed
    kind: Kind
    passed: int  # the demands for which it can count already
    is_passed: bool
    counts: int = 0


def describe(
    layout: Layout,
    record: Record,
    outcomes: Sequence[tuple[Block, Outcome]],
    passed_only: bool,
    with_options: bool,
) -> tuple[tuple[Progress, ...], tuple[Holding, ...]]:
    """Each rule's progress, and the courses that count for none. `passed_only`: of the outcomes."""
    sheet = _Sheet(layout, record, with_options)
    for block, outcome in outcomes:
        sheet.place(block, outcome, passed_only)
    sheet.tidy()
    rules = tuple(each for root in layout.degree.under() for each in sheet.rows(root, 0))
    used = (c.counts or c.holding.course in layout.required for c in sheet.courses)
    return rules, tuple(c.holding for c, use in zip(sheet.courses, used, strict=True) if not use)


class _Sheet:
    def __init__(self, layout: Layout, record: Record, with_options: bool) -> None:
        self._layout, self._record, self._with_options = layout, record, with_options
        before = earned(record)
        self._before = {holding.course: holding for holding in before}
        self._then: dict[int, Holding] = {}
        self.courses = []
        for place, holding in enumerate(expected(record, layout.catalogue)):
            is_passed = place < len(before)
            passed = layout.kind(*before[place][:3]).demands if is_passed else 0
            self.courses.append(_Course(holding, layout.kind(*holding[:3]), passed, is_passed))
            if is_passed:
                self._then[id(self.courses[-1])] = before[place]
        self.courses.sort(key=lambda c: (not c.is_passed, *c.holding[:2], c.passed))
        self._held = {course.holding.course: course for course in self.courses}
        self._wanted = 0

    def place(self, block: Block, outcome: Outcome, passed_only: bool) -> None:
        self._wanted |= outcome.wanted
        queues: dict[object, list[_Course]] = {}
        for course in self.courses:
            if not course.kind.demands & block.demands:
                continue
            if not passed_only:
                lot = block.lot(course.holding)
                queues.setdefault(
                    lot if lot in outcome.lots else (lot.held, None, 0, False), []
                ).append(course)
            elif course.is_passed:
                held = block.lot(self._then[id(course)]).held
                queues.setdefault((held, None, 0, False), []).append(course)
        for index, taken, use, times in outcome.placings:
            queue = queues.get(outcome.lots[index], [])
            for _ in range(0 if taken else min(times, len(queue))):
                queue.pop(0).counts |= use.demands

    def tidy(self) -> None:
        """Counts passed courses ahead of those under way, and idle ones wherever they still can."""
        order = sorted(range(len(self._layout.demands)), key=lambda i: not self._wanted >> i & 1)
        for is_passed in (True, False):
            self._release()
            for index in order:
                self._fill(index, is_passed)
        self._release()
        # A total shows all that counts for it, and not merely enough.
        for index, demand in enumerate(self._layout.demands):
            if not demand.amount or (
                demand.in_credits
                and not self._layout.rivals[index]
                and not self._layout.hosts[index]
            ):
                for course in self.courses:
                    self._add(course, index)

    def _counted(self, index: int, passed_only: bool) -> int:
        bit, demand = 1 << index, self._layout.demands[index]
        return sum(
            demand.worth(course.kind.credits)
            for course in self.courses
            if course.counts & bit and (course.passed & bit or not passed_only)
        )

    def _release(self) -> None:
        """Frees the courses that a demand has to spare, from parts of pools outwards."""
        layout = self._layout
        depths = [layout.with_hosts(1 << i).bit_count() for i in range(len(layout.demands))]
        for index in sorted(range(len(depths)), key=lambda index: -depths[index]):
            bit, demand = 1 << index, layout.demands[index]
            later, now = (self._counted(index, only) - demand.amount for only in (False, True))
            for course in reversed(self.courses):
                if not course.counts & bit or layout.with_hosts(course.counts ^ bit) & bit:
                    continue
                worth, is_passed = demand.worth(course.kind.credits), course.passed & bit
                if worth <= (now if is_passed else later):
                    course.counts ^= bit
                    later, now = later - worth, now - (worth if is_passed else 0)

    def _fill(self, index: int, passed_only: bool) -> None:
        bit, demand = 1 << index, self._layout.demands[index]
        short = demand.amount - self._counted(index, passed_only)
        for course in self.courses:
            if short <= 0:
                return
            if (course.passed & bit or not passed_only) and self._add(course, index):
                short -= demand.worth(course.kind.credits)

    def _add(self, course: _Course, index: int) -> bool:
        layout = self._layout
        if not course.kind.demands >> index & 1 or course.counts >> index & 1:
            return False
        counts = course.counts | layout.with_hosts(1 << index)
        if any(layout.rivals[each] & counts for each in bits(counts)):
            return False
        caps = layout.caps_on(counts, course.kind.caps)
        if not self._has_room(caps & ~layout.caps_on(course.counts, caps), course.kind.credits):
            return False
        course.counts = counts
        return True

    def _under_cap(self, cap: int) -> list[_Course]:
        scope = self._layout.scopes[cap]
        return [c for c in self.courses if c.kind.caps >> cap & 1 and c.counts & scope]

    def _has_room(self, caps: int, credits: int) -> bool:
        for index in bits(caps):
            cap = self._layout.caps[index]
            used = sum(cap.worth(course.kind.credits) for course in self._under_cap(index))
            if used + cap.worth(credits) > cap.amount:
                return False
        return True

    def rows(self, rule: Rule, depth: int) -> Iterator[Progress]:
        layout, degree = self._layout, self._layout.degree
        if rule.granted:
            yield Progress(rule, depth, "complete")
            return
        below = [row for part in degree.under(rule.name) for row in self.rows(part, depth + 1)]
        parts = sorted(STATES.index(row.state) for row in below if row.depth == depth + 1)
        within = layout.within(rule)
        chosen = not depth or not within or bool(within & self._wanted)
        if rule.needs == "parts":
            needed = int(rule.amount)
            state = (
                STATES[parts[needed - 1]] if 0 < needed <= len(parts) else STATES[2 * bool(needed)]
            )
            yield Progress(
                rule, depth, state, needed, parts.count(0), parts.count(1), chosen=chosen
            )
        elif rule.needs in ("average", "by_hand"):
            mean = average(rule, self._record) if rule.needs == "average" else 0
            yield Progress(rule, depth, fact_state(rule, degree, self._record), rule.amount, mean)
        else:
            yield self._of_courses(rule, depth, max(parts, default=0), chosen)
        yield from below
        for cap in degree.rules:
            if cap.part_of == rule.name and cap.needs in CAPS:
                yield self._of_cap(cap, depth + 1)

    def _of_courses(self, rule: Rule, depth: int, worst_part: int, chosen: bool) -> Progress:
        layout, mask = self._layout, self._layout.of_rule[rule.name]
        passed, taking = list[Holding](), list[Holding]()
        for course in self.courses:
            name = course.holding.course
            if course.counts & mask:
                (passed if course.passed & mask else taking).append(course.holding)
            elif rule in layout.required.get(name, ()) and rule.takes(name, course.holding.grade):
                is_passed = name in self._before and rule.takes(name, self._before[name].grade)
                (passed if is_passed else taking).append(course.holding)
        needed = len(rule.courses) if rule.needs == "all" else rule.amount
        done, under_way = (
            round(sum(each.credits for each in some), 3) if rule.needs == "credits" else len(some)
            for some in (passed, taking)
        )
        rank = 0 if done >= needed else 1 if round(done + under_way, 3) >= needed else 2
        names = tuple(each.course for each in passed), tuple(each.course for each in taking)
        low: tuple[str, ...] = ()
        options: tuple[str, ...] = ()
        if rank == 2 and self._with_options:
            low = tuple(
                name
                for name, course in self._held.items()
                if rule.lists(name) and not rule.takes(name, course.holding.grade)
            )
            options = self._options(rule, {*names[0], *names[1]})
        state = STATES[max(rank, worst_part)]
        return Progress(
            rule, depth, state, needed, done, under_way, *names, options, low, (), chosen
        )

    def _options(self, rule: Rule, counted: set[str]) -> tuple[str, ...]:
        if rule.needs == "all":
            return tuple(course for course in rule.courses if course not in counted)
        layout, mask = self._layout, self._layout.of_rule[rule.name]
        return tuple(
            course
            for kind, courses in layout.of_kind.items()
            if kind.demands & mask
            and (kind.credits or rule.needs == "courses")
            and self._has_room(layout.caps_on(layout.with_hosts(mask), kind.caps), kind.credits)
            for course in courses
            if course not in self._held or course in layout.catalogue.repeatable
        )

    def _of_cap(self, rule: Rule, depth: int) -> Progress:
        if rule.granted:
            return Progress(rule, depth, "complete")
        index = [cap.rule for cap in self._layout.caps].index(rule)
        cap, counted = self._layout.caps[index], self._under_cap(index)
        used = sum(cap.worth(course.kind.credits) for course in counted)
        over = tuple(
            course.holding.course
            for course in self.courses
            if course.kind.caps >> index & 1
            and not course.counts & self._layout.scopes[index]
            and used + cap.worth(course.kind.credits) > cap.amount
        )
        return Progress(
            rule, depth, "complete", rule.amount, used / UNIT if cap.in_credits else used, over=over
        )
