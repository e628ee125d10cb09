"""Each sheet of the pack as a function from results to blocks."""
