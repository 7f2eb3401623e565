#include "base/lock.h"

#include <errno.h>
#include <poll.h>
#include <sys/file.h>

#include "base/timestamp.h"

enum {
    POLL_MS = 20
};

bool lock_take(int descriptor, int64_t most_wait_ms)
{
    const int64_t deadline_ms = timestamp_monotonic() + most_wait_ms;

    while (flock(descriptor, LOCK_EX | LOCK_NB) < 0) {
        if (errno != EWOULDBLOCK || timestamp_monotonic() >= deadline_ms)
            return false;
        poll(NULL, 0, POLL_MS);
    }
    return true;
}
