#include "waiting_calls.h"

void grFinish(void)
{
    SEND_AND_WAIT_IF(true, put_grFinish())
}
