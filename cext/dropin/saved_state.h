/* Saved states and vertex layouts. The device keeps them in numbered slots, and the host's block holds a ticket. */
#pragma once

#include "channel.h"

struct ticket {
    uint32_t slot;
    uint32_t serial; /* It does not match if the slot was reused, or if the block was never filled. */
};

/* Returns a slot for the next call to save into. */
uint32_t slot_to_fill(void);

/* Use this after the saving call. Equal contents get equal tickets, so saving in every frame takes few slots. */
struct ticket ticket_for(uint32_t slot, enum topic topic);

/* Whether the slot still holds what the ticket was given for. Raises an error if not. */
bool ticket_is_valid(struct ticket ticket, const char *call);
