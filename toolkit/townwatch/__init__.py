"""Rank neighbourhoods, watch for change and forecast crime, and say whether the posts helped."""

import lazy_loader

__version__ = "0.1.0"

# The public names are listed in __init__.pyi, and imported on first use so that `tw` starts quickly.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
