"""The entry point of the frozen app."""

import os
import sys

from id3desk.cli import main

if sys.platform == "linux":
    # A browser or spreadsheet that the app starts must not inherit the bundle's library paths.
    # The dynamic loader has already read them, and Qt finds its plugins through a built-in qt.conf.
    for variable_name in "LD_LIBRARY_PATH", "QT_PLUGIN_PATH", "QML2_IMPORT_PATH":
        os.environ.pop(variable_name, None)
    if "LD_LIBRARY_PATH_ORIG" in os.environ:
        os.environ["LD_LIBRARY_PATH"] = os.environ.pop("LD_LIBRARY_PATH_ORIG")

sys.exit(main())
