"""The map of the samples: (n, 2) float32 points within the unit circle."""

from anyshot.methods.layout.alignment import align
from anyshot.methods.layout.maps import Show, map_samples, map_vectors, rough_map

__all__ = ["Show", "align", "map_samples", "map_vectors", "rough_map"]
