"""review_shortlist(): an independent challenge of a list of variables."""
