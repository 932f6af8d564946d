/* Saved states and vertex layouts. The device keeps them in numbered slots, and the host's block holds a ticket. */
#pragma once

#include "channel.h"

struct ticket {
    uint32_t slot;
    uint32_t serial; /* Tells a reused slot, or a block that was never filled, from the real thing. */
};

/* A slot for the next call to save into. */
uint32_t slot_to_fill(void);

/* After that call. Equal contents get equal tickets, so a program that saves in every frame uses few slots. */
struct ticket ticket_for(uint32_t slot, enum topic topic);

/* Whether the slot still holds what the ticket was given for. Raises an error if not. */
bool ticket_is_good(struct ticket ticket, const char *call);
