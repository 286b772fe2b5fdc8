"""Every tuned constant of the default attribute method, by stage.

The symbols are those of docs/methods/zeroshot.md. Stages read these as `constants.NAME`, so that
the ablation benchmark can override them.
"""

# 1. Class vectors
VALUE_POWER = 0.75
"""Below 1, "rarely" differs more from "never" than "often" does from "mostly"."""
LEAST_RANGE = 0.1
"""The least share of the usual range that an attribute counts with."""

# 2. Words
WORD_RIDGE = 1.5
"""lambda_w, the ridge on the similarities of the attributes' words."""
ANSWER_MARGIN = 1.5
"""How many standard deviations from the mean an answer puts a sample's reading."""
ANSWER_NOISE = 0.3
"""The ridge on the answers, as a share of the samples' total variance."""
PRIOR_SAMPLES = 50
"""n_0, how many samples the isotropic part of the samples' covariance is worth."""
PRIOR_VARIANCE = 0.003
"""The variance of that part, in each direction."""
WORD_STRENGTH = 2.0
"""beta_0: before any shot, a class lies this many standard deviations along its words."""
STRENGTH_CLASSES = 1.0
"""How many seen classes that guess is worth."""
LEAST_STRENGTH = 0.5
"""Words that the seen classes show to be no stronger than this are left out."""
POOL_CLASSES = 5.0
"""With this many seen classes, the shots' covariance counts as much as the pool's."""

# 3. Prototypes
RBF_WEIGHT = 0.5
"""The kernel's Gaussian part, by which a class takes after the seen classes most like it."""
CONSTANT_VARIANCE = 10.0
"""The kernel's constant part: large, so that what all classes share is hardly penalised."""
RIDGES = tuple(2.0**power for power in range(-5, 4))
"""The values of lambda that are averaged by their leave-one-class-out likelihood."""
RIDGE_SHARPNESS = 4.0
"""How many observations each class counts as in that likelihood."""
ANCHOR_RANGE = (0.5, 100.0)
"""Bounds on kappa, the number of shots that a predicted prototype is worth."""
MATURE_SHOTS = 50
"""A class with this many shots counts as fully seen, however many the others have."""

# 4. Scores
SHRINKAGE = 1.0
"""rho, the multiple of the mean variance that is added to the covariance."""

# 5. Calibration
WORD_SCALE = 0.5
"""With words and no class to hold out, the logit scale is this times log(classes)."""
MAX_UNSEEN_ODDS = 4.0
"""An unseen class is taken to be at most this many times as likely as a seen one."""
LEAST_SEEN = 0.75
"""The odds are cut where seen classes would be less than this as accurate as held-out ones."""

# 6. Pool step
FIRST_ROUNDS, ROUNDS = 4, 6
"""Few, because clusters that run on drift from the classes to whatever else the samples share."""
POOL_ANCHOR = 4.0
"""A prototype holds this much harder against the pool, whose classes are guesses, than shots."""
POOL_SHRINKAGE = 0.3
"""The clusters' shrinkage for each dimension per degree of freedom, up to `MAX_POOL_SHRINKAGE`."""
MAX_POOL_SHRINKAGE = 3.0
PRIOR_WEIGHT, CLUSTER_WEIGHT = 0.4, 0.4
"""The weights of stage 5's scores and of the clusters' in the result."""
FULL_POOL = 0.5
"""Below this share of its anchor in pool samples, a class's cluster counts for less."""
SIZE_NOISE = 0.23
"""The standard deviation of log sizes that the clusters of equal classes can show."""
POOL_CAUTION = 0.65
"""From 0 to 1, how far the result is made as unsure as stage 5's scores."""
