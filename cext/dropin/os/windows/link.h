/* The link on Windows. The library and a Windows device both use this, and each process has one link.
 *
 * With a Windows device, the two sides share a section and events, none of which has a name. With a Linux device,
 * under Wine, they share a memfd and two pipes. */
#pragma once

#include <windows.h>

#include "../os.h"

extern struct link_handles {
    HANDLE memory;
    HANDLE wakeup, peer_wakeup; /* These are events, or under Wine the ends of pipes. */
    HANDLE peer;                /* The other side's process. It is null with pipes, which show its end themselves. */
    HANDLE hang_up;             /* The host sets this event when it has no more calls. */
    bool has_hung_up;
    void (*on_peer_end)(void);
} link_handles;

/* Maps `link_handles.memory`. Returns false on failure. */
bool link_map(struct os_link *link);
void link_close_handles(void);
