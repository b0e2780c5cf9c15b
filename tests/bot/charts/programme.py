"""A made-up programme's associations, with long titles, for drawing."""

import random

from engine.associations.results import Associations, Bottleneck, CourseGroup, Link

ENGLISH = (
    ["Calculus", "Probability and Statistics", "Data Structures", "Computer Architecture",
     "Financial Accounting", "Academic Writing"],
    ["{} I", "{} II", "Introduction to {} for Engineers", "Advanced Topics in {}", "Applied {}"],
)  # fmt: skip
CHINESE = (
    ["微積分", "概率论与数理统计", "資料結構與演算法", "计算机体系结构", "財務會計", "学术写作"],
    ["{}（一）", "{}（二）", "面向工程师的{}导论与实验", "{}進階專題研討", "应用{}"],
)


def programme(size=60, words=ENGLISH):
    subjects, patterns = words
    chance = random.Random(0)
    ids = sorted((f"C{n:03}" for n in range(size)), key=lambda c: int(c[1:]) % 6)
    subject = {c: int(c[1:]) % 6 for c in ids}
    terms = {c: int(c[1:]) * 8 // size for c in ids}
    titles = {c: patterns[int(c[1:]) // 6 % 5].format(subjects[subject[c]]) for c in ids}
    cells, links = {}, []
    for a in ids:
        for b in ids:
            related = subject[a] == subject[b]
            value = chance.gauss(0.6 if related else 0.3, 0.1) if chance.random() > 0.08 else None
            cells[a, b] = 1.0 if a == b else cells.get((b, a), value)
            if terms[a] < terms[b] and (r := cells[a, b]) is not None:
                verdict = "linked" if r > 0.55 else "no_evidence"
                links.append(Link(a, b, 120, r, r - 0.35, verdict))
    groups = [
        CourseGroup(name, tuple(c for c in ids if subject[c] == n))
        for n, name in enumerate(subjects)
    ]
    associations = Associations(
        program="CS",
        links=tuple(links),
        rules=(),
        order_effects=(),
        groups=tuple(groups),
        bottlenecks=(Bottleneck("C000", 0.3, ()), Bottleneck("C008", 0.25, ())),
        courses=tuple(ids),
        correlations=tuple(tuple(cells[a, b] for b in ids) for a in ids),
        usual_terms=terms,
        prerequisites={link.later: (link.earlier,) for link in links},
    )
    return associations, titles
