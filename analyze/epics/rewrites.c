#include "analyze/epics/rewrites.h"

#include "base/text.h"
#include "base/timestamp.h"

enum {
    SLACK_MS = 60000 /* rounding is no rewrite */
};

/* What one version of an epic's metrics says. */
struct version {
    int64_t start_ms;
    int64_t end_ms;
    int64_t duration_ms;
    int64_t failed;
    bool is_open;
};

/* The changes that one commit made to them. */
struct edit {
    const struct revision *revision; /* one of them */
    struct version before;
    struct version after;
    bool brings_estimate; /* it is the last to change a duration that is called an estimate */
};

static int64_t to_time(const char *value)
{
    return value ? known_or(text_to_integer(value), timestamp_parse(value, ZONE_UTC)) : UNKNOWN;
}

static int64_t to_count(const char *value)
{
    return value ? text_to_integer(value) : UNKNOWN;
}

static void set_field(struct version *version, const char *field, const char *value)
{
    if (text_equal(field, "time"))
        version->start_ms = to_time(value);
    else if (text_equal(field, "end_time"))
        version->end_ms = to_time(value);
    else if (text_equal(field, "duration_ms"))
        version->duration_ms = to_count(value);
    else if (text_equal(field, "reported_failed"))
        version->failed = to_count(value);
    else if (text_equal(field, "status"))
        version->is_open = progress_of(value) == PROGRESS_OPEN;
}

static bool is_same_edit(const struct revision *a, const struct revision *b)
{
    return text_equal(a->commit, b->commit) && a->place.time_ms == b->place.time_ms;
}

/* Facts hold the last version, so the first is found by undoing every change. */
static struct version first_version(const struct epic *epic)
{
    struct version version = {
        .start_ms = epic->own.start_ms,
        .end_ms = epic->own.end_ms,
        .duration_ms = epic->own.duration_ms,
        .failed = epic->reported.failed,
        .is_open = epic->progress == PROGRESS_OPEN && !is_known(epic->own.end_ms),
    };

    for (size_t i = epic->revisions.count; i-- > 0;)
        set_field(&version, epic->revisions.items[i].field, epic->revisions.items[i].old_value);
    return version;
}

static int64_t duration_of(const struct version *version)
{
    if (is_known(version->duration_ms) || !is_known(version->start_ms) ||
        !is_known(version->end_ms))
        return version->duration_ms;
    return version->end_ms - version->start_ms;
}

static bool was_finished(const struct version *version)
{
    return !version->is_open && (is_known(version->end_ms) || duration_of(version) > 0);
}

/* Whether a commit or an attempt shows work on the story between two times. */
static bool was_worked_on(const struct story *story, int64_t after_ms, int64_t until_ms)
{
    for (size_t i = 0; i < story->commits.count; i++) {
        const int64_t time_ms = story->commits.items[i].place.time_ms;

        if (time_ms > after_ms && time_ms <= until_ms)
            return true;
    }
    for (size_t i = 0; i < story->attempts.count; i++) {
        const struct place *place = &story->attempts.items[i]->place;

        if (!place->is_upper_bound && place->time_ms > after_ms && place->time_ms <= until_ms)
            return true;
    }
    return false;
}

/* A workflow commits its last story just after it notes its end, so that is no further work. */
static int64_t settled_ms(const struct version *version)
{
    return is_known(version->end_ms) ? version->end_ms + SLACK_MS : UNKNOWN;
}

/*
 * A restart has a new start. A resumed run ends later by more than it adds, as there was a pause.
 * An edit moves the end by just what it adds, or not at all.
 */
static bool is_rerun(const struct epic *epic, const struct edit *edit)
{
    const struct version *before = &edit->before;
    const struct version *after = &edit->after;
    const int64_t added_ms = known_or(duration_of(after), 0) - known_or(duration_of(before), 0);
    const bool has_ends = is_known(before->end_ms) && is_known(after->end_ms);

    if (edit->brings_estimate)
        return false;
    if (after->start_ms > before->start_ms || !was_finished(after))
        return true;
    if (added_ms < 0)
        return false;
    if (has_ends && after->end_ms - before->end_ms > added_ms + SLACK_MS)
        return true;
    for (size_t i = 0; is_known(before->end_ms) && i < epic->stories.count; i++) {
        if (was_worked_on(epic->stories.items[i], settled_ms(before),
                          edit->revision->place.time_ms))
            return true;
    }
    return false;
}

static void judge_edit(const struct epic *epic, const struct edit *edit, struct rewrite *rewrite)
{
    const int64_t before_ms = duration_of(&edit->before);
    const int64_t after_ms = duration_of(&edit->after);

    if (!was_finished(&edit->before) || is_rerun(epic, edit))
        return;
    if (before_ms > 0 && after_ms > 0 && llabs(after_ms - before_ms) > SLACK_MS) {
        if (!rewrite->of_duration) {
            rewrite->of_duration = edit->revision;
            rewrite->measured_ms = before_ms;
        }
        rewrite->claimed_ms = after_ms;
    }
    /* A restart may have mended them, even if its duration was then replaced. */
    if (is_known(edit->after.failed) && edit->after.failed < edit->before.failed &&
        edit->after.start_ms <= edit->before.start_ms) {
        rewrite->of_failures = rewrite->of_failures ? rewrite->of_failures : edit->revision;
        rewrite->failures_erased += edit->before.failed - edit->after.failed;
    }
}

static bool erases_failure(const struct story *story, const struct revision *revision)
{
    static const char *const signs_of_work[] = {
        "time", "end_time", "test_attempts", "duration_ms", "implementation_ms", "chunks_completed",
        NULL
    };

    if (!text_equal(revision->field, "status") ||
        progress_of(revision->old_value) != PROGRESS_FAILED ||
        progress_of(revision->new_value) != PROGRESS_DONE)
        return false;
    for (size_t i = 0; i < story->revisions.count; i++) {
        const struct revision *other = &story->revisions.items[i];

        if (is_same_edit(revision, other) && text_is_one_of(other->field, signs_of_work))
            return false;
    }
    return true;
}

/* A failed story that turned into a completed one, after the epic's metrics last showed work. */
static void find_erased_stories(struct arena *arena, const struct epic *epic,
                                int64_t quiet_since_ms, const struct version *last,
                                struct rewrite *rewrite)
{
    for (size_t i = 0; is_known(last->end_ms) && i < epic->stories.count; i++) {
        const struct story *story = epic->stories.items[i];

        for (size_t j = 0; j < story->revisions.count; j++) {
            const struct revision *revision = &story->revisions.items[j];
            const int64_t time_ms = revision->place.time_ms;

            if (time_ms <= larger(quiet_since_ms, last->end_ms) ||
                !erases_failure(story, revision) || was_worked_on(story, settled_ms(last), time_ms))
                continue;
            rewrite->of_failures = rewrite->of_failures ? rewrite->of_failures : revision;
            strings_add(arena, &rewrite->stories_erased, story->place.id);
            break;
        }
    }
}

static const struct revision *find_estimate(const struct epic *epic)
{
    for (size_t i = epic->revisions.count; epic->admits_estimate && i-- > 0;) {
        if (text_equal(epic->revisions.items[i].field, "duration_ms"))
            return &epic->revisions.items[i];
    }
    return NULL;
}

struct rewrite epic_find_rewrite(struct arena *arena, const struct epic *epic)
{
    const struct revision *revisions = epic->revisions.items;
    const struct revision *estimate = find_estimate(epic);
    struct rewrite rewrite = { .measured_ms = UNKNOWN, .claimed_ms = UNKNOWN };
    struct version version = first_version(epic);
    struct version measured = version;
    int64_t quiet_since_ms = UNKNOWN;

    for (size_t i = 0; i < epic->revisions.count;) {
        struct edit edit = { &revisions[i], version, version,
                             estimate && is_same_edit(estimate, &revisions[i]) };

        for (; i < epic->revisions.count && is_same_edit(edit.revision, &revisions[i]); i++)
            set_field(&edit.after, revisions[i].field, revisions[i].new_value);
        judge_edit(epic, &edit, &rewrite);
        version = edit.after;
        if (!was_finished(&edit.before) || is_rerun(epic, &edit)) {
            quiet_since_ms = edit.revision->place.time_ms;
            measured = version;
        }
    }
    if (rewrite.of_duration && llabs(rewrite.claimed_ms - rewrite.measured_ms) <= SLACK_MS)
        rewrite.of_duration = NULL;
    if (was_finished(&measured))
        find_erased_stories(arena, epic, quiet_since_ms, &measured, &rewrite);
    rewrite.failures_erased =
        larger(rewrite.failures_erased, (int64_t)rewrite.stories_erased.count);
    return rewrite;
}
