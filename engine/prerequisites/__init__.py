"""What a course asks of a student. What is exported here is free of heavy imports."""

from engine.prerequisites.checking import Check, Progress, Verdict, check
from engine.prerequisites.requirement import Requirement

__all__ = ["Check", "Progress", "Requirement", "Verdict", "check"]
