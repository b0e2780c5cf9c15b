"""Course associations under the operator's settings."""

from bot.settings.config import Settings
from engine.academic.university import University
from engine.associations.results import Associations
from engine.associations.train import train_associations


def associations_of(university: University, settings: Settings) -> dict[str, Associations]:
    return train_associations(
        university,
        min_adjusted=settings.associations.min_adjusted,
        rule_students=settings.associations.rule_students,
        seed=settings.forecast.seed,
    )
