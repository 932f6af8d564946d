/* All that the libraries and the device's channel ask of the operating system. A file or folder beside this one
 * implements it for each system. Other files use only ISO C.
 *
 * Nothing here starts a thread, installs a signal handler or changes errno. Only a DLL's window has a thread. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#pragma GCC visibility push(hidden)

/* The connection between a host and its device */

/* The shared memory has `bytes` bytes. Its last `ring_bytes` are mapped a second time straight after it, so that the
 * end of the ring never splits a record. Both numbers are multiples of OS_LARGEST_PAGE. */
struct os_link {
    size_t bytes, ring_bytes;
    void *memory;    /* It is null while the link is closed. */
    intptr_t wakeup; /* This handle carries wake-ups, and shows when the other side has ended. */
    bool has_pipes;  /* A host under Wine has no socket to share with its Linux device. */
};

enum { OS_LARGEST_PAGE = 64 << 10 };

/* For a host: makes zeroed memory that only this user can read, and starts a device with two arguments.
 * The host gets no child process, no signal and no shared streams from it. Returns 0 or an errno value. */
int os_link_start_device(struct os_link *link, const char *first_argument, const char *second_argument);
/* For a device: opens the link that it was started with. Returns 0 or an errno value. */
int os_link_join_host(struct os_link *link);
/* Releases this process's end. The other side notices once no forked copy is left. */
void os_link_close(struct os_link *link);
/* Makes the other side see an end, while this side can still wait for it. */
void os_link_hang_up(struct os_link *link);

void os_link_wake(struct os_link *link);
/* Waits for a wake-up, but may return sooner. A timeout of -1 means none. Returns false if the other side has ended. */
bool os_link_wait(struct os_link *link, int timeout_ms);

/* The script that starts a device. It is GLIDE_DEVICE, or else the one beside this library. */
const char *os_device_path(void);

/* The process */

/* Call this once, when the library is loaded. On a system with fork, the three functions are called around each. */
void os_on_load(void (*before_fork)(void), void (*in_parent)(void), void (*in_child)(void));

/* The library's one mutex. Locking gives 0 on success. It fails, and does not deadlock, if this thread has the mutex
 * already, as when a signal handler makes a call in the middle of another. */
int os_mutex_lock(void);
int os_mutex_lock_within(int seconds);
void os_mutex_unlock(void);
/* For a forked child, which must start with an unlocked mutex. */
void os_mutex_reset(void);

int64_t os_microseconds(void);
void os_yield(void);

/* Memory and files */

/* Gives zeroed memory whose pages take no room until they are written, or null. */
void *os_allocate_pages(size_t bytes);
void os_free_pages(void *memory, size_t bytes);

enum { OS_WATCHED_BYTES = 4096 };

/* Sets the flag of each block of OS_WATCHED_BYTES that may have been written since the last call with `forget`.
 * The range is in memory from os_allocate_pages, and is made of whole OS_LARGEST_PAGEs. Returns false if the system
 * cannot tell. */
bool os_find_written(void *memory, size_t bytes, bool *is_written, bool forget);
/* Says that most of such a range is about to be written, which may then be quicker. It may do nothing. */
void os_expect_writes(void *memory, size_t bytes);

/* Reads up to `capacity` bytes from the start of a file. Returns how many it read, which is 0 on failure. */
size_t os_read_file(const char *path, void *buffer, size_t capacity);
/* Writes to standard error, without the host's buffers. */
void os_print_error(const char *text);
char *os_environment_variable(const char *name);

#pragma GCC visibility pop
