/* Reading reviews, and dropping the further records that a workflow keeps of the same one. */
#include "analyze/subjects/subjects.h"
#include "base/member.h"
#include "base/text.h"

static const char reviews_sql[] = "SELECT " PLACE_COLUMNS(
    "r") ", r.task, r.attempt, r.subject, r.\"group\", r.record,"
         " r.\"commit\", r.reviewer, r.scope, r.continuation_id, r.iteration, r.verdict,"
         " r.issues, r.reported_counts,"
         " o.review IS NOT NULL, o.justification FROM review AS r LEFT JOIN"
         " (SELECT project, review, max(justification) AS justification FROM override"
         "  WHERE review IS NOT NULL GROUP BY project, review) AS o"
         " ON o.project = r.project AND o.review = r.id WHERE " IN_PROJECT("r");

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
            .line = member_integer(issue, "line"),
            .found_by = arena_strdup(arena, member_text(issue, "found_by")),
            .is_resolved = member_flag(issue, "resolved") == 1,
        };
    }
    json_decref(issues);
}

/* From text such as "P0=1,P1=3". */
static void take_counts(struct arena *arena, const char *text, struct review *review)
{
    const struct strings counts = text_split(arena, text_or(text, ""), ',');

    for (size_t i = 0; i < counts.count; i++) {
        const struct strings pair = text_split(arena, text_lower(arena, counts.items[i]), '=');
        const int64_t count = pair.count == 2 ? text_to_integer(pair.items[1]) : UNKNOWN;

        if (count < 0 || count > INT32_MAX || grade_of(pair.items[0]) == GRADE_UNKNOWN)
            continue;
        review->reported.of[grade_of(pair.items[0])] = count;
        review->has_counts = true;
    }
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
    review->scope = query_take_text(query, arena);
    review->continuation_id = query_take_text(query, arena);
    review->round = query_take_integer(query);
    review->has_iteration = is_known(review->round);
    review->stated = query_take_text(query, arena);
    review->verdict = verdict_of(review->stated);
    take_issues(arena, query_peek_text(query), review);
    take_counts(arena, query_peek_text(query), review);
    review->is_summary =
        text_equal(review->record, "merged") || text_equal(review->record, "totals");
    review->is_overridden = query_take_integer(query) == 1;
    review->justification = query_take_text(query, arena);
}

static bool is_secondary(const struct review *review)
{
    return text_equal(review->record, "audit") || text_equal(review->record, "copy");
}

/* How many reviews with a verdict share the review's group. */
static int64_t *primaries_in_group(struct arena *arena, struct map *counts,
                                   const struct review *review)
{
    return map_counter(arena, counts, project_key(arena, review->place.project, review->group));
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

/* An agent's index lists the findings that its verdict file counts. Only the verdict is dated. */
static void fold_into_index(const struct review *verdict, struct review *index)
{
    if (index->verdict == VERDICT_NONE) {
        index->verdict = verdict->verdict;
        index->stated = verdict->stated;
    }
    if (place_has_own_time(&verdict->place)) {
        index->place.time_ms = verdict->place.time_ms;
        index->place.clock = CLOCK_DATED;
        index->place.is_upper_bound = false;
    }
    index->is_overridden = index->is_overridden || verdict->is_overridden;
    index->justification = text_or(index->justification, verdict->justification);
}

/* Gives the number of reviews that are left. */
static size_t prefer_indexes(struct arena *arena, struct review *reviews, size_t count)
{
    bool *is_folded = arena_array(arena, count, sizeof *is_folded);
    struct map indexes = { 0 };
    size_t kept = 0;

    for (size_t i = 0; i < count; i++) {
        if (reviews[i].group && text_equal(reviews[i].record, "index"))
            map_put(arena, &indexes, project_key(arena, reviews[i].place.project, reviews[i].group),
                    &reviews[i]);
    }
    for (size_t i = 0; i < count; i++) {
        if (!reviews[i].group || !text_equal(reviews[i].record, "verdict"))
            continue;
        struct review *index =
            map_get(&indexes, project_key(arena, reviews[i].place.project, reviews[i].group));

        if (index)
            fold_into_index(&reviews[i], index);
        is_folded[i] = index != NULL;
    }
    for (size_t i = 0; i < count; i++) {
        if (!is_folded[i])
            reviews[kept++] = reviews[i];
    }
    return kept;
}

int reviews_load(struct analysis *analysis, struct subjects *subjects, struct error *err)
{
    struct arena *arena = analysis->arena;
    struct query query = analysis_query(analysis, reviews_sql);
    ARRAY(struct review) reviews = { 0 };
    struct map counts = { 0 };

    while (query_next(&query))
        take_review(&query, arena, ARRAY_PUSH(arena, &reviews));
    reviews.count = prefer_indexes(arena, reviews.items, reviews.count);
    places_sort(reviews.items, reviews.count, sizeof *reviews.items);
    for (size_t i = 0; i < reviews.count; i++) {
        if (reviews.items[i].group && !is_secondary(&reviews.items[i]))
            ++*primaries_in_group(arena, &counts, &reviews.items[i]);
    }
    adopt_lone_copies(arena, &counts, reviews.items, reviews.count);
    for (size_t i = 0; i < reviews.count; i++) {
        struct review *review = &reviews.items[i];

        if (review->verdict == VERDICT_PENDING)
            *ARRAY_PUSH(arena, &subjects->requests) = review;
        else if (!is_repeat(arena, &counts, review))
            *ARRAY_PUSH(arena, &subjects->reviews) = review;
    }
    return query_close(&query, err);
}
