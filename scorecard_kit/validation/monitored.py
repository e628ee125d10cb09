"""Which card was monitored, on which rows, and when."""

import datetime
from dataclasses import dataclass


@dataclass(frozen=True)
class Monitored:
    """What tells one monitoring run from another.

    Attributes:
        checksum, variables: The card's.
        dates: The first and the last day of the rows; nothing where they have no dates.
        fingerprint: A digest of the rows' bins, dates and weights, in any order. Outcomes are not in it.
        card_file, data_file: Names without folders; blank where they are not known.
    """

    checksum: str
    variables: tuple[str, ...]
    dates: tuple[str, ...]
    fingerprint: str
    run_on: datetime.date
    card_file: str = ""
    data_file: str = ""
