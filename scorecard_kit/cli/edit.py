"""The edit command."""

import argparse

from scorecard_kit.editor.launch import edit_file


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "It runs until you press Done on the page, or Ctrl-C here."
    parser.add_argument("settings", metavar="TOML", help="The settings file, which the edits are saved in.")
    parser.add_argument("--no-browser", action="store_true", help="Only print the page's link.")


def run(arguments: argparse.Namespace) -> None:
    edit_file(arguments.settings, browser=not arguments.no_browser)
