"""The script that lib/glide-device runs. It adds its own package to the path, since Python's -I may leave that out."""

import sys
from pathlib import Path

if __name__ == "__main__":
    root = str(Path(__file__).parents[2])
    if root not in sys.path:
        sys.path.insert(0, root)

    from glide.dropin.device import main

    main(int(sys.argv[1]), sys.argv[2])
