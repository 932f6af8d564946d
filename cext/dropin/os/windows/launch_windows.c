/* Starting a device that is a Windows process. It inherits the link's handles, and no others. */

#include <stdlib.h>
#include <string.h>

#include "launch.h"

/* In the order of the arguments of glide/dropin/windows/native.py. */
enum { MEMORY, DEVICE_WAKEUP, HOST_WAKEUP, HOST, HANG_UP, PICTURE_EVENT, HOST_ERROR, LOG, HANDLE_COUNT };

static HANDLE inheritable(HANDLE handle)
{
    HANDLE copy = NULL, process = GetCurrentProcess();
    DuplicateHandle(process, handle, process, &copy, 0, TRUE, DUPLICATE_SAME_ACCESS);
    return copy;
}

/* A console's handle is useless to a process that has another console. */
static HANDLE redirected_standard_error(void)
{
    HANDLE stream = GetStdHandle(STD_ERROR_HANDLE);
    bool is_console = GetConsoleMode(stream, &(DWORD){0});
    return !is_console && GetFileType(stream) != FILE_TYPE_UNKNOWN ? stream : NULL;
}

/* Old games run in a compatibility mode, which children inherit through a variable, and in which Python fails. */
static WCHAR *device_environment(void)
{
    WCHAR *host = GetEnvironmentStringsW(), *end = host;
    while (end && *end)
        end += wcslen(end) + 1;
    static const WCHAR added[] = L"OPENBLAS_NUM_THREADS=1";
    WCHAR *environment = host ? calloc(end - host + ARRAYSIZE(added) + 1, sizeof *environment) : NULL;
    WCHAR *next = environment;
    for (WCHAR *entry = host; next && *entry; entry += wcslen(entry) + 1)
        if (_wcsnicmp(entry, L"__COMPAT_LAYER=", wcslen(L"__COMPAT_LAYER=")) != 0)
            next += wcslen(wcscpy(next, entry)) + 1;
    if (next)
        wcscpy(next, added);
    FreeEnvironmentStringsW(host);
    return environment;
}

static HANDLE create_process(WCHAR *command, const HANDLE *handles)
{
    HANDLE inherited[HANDLE_COUNT];
    size_t count = 0;
    for (int i = 0; i < HANDLE_COUNT; i++)
        if (handles[i])
            inherited[count++] = handles[i];

    ULONG_PTR attributes[32];
    STARTUPINFOEXW startup = {
        .StartupInfo = {.cb = sizeof startup, .dwFlags = STARTF_USESTDHANDLES, .hStdOutput = handles[LOG],
                        .hStdError = handles[LOG]},
        .lpAttributeList = (void *)attributes,
    };
    if (!InitializeProcThreadAttributeList(startup.lpAttributeList, 1, 0, &(SIZE_T){sizeof attributes}))
        return NULL;
    UpdateProcThreadAttribute(startup.lpAttributeList, 0, PROC_THREAD_ATTRIBUTE_HANDLE_LIST, inherited,
                              count * sizeof *inherited, NULL, NULL);

    /* With a hidden console of its own the device outlives a Ctrl-C, and so finishes the recording. */
    DWORD flags = CREATE_NO_WINDOW | CREATE_NEW_PROCESS_GROUP;
    flags |= CREATE_UNICODE_ENVIRONMENT | EXTENDED_STARTUPINFO_PRESENT;
    WCHAR *environment = device_environment();
    PROCESS_INFORMATION process = {0};
    if (CreateProcessW(NULL, command, NULL, NULL, TRUE, flags, environment, NULL, &startup.StartupInfo, &process))
        CloseHandle(process.hThread);
    free(environment);
    DeleteProcThreadAttributeList(startup.lpAttributeList);
    return process.hProcess;
}

bool launch_on_windows(struct launch *launch)
{
    link_handles.memory = CreateFileMappingW(INVALID_HANDLE_VALUE, NULL, PAGE_READWRITE, 0, launch->all_bytes, NULL);
    link_handles.wakeup = CreateEventW(NULL, FALSE, FALSE, NULL);
    link_handles.peer_wakeup = CreateEventW(NULL, FALSE, FALSE, NULL);
    link_handles.hang_up = CreateEventW(NULL, TRUE, FALSE, NULL);
    if (!link_handles.memory)
        return false;
    const HANDLE handles[HANDLE_COUNT] = {
        [MEMORY] = inheritable(link_handles.memory),
        [DEVICE_WAKEUP] = inheritable(link_handles.peer_wakeup),
        [HOST_WAKEUP] = inheritable(link_handles.wakeup),
        [HOST] = inheritable(GetCurrentProcess()),
        [HANG_UP] = inheritable(link_handles.hang_up),
        [PICTURE_EVENT] = inheritable(launch->picture_event),
        [HOST_ERROR] = inheritable(redirected_standard_error()),
        [LOG] = launch->log == INVALID_HANDLE_VALUE ? NULL : inheritable(launch->log),
    };

    static struct text command;
    launch_add_python(launch, &command);
    launch_add_arguments(launch, launch->device.settings_file.letters, &command);
    for (int i = 0; i < LOG; i++)
        text_add_number(&command, (ULONG_PTR)handles[i]);
    link_handles.peer = create_process(command.letters, handles);
    for (int i = 0; i < HANDLE_COUNT; i++)
        if (handles[i])
            CloseHandle(handles[i]);
    if (!link_handles.peer)
        return false;

    const HANDLE ready_or_ended[] = {link_handles.wakeup, link_handles.peer};
    DWORD result = WaitForMultipleObjects(2, ready_or_ended, FALSE, START_TIMEOUT_MS);
    if (result == WAIT_TIMEOUT)
        TerminateProcess(link_handles.peer, 1);
    return result == WAIT_OBJECT_0;
}
