/* Glide 2's GrState. */

#include "calls.h"
#include "saved_state.h"

void FX_CALL grGlideGetState(GrState *state)
{
    if (!state || !session_enter())
        return;
    uint32_t slot = slot_to_fill();
    put_grGlideGetState(slot);
    struct ticket ticket = ticket_for(slot, ASK_STATE_SLOT);
    memcpy(memset(state, 0, sizeof *state), &ticket, sizeof ticket);
    session_leave();
}

void FX_CALL grGlideSetState(const GrState *state)
{
    if (!state || !session_enter())
        return;
    struct ticket ticket;
    memcpy(&ticket, state, sizeof ticket);
    if (ticket_is_valid(ticket, __func__))
        put_grGlideSetState(ticket.slot);
    session_leave();
}
