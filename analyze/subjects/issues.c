/* What the reviews of one subject found, each issue once, and what their last round left. */
#include "analyze/subjects/subjects.h"
#include "base/text.h"

/* The latest that lists its issues, else the latest that counts them. */
static const struct review *choose_summary(const struct subject *subject)
{
    const struct review *chosen = NULL;

    for (size_t i = 0; i < subject->reviews.count; i++) {
        const struct review *review = subject->reviews.items[i];

        if (review->is_summary && (!chosen || review->has_issues || !chosen->has_issues))
            chosen = review;
    }
    return chosen;
}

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
    return review->has_issues ? open : review->reported;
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

/*
 * An issue is known by its id or title; one with neither cannot be matched, and counts anew.
 * Every agent numbers its index from 1, so those ids tell nothing apart.
 */
static bool is_unseen(struct arena *arena, struct map *seen, const struct review *review,
                      const struct issue *issue)
{
    const char *id = text_equal(review->record, "index") ? NULL : issue->id;
    const char *identity = text_or(id, issue->summary);

    return !identity || map_add(arena, seen, project_key(arena, issue->file, identity));
}

void review_add_open_issues(struct arena *arena, const struct review *review, struct map *seen,
                            struct grades *open)
{
    if (!review->has_issues)
        grades_add(open, &review->reported);
    for (size_t i = 0; i < review->issues.count; i++) {
        const struct issue *issue = &review->issues.items[i];

        if (!issue->is_resolved)
            open->of[issue->grade] += is_unseen(arena, seen, review, issue);
    }
}

void subject_count_issues(struct arena *arena, struct subject *subject)
{
    struct map seen = { 0 };

    subject->summary = choose_summary(subject);
    for (size_t i = 0; i < subject->reviews.count; i++) {
        struct review *review = subject->reviews.items[i];

        subject->has_issues = subject->has_issues || review->has_issues || review->has_counts;
        if (review->is_summary)
            continue;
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

/* Each reviewer's latest pass of the last round. The reviews are in the order of their rounds. */
static void mark_last_words(struct arena *arena, struct subject *subject)
{
    const int64_t last_round = subject->reviews.items[subject->reviews.count - 1]->round;
    struct map heard = { 0 };

    for (size_t i = subject->reviews.count; i-- > 0;) {
        struct review *review = subject->reviews.items[i];

        if (review->is_summary)
            review->has_last_word = review == subject->summary;
        else if (review->round == last_round)
            review->has_last_word = map_add(arena, &heard, text_or(review->reviewer, ""));
    }
}

/* An epic's reviewer states no verdict, and an event need not. Mere comments get none. */
static enum verdict verdict_by_rule(const struct subject *subject)
{
    const struct review *last = subject->reviews.items[subject->reviews.count - 1];
    const bool passes = review_passes_story(&subject->open);

    if (subject->task && last->has_iteration)
        return passes ? VERDICT_APPROVED : VERDICT_REJECTED;
    if (last->stated || last->record || (!subject->task && !last->has_iteration))
        return VERDICT_NONE;
    if (!passes)
        return VERDICT_REJECTED;
    return grades_total(&subject->open) == 0 ? VERDICT_APPROVED : VERDICT_NONE;
}

void subject_judge_last_round(struct arena *arena, struct subject *subject)
{
    struct map seen = { 0 };
    bool has_issues = false;

    mark_last_words(arena, subject);
    for (size_t i = 0; i < subject->reviews.count; i++) {
        const struct review *review = subject->reviews.items[i];

        if (!review->has_last_word || review->is_summary)
            continue;
        has_issues = has_issues || review->has_issues;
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
