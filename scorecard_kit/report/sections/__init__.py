"""The sections of every report. Each is a function that `section` declares."""
