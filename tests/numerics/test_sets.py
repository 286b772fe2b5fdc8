from hypothesis import given
from hypothesis import strategies as st

from anyshot.numerics import sets

NUMBERS = st.lists(st.integers(-3, 12) | st.integers(0, 2**60))


@given(NUMBERS, NUMBERS)
def test_they_are_pythons_sets_in_order(first, second):
    assert sets.union(first, second).tolist() == sorted({*first, *second})
    assert sets.intersection(first, second).tolist() == sorted({*first} & {*second})
    assert sets.difference(first, second).tolist() == sorted({*first} - {*second})
