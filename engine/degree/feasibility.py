"""Rules that no student could ever meet."""

from collections.abc import Iterator

from engine.degree.audit import Auditor
from engine.degree.reading import Edition, Remark
from engine.degree.rules import CAPS, POOLS, Allowance, Catalogue, Record, Rule


def unmeetable(edition: Edition, catalogue: Catalogue) -> list[Remark]:
    degree = edition.degree
    if found := [
        Remark(edition.rows[rule.name], text)
        for rule in degree.rules
        for text in _too_few(rule, catalogue)
    ]:
        return found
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
