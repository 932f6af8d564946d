/* Starting a device that is a Linux process, from a program under Wine.
 *
 * Wine can start a Linux program and open any Linux file, but shares no handle with the program. So the device makes a
 * memfd and two pipes, and writes "@ready PID" in the log. We open them through /proc, which only this user may do. */

#include <stdlib.h>
#include <string.h>

#include "launch.h"

enum { POLL_MS = 5 };

/* The device's descriptors, as in glide/dropin/windows/wine.py. */
#define DEVICE_WAKEUP L"3"
#define MEMORY L"4"
#define HOST_WAKEUP L"5"

/* The device gets the log as its standard error, and the real one as descriptor 9. */
static const WCHAR SHELL_PROGRAM[] = L"exec </dev/null >/dev/null 9>&2 2>>\"$0\"; "
                                     L"export GLIDE_HOST_LIBRARY_PATH=\"$LD_LIBRARY_PATH\" OPENBLAS_NUM_THREADS=1; "
                                     L"unset LD_PRELOAD LD_LIBRARY_PATH; "
                                     L"env \"$@\"; printf '\\n@ended\\n' >&2";

/* Gives an empty path outside Wine. */
static const WCHAR *linux_path(const struct text *windows_path, struct text *result)
{
    char *(CDECL * convert)(const WCHAR *) =
        (void *)GetProcAddress(GetModuleHandleW(L"kernel32.dll"), "wine_get_unix_file_name");
    char *path = convert ? convert(windows_path->letters) : NULL;
    if (path) {
        text_add_bytes(result, path, strlen(path));
        HeapFree(GetProcessHeap(), 0, path);
    }
    return result->letters;
}

/* Some versions of Wine give a Linux program only the variables that Wine itself was started with. */
static void add_variables(struct text *command)
{
    WCHAR *environment = GetEnvironmentStringsW();
    for (WCHAR *entry = environment; entry && *entry; entry += wcslen(entry) + 1)
        if (!wcsncmp(entry, L"GLIDE_", 6) || !wcsncmp(entry, L"FX_GLIDE_", 9) || !wcsncmp(entry, L"SST", 3))
            text_add_argument(command, entry);
    FreeEnvironmentStringsW(environment);
}

static bool create_process(const struct launch *launch)
{
    static struct text command, log, settings_file, python;
    if (!*linux_path(&launch->log_path, &log))
        return false;
    text_add(&command, L"sh -c");
    text_add_argument(&command, SHELL_PROGRAM);
    text_add_argument(&command, log.letters);
    add_variables(&command);
    if (launch->device.script.length) {
        text_add(&python, L"GLIDE_PYTHON=");
        text_add(&python, launch->device.python.letters);
        text_add_argument(&command, python.letters);
        text_add(&command, L" /bin/sh");
        text_add_argument(&command, launch->device.script.letters);
    } else {
        launch_add_python(launch, &command);
    }
    launch_add_arguments(launch, linux_path(&launch->device.settings_file, &settings_file), &command);

    STARTUPINFOW startup = {.cb = sizeof startup};
    PROCESS_INFORMATION process; /* Wine puts no handles here. */
    return CreateProcessW(L"\\\\?\\unix\\bin\\sh", command.letters, NULL, NULL, FALSE, 0, NULL, NULL, &startup, &process);
}

/* Returns the device's process ID, or 0. */
static DWORD await_device(HANDLE log_file)
{
    static struct text log;
    for (DWORD start = GetTickCount(); GetTickCount() - start < START_TIMEOUT_MS; Sleep(POLL_MS)) {
        text_clear(&log);
        text_add_file(&log, log_file);
        const WCHAR *ready = wcsstr(log.letters, L"@ready ");
        if (ready && wcschr(ready, L'\n'))
            return wcstoul(ready + wcslen(L"@ready "), NULL, 10);
        if (wcsstr(log.letters, L"@ended"))
            break;
    }
    return 0;
}

static HANDLE open_descriptor(DWORD process, const WCHAR *descriptor, DWORD access)
{
    WCHAR path[64];
    wsprintfW(path, L"\\\\?\\unix\\proc\\%lu\\fd\\%s", process, descriptor);
    HANDLE file = CreateFileW(path, access, FILE_SHARE_READ | FILE_SHARE_WRITE, NULL, OPEN_EXISTING, 0, NULL);
    return file == INVALID_HANDLE_VALUE ? NULL : file;
}

bool launch_on_linux(struct launch *launch)
{
    DWORD device = create_process(launch) ? await_device(launch->log) : 0;
    HANDLE memory = device ? open_descriptor(device, MEMORY, GENERIC_READ | GENERIC_WRITE) : NULL;
    if (!memory)
        return false;
    link_handles.memory = CreateFileMappingW(memory, NULL, PAGE_READWRITE, 0, launch->all_bytes, NULL);
    CloseHandle(memory);
    /* Opened anew through /proc, either end of a pipe can be read or written. */
    link_handles.wakeup = open_descriptor(device, HOST_WAKEUP, GENERIC_READ);
    link_handles.peer_wakeup = open_descriptor(device, DEVICE_WAKEUP, GENERIC_WRITE);
    /* This first wake-up tells the device that it may let go of our ends. */
    return link_handles.memory && link_handles.wakeup && WriteFile(link_handles.peer_wakeup, "", 1, &(DWORD){0}, NULL);
}
