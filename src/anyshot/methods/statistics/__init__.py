"""What a labelled random sample tells about all the samples: intervals, thresholds and counts."""
