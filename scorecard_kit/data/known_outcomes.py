"""The rows of a sample whose outcomes were observed, and not inferred."""

from scorecard_kit.data.sample import Sample

APPLICANT = "(applicant)"
WEIGHT = "(weight)"
KNOWN_WEIGHT = "(known weight)"  # an accept's weight before the inference, and 0 for a reject
ADDED_COLUMNS = (APPLICANT, WEIGHT, KNOWN_WEIGHT)  # by reject inference


def known_outcomes(sample: Sample) -> Sample:
    """The accepted applicants, with the weights that they had before the inference."""
    if not sample.history.inference:
        return sample
    weights = sample.in_memory().column(KNOWN_WEIGHT).to_numpy(dtype=float)
    return sample.cached("known outcomes", lambda: sample.take(weights > 0, weights))
