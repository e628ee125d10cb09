"""How a card, or any other score, performs on a sample."""
