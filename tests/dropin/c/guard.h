/* Host memory in which only chosen bytes belong to a call. */
#include <sys/mman.h>
#include <unistd.h>

#define PAGE ((int)sysconf(_SC_PAGESIZE))

/* Pages in which each even one is full of the word PRIVATE, and each odd one cannot be read. */
static inline char *guarded_pages(int count)
{
    char *pages = mmap(NULL, count * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    for (int at = 0; at < count * PAGE; at++)
        pages[at] = "PRIVATE!"[at % 8];
    for (int page = 1; page < count; page += 2)
        CHECK(mprotect(pages + page * PAGE, PAGE, PROT_NONE) == 0);
    return pages;
}
