#!/bin/sh
# Starts the device for a library, with the Python that this package is installed for.
# A wheel cannot know that in advance, and PATH may be anything, so only the shell's built-in commands are used.

here=$(CDPATH='' cd -P -- "${0%/*}" && pwd) || exit

# This sets python_name and, after an in-place build, built_by.
. "$here/glide-device.conf"

# The host's variables may be meant for another Python, or for other libraries. So the device takes those that
# `glide run` itself had. Without `glide run`, it takes the host's only if Python cannot start without them.
try() {
    python=$1
    shift
    [ -f "$python" ] && [ -x "$python" ] || return
    if [ -n "$GLIDE_PYTHON_PATH" ]; then
        libraries=$GLIDE_PYTHON_LIBRARY_PATH home=$GLIDE_PYTHON_HOME
        [ -n "$GLIDE_PYTHON_PRELOAD" ] && export LD_PRELOAD="$GLIDE_PYTHON_PRELOAD"
    elif [ -n "$GLIDE_HOST_LIBRARY_PATH$PYTHONHOME" ] && ! "$python" -I -S -c '' 2>/dev/null; then
        libraries=$GLIDE_HOST_LIBRARY_PATH home=$PYTHONHOME
    else
        libraries='' home=''
    fi
    [ -n "$libraries" ] && export LD_LIBRARY_PATH="$libraries"
    export OPENBLAS_NUM_THREADS=1
    [ -n "$home" ] && PYTHONHOME=$home PYTHONPATH='' exec "$python" -s -P "${here%/*}/_start.py" "$@"
    exec "$python" -I "${here%/*}/_start.py" "$@"
}

try "$GLIDE_PYTHON" "$@"
try "$built_by" "$@"

# Look in each folder above the package for the glide command, whose first line names its Python, or for that Python.
folder=$here
while [ -n "$folder" ]; do
    folder=${folder%/*}
    [ -f "$folder/bin/glide" ] && read -r first_line <"$folder/bin/glide" &&
        case $first_line in '#!'*python*) try "${first_line#??}" "$@" ;; esac
    try "$folder/bin/$python_name" "$@"
    try "$folder/.venv/bin/$python_name" "$@"
    # Anyone may put a program in a shared folder such as /tmp, so the search stops short of one.
    [ -k "${folder%/*}/" ] && break
done

try "$(command -v "$python_name")" "$@"
echo "glide: found no $python_name for $here. Set GLIDE_PYTHON to the Python that softglide is installed for." >&2
exit 127
