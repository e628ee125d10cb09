"""A Document as a workbook, as a Word document or as figures."""
