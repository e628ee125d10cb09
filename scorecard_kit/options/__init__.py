"""Each option, declared once: for Python, the settings file, the command line and the pack."""
