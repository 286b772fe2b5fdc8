import numpy as np

from anyshot.methods.fewshot.auto.acquisition import for_rare_classes


def test_a_rare_class_is_asked_about_until_it_has_its_share_of_the_shots():
    chances = np.r_[0.1, 0.99, 0.4, 0.7, np.zeros(96)]
    distributions = np.c_[chances, 1 - chances]
    assert for_rare_classes(distributions, np.array([1, 9]), 3).tolist() == [3, 1, 2]
    assert not len(for_rare_classes(distributions, np.array([9, 9]), 3))
    assert not len(for_rare_classes(distributions[:10], np.array([1, 9]), 3))
