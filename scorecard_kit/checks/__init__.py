"""Results and a policy of thresholds, turned into findings."""
