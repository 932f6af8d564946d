/* grLfbLock and grLfbUnlock: which memory a lock gets, and keeping it in step with the card. */
#pragma once

#include <stdbool.h>

extern struct locks {
    bool are_held;
    bool is_everything_stale; /* Any call that may change a pixel sets this. */
} locks;

/* Connects the locks to a new device. A forked child may hold locks already. */
void locks_attach(void);

/* While a lock is held, these two surround every call. */
void locks_send_stores(void);
void locks_refresh(void);

void locks_free(void);
