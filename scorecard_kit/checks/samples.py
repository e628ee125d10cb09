"""Are the samples sound?"""

import math
from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd

from scorecard_kit.checks.policy import SAMPLE_NAMES, Policy
from scorecard_kit.core.findings import FAIL, PASS, WARN, Finding, not_tested
from scorecard_kit.data.batch import Batch, Gathered
from scorecard_kit.data.fingerprint import row_hasher
from scorecard_kit.data.sample import Sample

_MOST_HASHES, _LARGEST_ROW_NUMBER = 1_000_000, 2**46
_REPEATS = 1.05  # rows for each customer


def overlap_table(samples: Mapping[str, Sample], variables: list[str]) -> pd.DataFrame:
    """For each hold-out, its customers and its rows that are also in development. NaN where that cannot be told.

    Past a million rows, both sides compare the same share of all hashes; `rows` is that share of the hold-out.
    """
    development, rows = samples["development"], {}
    share = min(_MOST_HASHES / max(sample.rows for sample in samples.values()), 1.0)
    for name, sample in list(samples.items())[1:]:
        shared = [column for column in variables if sample.kinds.get(column) == development.kinds[column]]
        (own, own_ids), (theirs, their_ids) = (_hashes(each, tuple(shared), share) for each in (development, sample))
        customers = len(np.intersect1d(own_ids, their_ids)) if development.roles.id and sample.roles.id else math.nan
        # With few or coarse columns, different customers have identical rows, and copies cannot be told from them.
        can_tell = len(np.unique(own)) >= 0.9 * len(own) or len(shared) >= 10
        copies = int(np.isin(theirs, own).sum()) if can_tell and len(theirs) else math.nan
        rows[name] = {"rows": len(theirs), "shared_customers": customers, "copied_rows": copies}
    return pd.DataFrame.from_dict(
        rows, orient="index", columns=["rows", "shared_customers", "copied_rows"]
    ).rename_axis("sample")


def _hashes(sample: Sample, variables: tuple[str, ...], share: float) -> list[np.ndarray]:
    """Of the rows, and of the ids that are not missing."""
    of_rows = row_hasher(sample, variables)

    def kept(batch: Batch) -> list[Gathered]:
        ids = batch.key[batch.key >= _LARGEST_ROW_NUMBER]  # a row without an id has its number for a key
        return [Gathered([hashes[hashes / 2.0**64 <= share]]) for hashes in (of_rows(batch), ids)]

    def found() -> list[np.ndarray]:
        return [np.concatenate(each.parts) for each in sample.summarise(kept, variables)]

    return sample.cached(("hashes", variables, share), found)


def sample_findings(development: Sample, variables: int, overlap: pd.DataFrame, policy: Policy) -> Iterator[Finding]:
    limits = policy["sample"]
    rarer = min(development.bads, development.rows - development.bads)
    outcome = "bads" if rarer == development.bads else "goods"
    independent = rarer * development.customers / development.rows
    counted = "" if independent == rarer else f", worth about {independent:,.0f} since customers repeat"
    status = PASS if independent >= limits["min_bads"] else WARN
    yield Finding(
        "sample_size", "", independent, limits["min_bads"], status, f"Development has {rarer:,} {outcome}{counted}."
    )
    each, least = independent / max(variables, 1), limits["min_bads_per_variable"]
    message = f"There are {each:,.1f} {outcome} for each of the {variables} variables."
    yield Finding("bads_per_variable", "", each, least, PASS if each >= least else WARN, message)

    excluded, most = sum(development.exclusions.values()), limits["max_excluded_share"]
    share = excluded / development.rows_supplied
    message = f"{excluded:,} of the {development.rows_supplied:,} rows supplied have no usable outcome or weight."
    yield Finding("excluded_rows", "", share, most, PASS if share <= most else WARN, message)

    if overlap.empty:
        yield not_tested("sample_overlap", "There is no hold-out sample.")
    for name, (rows, customers, copies) in overlap.iterrows():
        sample = SAMPLE_NAMES[name]
        if math.isnan(customers):
            yield not_tested(
                "shared_customers", f"No customer id was declared for the {sample} sample and development."
            )
        else:
            # A customer may well apply again later, but a random test sample should hold other people.
            status = PASS if not customers else FAIL if name == "test" else WARN
            message = f"{customers:,.0f} customers of the {sample} sample are also in development."
            yield Finding("shared_customers", "", customers, 0, status, message)
        if math.isnan(copies):
            yield not_tested("copied_rows", f"The columns are too coarse to tell copied rows in the {sample} sample.")
        else:
            share, most = copies / rows, limits["max_copied_share"]
            status = PASS if share <= most else WARN if share < 0.5 else FAIL
            message = (
                f"{copies:,.0f} of the {rows:,.0f} rows of the {sample} sample are identical to a development row."
            )
            yield Finding("copied_rows", "", share, most, status, message)


def repeat_finding(development: Sample, variables: list[str], policy: Policy) -> Finding:
    """Customers, or whole rows, that occur more than once in development."""
    if development.roles.id:
        each = development.rows / development.customers
        message = f"Development has {development.rows:,} rows of {development.customers:,} customers."
        ending = " Our tests count each once; tests that count rows overstate the evidence." * (each > _REPEATS)
        return Finding("repeated_customers", "", each, _REPEATS, WARN if ending else PASS, message + ending)
    development = development.drawn() if development.streamed_from else development
    hashes = row_hasher(development, variables)(development.in_memory())
    share = 1 - len(np.unique(hashes)) / len(hashes)
    fine = sum(
        development.kinds[name] == "numeric" and development.frame[name][:10_000].nunique() > 100 for name in variables
    )
    if fine >= 3 and share > 5 * policy["sample"]["max_copied_share"]:
        message = f"{share:.0%} of the development rows repeat another. If they are one customer, declare the id."
        return Finding("repeated_customers", "", share, 5 * policy["sample"]["max_copied_share"], WARN, message)
    return not_tested("repeated_customers", "No customer id was declared.")


def column_findings(development: Sample, profile: pd.DataFrame) -> Iterator[Finding]:
    profiled = (development.drawn() if development.streamed_from else development).rows
    for name, column in profile.iterrows():
        if column["caution"]:
            yield Finding("column_values", name, math.nan, math.nan, WARN, column["caution"])
        repeats = profiled * (1 - column["missing_share"]) / max(column["distinct"], 1)
        if development.roles.id is None and column["looks_like"] == "id" and repeats > _REPEATS:
            message = (
                f"It looks like an id, with {repeats:.1f} rows for each value. If it is the customer, declare it "
                "as the id: until then tests count one customer as many, and hold-outs share customers."
            )
            yield Finding("repeated_customers", name, repeats, 1, WARN, message)
