"""Bins, scorecards and formulas on counts: all that scoring needs."""
