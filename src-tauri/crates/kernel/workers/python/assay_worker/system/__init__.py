"""The platform's own code, under the same names."""

import sys

if sys.platform == "win32":
    from . import windows as native
else:
    from . import unix as native

__all__ = ["native"]
