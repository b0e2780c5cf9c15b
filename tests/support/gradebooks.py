"""A teacher's own sheet for the campus's Statistics class."""

from tests.support.campus import CLASS_SIZE


def sheet(header, cells="7"):
    return f"Student ID,{header}\n" + "".join(f"S25{n:02},{cells}\n" for n in range(CLASS_SIZE))


SHEET = sheet("Quiz 1 /10,Quiz 2 /20,Midterm,Total", "7,15,,22")
