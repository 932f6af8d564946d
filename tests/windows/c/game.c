/* A Windows host that does what each line of its input says, and answers each with a line.
 *
 * It finds Glide's functions by 3dfx's decorated names. It handles no messages while it waits for input. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <windows.h>

enum { LEFT = 40, TOP = 30, WINDOW_BLUE = 0xC0 };

static HMODULE library;
static HWND window;
static int is_glide3, context;

static FARPROC find(const char *name, int words)
{
    char decorated[64];
    sprintf(decorated, "_%s@%d", name, 4 * words);
    FARPROC function = GetProcAddress(library, decorated);
    if (!function)
        exit(printf("no %s\n", decorated));
    return function;
}

#define CALL(name, ...) ((int(WINAPI *)())find(name, sizeof((INT_PTR[]){0, ##__VA_ARGS__}) / sizeof(INT_PTR) - 1))(__VA_ARGS__)

static void handle_messages(void)
{
    for (MSG message; PeekMessageA(&message, NULL, 0, 0, PM_REMOVE);)
        DispatchMessageA(&message);
}

static void make_window(int width, int height)
{
    WNDCLASSA class = {.lpfnWndProc = DefWindowProcA, .lpszClassName = "game"};
    class.hbrBackground = CreateSolidBrush(RGB(0, 0, WINDOW_BLUE));
    RegisterClassA(&class);
    window = CreateWindowA("game", "game", WS_POPUP | WS_VISIBLE, LEFT, TOP, width, height, NULL, NULL, NULL, NULL);
    SetForegroundWindow(window);
    handle_messages();
}

/* The top left quarter of the screen is white, and the rest has the given colour. */
static void draw(int color)
{
    CALL("grClipWindow", 0, 0, 640, 480);
    CALL("grBufferClear", color, 0, 0);
    CALL("grClipWindow", 0, 0, 320, 240);
    CALL("grBufferClear", 0xFFFFFF, 0, 0);
    CALL("grBufferSwap", 0);
}

static void count_error(const char *message, int is_fatal)
{
    printf("error %d ", is_fatal);
}

#ifndef _WIN64
/* Calls a function of up to seven words, with the stack at the given remainder of 16. */
static int call_misaligned(FARPROC function, const INT_PTR *words, int count, int remainder)
{
    int result;
    __asm__ volatile("mov %%esp, %%edi; and $-16, %%esp; sub %%edx, %%esp;"
                     "1: push -4(%%esi,%%ecx,4); loop 1b; call *%%eax; mov %%edi, %%esp"
                     : "=a"(result), "+c"(count), "+d"(remainder)
                     : "0"(function), "S"(words)
                     : "edi", "memory", "cc");
    return result;
}

/* Opens the screen and draws as an old compiler's code might: with a 4-byte stack, and an x87 in single precision
 * whose registers are all in use. Returns whether the x87 is as it was. */
static int draw_like_an_old_game(void)
{
    static float a[15] = {10, 10}, b[15] = {300, 10}, c[15] = {10, 200};
    const INT_PTR screen[] = {0, 7, 0, 0, 0, 2, 1}, triangle[] = {(INT_PTR)a, (INT_PTR)b, (INT_PTR)c};
    const INT_PTR bias[] = {0, 0x3F800000}, hint[] = {2, 0}, interval[] = {0};
    FARPROC open = find("grSstWinOpen", 7), draw = find("grDrawTriangle", 3), swap = find("grBufferSwap", 1);
    FARPROC set_bias = find("grTexLodBiasValue", 2), hints = find("grHints", 2), init = find("grGlideInit", 0);
    unsigned char before[108], after[108];
    unsigned short single_and_truncating = 0x0C7F;
    __asm__ volatile("fninit; fldcw %0" : : "m"(single_and_truncating));
    call_misaligned(init, interval, 1, 4);
    call_misaligned(open, screen, 7, 8);
    __asm__ volatile(".rept 8; fld1; .endr; fnsave %0; frstor %0" : "=m"(before));
    for (int remainder = 0; remainder < 16; remainder += 4) {
        call_misaligned(hints, hint, 2, remainder);
        call_misaligned(set_bias, bias, 2, remainder);
        call_misaligned(draw, triangle, 3, remainder);
        call_misaligned(swap, interval, 1, remainder);
    }
    __asm__ volatile("fnsave %0" : "=m"(after));
    /* The control, status and tag words come first, and the registers last. */
    return !memcmp(before, &single_and_truncating, 2) && !memcmp(before, after, 12) && !memcmp(before + 28, after + 28, 80);
}
#endif

static int obey(const char *verb, const char *word, int first, int second)
{
#define IS(name) (strcmp(verb, name) == 0)
    if (IS("load")) {
        is_glide3 = strchr(word, '3') != NULL;
        return (library = LoadLibraryA(word)) != NULL;
    } else if (IS("unload")) {
        return FreeLibrary(library) && !GetModuleHandleA(word);
    } else if (IS("window")) {
        make_window(first, second);
    } else if (IS("show")) {
        ShowWindow(window, first);
        handle_messages();
    } else if (IS("messages")) {
        handle_messages();
    } else if (IS("has_focus")) {
        return GetForegroundWindow() == window && GetFocus() == window;
    } else if (IS("set")) {
        char name[64], value[64];
        return sscanf(word, "%63[^=]=%63s", name, value) == 2 && SetEnvironmentVariableA(name, value);
    } else if (IS("callback")) {
        CALL("grErrorSetCallback", (INT_PTR)count_error);
    } else if (IS("open")) {
        CALL("grGlideInit");
        CALL("grSstSelect", 0);
        return !!(context = CALL("grSstWinOpen", first ? (INT_PTR)window : 0, 7, 0, 0, 0, 2, 1));
    } else if (IS("open_2_1")) {
        CALL("grGlideInit");
        CALL("grSstSelect", 0);
        int is_open = CALL("grSstOpen", 7, 0, 0, 0, 0, 2);
        CALL("grSplash");
        return is_open;
    } else if (IS("close")) {
        is_glide3 ? CALL("grSstWinClose", context) : CALL("grSstWinClose");
    } else if (IS("control")) {
        return CALL("grSstControl", first);
    } else if (IS("draw")) {
        draw(first);
    } else if (IS("idle")) {
        CALL(is_glide3 ? "grFinish" : "grSstIdle");
    } else if (IS("crash")) {
        SetErrorMode(SEM_NOGPFAULTERRORBOX);
        *(volatile int *)NULL = 0;
#ifndef _WIN64
    } else if (IS("old_game")) {
        return draw_like_an_old_game();
#endif
    } else {
        exit(printf("no verb %s\n", verb));
    }
    return 1;
}

int main(void)
{
    for (char line[256]; fgets(line, sizeof line, stdin); fflush(stdout)) {
        char verb[32] = "", word[200] = "";
        int first = 0, second = 0;
        sscanf(line, "%31s %199s", verb, word);
        sscanf(line, "%*s %i %i", &first, &second);
        printf("%d\n", obey(verb, word, first, second));
    }
    return 0;
}
