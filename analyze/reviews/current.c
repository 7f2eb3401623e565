#include "analyze/reviews/current.h"

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "base/timestamp.h"

/* The second leaves out the fixes that a pull request's review itself lets through. */
static const char last_commits_sql[] =
    "SELECT max(c.time_ms), max(iif(c.is_merge IS NOT NULL"
    "  AND coalesce(c.review_markers, '') NOT LIKE '%pr-fix%', c.time_ms, NULL))"
    " FROM \"commit\" AS c WHERE c.time_basis = 'recorded' AND c.branch IS NULL"
    " AND " IN_PROJECT("c");

/* A label is a file's path from the top of its checkout. */
static const char foreign_labels_sql[] =
    "SELECT label FROM files WHERE facts > 0 AND substr(path, -length(label) - 1) = '/' || label"
    " AND path != :top || '/' || label";

struct last_commits {
    int64_t any_ms;
    int64_t new_work_ms;
};

static int load_last_commits(const struct analysis *analysis, struct last_commits *last,
                             struct error *err)
{
    struct query query = analysis_query(analysis, last_commits_sql);

    *last = (struct last_commits){ UNKNOWN, UNKNOWN };
    if (query_next(&query)) {
        last->any_ms = query_take_integer(&query);
        last->new_work_ms = query_take_integer(&query);
    }
    return query_close(&query, err);
}

/* Worktrees share a database. These are the files that it knows from the others. */
static int load_foreign_labels(const struct analysis *analysis, struct map *labels,
                               struct error *err)
{
    struct arena *arena = analysis->arena;
    const struct settings *settings = analysis->settings;

    if (settings->check_subject || !analysis->repo)
        return 0;
    struct query query = query_open(analysis->db, foreign_labels_sql);

    query_bind_text(&query, ":top", analysis->repo->top);
    while (query_next(&query))
        map_add(arena, labels, query_take_text(&query, arena));
    return query_close(&query, err);
}

/* This checkout's file of that name is missing, or too old to hold the review. */
static bool is_foreign(const struct analysis *analysis, const struct map *labels,
                       const struct review *review)
{
    const char *label = review->place.file;

    if (!label || !map_get(labels, label))
        return false;
    const int64_t written_ns =
        file_mtime_ns(path_join(analysis->arena, analysis->repo->top, label));

    return !is_known(written_ns) || written_ns / 1000000 + SECOND_MS < review->place.time_ms;
}

/* Gives the number of reviews that remain. */
static size_t keep_own(const struct analysis *analysis, const struct map *labels,
                       struct review **reviews, size_t count)
{
    size_t kept = 0;

    for (size_t i = 0; i < count; i++) {
        if (!is_foreign(analysis, labels, reviews[i]))
            reviews[kept++] = reviews[i];
    }
    return kept;
}

static int drop_foreign(const struct analysis *analysis, struct subjects *subjects,
                        struct error *err)
{
    struct map labels = { 0 };

    if (load_foreign_labels(analysis, &labels, err) < 0)
        return -1;
    subjects->reviews.count =
        keep_own(analysis, &labels, subjects->reviews.items, subjects->reviews.count);
    subjects->requests.count =
        keep_own(analysis, &labels, subjects->requests.items, subjects->requests.count);
    for (size_t i = 0; i < subjects->all.count; i++) {
        struct subject *subject = subjects->all.items[i];

        subject->reviews.count =
            keep_own(analysis, &labels, subject->reviews.items, subject->reviews.count);
    }
    return 0;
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

/* An audit line says only that there was a review. */
static const struct review *find_latest(const struct subjects *subjects,
                                        const struct subject **its_subject)
{
    const struct review *latest = NULL;

    for (size_t i = 0; i < subjects->all.count; i++) {
        const struct subject *subject = subjects->all.items[i];

        for (size_t j = 0; j < subject->reviews.count; j++) {
            const struct review *review = subject->reviews.items[j];

            if (text_equal(review->record, "audit") || (latest && by_time(review, latest) < 0))
                continue;
            latest = review;
            *its_subject = subject;
        }
    }
    return latest;
}

/* A request that was given up stays pending for good, so only one beyond the answers counts. */
static const struct review *find_request(const struct subjects *subjects,
                                         const struct subject *subject, const struct review *latest)
{
    for (size_t i = subjects->requests.count; i-- > 0;) {
        const struct review *request = subjects->requests.items[i];

        if (!latest || request->place.time_ms > latest->place.time_ms)
            return request;
        if (subject->name && text_equal(text_or(request->subject, request->task), subject->name) &&
            request->round > subject->rounds)
            return request;
    }
    return NULL;
}

/* Reviews that do not say what they are of are of one change if one file holds them. */
static const struct subject *join_unnamed(struct arena *arena, const struct subjects *subjects,
                                          const struct review *latest)
{
    struct subject *joined = arena_alloc(arena, sizeof *joined);

    *joined = (struct subject){ .place = latest->place, .rounds = UNKNOWN };
    for (size_t i = 0; i < subjects->reviews.count; i++) {
        struct review *review = subjects->reviews.items[i];

        if (review->subject || review->task || !text_equal(review->place.file, latest->place.file))
            continue;
        *ARRAY_PUSH(arena, &joined->reviews) = review;
        joined->rounds = larger(joined->rounds, review->round);
        joined->is_overridden = joined->is_overridden || review->is_overridden;
    }
    subject_judge_last_round(arena, joined);
    return joined;
}

static bool is_before(const struct review *review, int64_t time_ms)
{
    return is_known(review->place.time_ms) && review->place.time_ms < time_ms;
}

/* A plan's approval is not the code's, and a commit uses up the verdicts that let it through. */
static struct subject *narrow(struct arena *arena, const struct subject *subject,
                              const struct review *latest, const struct last_commits *commits)
{
    struct subject *narrowed = arena_alloc(arena, sizeof *narrowed);

    *narrowed = (struct subject){ .place = latest->place,
                                  .name = subject->name,
                                  .task = subject->task,
                                  .rounds = subject->rounds };
    for (size_t i = 0; i < subject->reviews.count; i++) {
        struct review *review = subject->reviews.items[i];
        const bool is_used_up = text_equal(review->scope, "commit") && !review->has_iteration &&
                                is_before(review, commits->any_ms);

        review->has_last_word = false;
        if (!is_used_up && text_equal(review->scope, "plan") == text_equal(latest->scope, "plan"))
            *ARRAY_PUSH(arena, &narrowed->reviews) = review;
    }
    if (narrowed->reviews.count == 0)
        return NULL;
    ARRAY_SORT(&narrowed->reviews, by_round_and_time);
    subject_count_issues(arena, narrowed);
    subject_judge_last_round(arena, narrowed);
    return narrowed;
}

/* A refusal stands through the commits that answer it. An approval does not cover later work. */
static bool is_finished(const struct analysis *analysis, const struct subject *subject,
                        const struct review *latest, const struct last_commits *commits)
{
    if (analysis->settings->check_subject)
        return false;
    if (subject->task_progress == PROGRESS_DONE || subject->task_progress == PROGRESS_SKIPPED)
        return true;
    return (subject->outcome == VERDICT_APPROVED || subject->is_overridden) &&
           !text_equal(latest->scope, "plan") && is_before(latest, commits->new_work_ms);
}

int current_review_find(struct analysis *analysis, struct current_review *current,
                        struct error *err)
{
    struct subjects subjects = { 0 };
    struct last_commits commits;
    const struct subject *subject = NULL;

    if (subjects_load(analysis, &subjects, err) < 0 || drop_foreign(analysis, &subjects, err) < 0 ||
        load_last_commits(analysis, &commits, err) < 0)
        return -1;
    const struct review *latest = find_latest(&subjects, &subject);

    *current = (struct current_review){ .request = find_request(&subjects, subject, latest) };
    if (current->request || !latest)
        return 0;
    if (!subject->name)
        subject = join_unnamed(analysis->arena, &subjects, latest);
    if (!is_finished(analysis, subject, latest, &commits))
        current->subject = narrow(analysis->arena, subject, latest, &commits);
    if (!current->subject)
        current->finished = subject;
    return 0;
}
