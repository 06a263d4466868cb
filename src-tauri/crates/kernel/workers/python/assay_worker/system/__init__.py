"""Platform-specific code. Each platform's module defines the same names."""

import sys

if sys.platform == "win32":
    from . import windows as native
else:
    from . import unix as native

__all__ = ["native"]
