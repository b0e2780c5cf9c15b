"""Rules that no student could ever meet."""

from collections.abc import Iterator
from dataclasses import replace

from engine.degree.audit import Auditor
from engine.degree.constraints import FACTS
from engine.degree.layout import MOST_USES, Layout, TangledError, bits
from engine.degree.reading import Edition, Remark
from engine.degree.rules import CAPS, POOLS, Allowance, Catalogue, Degree, Record, Rule


def unmeetable(edition: Edition, catalogue: Catalogue) -> list[Remark]:
    degree = edition.degree
    if found := [
        Remark(edition.rows[rule.name], text)
        for rule in degree.rules
        for text in _too_few(rule, catalogue)
    ]:
        return found
    layout = Layout(degree, catalogue)
    for kind, courses in layout.of_kind.items():
        try:
            layout.uses(kind.demands, kind.caps)
        except TangledError:
            rule = layout.demands[bits(kind.demands)[0]].rule
            text = f"{courses[0]} can count in over {MOST_USES:,} ways. Use fewer shares or caps"
            return [Remark(edition.rows[rule.name], text)]
    auditor = Auditor(degree, catalogue)

    def is_possible(without: list[str]) -> bool:
        verdict = auditor.verdict(Record(allowances=tuple(Allowance(n, "met") for n in without)))
        return verdict.credits_missing is not None or not verdict.proven

    if is_possible([]):
        return []
    # Drops each rule that has no hand in it, which leaves a least set that cannot be met together.
    suspects = [rule.name for rule in degree.rules if not rule.part_of or rule.needs in CAPS]
    cleared: list[str] = []
    for name in suspects:
        if not is_possible([*cleared, name]):
            cleared.append(name)
    lines = {name: [up.name for up in degree.lineage(degree.named[name])] for name in suspects}
    *others, last = [name for name in suspects if set(lines[name]).isdisjoint(cleared)]
    rivals = ", ".join(f'"{name}"' for name in others) or "its parts"
    text = (
        f"it can never be met together with {rivals}: too few courses can count. "
        "List more, or name the other in shares if a course may count for both"
    )
    return [Remark(edition.rows[last], text)]


def dead_ends(edition: Edition, catalogue: Catalogue) -> Iterator[Remark]:
    """Choices that nobody could take, though others lead to the degree."""
    degree = edition.degree
    for rule in degree.rules:
        whole = degree.named.get(rule.part_of)
        if not whole or whole.needs != "parts" or rule.needs in (*CAPS, *FACTS):
            continue
        if whole.amount < len(degree.under(whole.name)):
            verdict = Auditor(_by_way_of(rule, degree), catalogue).verdict(Record())
            if verdict.credits_missing is None and verdict.proven:
                text = "nobody can choose it, since other rules or a cap take its courses"
                yield Remark(edition.rows[rule.name], f"{text}. Check shares")


def _by_way_of(chosen: Rule, degree: Degree) -> Degree:
    """The degree in which each choice above a part asks for that part alone."""
    line = {rule.name for rule in degree.lineage(chosen)}
    choices = {name for name in line - {chosen.name} if degree.named[name].needs == "parts"}

    def is_kept(rule: Rule) -> bool:
        return all(
            up.name in line or up.part_of not in choices or up.needs in CAPS
            for up in degree.lineage(rule)
        )

    kept = filter(is_kept, degree.rules)
    return replace(
        degree, rules=tuple(replace(r, amount=1) if r.name in choices else r for r in kept)
    )


def _too_few(rule: Rule, catalogue: Catalogue) -> Iterator[str]:
    if rule.needs not in POOLS or any(map(rule.lists, catalogue.repeatable)):
        return
    courses = filter(rule.lists, catalogue.credits) if rule.all_but else rule.courses
    sizes = [catalogue.credits[course] for course in courses]
    most = round(sum(sizes), 3) if rule.needs == "credits" else len(sizes)
    if most < rule.amount:
        yield (
            f"it can never be met: it needs {rule.amount:g} {rule.needs}, and its courses come "
            f"to {most:g}. Correct it, or add the missing courses to a courses file"
        )
