"""Results as a Document: sections of text, tables and charts, free of any file format."""
