"""develop(): the public calls, chained."""
