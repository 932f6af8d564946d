#include "link.h"

enum { MAPPING_ATTEMPTS = 100 };

struct link_handles link_handles;

static void *map_at(void *address, size_t offset, size_t bytes)
{
    return MapViewOfFileEx(link_handles.memory, FILE_MAP_WRITE, 0, offset, bytes, address);
}

/* A view cannot replace a reservation, and another thread may take the free range first. So this tries again. */
bool link_map(struct os_link *link)
{
    for (int attempt = 0; attempt < MAPPING_ATTEMPTS; attempt++) {
        char *start = VirtualAlloc(NULL, link->bytes + link->ring_bytes, MEM_RESERVE, PAGE_NOACCESS);
        if (!start)
            break;
        VirtualFree(start, 0, MEM_RELEASE);
        if (!map_at(start, 0, link->bytes))
            continue;
        if (map_at(start + link->bytes, link->bytes - link->ring_bytes, link->ring_bytes)) {
            link->memory = start;
            return true;
        }
        UnmapViewOfFile(start);
    }
    return false;
}

void link_close_handles(void)
{
    const HANDLE handles[] = {link_handles.memory, link_handles.wakeup, link_handles.peer_wakeup, link_handles.peer,
                              link_handles.hang_up};
    for (size_t i = 0; i < ARRAYSIZE(handles); i++)
        if (handles[i])
            CloseHandle(handles[i]);
    link_handles = (struct link_handles){0};
}

void os_link_close(struct os_link *link)
{
    if (!link->memory)
        return;
    UnmapViewOfFile((char *)link->memory + link->bytes);
    UnmapViewOfFile(link->memory);
    link->memory = NULL;
    link_close_handles();
}

/* A library hangs up from DllMain, where it must not wait. So from now on the device counts as ended. */
void os_link_hang_up(struct os_link *link)
{
    link_handles.has_hung_up = true;
    if (link_handles.peer) {
        SetEvent(link_handles.hang_up);
    } else {
        CloseHandle(link_handles.peer_wakeup);
        link_handles.peer_wakeup = NULL;
    }
}

void os_link_wake(struct os_link *link)
{
    if (link_handles.peer)
        SetEvent(link_handles.peer_wakeup);
    else
        WriteFile(link_handles.peer_wakeup, "", 1, &(DWORD){0}, NULL);
}

static bool wait_for_event(int timeout_ms)
{
    const HANDLE handles[] = {link_handles.wakeup, link_handles.peer, link_handles.hang_up};
    DWORD result = WaitForMultipleObjects(ARRAYSIZE(handles), handles, FALSE, timeout_ms < 0 ? INFINITE : timeout_ms);
    return result == WAIT_OBJECT_0 || result == WAIT_TIMEOUT;
}

static bool wait_for_pipe(int timeout_ms)
{
    if (timeout_ms >= 0) /* Wine cannot read with a timeout, but a wait may always return early. */
        return true;
    char wakeups[64];
    DWORD count = 0;
    return ReadFile(link_handles.wakeup, wakeups, sizeof wakeups, &count, NULL) && count;
}

bool os_link_wait(struct os_link *link, int timeout_ms)
{
    if (link_handles.has_hung_up)
        return false;
    bool is_alive = link_handles.peer ? wait_for_event(timeout_ms) : wait_for_pipe(timeout_ms);
    if (!is_alive && link_handles.on_peer_end)
        link_handles.on_peer_end();
    return is_alive;
}

int64_t os_microseconds(void)
{
    LARGE_INTEGER now, rate;
    QueryPerformanceCounter(&now);
    QueryPerformanceFrequency(&rate);
    return now.QuadPart / rate.QuadPart * 1000000 + now.QuadPart % rate.QuadPart * 1000000 / rate.QuadPart;
}

void os_yield(void)
{
    SwitchToThread();
}
