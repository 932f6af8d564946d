#!/bin/sh
# Starts the device for a library, with the Python that this package is installed for.
# A wheel cannot know that in advance, and PATH may be anything, so only the shell's built-in commands are used.

here=$(CDPATH='' cd -P -- "${0%/*}" && pwd) || exit
api=$1 version=$2

# This sets python_name and, after an in-place build, built_by.
. "$here/glide-device.conf"

try() {
    [ -f "$1" ] && [ -x "$1" ] && OPENBLAS_NUM_THREADS=1 exec "$1" -I "${here%/*}/_start.py" "$api" "$version"
}

try "$GLIDE_PYTHON"
try "$built_by"

# Look in each folder above the package for the glide command, whose first line names its Python, or for that Python.
folder=$here
while [ -n "$folder" ]; do
    folder=${folder%/*}
    [ -f "$folder/bin/glide" ] && read -r first_line <"$folder/bin/glide" &&
        case $first_line in '#!'*python*) try "${first_line#??}" ;; esac
    try "$folder/bin/$python_name"
    try "$folder/.venv/bin/$python_name"
    # Anyone may put a program in a shared folder such as /tmp, so the search stops short of one.
    [ -k "${folder%/*}/" ] && break
done

try "$(command -v "$python_name")"
echo "glide: found no $python_name for $here. Set GLIDE_PYTHON to the Python that softglide is installed for." >&2
exit 127
