/* os.h on Linux. The shared memory is a memfd, and wake-ups go through a socket pair. */

#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif

#include "os.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { DEVICE_SOCKET_FD = 3, DEVICE_MEMORY_FD = 4, FIRST_PRIVATE_FD = 10 };
/* For a host under Wine, the device has a pipe to read in place of the socket, and this pipe to write. */
enum { DEVICE_PIPE_FD = 5 };

/* The host must not see its errno change, and its thread must not be cancelled while it has the mutex. */
struct host_state {
    int error, cancel_state;
};

static struct host_state save_host_state(void)
{
    struct host_state state = {.error = errno};
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &state.cancel_state);
    return state;
}

static void restore_host_state(const struct host_state *state)
{
    pthread_setcancelstate(state->cancel_state, NULL);
    errno = state->error;
}

/* Protects both until the end of the block. */
#define KEEP_HOST_STATE __attribute__((cleanup(restore_host_state), unused)) struct host_state kept = save_host_state()

/* Starting the device */

static char path_beside_library[PATH_MAX + sizeof "glide-device"];

const char *os_device_path(void)
{
    const char *named = getenv("GLIDE_DEVICE");
    return named && *named ? named : path_beside_library;
}

struct launch {
    posix_spawn_file_actions_t files;
    posix_spawnattr_t attributes;
    char *const *arguments;
    char **environment;
};

static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

/* The host's environment, without the variables that would load the host's libraries into Python. The library path
 * goes under another name, for a Python that cannot start without it. */
static char **device_environment(void)
{
    static const char renamed[] = "GLIDE_HOST_LIBRARY_PATH=";
    const char *library_path = getenv("LD_LIBRARY_PATH") ?: "";
    size_t count = 0, kept = 0;
    while (environ && environ[count])
        count++;
    char **environment = calloc(1, (count + 2) * sizeof *environment + sizeof renamed + strlen(library_path));
    if (!environment)
        return NULL;
    environment[kept++] = strcat(strcpy((char *)(environment + count + 2), renamed), library_path);
    for (size_t i = 0; i < count; i++)
        if (!starts_with(environ[i], "LD_PRELOAD=") && !starts_with(environ[i], "LD_LIBRARY_PATH=") &&
            !starts_with(environ[i], renamed))
            environment[kept++] = environ[i];
    return environment;
}

static int spawn(void *argument)
{
    struct launch *launch = argument;
    pid_t device;
    return posix_spawn(&device, launch->arguments[0], &launch->files, &launch->attributes, launch->arguments,
                       launch->environment);
}

/* An intermediate process spawns the device and ends, so that init adopts the device. That process is cloned with no
 * exit signal, so the host gets no SIGCHLD for it and cannot reap it by accident. */
static int spawn_orphan(struct launch *launch)
{
    static _Alignas(16) char stack[128 << 10];
    pid_t intermediate = clone(spawn, stack + sizeof stack, CLONE_VM | CLONE_VFORK, launch);
    if (intermediate < 0 && errno == EINVAL) /* qemu-user accepts only the usual exit signal. */
        intermediate = clone(spawn, stack + sizeof stack, CLONE_VM | CLONE_VFORK | SIGCHLD, launch);
    if (intermediate < 0)
        return errno;
    int status = 0;
    waitpid(intermediate, &status, __WALL);
    return WEXITSTATUS(status);
}

static int launch_device(char *const *arguments, int socket, int memory)
{
    if (access(os_device_path(), R_OK) != 0)
        return errno;
    struct launch launch = {.arguments = arguments, .environment = device_environment()};
    if (!launch.environment)
        return ENOMEM;

    posix_spawn_file_actions_init(&launch.files);
    posix_spawn_file_actions_addopen(&launch.files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&launch.files, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    if (fcntl(STDERR_FILENO, F_GETFD) != 0)
        posix_spawn_file_actions_adddup2(&launch.files, STDOUT_FILENO, STDERR_FILENO);
    posix_spawn_file_actions_adddup2(&launch.files, socket, DEVICE_SOCKET_FD);
    posix_spawn_file_actions_adddup2(&launch.files, memory, DEVICE_MEMORY_FD);

    /* In a process group of its own the device outlives a Ctrl-C, and so finishes the recording.
     * Old games are often setuid root. The environment controls the device, so it must not inherit that. */
    sigset_t all, none, host_mask;
    sigfillset(&all);
    sigemptyset(&none);
    posix_spawnattr_init(&launch.attributes);
    posix_spawnattr_setflags(&launch.attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_RESETIDS |
                                                     POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
    posix_spawnattr_setsigmask(&launch.attributes, &none);
    posix_spawnattr_setsigdefault(&launch.attributes, &all);

    pthread_sigmask(SIG_SETMASK, &all, &host_mask); /* The host's handlers must not run in the intermediate process. */
    int failure = spawn_orphan(&launch);
    pthread_sigmask(SIG_SETMASK, &host_mask, NULL);

    posix_spawnattr_destroy(&launch.attributes);
    posix_spawn_file_actions_destroy(&launch.files);
    free(launch.environment);
    return failure;
}

/* The link */

static int map_link(struct os_link *link, int memory)
{
    const int access = PROT_READ | PROT_WRITE;
    char *start = mmap(NULL, link->bytes + link->ring_bytes, access, MAP_SHARED, memory, 0);
    if (start == MAP_FAILED)
        return errno;
    off_t ring = link->bytes - link->ring_bytes;
    if (mmap(start + link->bytes, link->ring_bytes, access, MAP_SHARED | MAP_FIXED, memory, ring) == MAP_FAILED) {
        int failure = errno;
        munmap(start, link->bytes + link->ring_bytes);
        return failure;
    }
    link->memory = start;
    return 0;
}

/* Moves a descriptor clear of the standard streams, which the host may have closed, and of the device's numbers. */
static int renumbered(int descriptor)
{
    if (descriptor < 0)
        return -1;
    int moved = fcntl(descriptor, F_DUPFD_CLOEXEC, FIRST_PRIVATE_FD);
    close(descriptor);
    return moved;
}

int os_link_start_device(struct os_link *link, const char *first_argument, const char *second_argument)
{
    KEEP_HOST_STATE;
    struct rlimit file_size; /* It limits shared memory too, and passing it would kill the host. */
    if (getrlimit(RLIMIT_FSIZE, &file_size) == 0 && file_size.rlim_cur < link->bytes)
        return EFBIG;

    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return errno;
    link->wakeup = renumbered(ends[0]);
    int far_end = renumbered(ends[1]), memory = renumbered(memfd_create("softglide", MFD_CLOEXEC));
    fchmod(memory, S_IRUSR | S_IWUSR); /* A memfd starts with every permission. */

    bool is_made = link->wakeup >= 0 && far_end >= 0 && memory >= 0 && ftruncate(memory, link->bytes) == 0;
    int failure = is_made ? map_link(link, memory) : errno;
    char *arguments[] = {"/bin/sh", (char *)os_device_path(), (char *)first_argument, (char *)second_argument, NULL};
    if (!failure)
        failure = launch_device(arguments, far_end, memory);
    close(far_end);
    close(memory);
    if (failure && link->memory)
        os_link_close(link);
    else if (failure)
        close(link->wakeup);
    return failure;
}

int os_link_join_host(struct os_link *link)
{
    KEEP_HOST_STATE;
    struct stat status;
    link->wakeup = DEVICE_SOCKET_FD;
    link->has_pipes = fstat(DEVICE_SOCKET_FD, &status) == 0 && S_ISFIFO(status.st_mode);
    return map_link(link, DEVICE_MEMORY_FD);
}

void os_link_close(struct os_link *link)
{
    KEEP_HOST_STATE;
    if (!link->memory)
        return;
    munmap(link->memory, link->bytes + link->ring_bytes);
    close(link->wakeup);
    link->memory = NULL;
}

void os_link_hang_up(struct os_link *link)
{
    KEEP_HOST_STATE;
    shutdown(link->wakeup, SHUT_WR);
}

void os_link_wake(struct os_link *link)
{
    KEEP_HOST_STATE;
    if (link->has_pipes)
        (void)!write(DEVICE_PIPE_FD, "", 1);
    else
        send(link->wakeup, "", 1, MSG_DONTWAIT | MSG_NOSIGNAL);
}

bool os_link_wait(struct os_link *link, int timeout_ms)
{
    KEEP_HOST_STATE;
    if (poll(&(struct pollfd){.fd = link->wakeup, .events = POLLIN}, 1, timeout_ms) <= 0)
        return true;
    char wakeups[64];
    ssize_t count = link->has_pipes ? read(link->wakeup, wakeups, sizeof wakeups)
                                    : recv(link->wakeup, wakeups, sizeof wakeups, MSG_DONTWAIT);
    return count > 0 || (count < 0 && (errno == EAGAIN || errno == EINTR));
}

/* The process */

#if defined(__aarch64__) && !defined(__GLIBC__)
/* Debian's musl-gcc links in atomic operations that were built for glibc, and they call this. */
__attribute__((weak, visibility("hidden"))) unsigned long __getauxval(unsigned long type)
{
    return getauxval(type);
}
#endif

static void close_watch_in_child(void);

void os_on_load(void (*before_fork)(void), void (*in_parent)(void), void (*in_child)(void))
{
    KEEP_HOST_STATE;
    /* The library may have been named relative to a folder that the host will leave. */
    Dl_info library;
    if (dladdr(path_beside_library, &library) && realpath(library.dli_fname, path_beside_library))
        strcpy(strrchr(path_beside_library, '/') + 1, "glide-device");
    os_mutex_reset();
    pthread_atfork(before_fork, in_parent, in_child);
    pthread_atfork(NULL, NULL, close_watch_in_child);
}

static pthread_mutex_t mutex; /* Only glibc has an initialiser for one that checks errors, so os_on_load sets it up. */

int os_mutex_lock(void)
{
    return pthread_mutex_lock(&mutex);
}

int os_mutex_lock_within(int seconds)
{
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += seconds;
    return pthread_mutex_timedlock(&mutex, &deadline);
}

void os_mutex_unlock(void)
{
    pthread_mutex_unlock(&mutex);
}

void os_mutex_reset(void)
{
    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_settype(&attributes, PTHREAD_MUTEX_ERRORCHECK);
    pthread_mutex_init(&mutex, &attributes);
    pthread_mutexattr_destroy(&attributes);
}

int64_t os_microseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

void os_yield(void)
{
    sched_yield();
}

/* Memory and files */

void *os_allocate_pages(size_t bytes)
{
    KEEP_HOST_STATE;
    void *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return memory == MAP_FAILED ? NULL : memory;
}

void os_free_pages(void *memory, size_t bytes)
{
    munmap(memory, bytes);
}

size_t os_read_file(const char *path, void *buffer, size_t capacity)
{
    KEEP_HOST_STATE;
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return 0;
    size_t bytes = 0;
    while (bytes < capacity) {
        ssize_t count = read(file, (char *)buffer + bytes, capacity - bytes);
        if (count > 0)
            bytes += count;
        else if (count == 0 || errno != EINTR)
            break;
    }
    close(file);
    return bytes;
}

void os_print_error(const char *text)
{
    KEEP_HOST_STATE;
    while (write(STDERR_FILENO, text, strlen(text)) < 0 && errno == EINTR)
        continue;
}

char *os_environment_variable(const char *name)
{
    return getenv(name);
}

/* Written pages
 *
 * Since Linux 6.7, the kernel itself can note the first write to each page that a userfaultfd protects, and an ioctl of
 * /proc/self/pagemap lists those pages. The structures are declared here, since most systems' headers are older. */

struct userfault_api {
    uint64_t api, features, ioctls;
};

struct userfault_range {
    uint64_t start, bytes, mode, ioctls;
};

struct page_range {
    uint64_t start, end, categories;
};

struct pagemap_scan {
    uint64_t size, flags, start, end, walk_end, ranges, range_count, max_pages;
    uint64_t inverted_categories, all_categories, any_categories, returned_categories;
};

enum {
    USERFAULT_MAGIC = 0xAA,
    USERFAULT_USER_MODE_ONLY = 1, /* This kind needs no privilege. */
    USERFAULT_PROTECT_UNPOPULATED = 1 << 13,
    USERFAULT_PROTECT_ASYNC = 1 << 15,
    USERFAULT_MODE_PROTECT = 2,
    SCAN_PROTECT_AGAIN = 1,
    SCAN_REQUIRE_ASYNC = 2,
    PAGE_WRITTEN = 2,
    MAX_PAGE_RANGES = 64,
};

static struct {
    bool is_tried;
    int userfault, pagemap;
} watch = {.userfault = -1, .pagemap = -1};

__attribute__((destructor(101))) static void close_watch(void)
{
    KEEP_HOST_STATE;
    if (watch.userfault >= 0)
        close(watch.userfault);
    if (watch.pagemap >= 0)
        close(watch.pagemap);
    watch.userfault = watch.pagemap = -1;
}

static void open_watch(void)
{
    watch.is_tried = true;
    watch.userfault = renumbered(syscall(SYS_userfaultfd, O_CLOEXEC | USERFAULT_USER_MODE_ONLY));
    watch.pagemap = renumbered(open("/proc/self/pagemap", O_RDONLY | O_CLOEXEC));
    struct userfault_api api = {USERFAULT_MAGIC, USERFAULT_PROTECT_UNPOPULATED | USERFAULT_PROTECT_ASYNC, 0};
    if (watch.pagemap < 0 || ioctl(watch.userfault, _IOWR(USERFAULT_MAGIC, 0x3F, struct userfault_api), &api) != 0)
        close_watch();
}

/* A forked child has copies of the two descriptors, but they stand for its parent's memory. */
static void close_watch_in_child(void)
{
    close_watch();
    watch.is_tried = false;
}

static bool scan_pages(void *memory, size_t bytes, bool *is_written, bool forget)
{
    struct page_range ranges[MAX_PAGE_RANGES];
    const uintptr_t start = (uintptr_t)memory;
    struct pagemap_scan scan = {.size = sizeof scan, .flags = SCAN_REQUIRE_ASYNC | (forget ? SCAN_PROTECT_AGAIN : 0),
                                .start = start, .end = start + bytes, .ranges = (uintptr_t)ranges,
                                .range_count = MAX_PAGE_RANGES, .all_categories = PAGE_WRITTEN,
                                .returned_categories = PAGE_WRITTEN};
    for (; scan.start < scan.end; scan.start = scan.walk_end) {
        int count = ioctl(watch.pagemap, _IOWR('f', 16, struct pagemap_scan), &scan);
        if (count < 0)
            return false;
        for (int i = 0; i < count; i++)
            memset(is_written + (ranges[i].start - start) / OS_WATCHED_BYTES, true,
                   (ranges[i].end - ranges[i].start) / OS_WATCHED_BYTES);
    }
    return true;
}

bool os_find_written(void *memory, size_t bytes, bool *is_written, bool forget)
{
    if (watch.is_tried && watch.pagemap < 0)
        return false;
    KEEP_HOST_STATE;
    if (!watch.is_tried)
        open_watch();
    if (scan_pages(memory, bytes, is_written, forget))
        return true;
    /* A range that has just been registered counts as written throughout. */
    struct userfault_range range = {(uintptr_t)memory, bytes, USERFAULT_MODE_PROTECT, 0};
    if (errno != EPERM || ioctl(watch.userfault, _IOWR(USERFAULT_MAGIC, 0, struct userfault_range), &range) != 0)
        watch.pagemap = watch.userfault = -1; /* The host may have closed them, and their numbers may be its own. */
    return false;
}

/* One call lifts the protection far sooner than a fault on each page does. */
void os_expect_writes(void *memory, size_t bytes)
{
    KEEP_HOST_STATE;
    uint64_t range_and_mode[] = {(uintptr_t)memory, bytes, 0};
    if (watch.userfault >= 0)
        ioctl(watch.userfault, _IOWR(USERFAULT_MAGIC, 6, range_and_mode), range_and_mode);
}
