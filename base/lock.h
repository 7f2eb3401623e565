/* Advisory locks, which end with their process however it ends. */
#ifndef BASE_LOCK_H
#define BASE_LOCK_H

#include "base/common.h"

/* Closing the descriptor frees it. On failure errno is EWOULDBLOCK if another still holds it. */
bool lock_take(int descriptor, int64_t most_wait_ms);

#endif
