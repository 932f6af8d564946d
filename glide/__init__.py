"""The Glide 2 and 3 APIs on a software 3dfx card.

PYTEST_DONT_REWRITE: pytest would otherwise warn of this package if it was imported first.
"""

from importlib.machinery import PathFinder

import lazy_loader

if not PathFinder.find_spec("_core", [f"{__path__[0]}/driver"]):
    raise ImportError(
        f"{__path__[0]} has softglide's sources, but not their native parts. "
        "Run `pip install -e .` in that clone, or leave its folder to use an installed copy."
    )

# The public names are those of __init__.pyi. Each is imported when it is first used, so the command line starts fast.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
