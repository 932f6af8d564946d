"""What lib/glide-device runs. Python's -I leaves out a user's own packages and a checkout, where this may well be."""

import sys
from pathlib import Path

if __name__ == "__main__":
    root = str(Path(__file__).parents[2])
    if root not in sys.path:
        sys.path.insert(0, root)

    from glide.dropin.device import main

    main(int(sys.argv[1]))
