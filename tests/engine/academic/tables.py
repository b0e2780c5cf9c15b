"""Small transcripts, typed as text."""

import io

import pandas as pd


def table(text):
    lines = "\n".join(line.strip() for line in text.strip().splitlines())
    return pd.read_csv(io.StringIO(lines), dtype=str)


def sitting(term, students, course_id="C", grade=70, first=0, **columns):
    """That many students in one course."""
    ids = [f"s{number}" for number in range(first, first + students)]
    rows = {"student_id": ids, "term": term, "course_id": course_id, "grade": grade}
    return pd.DataFrame(rows | columns).astype({"grade": float})


def together(*frames):
    return pd.concat(frames, ignore_index=True)
