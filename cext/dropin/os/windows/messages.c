#include "messages.h"

#include <stdlib.h>
#include <string.h>

#include "../os.h"
#include "text.h"

/* Returns false if the host has no standard error. */
static bool print(const char *text)
{
    HANDLE stream = GetStdHandle(STD_ERROR_HANDLE);
    DWORD count = MultiByteToWideChar(CP_UTF8, 0, text, strlen(text), NULL, 0), done;
    WCHAR *letters = GetConsoleMode(stream, &done) ? malloc(count * sizeof *letters) : NULL;
    if (!letters)
        return WriteFile(stream, text, strlen(text), &done, NULL);
    MultiByteToWideChar(CP_UTF8, 0, text, strlen(text), letters, count);
    bool is_printed = WriteConsoleW(stream, letters, count, &done, NULL);
    free(letters);
    return is_printed;
}

void os_print_error(const char *text)
{
    if (!print(text))
        OutputDebugStringA(text);
}

static bool is_console_program(void)
{
    const IMAGE_DOS_HEADER *program = (void *)GetModuleHandleW(NULL);
    const IMAGE_NT_HEADERS *headers = (void *)((char *)program + program->e_lfanew);
    return headers->OptionalHeader.Subsystem == IMAGE_SUBSYSTEM_WINDOWS_CUI;
}

/* rundll32 calls this, with the rest of its command line. */
void CALLBACK softglideShowMessageW(HWND window, HINSTANCE instance, WCHAR *text, int show)
{
    MessageBoxW(NULL, text, L"softglide", MB_ICONERROR | MB_SETFOREGROUND | MB_TOPMOST);
}

/* In a process of its own the box neither stops the game, nor vanishes when the game gives up and exits. */
static void show_box(const WCHAR *text)
{
    static struct text program, library, command;
    program.length = GetSystemDirectoryW(program.letters, MAX_PATH);
    text_add(&program, L"\\rundll32.exe");
    text_add_library_path(&library);
    text_add_argument(&command, program.letters);
    text_add_argument(&command, library.letters);
    text_add(&command, L",softglideShowMessage ");
    text_add(&command, text);

    STARTUPINFOW startup = {.cb = sizeof startup};
    PROCESS_INFORMATION process;
    if (CreateProcessW(program.letters, command.letters, NULL, NULL, FALSE, DETACHED_PROCESS, NULL, NULL, &startup,
                       &process)) {
        CloseHandle(process.hThread);
        CloseHandle(process.hProcess);
    }
}

void messages_report(const WCHAR *text)
{
    static char line[sizeof "glide: \n" + 3 * TEXT_CAPACITY] = "glide: ";
    WideCharToMultiByte(CP_UTF8, 0, text, -1, line + strlen("glide: "), 3 * TEXT_CAPACITY, NULL, NULL);
    bool is_printed = print(strcat(line, "\n"));
    /* A launcher may give a game a standard error that nobody reads. */
    bool is_watched = is_console_program() || GetEnvironmentVariableW(L"GLIDE_RUN_REGISTRY", NULL, 0);
    if (!(is_printed && is_watched))
        show_box(text);
}
