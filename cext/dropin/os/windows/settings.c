#include "settings.h"

#include <string.h>

/* `glide libdir` writes the settings of its own installation after the first line, in the DLLs that it gives out. */
static char installation[4096] __attribute__((used)) = "; The softglide that this DLL came from\n";

static bool is_named(const struct device_location *location)
{
    return location->python.length || location->script.length;
}

/* Takes the value of the last line that reads NAME=VALUE, without the spaces and quotation marks around it. */
static void read_value(const WCHAR *lines, const WCHAR *name, struct text *value)
{
    text_clear(value);
    for (const WCHAR *line = lines; *(line += wcsspn(line, L" \t\r\n")); line += wcscspn(line, L"\r\n")) {
        if (_wcsnicmp(line, name, wcslen(name)) != 0)
            continue;
        const WCHAR *start = line + wcslen(name);
        start += wcsspn(start, L" \t");
        if (*start++ != L'=')
            continue;
        start += wcsspn(start, L" \t\"");
        size_t count = wcscspn(start, L"\r\n");
        while (count && wcschr(L" \t\"", start[count - 1]))
            count--;
        text_clear(value);
        text_add_part(value, start, count);
    }
}

static bool read_lines(const struct text *lines, struct device_location *location)
{
    read_value(lines->letters, L"GLIDE_PYTHON", &location->python);
    read_value(lines->letters, L"GLIDE_DEVICE", &location->script);
    return is_named(location);
}

static void read_variable(const WCHAR *name, struct text *value)
{
    text_clear(value);
    if (GetEnvironmentVariableW(name, value->letters, TEXT_CAPACITY))
        value->length = wcslen(value->letters);
}

static bool find_in_environment(struct device_location *location)
{
    read_variable(L"GLIDE_PYTHON", &location->python);
    read_variable(L"GLIDE_DEVICE", &location->script);
    return is_named(location);
}

static bool find_in_settings_file(struct device_location *location)
{
    static struct text lines;
    HANDLE file = CreateFileW(location->settings_file.letters, GENERIC_READ, FILE_SHARE_READ | FILE_SHARE_WRITE, NULL,
                              OPEN_EXISTING, 0, NULL);
    if (file == INVALID_HANDLE_VALUE)
        return false;
    text_add_file(&lines, file);
    CloseHandle(file);
    return read_lines(&lines, location);
}

static bool find_in_library(struct device_location *location)
{
    static struct text lines;
    const char *volatile settings = installation; /* The compiler must not assume that it knows the text. */
    text_add_bytes(&lines, settings, strlen(settings));
    return read_lines(&lines, location);
}

static bool exists(const struct text *path)
{
    return GetFileAttributesW(path->letters) != INVALID_FILE_ATTRIBUTES;
}

/* pip puts glide.exe in a folder named Scripts. Python is there too in a virtual environment, and otherwise above. */
static bool find_beside_command(struct device_location *location)
{
    static struct text search_path;
    struct text *python = &location->python;
    read_variable(L"PATH", &search_path);
    text_clear(python);
    text_clear(&location->script);
    if (!search_path.length || !SearchPathW(search_path.letters, L"glide.exe", NULL, TEXT_CAPACITY, python->letters, 0))
        return false;
    for (int levels = 0; levels < 2; levels++) {
        text_keep_folder(python);
        text_add(python, L"\\python.exe");
        if (exists(python))
            return true;
        text_keep_folder(python);
    }
    return false;
}

bool settings_find_device(struct device_location *location)
{
    text_add_library_path(&location->settings_file);
    text_keep_folder(&location->settings_file);
    text_add(&location->settings_file, L"\\softglide.ini");

    return find_in_environment(location) || find_in_settings_file(location) || find_in_library(location) ||
           find_beside_command(location);
}
