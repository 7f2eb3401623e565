#include "analyze/reviews/overrides.h"

#include "analyze/reviews/scope.h"
#include "base/member.h"
#include "base/text.h"

static const char overrides_sql[] = "SELECT " PLACE_COLUMNS(
    "o") ", o.kind IS 'gates', o.justification, o.review FROM override AS o"
         " WHERE (o.kind IN ('review', 'gates') OR o.review IS NOT NULL) AND " IN_PROJECT("o");

/* By the review's key, an override that knows only what it is of. */
static struct map index_overridden(struct arena *arena, const struct subject_list *subjects)
{
    struct map by_review = { 0 };

    for (size_t i = 0; i < subjects->count; i++) {
        const struct subject *subject = subjects->items[i];

        for (size_t j = 0; subject->is_overridden && j < subject->reviews.count; j++) {
            const struct review *review = subject->reviews.items[j];
            struct override *target = arena_alloc(arena, sizeof *target);

            *target = (struct override){ .subject = subject, .review = review };
            map_put(arena, &by_review, project_key(arena, review->place.project, review->place.id),
                    target);
        }
    }
    return by_review;
}

int overrides_load(struct analysis *analysis, const struct subject_list *subjects,
                   struct overrides *overrides, struct error *err)
{
    struct arena *arena = analysis->arena;
    const struct map by_review = index_overridden(arena, subjects);
    struct query query = analysis_query(analysis, overrides_sql);

    while (query_next(&query)) {
        struct override override = { .place = place_take(&query, arena) };

        override.is_of_gates = query_take_integer(&query) == 1;
        override.justification = query_take_text(&query, arena);
        const struct override *target = map_get(
            &by_review, project_key(arena, override.place.project, query_peek_text(&query)));

        if (target) {
            override.subject = target->subject;
            override.review = target->review;
            override.is_of_gates = false;
        }
        if (target || reviews_include(analysis, &override.place, NULL))
            *ARRAY_PUSH(arena, overrides) = override;
    }
    places_sort_by_project(overrides->items, overrides->count, sizeof *overrides->items);
    return query_close(&query, err);
}

/* What the review and the other reviewers of its round left open; NULL if that is not recorded. */
static const struct grades *issues_overridden(struct arena *arena, const struct override *override)
{
    const struct review *overridden = override->review;
    struct grades *open = arena_alloc(arena, sizeof *open);
    struct map seen = { 0 };
    bool is_recorded = false;

    for (size_t i = 0; overridden && i < override->subject->reviews.count; i++) {
        const struct review *review = override->subject->reviews.items[i];
        const bool is_beside = is_known(review->round) && review->round == overridden->round &&
                               !text_equal(review->reviewer, overridden->reviewer);

        if (review != overridden && !is_beside)
            continue;
        is_recorded = is_recorded || review->has_issues || review->has_counts;
        review_add_open_issues(arena, review, &seen, open);
    }
    return is_recorded ? open : NULL;
}

static const char *name_target(struct arena *arena, const struct override *override)
{
    return override->subject ? subject_label(arena, override->subject) : "a change";
}

static void report_breach(struct analysis *analysis, const struct override *override,
                          const struct grades *open, enum override_decision decision)
{
    struct arena *arena = analysis->arena;
    const char *project = override->place.project;
    const char *name = override->subject ? subject_in_sentence(arena, override->subject)
                                         : name_target(arena, override);
    const bool is_justified = override_is_justified(override->justification);
    struct finding *finding = analysis_add_finding(analysis, "review-override-against-policy",
                                                   project, override->place.id);
    const char *fault = "without a justification";

    finding->severity = open && grades_severe(open) > 0 ? SEVERITY_ERROR : SEVERITY_WARNING;
    finding->subject = analysis_name(analysis, project, name_target(arena, override));
    finding->fix =
        arena_printf(arena,
                     "Write down why the review of %s was overridden, and run "
                     "'debrief check review --override REASON' before the next override.",
                     name);
    if (decision == OVERRIDE_BLOCKED) {
        const int64_t blocking = grades_above_low(open);

        fault = arena_printf(arena, "with %s issue%s open",
                             grades_describe(arena, open, GRADE_MEDIUM), blocking == 1 ? "" : "s");
        finding->weight = (double)blocking;
        finding->fix =
            arena_printf(arena,
                         "Fix what the review of %s left open, and run "
                         "'debrief check review --override REASON' before the next override.",
                         name);
    }
    finding->is_resolved = override->subject && override->subject->outcome == VERDICT_APPROVED &&
                           !override->review->has_last_word &&
                           review_passes_story(&override->subject->open);
    finding->title = arena_printf(arena, "The review of %s was overridden %s", name, fault);
    finding->summary = arena_printf(
        arena,
        "The policy allows an override only when every open issue is low, and only with a "
        "justification. This one, %s, gives %s.%s",
        place_when(arena, &override->place),
        is_justified ? arena_printf(arena, "“%s”", override->justification) : "none",
        finding->is_resolved ? " A later review passed the change." : "");
    member_set_flag(finding->data, "justified", is_justified);
    for (enum grade grade = GRADE_CRITICAL; grade < GRADE_UNKNOWN; grade++)
        member_set_integer(finding->data, grade_name(grade), open ? open->of[grade] : UNKNOWN);
    analysis_cite(analysis, finding, &override->place, "the override");
    if (override->review)
        analysis_cite(analysis, finding, &override->review->place, "the review it overrode");
}

static void add_row(const struct analysis *analysis, struct table *table,
                    const struct override *override, const struct grades *open,
                    enum override_decision decision)
{
    struct arena *arena = analysis->arena;
    const char *issues = open ? grades_describe(arena, open, GRADE_UNKNOWN) : "not recorded";

    table_add(arena, table,
              analysis_name(analysis, override->place.project, name_target(arena, override)));
    table_add(arena, table, place_date(arena, &override->place));
    table_add(arena, table, *issues ? issues : "none");
    table_add(arena, table, override->justification);
    if (decision == OVERRIDE_ALLOWED)
        table_add_toned(arena, table, "kept", TONE_GOOD);
    else if (decision == OVERRIDE_UNPROVEN)
        table_add_toned(arena, table, "cannot tell", TONE_MUTED);
    else
        table_add_toned(arena, table, "broken", TONE_BAD);
}

void overrides_report(struct analysis *analysis, const struct overrides *overrides,
                      struct section *section, json_t *metrics)
{
    struct arena *arena = analysis->arena;
    struct table *table = section_add_table(arena, section, "Overridden reviews",
                                            "Change|Date|Left open|Justification|Policy");
    json_t *counts = member_add_object(metrics, "overrides");
    int64_t decided[OVERRIDE_UNPROVEN + 1] = { 0 };

    for (size_t i = overrides->count; i-- > 0;) {
        const struct override *override = &overrides->items[i];

        if (override->is_of_gates)
            continue;
        const struct grades *open = issues_overridden(arena, override);
        const enum override_decision decision = override_decide(open, override->justification);

        decided[decision]++;
        add_row(analysis, table, override, open, decision);
        if (decision == OVERRIDE_BLOCKED || decision == OVERRIDE_UNJUSTIFIED)
            report_breach(analysis, override, open, decision);
    }
    member_set_integer(counts, "within_policy", decided[OVERRIDE_ALLOWED]);
    member_set_integer(counts, "against_policy",
                       decided[OVERRIDE_BLOCKED] + decided[OVERRIDE_UNJUSTIFIED]);
    member_set_integer(counts, "cannot_tell", decided[OVERRIDE_UNPROVEN]);
}
