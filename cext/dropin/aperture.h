/* The aperture is the memory that frame-buffer pointers lead to. It lasts as long as the library, and a store to it
 * counts whenever it is made. This part decides when to search it for stores, and when to bring it up to date with the
 * card (docs/reference/pointers.md). Only the thread that is inside a call (session.h) may use it. */
#pragma once

#include "transport.h"

/* What a call means to the aperture. */
enum call_kind {
    SETS_STATE,
    ASKS,  /* It waits for a reply. */
    DRAWS,
    CLEARS,
    SYNCS, /* It waits for the card, or may change lfbMode. */
    OPENS,
    SWAPS,
};

/* What a program has said that it is doing. The first two are Glide's numbers for the locks. */
enum access { READ_LOCK, WRITE_LOCK, BEGUN };

extern struct aperture {
    bool is_in_use; /* A pointer has been handed out. */
    enum { DUE_NOTHING, DUE_MARKERS, DUE_REFRESH } due;
} aperture;

void aperture_prepare(enum call_kind kind);
/* Does what is due, after the call. */
void aperture_update(void);

/* Each encoder starts with this. */
static inline void aperture_before_call(enum call_kind kind)
{
    if (aperture.is_in_use)
        aperture_prepare(kind);
}

/* Waits for the reply to the last call. The same round trip fetches the pixels that such a lock would show. */
struct answer aperture_await_lock(enum access lock);
/* Returns the pointer for a lock that has just been granted, or null if there is no memory for it. */
void *aperture_lock(enum access lock, uint32_t buffer);
/* Returns false if that lock is not held on that buffer. */
bool aperture_unlock(enum access lock, uint32_t buffer);

/* Glide 2.1 has no locks. These give its pointer for loads or for stores, and mark the time between grLfbBegin and
 * grLfbEnd. */
void *aperture_pointer(enum access use);
void aperture_set_begun(bool is_begun);

/* Sends pixels in the write mode that is in force. `transport.card` must be up to date. */
void aperture_send_store(uint32_t x, uint32_t y, const void *pixels, uint32_t bytes);

/* Sends the last stores, as the library is unloaded. */
void aperture_finish(void);
void aperture_free(void);
