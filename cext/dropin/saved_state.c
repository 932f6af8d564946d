#include "saved_state.h"

#include "errors.h"
#include "transport.h"

/* The driver counts a state and a layout with the same number as two slots. */
enum { SLOT_COUNT = MAX_SLOTS / 2, FIRST_SERIAL = 0x3DF00001 };

static uint32_t serials[SLOT_COUNT], next_serial = FIRST_SERIAL;
static bool was_used[SLOT_COUNT];
static uint32_t clock_hand;

/* This is second-chance (clock) eviction. Saving the same contents again, or loading them, counts as a use. */
uint32_t slot_to_fill(void)
{
    for (; was_used[clock_hand]; clock_hand = (clock_hand + 1) % SLOT_COUNT)
        was_used[clock_hand] = false;
    serials[clock_hand] = 0;
    return clock_hand;
}

struct ticket ticket_for(uint32_t slot, enum topic topic)
{
    uint32_t first = transport_ask((struct question){.topic = topic, .arguments = {slot}}).result % SLOT_COUNT;
    if (first == slot) {
        serials[slot] = next_serial++;
        clock_hand = (slot + 1) % SLOT_COUNT;
    } else {
        was_used[first] = true;
    }
    return (struct ticket){first, serials[first]};
}

bool ticket_is_valid(struct ticket ticket, const char *call)
{
    if (ticket.slot < SLOT_COUNT && ticket.serial && serials[ticket.slot] == ticket.serial)
        return was_used[ticket.slot] = true;
    if (!transport.is_lost)
        errors_raise(false, "%s: the block was never filled, or was not used while %d other states were saved.",
                     call, SLOT_COUNT);
    return false;
}
