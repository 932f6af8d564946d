/* Building paths, messages and command lines in UTF-16. */
#pragma once

#include <stdbool.h>
#include <windows.h>

enum { TEXT_CAPACITY = 8192 };

/* What does not fit is cut off. One of these is too large for the stack of a host's thread. */
struct text {
    size_t length;
    WCHAR letters[TEXT_CAPACITY];
};

void text_clear(struct text *text);
void text_add(struct text *text, const WCHAR *letters);
void text_add_part(struct text *text, const WCHAR *letters, size_t count);
/* Decodes UTF-16 with its mark, UTF-8, or else the ANSI code page: the three ways in which Notepad saves. */
void text_add_bytes(struct text *text, const char *bytes, size_t count);
/* Adds all that an open file holds, or the end of it if that is too much. */
void text_add_file(struct text *text, HANDLE file);
/* Adds a space and one argument, quoted so that it reaches the program unchanged. */
void text_add_argument(struct text *command, const WCHAR *argument);
void text_add_number(struct text *command, ULONG_PTR number);
/* Adds this DLL's path. */
void text_add_library_path(struct text *text);
/* Removes the last backslash and what follows it. */
void text_keep_folder(struct text *path);
