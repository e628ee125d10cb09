"""A Document as a Word document."""
