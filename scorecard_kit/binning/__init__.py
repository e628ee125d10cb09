"""From a sample to bins: fine classes, trend, solvers, overrides and cross-fitting."""
