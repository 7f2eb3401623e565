#include "analyze/subjects/subjects.h"

#include "analyze/load.h"
#include "base/map.h"
#include "base/member.h"
#include "base/phrase.h"
#include "base/text.h"

enum {
    TELLING_LENGTH = 60 /* of an issue's title */
};

/* Many summaries list only critical and high issues, which does not mean there were no others. */
bool summary_covers(const struct review *summary, enum grade grade)
{
    if (!summary || !summary->has_issues)
        return summary && summary->has_counts;
    if (grade_is_severe(grade))
        return true;
    for (size_t i = 0; i < summary->issues.count; i++) {
        if (!grade_is_severe(summary->issues.items[i].grade))
            return true;
    }
    return false;
}

struct grades review_open_issues(const struct review *review)
{
    struct grades open = { 0 };

    for (size_t i = 0; i < review->issues.count; i++)
        open.of[review->issues.items[i].grade] += !review->issues.items[i].is_resolved;
    return review->has_issues || review->is_section ? open : review->reported;
}

/* Puts the summary's word in the place of what its reviewers' own records add up to. */
static void defer_to_summary(const struct review *summary, struct grades *grades)
{
    if (!summary)
        return;
    const struct grades listed = review_open_issues(summary);

    for (enum grade grade = GRADE_CRITICAL; grade < GRADE_COUNT; grade++) {
        if (summary_covers(summary, grade))
            grades->of[grade] = listed.of[grade];
        else if (summary->reported.of[grade] > 0)
            grades->of[grade] = summary->reported.of[grade];
    }
}

/* Whoever ticks an item in a story's file often adds how it was fixed. */
static const char *opening_words(struct arena *arena, const char *summary)
{
    size_t length = 0;

    while (summary[length] && length < TELLING_LENGTH &&
           !text_starts_with(summary + length, " ✅") &&
           !text_starts_with(summary + length, " — ") && !text_starts_with(summary + length, ". "))
        length++;
    length -= length > 0 && summary[length - 1] == '.';
    return arena_strndup(arena, summary, length);
}

/*
 * An issue is known by its id or title; one with neither cannot be matched, and counts anew.
 * Every agent numbers its index from 1, as does a story's round, so those ids tell nothing apart.
 */
static bool is_unseen(struct arena *arena, struct map *seen, const struct review *review,
                      const struct issue *issue)
{
    const char *id = review->is_index ? NULL : issue->id;
    const char *identity =
        review->is_section && issue->summary
            ? project_key(arena, grade_word(issue->grade), opening_words(arena, issue->summary))
            : text_or(id, issue->summary);

    return !identity || map_add(arena, seen, project_key(arena, issue->file, identity));
}

void review_add_open_issues(struct arena *arena, const struct review *review, struct map *seen,
                            struct grades *open)
{
    if (!review->has_issues && !review->is_section)
        grades_add(open, &review->reported);
    for (size_t i = 0; i < review->issues.count; i++) {
        const struct issue *issue = &review->issues.items[i];

        if (!issue->is_resolved)
            open->of[issue->grade] += is_unseen(arena, seen, review, issue);
    }
}

/* An epic's reviewer states no verdict, and an event need not. Mere comments get none. */
static enum verdict verdict_by_rule(const struct subject *subject)
{
    const struct review *last = subject->reviews.items[subject->reviews.count - 1];
    const bool passes = review_passes_story(&subject->open);

    if (last->is_section)
        return VERDICT_NONE;
    if (subject->task && last->has_iteration)
        return passes ? VERDICT_APPROVED : VERDICT_REJECTED;
    if (last->stated || last->is_workflow_record || (!subject->task && !last->has_iteration))
        return VERDICT_NONE;
    if (!passes)
        return VERDICT_REJECTED;
    return grades_total(&subject->open) == 0 ? VERDICT_APPROVED : VERDICT_NONE;
}

/* Counts each issue once. The summary is the latest that lists its issues, else the latest. */
static void count_issues(struct arena *arena, struct subject *subject)
{
    struct map seen = { 0 };

    for (size_t i = 0; i < subject->reviews.count; i++) {
        struct review *review = subject->reviews.items[i];

        subject->has_issues |= review->has_issues || review->has_counts;
        if (review->is_summary) {
            if (!subject->summary || review->has_issues || !subject->summary->has_issues)
                subject->summary = review;
            continue;
        }
        if (!review->has_issues)
            grades_add(&subject->found, &review->reported);
        for (size_t j = 0; j < review->issues.count; j++) {
            struct issue *issue = &review->issues.items[j];

            issue->is_new = is_unseen(arena, &seen, review, issue);
            subject->found.of[issue->grade] += issue->is_new;
        }
    }
    defer_to_summary(subject->summary, &subject->found);
}

void subject_judge(struct arena *arena, struct subject *subject)
{
    const int64_t last_round = subject->reviews.items[subject->reviews.count - 1]->round;
    struct map last_words = { 0 };
    struct map seen = { 0 };
    bool has_issues = false;

    count_issues(arena, subject);
    for (size_t i = 0; i < subject->reviews.count; i++) {
        struct review *review = subject->reviews.items[i];

        if (!review->is_summary && review->round == last_round)
            map_put(arena, &last_words, text_or(review->reviewer, ""), review);
    }
    for (size_t i = 0; i < subject->reviews.count; i++) {
        struct review *review = subject->reviews.items[i];

        review->has_last_word = review == subject->summary ||
                                review == map_get(&last_words, text_or(review->reviewer, ""));
        if (!review->has_last_word || review->is_summary)
            continue;
        has_issues |= review->has_issues;
        review_add_open_issues(arena, review, &seen, &subject->open);
        if (review->verdict > subject->outcome)
            subject->outcome = review->verdict;
    }
    defer_to_summary(subject->summary, &subject->open);
    if (subject->summary && subject->summary->verdict != VERDICT_NONE)
        subject->outcome = subject->summary->verdict;
    if (subject->outcome == VERDICT_NONE && has_issues)
        subject->outcome = verdict_by_rule(subject);
}

struct review_row {
    struct review review;
    const char *filed_verdict;
    const char *issues;
    const char *reported_counts;
};

static const struct column review_columns[] = {
    COLUMN(struct review, place),
    COLUMN(struct review, identity),
    COLUMN(struct review, attempt),
    COLUMN(struct review, name),
    COLUMN(struct review, task),
    COLUMN_AS(struct review, commit, "\"commit\""),
    COLUMN(struct review, reviewer),
    COLUMN(struct review, scope),
    COLUMN(struct review, continuation_id),
    COLUMN_AS(struct review, round, "iteration"),
    COLUMN_AS(struct review, has_iteration, "iteration NOT NULL"),
    COLUMN_AS(struct review, stated, "verdict"),
    COLUMN(struct review, is_overridden),
    COLUMN(struct review, justification),
    COLUMN(struct review, is_summary),
    COLUMN(struct review, is_joint),
    COLUMN(struct review, is_workflow_record),
    COLUMN(struct review, has_own_file),
    COLUMN(struct review, is_index),
    COLUMN(struct review, is_section),
    COLUMN(struct review, is_log_line),
    COLUMN(struct review_row, filed_verdict),
    COLUMN(struct review_row, issues),
    COLUMN(struct review_row, reported_counts),
    { 0 },
};

static void read_issues(struct arena *arena, const char *text, struct review *review)
{
    json_t *issues = text ? json_loads(text, JSON_ALLOW_NUL, NULL) : NULL;

    review->has_issues = issues != NULL;
    for (size_t i = 0; i < json_array_size(issues); i++) {
        const json_t *issue = json_array_get(issues, i);
        const int64_t resolved = member_flag(issue, "resolved");

        *ARRAY_PUSH(arena, &review->issues) = (struct issue){
            .review = review,
            .grade = grade_of(member_text(issue, "severity")),
            .id = arena_strdup(arena, member_text(issue, "id")),
            .summary = arena_strdup(arena, member_text(issue, "summary")),
            .file = arena_strdup(arena, member_text(issue, "file")),
            .line = member_integer(issue, "line"),
            .found_by = arena_strdup(arena, member_text(issue, "found_by")),
            /* A story's review is followed by its fixes, of which it seldom tells. */
            .is_resolved = is_known(resolved) ? resolved == 1 : review->is_section,
        };
    }
    json_decref(issues);
}

/* From text such as "P0=1,P1=3". */
static void read_counts(struct arena *arena, const char *text, struct review *review)
{
    const struct strings counts = text_split(arena, text_or(text, ""), ',');

    for (size_t i = 0; i < counts.count; i++) {
        const struct strings pair = text_split(arena, text_lower(arena, counts.items[i]), '=');
        const int64_t count = pair.count == 2 ? text_to_integer(pair.items[1]) : UNKNOWN;

        if (count < 0 || count > INT32_MAX ||
            (grade_of(pair.items[0]) == GRADE_UNKNOWN &&
             !(review->is_section && text_equal(pair.items[0], "unknown"))))
            continue;
        review->reported.of[grade_of(pair.items[0])] = count;
        review->has_counts = true;
    }
}

static void add_review(struct arena *arena, struct subjects *subjects, struct map *by_key,
                       struct review *review)
{
    const char *project = review->place.project;
    const char *key =
        project_key(arena, project, project_key(arena, review->identity, review->attempt));
    struct subject *subject = map_record(arena, by_key, key, sizeof *subject);

    if (subject->reviews.count == 0) {
        *subject = (struct subject){ .name = review->name, .rounds = UNKNOWN };
        *ARRAY_PUSH(arena, &subjects->all) = subject;
    }
    *ARRAY_PUSH(arena, &subjects->reviews) = review;
    *ARRAY_PUSH(arena, &subject->reviews) = review;
    review->subject = subject;
    subject->place = review->place;
    subject->task = text_or(review->task, subject->task);
    subject->rounds = larger(subject->rounds, review->round);
    subject->has_round_limit = review->attempt != NULL;
    subject->is_overridden |= review->is_overridden;
    if (review->task)
        map_put(arena, &subjects->by_task, project_key(arena, project, review->task), subject);
}

/* Several bots review one commit, so it is a new commit that makes a new round. */
static void number_rounds(struct arena *arena, struct subject *subject)
{
    struct map by_commit = { 0 };

    for (size_t i = 0; i < subject->reviews.count; i++) {
        struct review *review = subject->reviews.items[i];

        if (!review->commit)
            continue;
        int64_t *round = map_counter(arena, &by_commit, review->commit);

        subject->rounds = (int64_t)by_commit.count;
        review->round = *round = *round ? *round : subject->rounds;
    }
}

static int by_round(const void *a, const void *b)
{
    const struct review *left = *(struct review *const *)a;
    const struct review *right = *(struct review *const *)b;
    const int order = compare_integers(left->round, right->round);

    return order ? order : place_compare(&left->place, &right->place);
}

struct task {
    struct place place;
    bool is_story;
    bool has_document;
    const char *status;
    int64_t review_iterations;
    int64_t reviewed_ms;
};

static const struct column task_columns[] = {
    COLUMN(struct task, place),
    COLUMN_AS(struct task, is_story, "epic NOT NULL"),
    COLUMN_AS(struct task, has_document, "amended NOT NULL"),
    COLUMN(struct task, status),
    COLUMN(struct task, review_iterations),
    COLUMN(struct task, reviewed_ms),
    { 0 },
};

/* A task may count rounds of review that have no record of their own. */
static void add_task(struct arena *arena, struct subjects *subjects, const struct task *task)
{
    const char *key = project_key(arena, task->place.project, task->place.id);
    struct subject *subject = map_get(&subjects->by_task, key);

    if (!subject && task->review_iterations < 1)
        return;
    if (!subject) {
        subject = arena_alloc(arena, sizeof *subject);
        *subject =
            (struct subject){ task->place, task->place.id, task->place.id, .rounds = UNKNOWN };
        *ARRAY_PUSH(arena, &subjects->all) = subject;
        map_put(arena, &subjects->by_task, key, subject);
    }
    subject->task_progress = progress_of(status_of_work(task->status, task->has_document));
    subject->is_story = task->is_story;
    if (task->review_iterations > subject->rounds && is_known(subject->rounds)) {
        /* The last round is not on record, so what an earlier one left may have been mended. */
        subject->outcome = VERDICT_NONE;
        subject->open = (struct grades){ 0 };
    }
    subject->rounds = larger(subject->rounds, task->review_iterations);
    if (is_known(task->reviewed_ms) && !place_has_own_time(&subject->place)) {
        subject->place.time_ms = task->reviewed_ms;
        subject->place.clock = CLOCK_DATED;
    }
}

int subjects_load(struct analysis *analysis, struct subjects *subjects, struct error *err)
{
    struct arena *arena = analysis->arena;
    ARRAY(struct review_row) rows = { 0 };
    struct map by_key = { 0 };

    if (LOAD(analysis, &rows, review_columns, "review_pass WHERE " OF_PROJECT, err) < 0)
        return -1;
    places_sort(rows.items, rows.count, sizeof *rows.items);
    for (size_t i = 0; i < rows.count; i++) {
        struct review *review = &rows.items[i].review;

        if (verdict_of(review->stated) == VERDICT_NONE)
            review->stated = text_or(rows.items[i].filed_verdict, review->stated);
        review->verdict = verdict_of(review->stated);
        read_issues(arena, rows.items[i].issues, review);
        read_counts(arena, rows.items[i].reported_counts, review);
        if (review->verdict == VERDICT_PENDING)
            *ARRAY_PUSH(arena, &subjects->requests) = review;
        else
            add_review(arena, subjects, &by_key, review);
    }
    for (size_t i = 0; i < subjects->all.count; i++) {
        struct subject *subject = subjects->all.items[i];

        if (!is_known(subject->rounds))
            number_rounds(arena, subject);
        ARRAY_SORT(&subject->reviews, by_round);
        subject_judge(arena, subject);
    }
    struct query query = load_query(analysis, task_columns,
                                    "reviewed_task WHERE " OF_PROJECT " ORDER BY project, id");

    for (struct task task; load_next(&query, task_columns, arena, &task);)
        add_task(arena, subjects, &task);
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
    const struct review *first = subject->reviews.count > 0 ? subject->reviews.items[0] : NULL;

    if (subject->rounds < 1 || (!has_passed && subject->outcome != VERDICT_REJECTED))
        return UNKNOWN;
    /* A story's review may ask for changes and see them in one round, or follow an approval. */
    if (first && first->is_section)
        return first->stated ? text_equal(first->stated, "approved") : UNKNOWN;
    return has_passed && subject->rounds == 1;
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

const char *grade_word(enum grade grade)
{
    return grade == GRADE_UNKNOWN ? "ungraded" : grade_name(grade);
}

const char *grades_describe(struct arena *arena, const struct grades *grades, enum grade lowest)
{
    struct prose list = { arena };

    for (enum grade grade = GRADE_CRITICAL; grade <= lowest; grade++) {
        if (grades->of[grade] > 0)
            prose_add(&list, "%s %s", phrase_number(arena, grades->of[grade]), grade_word(grade));
    }
    return phrase_list(arena, &list.parts, GRADE_COUNT);
}
