import numpy as np
import pytest
from scipy import stats

from anyshot.methods.statistics.intervals import LEVEL, share


@pytest.mark.parametrize("n", [1, 5, 30, 100])
def test_the_interval_covers_every_true_rate_at_its_level(n):
    bounds = np.array([(found.low, found.high) for found in (share(k, n) for k in range(n + 1))])
    rates = np.linspace(0, 1, 401)[:, None]
    covered = (bounds[:, 0] <= rates) & (rates <= bounds[:, 1])
    assert (stats.binom.pmf(np.arange(n + 1), n, rates) * covered).sum(axis=1).min() >= LEVEL


def test_the_interval_has_its_closed_form_when_all_are_right():
    assert share(20, 20).low == pytest.approx(0.025 ** (1 / 20))
    assert (share(0, 0).low, share(0, 0).high) == (0, 1)
