"""scikit-learn estimators around the public calls."""
