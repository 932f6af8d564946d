#include "waiting_calls.h"

void FX_CALL grFinish(void)
{
    SEND_AND_WAIT_IF(true, put_grFinish())
}
