/* Reading reviews, and dropping the further records that a gate keeps of the same one. */
#include "analyze/reviews/subjects.h"
#include "base/member.h"
#include "base/text.h"

static const char reviews_sql[] = "SELECT " PLACE_COLUMNS(
    "r") ", r.task, r.attempt, r.subject, r.\"group\", r.record,"
         " r.\"commit\", r.reviewer, r.iteration, r.verdict, r.issues,"
         " r.project || char(10) || r.id IN (SELECT project || char(10) || review FROM override"
         "  WHERE review IS NOT NULL)"
         " FROM review AS r WHERE " IN_PROJECT("r");

static void take_issues(struct arena *arena, const char *text, struct review *review)
{
    json_t *issues = text ? json_loads(text, JSON_ALLOW_NUL, NULL) : NULL;

    review->has_issues = issues != NULL;
    for (size_t i = 0; i < json_array_size(issues); i++) {
        const json_t *issue = json_array_get(issues, i);

        *ARRAY_PUSH(arena, &review->issues) = (struct issue){
            .grade = grade_of(member_text(issue, "severity")),
            .id = arena_strdup(arena, member_text(issue, "id")),
            .summary = arena_strdup(arena, member_text(issue, "summary")),
            .file = arena_strdup(arena, member_text(issue, "file")),
            .is_resolved = member_flag(issue, "resolved") == 1,
        };
    }
    json_decref(issues);
}

static void take_review(struct query *query, struct arena *arena, struct review *review)
{
    review->place = place_take(query, arena);
    review->task = query_take_text(query, arena);
    review->attempt = query_take_text(query, arena);
    review->subject = query_take_text(query, arena);
    review->group = query_take_text(query, arena);
    review->record = query_take_text(query, arena);
    review->commit = query_take_text(query, arena);
    review->reviewer = query_take_text(query, arena);
    review->round = query_take_integer(query);
    review->has_iteration = is_known(review->round);
    review->verdict = verdict_of(query_peek_text(query));
    take_issues(arena, query_peek_text(query), review);
    review->is_overridden = query_take_integer(query) == 1;
}

static bool is_secondary(const struct review *review)
{
    return text_equal(review->record, "audit") || text_equal(review->record, "copy");
}

/* How many reviews with a verdict share the review's group. */
static int64_t *primaries_in_group(struct arena *arena, struct map *counts,
                                   const struct review *review)
{
    const char *key = project_key(arena, review->place.project, review->group);
    int64_t *count = map_get(counts, key);

    if (!count) {
        count = arena_alloc(arena, sizeof *count);
        map_put(arena, counts, key, count);
    }
    return count;
}

/* A migrated verdict is one more review only if its original is lost. */
static void adopt_lone_copies(struct arena *arena, struct map *counts, struct review *reviews,
                              size_t count)
{
    for (size_t i = 0; i < count; i++) {
        int64_t *primaries = primaries_in_group(arena, counts, &reviews[i]);

        if (text_equal(reviews[i].record, "copy") && *primaries == 0) {
            reviews[i].record = "verdict";
            ++*primaries;
        }
    }
}

/* The audit log has a line for every review, so only those beyond the known ones are new. */
static bool is_repeat(struct arena *arena, struct map *counts, const struct review *review)
{
    if (!text_equal(review->record, "audit"))
        return is_secondary(review);
    return (*primaries_in_group(arena, counts, review))-- > 0;
}

int reviews_load(struct analysis *analysis, struct subjects *subjects, struct error *err)
{
    struct arena *arena = analysis->arena;
    struct query query = analysis_query(analysis, reviews_sql);
    ARRAY(struct review) reviews = { 0 };
    struct map counts = { 0 };

    while (query_next(&query))
        take_review(&query, arena, ARRAY_PUSH(arena, &reviews));
    places_sort(reviews.items, reviews.count, sizeof *reviews.items);
    for (size_t i = 0; i < reviews.count; i++) {
        if (reviews.items[i].group && !is_secondary(&reviews.items[i]))
            ++*primaries_in_group(arena, &counts, &reviews.items[i]);
    }
    adopt_lone_copies(arena, &counts, reviews.items, reviews.count);
    for (size_t i = 0; i < reviews.count; i++) {
        struct review *review = &reviews.items[i];

        if (review->verdict != VERDICT_PENDING && !is_repeat(arena, &counts, review))
            *ARRAY_PUSH(arena, &subjects->reviews) = review;
    }
    return query_close(&query, err);
}
