"""A college small enough to check by hand, with sections, rooms, labs and retakes.

Ada (a) failed Maths and is retaking it in 2026-1, in section 2, beside Physics and Choir.
"""

from contextlib import asynccontextmanager

from bot.settings.config import load_settings
from bot.sync.pipeline import sync
from storage.database import open_store
from tests.support.campus import Campus

FILES = {
    "grades": """student_id,term,course_id,grade,section
a,2025-1,MA101,40,1
a,2025-1,BI101,55,1
a,2025-1,MU100,P,1
a,2025-2,BI101,80,1
a,2025-2,HI201,90,1
a,2025-2,AR101,W,1
b,2025-1,MA101,70,1
b,2025-2,HI201,60,1
a,2026-1,MA101,,2
a,2026-1,PH101,,1
a,2026-1,MU100,,1
b,2026-1,PH101,,1
b,2026-1,AR101,,1
c,2026-1,MA101,,""",
    "students": "student_id,name,program,advisor_id\na,Ada,Sci,A1\nb,Bo,Sci,A2\nc,Cy,Sci,A2",
    "courses": """\
course_id,course_title,credits,category,prerequisites,excludes,repeatable,department,description
MA101,Maths,4,core,,,,Science,Limits and sums.
MA201,Analysis,4,core,MA101,,,Science,
MA301,Topology,4,elective,MA201,,,Science,
ST201,Statistics,3,elective,MA101 or BI101,,,Science,
PH101,Physics,2,core,,,,Science,
BI101,Biology,3,core,,,,Science,Cells and genes.
HI201,History,3,elective,,,,Arts,
AR101,Drawing,2,elective,,,,Arts,
AR102,Sketching,2,elective,,AR101,,Arts,
EC101,Economics,2,elective,,,,Arts,
MU100,Choir,1,elective,,,yes,Arts,""",
    "offerings": """term,course_id,section,component,teacher_id,schedule,room
2025-1,MA101,1,lecture,T2,Mon 09:00-10:00,R1
2026-1,MA101,1,lecture,T1,Mon 09:00-10:00,R1
2026-1,MA101,2,lecture,T2,Tue 14:00-15:30; Thu 14:00-15:30,R2
2026-1,PH101,1,lecture,T1,Tue 09:00-10:00,R3
2026-1,PH101,1,lab,T1,Fri 10:00-12:00 (odd weeks),Lab 1
2026-1,MU100,1,lecture,,Thu 18:00-19:00,
2026-1,AR101,1,lecture,T3,TBA,
2026-2,MA201,1,lecture,T2,Mon 09:00-11:00,R1
2026-2,MA301,1,lecture,T2,Tue 09:00-11:00,R1
2026-2,ST201,1,lecture,T1,Wed 10:00-12:00,R2
2026-2,EC101,1,lecture,T3,Wed 11:00-13:00,R3
2026-2,AR101,1,lecture,T3,Fri 11:00-13:00,R3
2026-2,AR102,1,lecture,T3,TBA,""",
    "staff": "staff_id,role,name\nT1,teacher,Dr Elm\nT2,teacher,Dr Oak\nA1,advisor,Dr Yew",
}


@asynccontextmanager
async def college_in(folder, toml=""):
    (folder / "config.toml").write_text(toml, encoding="utf-8")
    settings = load_settings(folder / "config.toml")
    for name, text in FILES.items():
        (folder / f"{name}.csv").write_text(text, encoding="utf-8")
    await sync(settings, [folder / f"{name}.csv" for name in FILES], train=False)
    async with open_store(settings.store_url) as store:
        college = Campus(folder, store)
        college.configure(toml)
        yield college


async def first_lines(college, who, expected):
    """For each question, its status and first line, in the shape of `expected`."""
    replies = {text: await college.ask(who, text) for text in expected}
    return {text: f"{r.status} | {r.text.splitlines()[0]}" for text, r in replies.items()}
