#include "launch.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "channel.h"

#define TEXT_OF(token) #token
#define TEXT(macro) TEXT_OF(macro)

struct launch {
    posix_spawn_file_actions_t files;
    posix_spawnattr_t attributes;
    char **environment;
};

static char path_beside_library[PATH_MAX + sizeof "glide-device"];

/* At load time, since the library may have been named relative to a folder that the host will leave. */
__attribute__((constructor)) static void locate_library(void)
{
    Dl_info library;
    if (dladdr(path_beside_library, &library) && realpath(library.dli_fname, path_beside_library))
        strcpy(strrchr(path_beside_library, '/') + 1, "glide-device");
}

const char *device_path(void)
{
    const char *named = getenv("GLIDE_DEVICE");
    return named && *named ? named : path_beside_library;
}

static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

/* The host's, less what would load the host's libraries into Python. */
static char **device_environment(void)
{
    size_t count = 0, kept = 0;
    while (environ && environ[count])
        count++;
    char **environment = calloc(count + 1, sizeof *environment);
    for (size_t i = 0; environment && i < count; i++)
        if (!starts_with(environ[i], "LD_PRELOAD=") && !starts_with(environ[i], "LD_LIBRARY_PATH="))
            environment[kept++] = environ[i];
    return environment;
}

static int spawn(void *argument)
{
    struct launch *launch = argument;
    char *words[] = {"/bin/sh", (char *)device_path(), TEXT(GLIDE_API), NULL};
    pid_t device;
    return posix_spawn(&device, words[0], &launch->files, &launch->attributes, words, launch->environment);
}

/* A go-between spawns the device and ends, which leaves the device to init. It is cloned with no exit signal, so
 * the host gets no SIGCHLD for it and cannot reap it by accident. */
static int spawn_orphan(struct launch *launch)
{
    static _Alignas(16) char stack[128 << 10];
    pid_t between = clone(spawn, stack + sizeof stack, CLONE_VM | CLONE_VFORK, launch);
    if (between < 0 && errno == EINVAL) /* qemu-user takes only the usual signal. */
        between = clone(spawn, stack + sizeof stack, CLONE_VM | CLONE_VFORK | SIGCHLD, launch);
    if (between < 0)
        return errno;
    int status = 0;
    waitpid(between, &status, __WALL);
    return WEXITSTATUS(status);
}

int launch_device(int socket, int memory)
{
    if (access(device_path(), R_OK) != 0)
        return errno;
    struct launch launch = {.environment = device_environment()};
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
     * Old games are often setuid root, which a process that the environment steers must not inherit. */
    sigset_t all, none, host_mask;
    sigfillset(&all);
    sigemptyset(&none);
    posix_spawnattr_init(&launch.attributes);
    posix_spawnattr_setflags(&launch.attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_RESETIDS |
                                                     POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
    posix_spawnattr_setsigmask(&launch.attributes, &none);
    posix_spawnattr_setsigdefault(&launch.attributes, &all);

    pthread_sigmask(SIG_SETMASK, &all, &host_mask); /* The host's handlers must not run in the go-between. */
    int failure = spawn_orphan(&launch);
    pthread_sigmask(SIG_SETMASK, &host_mask, NULL);

    posix_spawnattr_destroy(&launch.attributes);
    posix_spawn_file_actions_destroy(&launch.files);
    free(launch.environment);
    return failure;
}
