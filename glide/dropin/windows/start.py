"""Starting the device of a DLL."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path

from glide.dropin import device
from glide.dropin._channel import LIBRARY_VERSION
from glide.dropin.device_registry import DeviceStatus
from glide.dropin.settings import Settings
from glide.dropin.windows._picture import PICTURE_BYTES, SharedPicture
from glide.dropin.windows.host import Host
from glide.dropin.windows.settings_file import apply_settings
from glide.dropin.windows.window import HostWindow
from glide.errors import GlideError, UsageError


def main(arguments: Sequence[str]) -> None:
    """The arguments are those of `launch_add_arguments` in cext/dropin/os/windows/launch.c, and then any handles."""
    api, version = arguments[:2]
    try:
        if version != LIBRARY_VERSION:
            raise UsageError("the DLL is from another version of softglide. Copy it again from `glide libdir`.")
        settings_file, link_bytes, *handles = arguments[2:]
        host = _host(handles)
        apply_settings(Path(settings_file), os.environ, host.own_path)
        Settings.from_environment(os.environ)  # Until the host is connected, it shows the user what is wrong.
        host.connect()
    except (GlideError, OSError) as error:
        DeviceStatus().note_failure()
        sys.exit(f"glide: {error}")

    def open_window(settings: Settings) -> HostWindow | None:
        if settings.window is False:
            return None
        return HostWindow(SharedPicture(host.map(int(link_bytes), PICTURE_BYTES)), settings, host.announce_picture)

    device.main(int(api), version, open_window)


def _host(handles: Sequence[str]) -> Host:
    if sys.platform == "win32":
        from glide.dropin.windows.native import NativeHost

        return NativeHost(handles)
    from glide.dropin.windows.wine import WineHost

    return WineHost()
