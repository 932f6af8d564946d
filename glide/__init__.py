"""The Glide 2 and 3 APIs on a software Voodoo Graphics card."""

import lazy_loader

# The public names are those of __init__.pyi. Each is imported when it is first used, so the command line starts fast.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
