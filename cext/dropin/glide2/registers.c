#include "calls.h"

/* A bare register write can draw, clear or swap, though the call counts as a change of state. */
void FX_CALL grSstConfigPipeline(FxI32 chip, FxI32 register_index, FxU32 value)
{
    if (!session_enter())
        return;
    put_grSstConfigPipeline(chip, register_index, value);
    locks.is_everything_stale = true;
    session_leave();
}
