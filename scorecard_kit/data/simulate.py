"""A simulated portfolio of personal loans, for the demo and the examples. No real person is in it."""

import numpy as np
import pandas as pd

from scorecard_kit.data.sample import Sample

NEVER_IN_ARREARS = -1
NO_BUREAU_FILE = -9


def simulate_portfolio(rows: int = 20_000, seed: int = 0) -> pd.DataFrame:
    """Two years of applications with their outcome: "Good", "Bad" or "Indeterminate".

    It has what real files have: missing values that carry risk, special codes, rare categories, correlated
    columns (`credit_limit` and `income`), useless ones (`contact_hour`, `marketing_segment`, `region`) and a
    slow drift toward online applications. `old_score` is the score in use, and no candidate.

    Args:
        rows: The number of applications.
        seed: The same seed gives the same portfolio.

    Returns:
        A row for each application, in order of date.

    Examples:
        >>> loans = sk.simulate_portfolio(1000)
        >>> len(loans), sorted(set(loans["status"]))
        (1000, ['Bad', 'Good', 'Indeterminate'])
    """
    rng = np.random.default_rng(seed)
    day = np.sort(rng.integers(0, 730, rows))
    strain = rng.normal(size=rows)  # unobserved; it ties the bureau columns together

    def choose(shares: dict[str, float]) -> np.ndarray:
        return rng.choice(list(shares), rows, p=list(shares.values()))

    def effect(levels: np.ndarray, log_odds: dict[str, float]) -> np.ndarray:
        return pd.Series(levels).map(log_odds).fillna(0).to_numpy()

    age = np.clip(np.round(19 + rng.gamma(3.2, 6.8, rows)), 18, 85)
    income = np.round(np.exp(10.1 + 0.010 * np.minimum(age, 55) + rng.normal(0, 0.45, rows)), -2)
    months_employed = np.round(np.minimum(rng.exponential(24 + 2.2 * (age - 18)), 12 * (age - 16)))
    loan_amount = np.clip(np.round(income * rng.lognormal(-1.5, 0.55, rows), -2), 1000, 50_000)
    debt_to_income = np.round(np.clip(27 + 5 * strain + rng.normal(0, 9, rows), 0, 75), 1)
    utilisation = np.round(100 / (1 + np.exp(0.5 - 0.8 * strain - rng.normal(0, 1.1, rows))))
    enquiries = rng.poisson(np.exp(0.1 + 0.35 * strain))
    in_arrears = rng.random(rows) < 1 / (1 + np.exp(1.2 - 0.7 * strain))
    months_since_arrears = np.where(in_arrears, np.minimum(np.round(rng.exponential(24, rows)), 72), NEVER_IN_ARREARS)
    no_file = rng.random(rows) < np.where(age < 25, 0.16, 0.03)
    income_withheld = rng.random(rows) < 0.07
    owner = rng.random(rows) < np.clip((age - 18) / 45, 0.03, 0.8)
    housing = np.where(owner, choose({"Mortgage": 0.7, "Owner": 0.3}), choose({"Tenant": 0.8, "With family": 0.2}))
    purpose = choose(
        {"Car": 0.3, "Debt consolidation": 0.29, "Home improvement": 0.2, "Holiday": 0.09, "Education": 0.06}
        | {"Small business": 0.045, "Wedding": 0.007, "Medical": 0.005, "Boat": 0.003}
    )
    channel = np.where(rng.random(rows) < 0.35 + 0.2 * day / 730, "Online", choose({"Branch": 0.7, "Broker": 0.3}))
    term = rng.choice([12, 24, 36, 48, 60], rows, p=[0.08, 0.17, 0.35, 0.18, 0.22])

    bureau = 0.016 * (utilisation - 40) + 0.2 * (enquiries - 1) + in_arrears * 1.3 * np.exp(-months_since_arrears / 25)
    log_odds = (
        -2.95
        + np.where(no_file, 0.65, bureau)
        + 0.035 * np.maximum(debt_to_income - 25, 0)
        + 0.6 * np.exp(-(age - 18) / 10)
        - 0.45 * np.log(income / 36_000)
        - 0.2 * np.log1p(months_employed / 12)
        + 0.45 * income_withheld
        + 0.008 * (term - 36)
        + effect(housing, {"Owner": -0.5, "Mortgage": -0.3, "Tenant": 0.15})
        + effect(purpose, {"Small business": 0.7, "Debt consolidation": 0.3, "Home improvement": -0.2})
        + effect(channel, {"Broker": 0.4, "Online": 0.15})
    )
    risk = 1 / (1 + np.exp(-log_odds))
    chance = rng.random(rows)
    return pd.DataFrame(
        {
            "customer_id": [f"SIM{number:07d}" for number in rng.permutation(rows)],
            "opened": pd.Timestamp("2023-01-01") + pd.to_timedelta(day, unit="D"),
            "age": age.astype(int),
            "income": np.where(income_withheld, np.nan, income),
            "months_employed": np.where(rng.random(rows) < 0.04, np.nan, months_employed),
            "housing": housing,
            "region": choose({"North": 0.25, "South": 0.3, "East": 0.2, "West": 0.25}),
            "purpose": purpose,
            "channel": channel,
            "loan_amount": loan_amount,
            "term_months": term,
            "debt_to_income": debt_to_income,
            "credit_limit": np.round(income * rng.lognormal(-1.2, 0.2, rows), -2),
            "utilisation": np.where(no_file, NO_BUREAU_FILE, utilisation).astype(int),
            "enquiries": np.where(no_file, NO_BUREAU_FILE, enquiries),
            "months_since_arrears": np.where(no_file, NO_BUREAU_FILE, months_since_arrears).astype(int),
            "contact_hour": rng.integers(8, 20, rows),
            "marketing_segment": rng.choice(list("ABCDEFGHJK"), rows),
            "currency": "EUR",
            "old_score": np.round(500 - 15 * (log_odds + rng.normal(0, 0.9, rows))).astype(int),
            "status": np.select([chance < risk, chance < 1.2 * risk], ["Bad", "Indeterminate"], "Good"),
        }
    )


def simulated_sample(rows: int = 20_000, seed: int = 0) -> Sample:
    """`simulate_portfolio` with its roles and special codes declared.

    Args:
        rows: The number of applications, before the indeterminates are excluded.
        seed: The same seed gives the same sample.

    Examples:
        >>> sample = sk.simulated_sample(1000)
        >>> sample.target, sample.variables[:3]
        ('status', ['age', 'income', 'months_employed'])
    """
    return Sample(
        simulate_portfolio(rows, seed),
        target="status",
        bad="Bad",
        good="Good",
        id="customer_id",
        date="opened",
        ignore=["old_score"],
        special_codes={
            "utilisation": [NO_BUREAU_FILE],
            "enquiries": [NO_BUREAU_FILE],
            "months_since_arrears": [NEVER_IN_ARREARS, NO_BUREAU_FILE],
        },
    )
