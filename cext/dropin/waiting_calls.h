/* Calls that give nothing back and yet may have to wait: to idle, or so that an error reaches the callback before the
 * call returns. Waiting is slow, so most of them do it only for arguments that could be at fault. */
#pragma once

#include "calls.h"

enum { TEXTURE_BANK_BYTES = 2 << 20, LARGEST_CHAIN_BYTES = 256 << 10 };

#define SEND_AND_WAIT_IF(condition, put) \
    if (session_enter()) {               \
        if (put && (condition))          \
            await_device();              \
        session_leave();                 \
    }

static inline bool may_cross_banks(FxU32 address)
{
    return errors_have_callback() && TEXTURE_BANK_BYTES - address <= LARGEST_CHAIN_BYTES;
}
