#include "exports.h"

/* The card has no monitor whose timings could be set. */
void FX_CALL grSstVidMode(FxU32 board, void *timings)
{
    (void)board, (void)timings;
}
