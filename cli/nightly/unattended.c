#include "cli/nightly/unattended.h"

#include <errno.h>
#include <fcntl.h>
#include <pwd.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "base/timestamp.h"

#define CRON_PATH "/usr/bin:/bin"
#define USUAL_PATH CRON_PATH ":/usr/local/bin:/opt/homebrew/bin:/opt/local/bin"

enum {
    LOCK_WAIT_MS = 5000,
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

int unattended_lock(const char *path, int *descriptor, struct error *err)
{
    *descriptor = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (*descriptor < 0)
        return error_system(err, "cannot open the lock '%s'", path);
    if (lock_take(*descriptor, LOCK_WAIT_MS)) {
        futimens(*descriptor, NULL);
        return 0;
    }
    struct stat status;
    int result = errno == EWOULDBLOCK ? 0 : error_system(err, "cannot lock '%s'", path);

    /* Silence means that all is well, so a copy that hangs must not keep every later one silent. */
    if (result == 0 && fstat(*descriptor, &status) == 0 &&
        timestamp_now() - status.st_mtime * SECOND_MS > STUCK_HOURS * HOUR_MS)
        result = error_set(err, "another 'debrief nightly' has held '%s' for over %d hours", path,
                           STUCK_HOURS);
    close(*descriptor);
    *descriptor = -1;
    return result;
}
