/* The review that is under way now, and what keeps its pass from being the whole answer. */
#include "analyze/load.h"
#include "analyze/policy/path_kinds.h"
#include "analyze/reviews/reviews.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "base/timestamp.h"

/* Code can reach the index without touching a file, so no file's time vouches for an old review. */
#define LONGEST_APPROVAL_MS (7 * DAY_MS)

static const char *const agents_files[] = {
    "*/verdicts/*.json",         "*.verdict", "*/fd-*.md", "*/fd-*.partial",
    "*/quality-gates/*.partial", NULL
};

/* Worktrees share a database. A label is a file's path from the top of its checkout. */
static const char foreign_labels_sql[] =
    "SELECT label FROM files WHERE facts > 0 AND substr(path, -length(label) - 1) = '/' || label"
    " AND path != :top || '/' || label";

struct last_commits {
    int64_t any_ms;
    int64_t new_work_ms;
};

static const struct column last_commit_columns[] = {
    COLUMN_AS(struct last_commits, any_ms, "max(time_ms)"),
    COLUMN_AS(struct last_commits, new_work_ms, "max(time_ms) FILTER (WHERE is_new_work)"),
    { 0 },
};

static int load_labels(const struct analysis *analysis, const char *sql, struct map *labels,
                       struct error *err)
{
    struct query query = query_open(analysis->db, sql);

    query_bind_text(&query, ":top", analysis->repo->top);
    while (query_next(&query))
        map_add(analysis->arena, labels, query_peek_text(&query));
    return query_close(&query, err);
}

/* Drops those whose file, in this checkout, is missing or too old to hold the review. */
static void drop_foreign(const struct analysis *analysis, const struct map *labels,
                         struct reviews *reviews)
{
    size_t kept = 0;

    for (size_t i = 0; i < reviews->count; i++) {
        const struct place *place = &reviews->items[i]->place;

        if (place->file && map_get(labels, place->file)) {
            const int64_t written_ns =
                file_mtime_ns(path_join(analysis->arena, analysis->repo->top, place->file));

            if (!is_known(written_ns) || written_ns / 1000000 + SECOND_MS < place->time_ms)
                continue;
        }
        reviews->items[kept++] = reviews->items[i];
    }
    reviews->count = kept;
}

/* A state is overwritten in place, so here a file's time counts, and to the millisecond. */
static int by_time(const struct review *left, const struct review *right)
{
    const int order = compare_integers(left->place.time_ms, right->place.time_ms);

    return order ? order : place_compare(&left->place, &right->place);
}

static int by_round_and_time(const void *a, const void *b)
{
    const struct review *left = *(struct review *const *)a;
    const struct review *right = *(struct review *const *)b;
    const int order = compare_integers(left->round, right->round);

    return order ? order : by_time(left, right);
}

static const struct review *find_latest(const struct reviews *reviews)
{
    const struct review *latest = NULL;

    for (size_t i = 0; i < reviews->count; i++) {
        if (!reviews->items[i]->is_log_line && (!latest || by_time(reviews->items[i], latest) >= 0))
            latest = reviews->items[i];
    }
    return latest;
}

/* A request that was given up stays pending for good, so only one beyond the answers counts. */
static const struct review *find_request(const struct subjects *subjects,
                                         const struct review *latest)
{
    for (size_t i = subjects->requests.count; i-- > 0;) {
        const struct review *request = subjects->requests.items[i];

        if (!latest || request->place.time_ms > latest->place.time_ms)
            return request;
        if (latest->name && text_equal(request->name, latest->name) &&
            request->round > latest->subject->rounds)
            return request;
    }
    return NULL;
}

/* Reviews that do not say what they are of are of one change if one file holds them. */
static void join_unnamed(struct arena *arena, const struct subjects *subjects,
                         const struct review *latest)
{
    struct subject *joined = arena_alloc(arena, sizeof *joined);

    *joined = (struct subject){ .place = latest->place, .rounds = UNKNOWN };
    for (size_t i = 0; i < subjects->reviews.count; i++) {
        struct review *review = subjects->reviews.items[i];

        if (review->name || !text_equal(review->place.file, latest->place.file))
            continue;
        *ARRAY_PUSH(arena, &joined->reviews) = review;
        review->subject = joined;
        joined->rounds = larger(joined->rounds, review->round);
        joined->is_overridden |= review->is_overridden;
    }
    subject_judge(arena, joined);
}

static bool is_before(const struct review *review, int64_t time_ms)
{
    return is_known(review->place.time_ms) && review->place.time_ms < time_ms;
}

/* A plan's approval is not the code's, and a commit uses up the verdicts that let it through. */
static struct subject *narrow(struct arena *arena, const struct reviews *reviews,
                              const struct review *latest, const struct last_commits *commits)
{
    const struct subject *subject = latest->subject;
    struct subject *narrowed = arena_alloc(arena, sizeof *narrowed);

    *narrowed =
        (struct subject){ latest->place, subject->name, subject->task, .rounds = subject->rounds };
    for (size_t i = 0; i < reviews->count; i++) {
        struct review *review = reviews->items[i];
        const bool is_used_up = text_equal(review->scope, "commit") && !review->has_iteration &&
                                is_before(review, commits->any_ms);

        review->has_last_word = false;
        if (review->subject == subject && !is_used_up &&
            text_equal(review->scope, "plan") == text_equal(latest->scope, "plan"))
            *ARRAY_PUSH(arena, &narrowed->reviews) = review;
    }
    if (narrowed->reviews.count == 0)
        return NULL;
    ARRAY_SORT(&narrowed->reviews, by_round_and_time);
    subject_judge(arena, narrowed);
    return narrowed;
}

/* A refusal stands through the commits that answer it. An approval does not cover later work. */
static bool is_finished(const struct analysis *analysis, const struct review *latest,
                        const struct last_commits *commits)
{
    const struct subject *subject = latest->subject;

    if (analysis->settings->check_subject)
        return false;
    if (subject->task_progress == PROGRESS_DONE || subject->task_progress == PROGRESS_SKIPPED)
        return true;
    return (subject->outcome == VERDICT_APPROVED || subject->is_overridden) &&
           !text_equal(latest->scope, "plan") && is_before(latest, commits->new_work_ms);
}

/* A time that is stated to the second, the minute or the day stands for all of it. */
static int64_t end_of(int64_t time_ms)
{
    static const int64_t units_ms[] = { DAY_MS, MINUTE_MS, SECOND_MS };

    for (size_t i = 0; i < COUNT_OF(units_ms); i++) {
        if (time_ms % units_ms[i] == 0)
            return time_ms + units_ms[i];
    }
    return time_ms;
}

/*
 * Every answer that counts must have seen the work. So must each agent that answered in the day
 * before and since the last commit, though the pause makes its file that of another run.
 */
static int64_t oldest_answer_ms(struct arena *arena, const struct reviews *reviews,
                                const struct review *latest, const struct last_commits *commits)
{
    if (!is_known(latest->place.time_ms))
        return UNKNOWN;
    const int64_t since_ms = larger(commits->any_ms, latest->place.time_ms - DAY_MS);
    int64_t oldest_ms = end_of(latest->place.time_ms);
    struct map agents = { 0 };

    for (size_t i = reviews->count; i-- > 0;) {
        const struct review *review = reviews->items[i];
        const bool is_last_of_agent =
            review->has_own_file && map_add(arena, &agents, text_or(review->reviewer, ""));
        const bool counts = review->subject == latest->subject
                                ? review->has_last_word
                                : is_last_of_agent && latest->is_workflow_record &&
                                      review->verdict != VERDICT_NONE &&
                                      review->place.time_ms > since_ms &&
                                      !text_equal(review->scope, "plan");

        if (counts && !review->is_log_line && is_known(review->place.time_ms))
            oldest_ms = smaller_known(oldest_ms, end_of(review->place.time_ms));
    }
    return oldest_ms;
}

int current_review_find(struct analysis *analysis, struct current_review *current,
                        struct error *err)
{
    const bool may_be_shared = analysis->repo && !analysis->settings->check_subject;
    struct subjects subjects = { 0 };
    struct map foreign = { 0 };
    ARRAY(struct last_commits) commits = { 0 }; /* always one */

    if (subjects_load(analysis, &subjects, err) < 0 ||
        LOAD(analysis, &commits, last_commit_columns, "dated_commit WHERE " OF_PROJECT, err) < 0 ||
        (may_be_shared && load_labels(analysis, foreign_labels_sql, &foreign, err) < 0))
        return -1;
    drop_foreign(analysis, &foreign, &subjects.reviews);
    drop_foreign(analysis, &foreign, &subjects.requests);
    const struct review *latest = find_latest(&subjects.reviews);

    *current = (struct current_review){ .request = find_request(&subjects, latest) };
    if (current->request || !latest)
        return 0;
    if (!latest->name)
        join_unnamed(analysis->arena, &subjects, latest);
    if (!is_finished(analysis, latest, commits.items))
        current->subject = narrow(analysis->arena, &subjects.reviews, latest, commits.items);
    current->finished = latest->subject;
    current->seen_ms = oldest_answer_ms(analysis->arena, &subjects.reviews, latest, commits.items);
    return 0;
}

struct troubled_file {
    const char *path;
    const char *label;
    bool has_failed;
    bool is_unrecognised;
    int64_t warnings;
    int64_t first_bad_line; /* may be UNKNOWN */
};

static const struct column troubled_file_columns[] = {
    COLUMN(struct troubled_file, path),
    COLUMN(struct troubled_file, label),
    COLUMN_AS(struct troubled_file, has_failed, "outcome = 'failed'"),
    COLUMN_AS(struct troubled_file, is_unrecognised, "outcome = 'unrecognised'"),
    COLUMN(struct troubled_file, warnings),
    COLUMN_AS(struct troubled_file, first_bad_line,
              "(SELECT value ->> 'line' FROM json_each(notes) WHERE value ->> 'is_warning')"),
    { 0 },
};

/* A bad line before the reviews in their file is of earlier work. Of several, some may follow. */
static bool spoils(struct arena *arena, const struct troubled_file *file,
                   const struct review *review)
{
    if (text_equal(file->label, review->place.file))
        return file->has_failed || file->is_unrecognised ||
               (review->has_last_word &&
                (file->warnings > 1 || file->first_bad_line > known_or(review->place.line, 0)));
    /* Review agents each write a file, side by side. */
    return file->has_failed && review->place.file && review->has_own_file &&
           text_equal(path_folder(arena, file->label), path_folder(arena, review->place.file));
}

static bool may_hold_answer(struct arena *arena, const struct troubled_file *file,
                            const struct subject *subject)
{
    static const char *const of_reviews[] = { "*review*",        "*verdict*",
                                              "findings.json",   "workflow-state.json",
                                              "task-state.json", NULL };

    if (path_matches_any(arena_printf(arena, "/%s", file->label), agents_files) ||
        (file->has_failed && path_matches_any(path_base(file->path), of_reviews)))
        return true;
    for (size_t i = 0; i < subject->reviews.count; i++) {
        if (spoils(arena, file, subject->reviews.items[i]))
            return true;
    }
    return false;
}

/* The database also remembers files that are gone, and those of other checkouts. */
static bool is_of_this_round(const struct analysis *analysis, const char *path,
                             const struct subject *subject)
{
    const struct settings *settings = analysis->settings;
    const char *top = repo_find_top(analysis->arena, path);
    const int64_t written_ns = file_mtime_ns(path);

    return is_known(written_ns) && written_ns / 1000000 + DAY_MS > subject->place.time_ms &&
           (settings->check_subject || !top || text_equal(top, settings->repo_top));
}

/* An agent writes NAME.tmp and renames it. Imports pass over such files, so only the disk tells. */
static int find_unfinished(const struct analysis *analysis, const struct subject *subject,
                           struct strings *labels, struct error *err)
{
    struct arena *arena = analysis->arena;
    struct query query = query_open(
        analysis->db, "SELECT path, '/' || label FROM files WHERE facts > 0 ORDER BY path");
    struct strings folders = { 0 };

    while (query_next(&query)) {
        const char *path = query_peek_text(&query);

        if (path_matches_any(query_peek_text(&query), agents_files))
            strings_add_once(arena, &folders, path_folder(arena, path));
    }
    int result = query_close(&query, err);

    for (size_t i = 0; i < folders.count && result == 0; i++) {
        struct strings names = { 0 };

        if (folder_exists(folders.items[i]))
            result = folder_list(arena, folders.items[i], &names, err);
        for (size_t j = 0; j < names.count; j++) {
            const char *path = path_join(arena, folders.items[i], names.items[j]);

            if (text_ends_with(path, ".tmp") &&
                path_matches_any(arena_strndup(arena, path, strlen(path) - strlen(".tmp")),
                                 agents_files) &&
                is_of_this_round(analysis, path, subject))
                strings_add(arena, labels, names.items[j]);
        }
    }
    return result;
}

int current_review_find_unread(const struct analysis *analysis, const struct subject *subject,
                               struct strings *labels, struct error *err)
{
    struct arena *arena = analysis->arena;

    /* An index ends in its verdict. Without one, its worst finding may be missing too. */
    for (size_t i = 0; i < subject->reviews.count; i++) {
        const struct review *review = subject->reviews.items[i];

        if (review->has_last_word && review->is_index && !review->stated && !subject->summary)
            strings_add(arena, labels, text_or(review->place.file, review->place.id));
    }
    if (find_unfinished(analysis, subject, labels, err) < 0)
        return -1;
    struct query query =
        load_query(analysis, troubled_file_columns,
                   "files WHERE outcome IN ('failed', 'unrecognised') OR warnings > 0"
                   " OR path LIKE '%.partial' ORDER BY path");

    for (struct troubled_file file; load_next(&query, troubled_file_columns, arena, &file);) {
        if (may_hold_answer(arena, &file, subject) &&
            is_of_this_round(analysis, file.path, subject))
            strings_add_once(arena, labels, file.label);
    }
    return query_close(&query, err);
}

/*
 * A move or a copy can keep an old mtime, but not the ctime. A time after now is not trusted.
 * A file that is deleted has no time, and a review is then taken to have seen that for a day.
 */
static bool is_later_than(const char *path, int64_t reviewed_ms, int64_t now_ms)
{
    const int64_t latest_ms = now_ms + MINUTE_MS;
    struct stat status;

    if (lstat(path, &status) < 0 || S_ISDIR(status.st_mode) ||
        status_mtime_ns(&status) / 1000000 > latest_ms)
        return now_ms > reviewed_ms + DAY_MS;
    const int64_t touched_ms = status.st_ctim.tv_sec * SECOND_MS + status.st_ctim.tv_nsec / 1000000;

    return status_mtime_ns(&status) / 1000000 > reviewed_ms ||
           (touched_ms > reviewed_ms && touched_ms <= latest_ms) ||
           now_ms > reviewed_ms + LONGEST_APPROVAL_MS;
}

/* A workflow goes on writing its own records after the review. */
static bool needs_review(const char *path, const struct map *imported)
{
    static const char *const records[] = { ".claude/*.json", ".ai_workflow/*.json", ".clavain/*",
                                           NULL };

    return path_kind_of(path) != PATH_DOCUMENTATION && !path_matches_any(path, records) &&
           !map_get(imported, path);
}

int current_review_find_unseen(const struct analysis *analysis, int64_t reviewed_ms,
                               struct strings *paths, struct error *err)
{
    struct repo_changes staged = { 0 };
    struct map imported = { 0 };

    if (analysis->repo_problem)
        analysis_cannot_tell(analysis, arena_printf(analysis->arena,
                                                    "whether the review saw what is staged: %s",
                                                    analysis->repo_problem));
    if (!analysis->repo || !is_known(reviewed_ms))
        return 0;
    if (repo_staged_changes(analysis->repo, analysis->arena, &staged, err) < 0 ||
        load_labels(analysis, "SELECT label FROM files WHERE outcome = 'imported'", &imported,
                    err) < 0)
        return -1;
    for (size_t i = 0; i < staged.count; i++) {
        const char *path = staged.items[i].path;

        if (needs_review(path, &imported) &&
            is_later_than(path_join(analysis->arena, analysis->repo->top, path), reviewed_ms,
                          analysis->settings->now_ms))
            strings_add(analysis->arena, paths, path);
    }
    return 0;
}
