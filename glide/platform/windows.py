"""The Windows side of `base.System`."""

import ctypes
import errno
import hashlib
import io
import msvcrt
import os
import signal
import stat
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from ctypes.wintypes import BOOL, DWORD, HANDLE, LPCWSTR, LPVOID
from pathlib import Path

from glide.platform.base import System

assert sys.platform == "win32"  # This tells a type checker on another system to skip the rest.

_GENERIC_READ, _GENERIC_WRITE, _FILE_APPEND_DATA = 0x8000_0000, 0x4000_0000, 4
_SHARE_ALL = 7  # Others may read, write, rename and remove the file.
_CREATE_NEW, _CREATE_ALWAYS, _OPEN_EXISTING, _OPEN_ALWAYS = 1, 2, 3, 4
_LOCK_FAIL_IMMEDIATELY, _LOCK_EXCLUSIVE = 1, 2
_ERROR_LOCK_VIOLATION = 33

# A lock on Windows stops others from reading and writing its bytes. So it is put far beyond any content.
_FILE_LOCK_OFFSET = 1 << 62
_LOCK_RETRY_SECONDS = 0.02

# A virus scanner or an indexer opens each new file for a moment, and the file cannot be renamed meanwhile.
_RENAME_PAUSES_SECONDS = (0.01, 0.05, 0.2, 0.5)


class _Overlapped(ctypes.Structure):
    _fields_ = (("internal", LPVOID * 2), ("offset", ctypes.c_uint64), ("event", HANDLE))


_kernel32 = ctypes.WinDLL("kernel32", use_last_error=True)
_kernel32.CreateFileW.argtypes = LPCWSTR, DWORD, DWORD, LPVOID, DWORD, DWORD, HANDLE
_kernel32.CreateFileW.restype = ctypes.c_ssize_t
_kernel32.LockFileEx.argtypes = HANDLE, DWORD, DWORD, DWORD, DWORD, ctypes.POINTER(_Overlapped)
_kernel32.LockFileEx.restype = BOOL
_kernel32.UnlockFileEx.argtypes = HANDLE, DWORD, DWORD, DWORD, ctypes.POINTER(_Overlapped)


class Windows(System):
    stop_signals = (*System.stop_signals, signal.SIGBREAK)
    keyboard_signals = stop_signals  # No other process can send one, so all come from the console.

    def open_file(self, path: str | os.PathLike[str], flags: int) -> int:
        access = _GENERIC_READ  # A lock needs this.
        if flags & (os.O_WRONLY | os.O_RDWR):
            access |= _FILE_APPEND_DATA if flags & os.O_APPEND else _GENERIC_WRITE
        disposition = _OPEN_EXISTING
        if flags & os.O_CREAT:
            disposition = _CREATE_NEW if flags & os.O_EXCL else _CREATE_ALWAYS if flags & os.O_TRUNC else _OPEN_ALWAYS
        handle = _kernel32.CreateFileW(os.fspath(path), access, _SHARE_ALL, None, disposition, 0, None)
        if handle == -1:
            code = ctypes.get_last_error()
            raise OSError(None, ctypes.FormatError(code).rstrip("."), os.fspath(path), code)
        return msvcrt.open_osfhandle(handle, os.O_NOINHERIT)

    def replace(self, source: Path, target: Path) -> None:
        for pause in _RENAME_PAUSES_SECONDS:
            try:
                return super().replace(source, target)
            except PermissionError:
                _make_writable(target)
                time.sleep(pause)
        return super().replace(source, target)

    def remove(self, path: Path) -> None:
        _make_writable(path)
        super().remove(path)

    def try_lock(self, descriptor: int, *, shared: bool = False) -> bool:
        handle, place = msvcrt.get_osfhandle(descriptor), _Overlapped(offset=self._lock_offset(descriptor))
        _kernel32.UnlockFileEx(handle, 0, 1, 0, place)
        flags = _LOCK_FAIL_IMMEDIATELY | (0 if shared else _LOCK_EXCLUSIVE)
        # Any other failure means that this kind of file has no locks.
        return bool(_kernel32.LockFileEx(handle, flags, 0, 1, 0, place)) or (
            ctypes.get_last_error() != _ERROR_LOCK_VIOLATION
        )

    def lock(self, descriptor: int, *, shared: bool = False) -> None:
        while not self.try_lock(descriptor, shared=shared):  # Ctrl-C could not end a wait inside LockFileEx.
            time.sleep(_LOCK_RETRY_SECONDS)

    def open_folder(self, path: Path) -> int:
        """A folder cannot be locked. A byte of an empty file stands for it, and the descriptor points there."""
        name = os.fsencode(os.path.normcase(path.resolve(strict=True)))
        self._folder_locks().parent.mkdir(parents=True, exist_ok=True)
        descriptor = self.open_file(self._folder_locks(), os.O_RDONLY | os.O_CREAT)
        os.lseek(descriptor, int.from_bytes(hashlib.sha256(name).digest()[:5]), os.SEEK_SET)
        return descriptor

    def _folder_locks(self) -> Path:
        return self.cache_folder() / "softglide" / "folders.lock"

    def _lock_offset(self, descriptor: int) -> int:
        with suppress(FileNotFoundError):
            if os.path.samestat(os.fstat(descriptor), self._folder_locks().stat()):
                return os.lseek(descriptor, 0, os.SEEK_CUR)
        return _FILE_LOCK_OFFSET

    def after_fork_in_child(self, callback: Callable[[], object]) -> None:
        pass

    def watch_signals(self) -> Callable[[], int]:
        reader, writer = os.pipe()
        signal.set_wakeup_fd(writer, warn_on_full_buffer=False)
        return lambda: os.read(reader, 1)[0]

    def prepare_output(self) -> None:
        """Python writes files and pipes in the ANSI code page, which lacks most letters. A console needs no help."""
        for name in "stdout", "stderr":
            stream = getattr(sys, name)
            if stream is getattr(sys, f"__{name}__") and not stream.isatty():
                file = io.BufferedWriter(_Redirected(stream.fileno(), "w", closefd=False))
                text = io.TextIOWrapper(file, "utf-8", "backslashreplace", "\n", line_buffering=stream.line_buffering)
                setattr(sys, name, text)

    def cache_folder(self) -> Path:
        return Path(os.environ.get("LOCALAPPDATA") or Path.home() / "AppData/Local")

    def library_path_variable(self) -> str:
        return "PATH"


class _Redirected(io.FileIO):
    def write(self, data: bytes, /) -> int:  # type: ignore[override]
        try:
            return super().write(data)
        except OSError as error:
            if error.errno == errno.EINVAL:  # This is how the C library reports a pipe that has no reader.
                raise BrokenPipeError(errno.EPIPE, os.strerror(errno.EPIPE)) from error
            raise


def _make_writable(path: Path) -> None:
    with suppress(OSError):
        path.chmod(stat.S_IWRITE)
