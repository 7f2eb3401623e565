#include "base/process.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/timestamp.h"

extern char **environ;

enum {
    STREAM_COUNT = 3,
    READ_BYTES = 64 * 1024,
    MOST_OUTPUT_BYTES = 64 * 1024 * 1024,
    EXIT_POLL_MS = 1,
    IDLE_POLL_MS = 50
};

static void close_stream(int *descriptor)
{
    if (*descriptor >= 0)
        close(*descriptor);
    *descriptor = -1;
}

/*
 * Gives 0 or an errno value. Our ends of the streams are indexed by the child's descriptor. They
 * are sockets, because sending to one cannot raise SIGPIPE.
 */
static int spawn(const struct process *process, struct pollfd *ours, pid_t *child)
{
    char *const *arguments = NULL;
    int theirs[STREAM_COUNT];
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    int failure = 0;

    /* posix_spawnp changes none of them, but does not say so. */
    memcpy(&arguments, &process->arguments, sizeof arguments);
    posix_spawn_file_actions_init(&actions);
    for (int i = 0; i < STREAM_COUNT; i++) {
        int pair[2] = { -1, -1 };

        if (socketpair(AF_UNIX, SOCK_STREAM, 0, pair) < 0)
            failure = errno;
        fcntl(pair[0], F_SETFL, O_NONBLOCK);
        fcntl(pair[0], F_SETFD, FD_CLOEXEC);
        fcntl(pair[1], F_SETFD, FD_CLOEXEC);
        ours[i] = (struct pollfd){ pair[0], i == STDIN_FILENO ? POLLOUT : POLLIN, 0 };
        theirs[i] = pair[1];
        posix_spawn_file_actions_adddup2(&actions, theirs[i], i);
    }
    /* In a process group of its own, so that whatever it starts can be ended with it. */
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
    if (!failure)
        failure = posix_spawnp(child, arguments[0], &actions, &attributes, arguments, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    for (int i = 0; i < STREAM_COUNT; i++)
        close_stream(&theirs[i]);
    return failure;
}

static void feed(struct pollfd *stream, const char **input)
{
    if (!stream->revents)
        return;
    const ssize_t sent = send(stream->fd, *input, strlen(*input), MSG_NOSIGNAL);

    if (sent > 0)
        *input += sent;
    if (!**input || (sent < 0 && errno != EAGAIN))
        close_stream(&stream->fd);
}

static void drain(struct pollfd *stream, struct buf *into)
{
    if (!stream->revents)
        return;
    buf_reserve(into, READ_BYTES);
    const ssize_t got = read(stream->fd, into->data + into->length, READ_BYTES);

    if (got > 0)
        buf_truncate(into, into->length + (size_t)got);
    if (got == 0 || (got < 0 && errno != EAGAIN) || into->length > MOST_OUTPUT_BYTES)
        close_stream(&stream->fd);
}

/* The child is not reaped, so its number still names its group and no other. */
static bool has_ended(pid_t child)
{
    siginfo_t info = { 0 };

    return waitid(P_PID, (id_t)child, &info, WEXITED | WNOHANG | WNOWAIT) < 0 || info.si_pid != 0;
}

/* Tells whether the child ended in time. What it left running may hold the streams open. */
static bool converse(struct process *process, struct pollfd *ours, pid_t child)
{
    const int64_t deadline_ms = timestamp_monotonic() + process->timeout_ms;
    const char *input = process->input;

    for (;;) {
        const bool is_over = has_ended(child);
        const bool is_silent = ours[STDOUT_FILENO].fd < 0 && ours[STDERR_FILENO].fd < 0;
        const int wait_ms = is_silent ? EXIT_POLL_MS : IDLE_POLL_MS;
        const int ready = poll(ours, STREAM_COUNT, is_over ? 0 : wait_ms);

        if ((is_over && ready == 0) || timestamp_monotonic() >= deadline_ms)
            return is_over;
        if (ready <= 0)
            continue;
        feed(&ours[STDIN_FILENO], &input);
        drain(&ours[STDOUT_FILENO], &process->output);
        drain(&ours[STDERR_FILENO], &process->messages);
    }
}

static int finish(struct process *process, struct pollfd *ours, pid_t child, struct error *err)
{
    const char *name = process->arguments[0];
    const bool is_in_time = converse(process, ours, child);
    int status = 0;

    kill(-child, SIGKILL);
    waitpid(child, &status, 0);
    if (!is_in_time)
        return error_set(err, "'%s' did not finish within %" PRId64 " s", name,
                         process->timeout_ms / SECOND_MS);
    if (process->output.length > MOST_OUTPUT_BYTES)
        return error_set(err, "'%s' printed more than %d MB", name, MOST_OUTPUT_BYTES >> 20);
    if (!WIFEXITED(status))
        return error_set(err, "'%s' was ended by signal %d", name, WTERMSIG(status));
    if (WEXITSTATUS(status) != 0)
        return error_set(err, "'%s' failed with exit code %d", name, WEXITSTATUS(status));
    return 0;
}

int process_run(struct process *process, struct error *err)
{
    struct pollfd ours[STREAM_COUNT];
    pid_t child = 0;
    const int failure = spawn(process, ours, &child);
    const int result =
        failure ? error_set(err, "cannot run '%s': %s", process->arguments[0], strerror(failure))
                : finish(process, ours, child, err);

    for (int i = 0; i < STREAM_COUNT; i++)
        close_stream(&ours[i].fd);
    return result;
}

void process_free(struct process *process)
{
    buf_free(&process->output);
    buf_free(&process->messages);
}
