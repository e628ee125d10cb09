"""A Document as a workbook, and what is read back from a workbook that we wrote."""
