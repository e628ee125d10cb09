"""Credit scorecards, from a loan file to points and a model-development pack."""

from importlib.metadata import version

import lazy_loader

__version__ = version("scorecard-kit")

# The public names are in __init__.pyi. Each is imported on first use, so that scoring loads no modelling library.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
