"""From a sample to bins: fine classes, trend, solvers, overrides and cross-fitting."""

from typing import TYPE_CHECKING

import lazy_loader

if not TYPE_CHECKING:
    __getattr__ = lazy_loader.attach(__name__, submodules=["bin_edits"])[0]  # for sk.bin_edits
