/* The part of os.h that only a Windows device needs. */

#include <errno.h>
#include <stdlib.h>

#include "../link.h"

/* glide/dropin/windows/native.py sets this variable, from the arguments that the device was started with. */
int os_link_join_host(struct os_link *link)
{
    HANDLE *handles[] = {&link_handles.memory, &link_handles.wakeup, &link_handles.peer_wakeup, &link_handles.peer,
                         &link_handles.hang_up};
    char text[128], *next = text;
    if (!GetEnvironmentVariableA("GLIDE_LINK_HANDLES", text, sizeof text))
        return EBADF;
    for (size_t i = 0; i < ARRAYSIZE(handles); i++)
        *handles[i] = ULongToHandle(strtoul(next, &next, 10));
    return link_map(link) ? 0 : ENOMEM;
}
