from engine.graduation.demand import MOST_PLANS, Demand, demand_of, sampled


def test_seats_are_rounded_and_small_groups_left_out():
    terms = [["A", "B"]] * 9 + [["A"]] * 14
    assert demand_of(terms, 23) == Demand({"A": 25})
    assert demand_of(terms[:9], 9) is None


def test_a_large_programme_is_estimated_from_every_cohort_in_proportion():
    students = ["first"] * 3000 + ["second"] * 1000
    found = demand_of([[cohort] for cohort in sampled(students)], len(students))
    assert found == Demand({"first": 3000, "second": 1000}, MOST_PLANS)
