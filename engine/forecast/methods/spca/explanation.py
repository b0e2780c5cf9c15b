"""How SPCA reached its forecasts for one course."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class RankedInput:
    name: str  # a course id, an activity column, or `column=value` for a column of text
    kind: Literal["course", "activity"]
    correlation: float  # Pearson, with the mark


@dataclass(frozen=True)
class TreeNode:
    band: str
    students: int
    input: str | None = None  # None for a leaf
    threshold: float | None = None  # in the input's own units
    at_most: "TreeNode | None" = None
    above: "TreeNode | None" = None


@dataclass(frozen=True)
class SpcaExplanation:
    course_id: str
    students: int
    group: tuple[str, ...]  # its cluster of courses
    inputs: tuple[RankedInput, ...]  # strongest first
    criterion: str
    max_depth: int
    min_leaf: int
    accuracy: float  # of the band, cross-validated within the training terms
    tree: TreeNode
