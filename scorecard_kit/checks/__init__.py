"""Results and a policy of thresholds, turned into findings. `run.py` has the one list that every workflow runs."""
