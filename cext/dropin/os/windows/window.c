#include "window.h"

#include "canvas.h"
#include "placement.h"

enum {
    POLL_MS = 3,       /* For pictures, if the device cannot announce them. */
    KEYS_MS = 20,      /* For the shortcuts. */
    REFRESH_MS = 100,  /* For changes to the game's windows, which may also have painted over the picture. */
    STOP_MS = 2000,
};

/* What the game's threads share with the painting thread. */
static struct {
    struct picture *picture;
    HANDLE event, has_stopped;
    DWORD wait_ms;
    _Atomic HANDLE thread;
    atomic_bool has_started, should_stop;
    uint32_t shown_note_count;
    HWND named;
    int width, height;
    _Atomic HWND game_window;
    atomic_bool toggled_fullscreen, toggled_smooth;
} shared;

static struct placement game_placement;

static bool has_option(enum picture_option option)
{
    return atomic_load(&shared.picture->options) & option;
}

static bool is_fullscreen(void)
{
    return has_option(STARTS_FULLSCREEN) != shared.toggled_fullscreen;
}

/* The painting thread */

struct painter {
    struct canvas canvas;
    HWND own_window, painted_window;
    struct placement own_placement;
    DWORD refresh_time, keys_time;
    int held_key;
};

/* The right Alt key is not one, because with Ctrl it types letters in many languages. */
static int shortcut_key(void)
{
    DWORD process = 0;
    GetWindowThreadProcessId(GetForegroundWindow(), &process);
    if (process == GetCurrentProcessId() && GetAsyncKeyState(VK_CONTROL) < 0 && GetAsyncKeyState(VK_LMENU) < 0)
        for (const char *key = "RSFM"; *key; key++)
            if (GetAsyncKeyState(*key) < 0)
                return *key;
    return 0;
}

static void read_shortcuts(struct painter *painter)
{
    int key = shortcut_key(), pressed = key == painter->held_key ? 0 : key;
    painter->held_key = key;
    if (pressed == 'R' || pressed == 'S')
        atomic_fetch_or(&shared.picture->shortcuts, pressed == 'R' ? RECORD_PRESSED : SCREENSHOT_PRESSED);
    if (pressed == 'F')
        shared.toggled_fullscreen = !shared.toggled_fullscreen;
    if (pressed == 'M')
        shared.toggled_smooth = !shared.toggled_smooth;
}

/* Once the user has closed our own window, it stays closed until the screen is opened again. */
static HWND choose_window(struct painter *painter)
{
    HWND game_window = shared.game_window;
    const struct canvas *canvas = &painter->canvas;
    if (game_window || !canvas->width) {
        if (painter->own_window && DestroyWindow(painter->own_window))
            painter->own_window = NULL;
    } else if (!painter->own_window && has_option(MAY_OPEN_WINDOW)) {
        painter->own_window = placement_open_window(shared.width, shared.height);
    }
    bool may_use_own = has_option(MAY_OPEN_WINDOW) && (!painter->own_window || IsWindow(painter->own_window));
    atomic_store(&shared.picture->has_window, game_window || may_use_own);
    placement_apply(&painter->own_placement, painter->own_window, canvas->width, canvas->height, is_fullscreen());
    return !canvas->width ? NULL : game_window ? game_window : painter->own_window;
}

/* When the picture leaves a window, the game is asked to paint it again, as for a film or a menu. */
static void change_painted_window(struct painter *painter, HWND window)
{
    if (painter->painted_window && painter->painted_window != window)
        InvalidateRect(painter->painted_window, NULL, TRUE);
    painter->painted_window = window;
}

static bool is_due(DWORD *last, DWORD period_ms)
{
    DWORD now = GetTickCount();
    if (now - *last < period_ms)
        return false;
    *last = now;
    return true;
}

static void paint_once(struct painter *painter)
{
    if (is_due(&painter->keys_time, KEYS_MS))
        read_shortcuts(painter);
    bool is_refresh_due = is_due(&painter->refresh_time, REFRESH_MS);
    if (is_refresh_due)
        shared.game_window = placement_find_game_window(shared.named);
    if (!canvas_update(&painter->canvas, shared.picture) && !is_refresh_due)
        return;
    change_painted_window(painter, choose_window(painter));
    if (painter->painted_window)
        canvas_paint(&painter->canvas, painter->painted_window, has_option(STARTS_SMOOTH) != shared.toggled_smooth);
}

static DWORD WINAPI paint(void *unused)
{
    struct painter painter = {.canvas.note_count = shared.shown_note_count};
    shared.has_started = true;
    while (!shared.should_stop) {
        paint_once(&painter);
        for (MSG message; PeekMessageW(&message, NULL, 0, 0, PM_REMOVE);)
            DispatchMessageW(&message);
        MsgWaitForMultipleObjects(1, &shared.event, FALSE, shared.wait_ms, QS_ALLINPUT);
    }
    change_painted_window(&painter, NULL);
    canvas_free(&painter.canvas);
    shared.shown_note_count = painter.canvas.note_count;

    /* The DLL may be unloaded as soon as the event is set. So the thread sets it and ends in one call, in the system's
     * code. Its window ends with it. */
    QueueUserAPC((PAPCFUNC)ExitThread, GetCurrentThread(), 0);
    return SignalObjectAndWait(shared.has_stopped, GetCurrentThread(), INFINITE, TRUE);
}

/* The game's threads */

/* This waits for the picture that is being painted, but not for the thread's end, which needs the loader's lock. So it
 * is safe in DllMain. At exit the thread has been killed already. */
static void stop_painting(void)
{
    HANDLE thread = atomic_exchange(&shared.thread, NULL);
    if (!thread)
        return;
    shared.should_stop = true;
    SetEvent(shared.event);
    if (WaitForMultipleObjects(2, (HANDLE[]){shared.has_stopped, thread}, FALSE, STOP_MS) == WAIT_TIMEOUT)
        TerminateThread(thread, 0);
    CloseHandle(thread);
    atomic_store(&shared.picture->has_window, false);
}

void window_take_picture(struct picture *picture, HANDLE event, bool is_event_set_by_device)
{
    shared.picture = picture;
    shared.event = event;
    shared.has_stopped = CreateEventW(NULL, FALSE, FALSE, NULL);
    shared.wait_ms = is_event_set_by_device ? KEYS_MS : POLL_MS;
}

void window_forget_picture(void)
{
    shared.should_stop = true;
}

void window_open(HWND named, int width, int height)
{
    stop_painting();
    if (!shared.picture || !has_option(IS_WANTED))
        return;
    shared.named = named ? named : placement_find_game_window(NULL);
    shared.game_window = placement_find_game_window(shared.named);
    shared.width = width;
    shared.height = height;
    shared.should_stop = false;
    atomic_store(&shared.picture->has_window, shared.game_window || has_option(MAY_OPEN_WINDOW));
    ResetEvent(shared.has_stopped);
    shared.has_started = false;
    shared.thread = CreateThread(NULL, 0, paint, NULL, 0, NULL);
    /* A thread needs the loader's lock to start, so that must be over before DllMain asks it to stop. */
    for (DWORD start = GetTickCount(); !shared.has_started && GetTickCount() - start < STOP_MS;)
        Sleep(1);
    window_after_swap();
}

void window_after_swap(void)
{
    HWND window = shared.game_window;
    if (shared.thread && window)
        placement_apply(&game_placement, window, shared.width, shared.height, is_fullscreen());
}

void window_close(void)
{
    stop_painting();
    placement_apply(&game_placement, game_placement.window, shared.width, shared.height, false);
}

__attribute__((destructor)) static void unload(void)
{
    stop_painting();
    if (!shared.picture)
        return;
    UnmapViewOfFile(shared.picture);
    CloseHandle(shared.event);
    CloseHandle(shared.has_stopped);
    shared.picture = NULL;
}
