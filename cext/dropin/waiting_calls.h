/* Calls that give nothing back, but may still wait for the device. Some are meant to wait. The others wait so that an
 * error reaches the callback before the call returns. That is slow, so they do it only for doubtful arguments. */
#pragma once

#include "calls.h"

enum { LARGEST_CHAIN_BYTES = 256 << 10 };

#define SEND_AND_WAIT_IF(condition, put) \
    if (session_enter()) {               \
        if (put && (condition))          \
            await_device();              \
        session_leave();                 \
    }

static inline bool may_cross_banks(FxU32 address)
{
    return errors_have_callback() && transport.card.texture_bank_bytes - address <= LARGEST_CHAIN_BYTES;
}
