"""Every tuned constant of `auto`, by stage. They are the same for all data.

A pair holds the values for classes that cut across the pool's clusters and for classes that are
those clusters; a fit lies between the two, by its `clustering`. Limits that only bound time or
memory stand beside the code that they bound. `benchmarks/field/bench_ablations.py` varies these.
"""

# 1. Denoise
NEIGHBOURS = 10
LINKS = 5
"""How many of its neighbours a sample is taken to share a class with."""
SEARCH_SHRINKAGE = 3.0
NUISANCE_SHRINKAGE = 0.1
"""Multiples of a covariance's mean variance that are added to it before whitening."""

# 2. Weigh
NAME_CENTRING = 0.9
"""Some names are close to every sample, so this share of each name's mean score is taken off."""
NAME_SPREAD = 2.0
"""The standard deviation that name scores are given as logits."""
PRIOR_STRENGTH = 0.8
"""The precision with which the priors keep their starting weights against the shots."""
HEAD_PENALTY = 0.3
FITNESS_POWER = 3.5
"""Times the square root of the number of shots."""
BREADTH_POWER = 1.0
OWN_PURITY_POWER = 12.0
SHARED_PURITY_POWER = 8.0
LINEAR_NOISE = 0.2
BIAS_VARIANCE = 0.1
"""Of the linear model by which priors and learners are weighed."""
EQUAL_WEIGHTS_STRENGTH = 3.0
"""How many degrees of freedom hold the marginal likelihood's weights to being equal."""
COHESION = (0.25, 0.45)
"""The cohesions at which `clustering` is 0 and 1."""
PURITY = (0.58, 0.72)
"""The purities between which the weights by purity take over, even without cohesion."""
MANY_SHOTS = (8.0, 32.0)
"""Between these shots a class, both fade out: the labels say more than the clusters."""
MANY_CLASSES = (24.0, 64.0)
LEAST_CLUSTERING = 0.5
"""Between those numbers of classes, up to this share of `clustering` outlasts any number of shots.
Among many classes, a nearly linear kernel lets the others mask one that has few shots."""

# 3. Kernel
PLAIN_SHARE = (0.85, 0.05)
"""The plain features' share of each dot product. The denoised ones have the rest."""
GAMMA = (0.5, 2.5)

# 4. Gaussian process
NOISE = (0.16, 0.05)

# 5. Self-train
ROUNDS = 3
MEMBERSHIP_POWER = 3
CLUSTER_SHRINKAGE = 3.0
CLUSTER_SHARPNESS = 2.0
CLUSTER_SHARE = (0.36, 0.95)
HALF_SHARE_SIZE = 60.0
"""The samples a class at which clusters get half of that share. A small one vouches for itself."""
NAMES_CLUSTER_SHARE = 0.7
"""The least share with trusted names and no shots, since names err on single samples at random."""
CROWDED = 3.0
BOOST_POWER = 0.75
"""A class with `CROWDED` times fewer shots than the median is raised by this power of the rest."""

# 6. Calibrate
BLUR = 0.15
"""Scores within about this of 0 are noise."""
TOP_SCORE_SLOPE = 0.3
USUAL_LOG_SCALE = (-0.27, 0.2, 0.7)
"""The log of the logits' scale without tests: a constant, and slopes on log(classes) and purity."""
MARGIN_POWER = 3.0
MOST_MARGIN = 1.5
"""A test counts by this power of its margin over the pool's mean, up to this ratio."""
TEST_WEIGHT = (1.0, 0.05)
"""Where classes are clusters, suggested shots are their exceptions and speak for few others."""
SCALE_STRENGTH = 15.0
UNTESTED_SHARE = 0.4
HALF_TESTED = 10.0
"""The uniform share starts at `UNTESTED_SHARE`, and has halved at this many shots."""
ERROR_SHARE = 0.55
"""It grows by this times the tests' error rate squared, over that of guessing cubed."""
RIGHT_TESTS = 8.0
"""The error rate starts from this many right answers, so that a few hard tests cannot decide it."""
LEAST_UNIFORM_SHARE = 0.005
"""With class means, so that one wrong label among the tests cannot flatten every probability."""

# 7. Suggest
RARE_CLASS_POWER = 0.6
RARE_SHARE = 0.05
"""Of two classes, one that is predicted for less of the pool is rare. With more, it is less."""
LIKELY_MEMBER = 0.8
"""The probability of a rare class at which samples are asked about first."""
