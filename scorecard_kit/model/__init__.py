"""The logistic fit and its scaling to points."""
