"""Every stored gradebook, with the state of each item."""

import math
import time
from collections.abc import Iterator

import numpy as np
import pandas as pd

from engine.coursework.gradebook import gradebooks
from engine.coursework.states import MARKED, marking
from engine.coursework.work import STATES


def coursework(rows: pd.DataFrame) -> Iterator[tuple[object, ...]]:
    now = time.time()
    for book in gradebooks(rows):
        states = marking(book, now).state
        tables = (np.where(states == MARKED, book.score, np.nan), book.max_score, states)
        for student_id, *own in zip(book.students, *(t.tolist() for t in tables), strict=True):
            for item, *numbers, state in zip(book.items, *own, strict=True):
                known = (None if math.isnan(each) else each for each in numbers)
                yield student_id, book.term, book.course_id, item, *known, STATES[state]
