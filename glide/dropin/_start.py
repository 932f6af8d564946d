"""The script that lib/glide-device runs. Python has started in isolation, so this first completes its path."""

import json
import os
import site
import sys
from pathlib import Path


def _complete_path() -> None:
    if path_of_glide_run := os.environ.get("GLIDE_PYTHON_PATH"):
        sys.path[:] = json.loads(path_of_glide_run)
    else:
        # These come last, since they may be meant for a host that has a Python of its own.
        sys.path += filter(os.path.isabs, os.environ.get("PYTHONPATH", "").split(os.pathsep))
        sys.path.append(site.getusersitepackages())
    root = str(Path(__file__).parents[2])
    if root not in sys.path:
        sys.path.insert(0, root)


if __name__ == "__main__":
    _complete_path()

    if sys.argv[3:]:  # Only a DLL gives more than the two versions.
        from glide.dropin.windows import start

        start.main(sys.argv[1:])
    else:
        from glide.dropin import device

        device.main(int(sys.argv[1]), "".join(sys.argv[2:3]))  # The first libraries gave no version.
