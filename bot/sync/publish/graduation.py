"""The terms to come, and who will be planning for them. No plan is made here."""

from collections import defaultdict
from collections.abc import Iterable

from bot.published.cache import Item
from bot.published.graduation import ENROLLED, PROSPECTUS
from bot.sync.inputs import Inputs
from engine.graduation.reading import read_prospectus
from engine.graduation.wishes import MOST_TERMS
from storage.importing.values.terms import Calendar


async def build(inputs: Inputs) -> Iterable[Item]:
    records, university = await inputs.academic()
    terms = records.terms
    for _ in range(MOST_TERMS // 2):  # a calendar reaches two years beyond the terms it is given
        calendar = Calendar([term.label for term in terms], inputs.settings.exports)
        terms = calendar.terms(terms[-1].label) if terms else ()
    later = [(term.label, term.season) for term in terms[len(records.terms) :]]
    students, enrolled = university.students, defaultdict(list)
    for student_id, program in students[students.active].sort_values("cohort").program.items():
        enrolled[program].append(student_id)
    return [PROSPECTUS.item("", read_prospectus(university, later)), *ENROLLED.items(enrolled)]
