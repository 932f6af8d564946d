/* The small parts of os.h on Windows: the mutex, memory and files. */

#include <errno.h>
#include <string.h>
#include <windows.h>

#include "../os.h"

void os_on_load(void (*before_fork)(void), void (*in_parent)(void), void (*in_child)(void)) {}

static SRWLOCK mutex = SRWLOCK_INIT;
static _Atomic DWORD mutex_owner;

int os_mutex_lock(void)
{
    DWORD thread = GetCurrentThreadId();
    if (mutex_owner == thread)
        return EDEADLK;
    AcquireSRWLockExclusive(&mutex);
    __atomic_store_n(&mutex_owner, thread, __ATOMIC_RELAXED);
    return 0;
}

/* Only DllMain calls this, and must not wait. At exit, a thread that had the mutex has been killed anyway. */
int os_mutex_lock_within(int seconds)
{
    if (!TryAcquireSRWLockExclusive(&mutex))
        return EBUSY;
    mutex_owner = GetCurrentThreadId();
    return 0;
}

void os_mutex_unlock(void)
{
    __atomic_store_n(&mutex_owner, 0, __ATOMIC_RELAXED);
    ReleaseSRWLockExclusive(&mutex);
}

void os_mutex_reset(void) {}

void *os_allocate_pages(size_t bytes)
{
    return VirtualAlloc(NULL, bytes, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE);
}

void os_free_pages(void *memory, size_t bytes)
{
    VirtualFree(memory, 0, MEM_RELEASE);
}

void os_expect_writes(void *memory, size_t bytes) {}

/* GetWriteWatch could tell, but under Wine it rests on page faults, with which the frame-buffer cases fail. */
bool os_find_written(void *memory, size_t bytes, bool *is_written, bool forget)
{
    return false;
}

size_t os_read_file(const char *path, void *buffer, size_t capacity)
{
    HANDLE file = CreateFileA(path, GENERIC_READ, FILE_SHARE_READ | FILE_SHARE_WRITE, NULL, OPEN_EXISTING, 0, NULL);
    if (file == INVALID_HANDLE_VALUE)
        return 0;
    DWORD bytes = 0;
    ReadFile(file, buffer, capacity, &bytes, NULL);
    CloseHandle(file);
    return bytes;
}

/* A game has a C library of its own, so this one's copy of the environment may be out of date. */
char *os_environment_variable(const char *name)
{
    static struct value {
        struct value *next;
        char text[];
    } *values; /* The host may keep any pointer that it was given. */
    static SRWLOCK lock = SRWLOCK_INIT;

    DWORD size = GetEnvironmentVariableA(name, NULL, 0);
    struct value *fresh = size ? calloc(1, sizeof *fresh + size) : NULL, *found;
    if (!fresh)
        return NULL;
    GetEnvironmentVariableA(name, fresh->text, size);
    AcquireSRWLockExclusive(&lock);
    for (found = values; found && strcmp(found->text, fresh->text) != 0;)
        found = found->next;
    if (found) {
        free(fresh);
    } else {
        fresh->next = values;
        found = values = fresh;
    }
    ReleaseSRWLockExclusive(&lock);
    return found->text;
}
