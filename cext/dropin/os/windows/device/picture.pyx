# module: glide.dropin.windows._picture
"""The device's side of the memory that picture.h describes."""

from libc.stdint cimport uint32_t, uint8_t
from libc.string cimport memcpy, strncpy

cdef extern from "dropin/os/windows/picture.h" nogil:
    enum:
        MAX_SCREEN_SIDE, PICTURE_NOTE_BYTES
        MAY_OPEN_WINDOW, STARTS_FULLSCREEN, STARTS_SMOOTH, IS_WANTED, RECORD_PRESSED, SCREENSHOT_PRESSED

    ctypedef uint32_t atomic_uint
    uint32_t atomic_load(atomic_uint*)
    uint32_t atomic_exchange(atomic_uint*, uint32_t)
    uint32_t atomic_fetch_add(atomic_uint*, uint32_t)

    struct picture:
        atomic_uint has_window, shortcuts, options, changes
        uint32_t width, height, note_count
        char* note
        uint8_t* rgb

PICTURE_BYTES = sizeof(picture)


cdef class SharedPicture:
    cdef uint8_t[::1] memory
    cdef picture* shared

    def __init__(self, uint8_t[::1] memory not None):
        if <size_t>memory.shape[0] < sizeof(picture):
            raise ValueError("the memory is too small for a picture")
        self.memory = memory
        self.shared = <picture*>&memory[0]

    @property
    def has_window(self):
        return atomic_load(&self.shared.has_window) != 0

    def offer(self, *, bint may_open_window, bint fullscreen, bint smooth):
        cdef uint32_t options = may_open_window * MAY_OPEN_WINDOW | fullscreen * STARTS_FULLSCREEN
        atomic_exchange(&self.shared.options, options | smooth * STARTS_SMOOTH | IS_WANTED)

    def take_shortcuts(self):
        cdef uint32_t pressed = atomic_exchange(&self.shared.shortcuts, 0)
        return pressed & RECORD_PRESSED != 0, pressed & SCREENSHOT_PRESSED != 0

    def show(self, const uint8_t[:, :, ::1] rgb not None):
        if rgb.shape[0] > MAX_SCREEN_SIDE or rgb.shape[1] > MAX_SCREEN_SIDE or rgb.shape[2] != 3:
            raise ValueError("no screen has this shape")
        atomic_fetch_add(&self.shared.changes, 1)
        self.shared.height, self.shared.width = rgb.shape[0], rgb.shape[1]
        memcpy(self.shared.rgb, &rgb[0, 0, 0], 3 * rgb.shape[0] * rgb.shape[1])
        atomic_fetch_add(&self.shared.changes, 1)

    def hide(self):
        atomic_fetch_add(&self.shared.changes, 1)
        self.shared.height = self.shared.width = 0
        atomic_fetch_add(&self.shared.changes, 1)

    def say(self, bytes note not None):
        atomic_fetch_add(&self.shared.changes, 1)
        strncpy(self.shared.note, note, PICTURE_NOTE_BYTES - 1)
        self.shared.note_count += 1
        atomic_fetch_add(&self.shared.changes, 1)
