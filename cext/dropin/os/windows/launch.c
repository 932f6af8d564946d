/* Starting the device, and saying why if that fails. */

#include "launch.h"

#include <errno.h>
#include <string.h>

#include "messages.h"
#include "picture.h"
#include "window.h"

#ifdef _WIN64
#define TARGET_NAME "x86_64-windows"
#else
#define TARGET_NAME "i686-windows"
#endif

static struct launch launch;

void launch_add_python(const struct launch *launch, struct text *command)
{
    text_add_argument(command, launch->device.python.length ? launch->device.python.letters : L"python.exe");
    text_add(command, L" -E -P -X utf8"); /* Neither the game's variables nor its folder may supply modules. */
    if (launch->device.script.length)
        text_add_argument(command, launch->device.script.letters);
    else
        text_add(command, L" -m glide.dropin._start");
}

void launch_add_arguments(const struct launch *launch, const WCHAR *settings_file, struct text *command)
{
    text_add_argument(command, launch->api);
    text_add_argument(command, launch->version);
    text_add_argument(command, settings_file);
    text_add_number(command, launch->link_bytes);
}

static const struct text *device_path(void)
{
    return launch.device.python.length ? &launch.device.python : &launch.device.script;
}

const char *os_device_path(void)
{
    static char path[3 * TEXT_CAPACITY];
    WideCharToMultiByte(CP_UTF8, 0, device_path()->letters, -1, path, sizeof path, NULL, NULL);
    return *path ? path : "softglide was not found";
}

/* Adds the last line that the device wrote, which is the cause even if a traceback comes before it. */
static bool add_last_message(struct text *message)
{
    static struct text log;
    text_add_file(&log, launch.log);
    const WCHAR *last = NULL, *prefix = L"glide: ";
    for (const WCHAR *line = log.letters; *(line += wcsspn(line, L"\r\n")); line += wcscspn(line, L"\r\n"))
        if (*line != L'@') /* Such a line is for launch_linux.c. */
            last = line;
    if (!last)
        return false;
    bool is_ours = wcsncmp(last, prefix, wcslen(prefix)) == 0;
    last += is_ours ? wcslen(prefix) : 0;
    text_add(message, L"\n");
    text_add_part(message, last, wcscspn(last, L"\r\n"));
    return is_ours;
}

static void report_failed_start(bool is_found)
{
    static struct text message;
    text_add(&message, is_found ? L"The software card did not start from " : L"The software card was not found.");
    text_add(&message, is_found ? device_path()->letters : L"");
    if (!add_last_message(&message)) { /* The device's own messages say how to mend their cause. */
        text_add(&message, L"\nInstall softglide, and copy this DLL again from the folder that "
                           L"`glide libdir --target " TARGET_NAME "` prints. Or name softglide's Python in a line "
                           L"GLIDE_PYTHON=PATH of ");
        text_add(&message, launch.device.settings_file.letters);
    }
    messages_report(message.letters);
}

static void report_lost_device(void)
{
    static struct text message;
    text_add(&message, L"The software card's process has ended, so the game can draw nothing more.");
    add_last_message(&message);
    text_add(&message, L"\nA recording keeps its finished frames. Start the game again. If this repeats, start it with "
                       L"`glide run` in a terminal, which shows all of the card's messages.");
    messages_report(message.letters);
    window_forget_picture();
}

static void open_log(void)
{
    WCHAR folder[MAX_PATH + 1];
    if (GetTempPathW(ARRAYSIZE(folder), folder) && GetTempFileNameW(folder, L"sgl", 0, launch.log_path.letters))
        launch.log = CreateFileW(launch.log_path.letters, GENERIC_READ | FILE_APPEND_DATA,
                                 FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, NULL, OPEN_EXISTING,
                                 FILE_ATTRIBUTE_TEMPORARY | FILE_FLAG_DELETE_ON_CLOSE, NULL);
}

__attribute__((destructor)) static void close_log(void)
{
    if (launch.log)
        CloseHandle(launch.log);
    launch.log = NULL;
}

static bool start_and_map(struct os_link *link)
{
    open_log();
    launch.picture_event = CreateEventW(NULL, FALSE, FALSE, NULL);
    bool is_linux = device_path()->letters[0] == L'/';
    if (!(is_linux ? launch_on_linux(&launch) : launch_on_windows(&launch)))
        return false;
    struct picture *picture = MapViewOfFile(link_handles.memory, FILE_MAP_WRITE, 0, link->bytes, sizeof *picture);
    if (!picture)
        return false;
    window_take_picture(picture, launch.picture_event, !is_linux);
    return link_map(link);
}

int os_link_start_device(struct os_link *link, const char *first_argument, const char *second_argument)
{
    WCHAR api[16], version[16];
    MultiByteToWideChar(CP_UTF8, 0, first_argument, -1, api, ARRAYSIZE(api));
    MultiByteToWideChar(CP_UTF8, 0, second_argument, -1, version, ARRAYSIZE(version));
    launch.api = api;
    launch.version = version;
    launch.link_bytes = link->bytes;
    launch.all_bytes = link->bytes + sizeof(struct picture);

    bool is_found = settings_find_device(&launch.device);
    if (is_found && start_and_map(link)) {
        link_handles.on_peer_end = report_lost_device;
        return 0;
    }
    if (link_handles.hang_up)
        SetEvent(link_handles.hang_up);
    link_close_handles();
    report_failed_start(is_found);
    return ENODEV;
}
