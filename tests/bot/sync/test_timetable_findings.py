import pandas as pd

from benchmarks.support.universities import university_from
from bot.sync.findings.timetable import timetable_findings


def findings(*schedules):
    grades = [{"student_id": "s", "term": "2025-2", "course_id": "A", "grade": 70}]
    offerings = [
        {"term": "2026-1", "course_id": f"C{number}", "schedule": schedule}
        for number, schedule in enumerate(schedules)
    ]
    university = university_from(pd.DataFrame(grades), offerings=pd.DataFrame(offerings))
    return "\n".join(timetable_findings(university))


def test_the_operator_hears_of_whatever_keeps_clashes_from_being_checked():
    assert findings("Mon 9-10", "Online", "TBA") == ""
    assert 'C1: "Mon 9-10; Fri late"' in findings("Mon 9-10", "Mon 9-10; Fri late")
    assert "clock times and others periods" in findings("Mon 9-10", "一3,4")
    assert "no meeting times" in findings("", "")
