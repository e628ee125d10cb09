"""Results as named tables, and tables as a workbook. No statistics are computed here."""
