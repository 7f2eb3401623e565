#include "cli/nightly/unattended.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pwd.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"
#include "base/timestamp.h"

#define CRON_PATH "/usr/bin:/bin"
#define USUAL_PATH CRON_PATH ":/usr/local/bin:/opt/homebrew/bin:/opt/local/bin"

enum {
    LOCK_WAIT_MS = 5000,
    LOCK_POLL_MS = 50,
    STUCK_HOURS = 12
};

void unattended_fill_environment(void)
{
    const char *path = getenv("PATH");
    const struct passwd *user = getenv("HOME") ? NULL : getpwuid(getuid());

    if (!path || !*path || text_equal(path, CRON_PATH))
        setenv("PATH", USUAL_PATH, 1);
    if (user)
        setenv("HOME", user->pw_dir, 1);
}

static bool wait_for_lock(int descriptor)
{
    const int64_t deadline_ms = timestamp_monotonic() + LOCK_WAIT_MS;

    while (flock(descriptor, LOCK_EX | LOCK_NB) < 0) {
        if (errno != EWOULDBLOCK || timestamp_monotonic() >= deadline_ms)
            return false;
        poll(NULL, 0, LOCK_POLL_MS);
    }
    return true;
}

/* Silence means that all is well, so a copy that hangs must not keep every later one silent. */
static int check_holder(const char *path, int descriptor, struct error *err)
{
    struct stat status;

    if (fstat(descriptor, &status) == 0 &&
        timestamp_now() - status.st_mtime * SECOND_MS > STUCK_HOURS * HOUR_MS)
        return error_set(err, "another 'debrief nightly' has held '%s' for over %d hours", path,
                         STUCK_HOURS);
    return 0;
}

int unattended_lock(const char *path, int *descriptor, struct error *err)
{
    *descriptor = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (*descriptor < 0)
        return error_system(err, "cannot open the lock '%s'", path);
    if (wait_for_lock(*descriptor)) {
        futimens(*descriptor, NULL);
        return 0;
    }
    const int result = errno == EWOULDBLOCK ? check_holder(path, *descriptor, err)
                                            : error_system(err, "cannot lock '%s'", path);

    close(*descriptor);
    *descriptor = -1;
    return result;
}
