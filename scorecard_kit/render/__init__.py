"""A Document as a workbook or as figures."""
