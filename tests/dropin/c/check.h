/* What the test hosts share. A host holds several scenarios, and runs the one that its first argument names. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(condition) \
    ((condition) ? (void)0 : (printf("%s:%d: not true: %s\n", __FILE__, __LINE__, #condition), exit(99)))

#define SCENARIO(name)                                                                            \
    static void name(void);                                                                       \
    __attribute__((constructor)) static void offer_##name(int argc, char **argv)                  \
    {                                                                                             \
        if (argc > 1 && strcmp(argv[1], #name) == 0)                                              \
            chosen = name;                                                                        \
    }                                                                                             \
    static void name(void)

static void (*chosen)(void);

int main(void)
{
    setvbuf(stdout, NULL, _IONBF, 0);
    CHECK(chosen);
    chosen();
    return 0;
}
