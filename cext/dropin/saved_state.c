#include "saved_state.h"

#include "errors.h"
#include "transport.h"

enum { SLOT_COUNT = 32768, FIRST_SERIAL = 0x3DF00001 };

static uint32_t serials[SLOT_COUNT], next_serial = FIRST_SERIAL;
static bool was_reused[SLOT_COUNT];
static uint32_t hand;

/* Once all are taken, one goes that has been neither saved again nor loaded since the hand last came round. */
uint32_t slot_to_fill(void)
{
    for (; was_reused[hand]; hand = (hand + 1) % SLOT_COUNT)
        was_reused[hand] = false;
    serials[hand] = 0;
    return hand;
}

struct ticket ticket_for(uint32_t slot, enum topic topic)
{
    uint32_t first = transport_ask((struct question){.topic = topic, .subject = slot}).result % SLOT_COUNT;
    if (first == slot) {
        serials[slot] = next_serial++;
        hand = (slot + 1) % SLOT_COUNT;
    } else {
        was_reused[first] = true;
    }
    return (struct ticket){first, serials[first]};
}

bool ticket_is_good(struct ticket ticket, const char *call)
{
    if (ticket.slot < SLOT_COUNT && ticket.serial && serials[ticket.slot] == ticket.serial)
        return was_reused[ticket.slot] = true;
    if (!transport.is_lost)
        errors_raise(false, "%s: the block was never filled, or has lain unused through %d other states.", call,
                     SLOT_COUNT);
    return false;
}
