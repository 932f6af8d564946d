#include "text.h"

#include <stdlib.h>
#include <string.h>

extern IMAGE_DOS_HEADER __ImageBase;

static size_t room(const struct text *text)
{
    return TEXT_CAPACITY - 1 - text->length;
}

static void grow(struct text *text, size_t count)
{
    text->letters[text->length += count] = 0;
}

void text_clear(struct text *text)
{
    text->length = 0;
    grow(text, 0);
}

void text_add_part(struct text *text, const WCHAR *letters, size_t count)
{
    count = min(count, room(text));
    memcpy(text->letters + text->length, letters, count * sizeof *letters);
    grow(text, count);
}

void text_add(struct text *text, const WCHAR *letters)
{
    text_add_part(text, letters, wcslen(letters));
}

void text_add_bytes(struct text *text, const char *bytes, size_t count)
{
    if (count >= 2 && memcmp(bytes, "\xFF\xFE", 2) == 0) {
        text_add_part(text, (const WCHAR *)bytes + 1, count / 2 - 1);
        return;
    }
    if (count >= 3 && memcmp(bytes, "\xEF\xBB\xBF", 3) == 0)
        bytes += 3, count -= 3;
    UINT page = MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, bytes, count, NULL, 0) ? CP_UTF8 : CP_ACP;
    grow(text, MultiByteToWideChar(page, 0, bytes, min(count, room(text)), text->letters + text->length, room(text)));
}

void text_add_file(struct text *text, HANDLE file)
{
    static _Alignas(WCHAR) char bytes[TEXT_CAPACITY];
    DWORD size = GetFileSize(file, NULL), count = 0;
    OVERLAPPED start = {.Offset = size - min(size, sizeof bytes)};
    ReadFile(file, bytes, sizeof bytes, &count, &start);
    text_add_bytes(text, bytes, count);
}

/* Backslashes are doubled only before a quotation mark, and that includes the closing one. */
void text_add_argument(struct text *command, const WCHAR *argument)
{
    text_add(command, command->length ? L" \"" : L"\"");
    for (;; argument++) {
        size_t backslashes = wcsspn(argument, L"\\");
        text_add_part(command, argument, backslashes);
        if (argument[backslashes] == L'"' || !argument[backslashes])
            text_add_part(command, argument, backslashes);
        argument += backslashes;
        if (!*argument)
            break;
        if (*argument == L'"')
            text_add(command, L"\\");
        text_add_part(command, argument, 1);
    }
    text_add(command, L"\"");
}

void text_add_number(struct text *command, ULONG_PTR number)
{
    WCHAR digits[16];
    text_add_argument(command, _ultow(number, digits, 10));
}

void text_add_library_path(struct text *text)
{
    DWORD count = GetModuleFileNameW((HMODULE)&__ImageBase, text->letters + text->length, room(text));
    grow(text, count);
}

void text_keep_folder(struct text *path)
{
    const WCHAR *last = wcsrchr(path->letters, L'\\');
    path->length = last ? last - path->letters : 0;
    grow(path, 0);
}
