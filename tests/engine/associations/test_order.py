import numpy as np
import pytest

from tests.engine.associations.samples import Cohort, trained


def effect(cohort):
    found = trained(cohort.grades).order_effects
    return next((each for each in found if (each.first, each.second) == ("A", "B")), None)


def test_a_head_start_is_found_at_its_true_size():
    cohort = Cohort(1500)
    prepared = cohort.noise() > 0
    cohort.add("A", np.where(prepared, 0, 2))
    cohort.add("B", 1, 5 / 7 * prepared, level=70)
    found = effect(cohort)
    assert (found.in_order, found.otherwise) == (prepared.sum(), (~prepared).sum())
    assert found.gain == pytest.approx(5, abs=1)
    assert found.mattered


def test_an_order_that_able_students_choose_did_not_matter():
    cohort = Cohort(1500)
    cohort.add("A", np.where(cohort.ability > 0, 0, 2))  # they are 11 points ahead everywhere
    cohort.add("B", 1)
    found = effect(cohort)
    assert abs(found.gain) < 1
    assert not found.mattered


@pytest.mark.parametrize(
    ("before", "together", "after", "counts"),
    [(91, 0, 9, None), (9, 0, 91, None), (90, 5, 5, (90, 10)), (77, 3, 20, (77, 20))],
)
def test_no_group_under_ten_follows_from_the_counts(before, together, after, counts):
    cohort = Cohort(100)
    cohort.add("A", np.repeat([0, 1, 2], [before, together, after]))
    cohort.add("B", 1)
    found = effect(cohort)
    assert (found and (found.in_order, found.otherwise)) == counts
