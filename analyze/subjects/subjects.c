#include "analyze/subjects/subjects.h"

#include "base/phrase.h"
#include "base/text.h"

/* A story's reviews have no time of their own, and belong to when its epic ran. */
static const char tasks_sql[] = "SELECT " PLACE_COLUMNS(
    "t") ", t.epic IS NOT NULL, t.amended IS NOT NULL, t.status, t.review_iterations,"
         " coalesce(t.end_time_ms, e.end_time_ms, iif(e.time_basis = 'recorded', e.time_ms, NULL))"
         " FROM task AS t LEFT JOIN epic AS e ON e.id = t.epic AND e.project = t.project"
         " WHERE " IN_PROJECT("t") " ORDER BY t.project, t.id";

static struct subject *add_subject(struct arena *arena, struct subjects *subjects, const char *name)
{
    struct subject *subject = arena_alloc(arena, sizeof *subject);

    *subject = (struct subject){ .name = name, .rounds = UNKNOWN };
    *ARRAY_PUSH(arena, &subjects->all) = subject;
    return subject;
}

static void gather(struct arena *arena, struct subjects *subjects)
{
    struct map by_key = { 0 };

    for (size_t i = 0; i < subjects->reviews.count; i++) {
        struct review *review = subjects->reviews.items[i];
        const char *project = review->place.project;
        const char *name = text_or(review->subject, review->task);
        const char *identity = text_or(name, text_or(review->group, review->place.id));
        const char *key =
            project_key(arena, project, project_key(arena, identity, review->attempt));
        struct subject *subject = map_get(&by_key, key);

        if (!subject) {
            subject = add_subject(arena, subjects, name);
            map_put(arena, &by_key, key, subject);
        }
        *ARRAY_PUSH(arena, &subject->reviews) = review;
        subject->place = review->place;
        subject->task = text_or(review->task, subject->task);
        subject->has_round_limit = review->attempt != NULL;
        subject->is_overridden = subject->is_overridden || review->is_overridden;
        if (review->task)
            map_put(arena, &subjects->by_task, project_key(arena, project, review->task), subject);
    }
}

/* Several bots review one commit, so it is a new commit that makes a new round. */
static void number_rounds(struct arena *arena, struct subject *subject)
{
    struct map first_of_commit = { 0 };

    for (size_t i = 0; i < subject->reviews.count; i++)
        subject->rounds = larger(subject->rounds, subject->reviews.items[i]->round);
    if (is_known(subject->rounds))
        return;
    for (size_t i = 0; i < subject->reviews.count; i++) {
        struct review *review = subject->reviews.items[i];

        if (!review->commit)
            continue;
        const struct review *first = map_get(&first_of_commit, review->commit);

        if (!first)
            map_put(arena, &first_of_commit, review->commit, review);
        subject->rounds = (int64_t)first_of_commit.count;
        review->round = first ? first->round : subject->rounds;
    }
}

static int by_round(const void *a, const void *b)
{
    const struct review *left = *(struct review *const *)a;
    const struct review *right = *(struct review *const *)b;
    const int order = compare_integers(left->round, right->round);

    return order ? order : place_compare(&left->place, &right->place);
}

static void take_task(struct query *query, struct arena *arena, struct subjects *subjects)
{
    const struct place place = place_take(query, arena);
    const bool is_story = query_take_integer(query) == 1;
    const bool has_document = query_take_integer(query) == 1;
    const enum progress progress =
        progress_of(status_of_work(query_peek_text(query), has_document));
    const int64_t rounds = query_take_integer(query);
    const int64_t time_ms = query_take_integer(query);
    const char *key = project_key(arena, place.project, place.id);
    struct subject *subject = map_get(&subjects->by_task, key);

    if (!subject && rounds < 1)
        return;
    if (!subject) {
        subject = add_subject(arena, subjects, place.id);
        subject->place = place;
        subject->task = place.id;
        map_put(arena, &subjects->by_task, key, subject);
    }
    subject->task_progress = progress;
    subject->is_story = is_story;
    if (rounds > subject->rounds && is_known(subject->rounds)) {
        /* The last round is not on record, so what an earlier one left may have been mended. */
        subject->outcome = VERDICT_NONE;
        subject->open = (struct grades){ 0 };
    }
    subject->rounds = larger(subject->rounds, rounds);
    if (is_known(time_ms) && !place_has_own_time(&subject->place)) {
        subject->place.time_ms = time_ms;
        subject->place.clock = CLOCK_DATED;
    }
}

int subjects_load(struct analysis *analysis, struct subjects *subjects, struct error *err)
{
    struct arena *arena = analysis->arena;

    if (reviews_load(analysis, subjects, err) < 0)
        return -1;
    gather(arena, subjects);
    for (size_t i = 0; i < subjects->all.count; i++) {
        struct subject *subject = subjects->all.items[i];

        number_rounds(arena, subject);
        ARRAY_SORT(&subject->reviews, by_round);
        subject_count_issues(arena, subject);
        subject_judge_last_round(arena, subject);
    }
    struct query query = analysis_query(analysis, tasks_sql);

    while (query_next(&query))
        take_task(&query, arena, subjects);
    return query_close(&query, err);
}

bool subject_has_passed(const struct subject *subject)
{
    return subject->outcome == VERDICT_APPROVED ||
           (subject->outcome == VERDICT_NONE && subject->task_progress == PROGRESS_DONE);
}

int64_t subject_passed_first(const struct subject *subject)
{
    const bool has_passed = subject_has_passed(subject);

    if (subject->rounds < 1 || (!has_passed && subject->outcome != VERDICT_REJECTED))
        return UNKNOWN;
    return has_passed && subject->rounds == 1;
}

int64_t subject_count_passes(const struct subject *subject)
{
    int64_t passes = 0;

    for (size_t i = 0; i < subject->reviews.count; i++)
        passes += !subject->reviews.items[i]->is_summary;
    return passes == 0 && subject->summary ? 1 : passes;
}

bool subject_lacks_rounds(const struct subject *subject)
{
    int64_t listed = 0;
    int64_t last_listed = UNKNOWN;

    for (size_t i = 0; i < subject->reviews.count; i++) {
        const struct review *review = subject->reviews.items[i];

        if (review->has_issues && review->round > last_listed) {
            last_listed = review->round;
            listed++;
        }
    }
    return listed > 0 && listed < subject->rounds;
}

const char *subject_label(struct arena *arena, const struct subject *subject)
{
    if (subject->name)
        return subject->name;
    const char *date = place_date(arena, &subject->place);

    return date ? arena_printf(arena, "the change of %s", date)
                : arena_printf(arena, "the change %s", place_when(arena, &subject->place));
}

const char *subject_in_sentence(struct arena *arena, const struct subject *subject)
{
    const char *label = subject_label(arena, subject);

    /* A gate's pull request has no number, and is named after its first review. */
    return text_starts_with(label, "pull request of ") ? arena_printf(arena, "the %s", label)
                                                       : label;
}

const char *grades_describe(struct arena *arena, const struct grades *grades, enum grade lowest)
{
    struct strings parts = { 0 };

    for (enum grade grade = GRADE_CRITICAL; grade <= lowest; grade++) {
        if (grades->of[grade] > 0)
            strings_add(arena, &parts,
                        arena_printf(arena, "%s %s", phrase_number(arena, grades->of[grade]),
                                     grade == GRADE_UNKNOWN ? "ungraded" : grade_name(grade)));
    }
    return phrase_list(arena, &parts, GRADE_COUNT);
}
