"""monitor(): a saved card on new applicants."""
