"""How a card performs on a sample."""
