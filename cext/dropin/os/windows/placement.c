#include "placement.h"

#include <string.h>

#define OWN_CLASS L"softglide"
#define DIALOG_CLASS L"#32770"

/* A game for a card with a cable never showed its window, so that may have any size. */
enum { SMALLEST_WIDTH = 320, SMALLEST_HEIGHT = 200 };

static bool is_shown_by_game(HWND window)
{
    DWORD process = 0;
    GetWindowThreadProcessId(window, &process);
    /* A console's window claims to belong to the program that runs in it. */
    return process == GetCurrentProcessId() && IsWindowVisible(window) && window != GetConsoleWindow();
}

static LONG area(HWND window)
{
    RECT client = {0};
    GetClientRect(window, &client);
    return client.right * client.bottom;
}

static BOOL CALLBACK keep_largest(HWND window, LPARAM result)
{
    HWND *largest = (HWND *)result;
    WCHAR class[16];
    if (is_shown_by_game(window) && GetClassNameW(window, class, ARRAYSIZE(class)) && wcscmp(class, OWN_CLASS) != 0 &&
        wcscmp(class, DIALOG_CLASS) != 0 && (!*largest || area(window) > area(*largest)))
        *largest = window;
    return TRUE;
}

HWND placement_find_game_window(HWND named)
{
    if (named && is_shown_by_game(named))
        return named;
    HWND largest = NULL;
    EnumWindows(keep_largest, (LPARAM)&largest);
    return largest;
}

HWND placement_open_window(int width, int height)
{
    WNDCLASSW class = {
        .lpfnWndProc = DefWindowProcW,
        .hInstance = GetModuleHandleW(NULL),
        .hCursor = LoadCursor(NULL, IDC_ARROW),
        .lpszClassName = OWN_CLASS,
    };
    RegisterClassW(&class);
    RECT frame = {0, 0, width, height};
    AdjustWindowRect(&frame, WS_OVERLAPPEDWINDOW, FALSE);
    HWND window = CreateWindowW(OWN_CLASS, L"softglide", WS_OVERLAPPEDWINDOW, CW_USEDEFAULT, CW_USEDEFAULT,
                                frame.right - frame.left, frame.bottom - frame.top, NULL, NULL, class.hInstance, NULL);
    ShowWindow(window, SW_SHOWNOACTIVATE);
    return window;
}

static bool is_own_thread(HWND window)
{
    return GetWindowThreadProcessId(window, NULL) == GetCurrentThreadId();
}

static void move(HWND window, RECT place, UINT flags)
{
    flags |= SWP_NOZORDER | SWP_NOACTIVATE | SWP_FRAMECHANGED | (is_own_thread(window) ? 0 : SWP_ASYNCWINDOWPOS);
    SetWindowPos(window, NULL, place.left, place.top, place.right - place.left, place.bottom - place.top, flags);
}

static RECT with_frame(HWND window, RECT client)
{
    AdjustWindowRectEx(&client, GetWindowLongW(window, GWL_STYLE), GetMenu(window) != NULL,
                       GetWindowLongW(window, GWL_EXSTYLE));
    return client;
}

static void enter_fullscreen(struct placement *placement)
{
    HWND window = placement->window;
    MONITORINFO monitor = {.cbSize = sizeof monitor};
    GetMonitorInfoW(MonitorFromWindow(window, MONITOR_DEFAULTTONEAREST), &monitor);
    GetWindowRect(window, &placement->place);
    placement->style = GetWindowLongW(window, GWL_STYLE);
    if (is_own_thread(window))
        SetWindowLongW(window, GWL_STYLE, placement->style & ~(WS_CAPTION | WS_THICKFRAME));
    move(window, with_frame(window, monitor.rcMonitor), 0);
}

static void leave_fullscreen(const struct placement *placement)
{
    HWND window = placement->window;
    LONG frame = placement->style & (WS_CAPTION | WS_THICKFRAME);
    if (is_own_thread(window))
        SetWindowLongW(window, GWL_STYLE, GetWindowLongW(window, GWL_STYLE) | frame);
    move(window, placement->place, 0);
}

void placement_apply(struct placement *placement, HWND window, int width, int height, bool is_fullscreen)
{
    if (window == placement->window && is_fullscreen == placement->is_fullscreen)
        return;
    RECT client;
    if (!GetClientRect(window, &client) || IsIconic(window) || GetWindowLongW(window, GWL_STYLE) & WS_CHILD)
        return;
    /* Record each step first, since the game's window procedure may draw, and so come here again. */
    if (window != placement->window) {
        *placement = (struct placement){.window = window};
        if (client.right < SMALLEST_WIDTH || client.bottom < SMALLEST_HEIGHT)
            move(window, with_frame(window, (RECT){0, 0, width, height}), SWP_NOMOVE);
    }
    if (is_fullscreen != placement->is_fullscreen) {
        placement->is_fullscreen = is_fullscreen;
        if (is_fullscreen)
            enter_fullscreen(placement);
        else
            leave_fullscreen(placement);
    }
}
