import sys

from id3desk.cli import main

sys.exit(main())
