/* Overridden reviews and bypassed gates, held against the policy. */
#include "analyze/load.h"
#include "analyze/reviews/reviews.h"
#include "base/member.h"
#include "base/phrase.h"
#include "base/text.h"
#include "model/dataset.h"

/* The log has a line for each check, and one commit can take several. */
#define ONE_BYPASS_MS (10 * MINUTE_MS)

struct override {
    struct place place;
    bool is_of_gates; /* all of them were lifted, not one review */
    const char *justification;
    const char *review_id;
    const struct review *review; /* NULL if it is not among those of the report */
    const char *label;           /* of what was reviewed */
};

static const struct column override_columns[] = {
    COLUMN(struct override, place),
    COLUMN_AS(struct override, is_of_gates, "kind = 'gates'"),
    COLUMN(struct override, justification),
    COLUMN_AS(struct override, review_id, "review"),
    { 0 },
};

static struct map index_overridden(struct arena *arena, const struct subject_list *subjects)
{
    struct map reviews = { 0 };

    for (size_t i = 0; i < subjects->count; i++) {
        const struct subject *subject = subjects->items[i];

        for (size_t j = 0; subject->is_overridden && j < subject->reviews.count; j++) {
            struct review *review = subject->reviews.items[j];

            map_put(arena, &reviews, project_key(arena, review->place.project, review->place.id),
                    review);
        }
    }
    return reviews;
}

/* Those in the period and the focus, and those of the report's subjects. */
int overrides_load(struct review_report *report, struct error *err)
{
    struct arena *arena = report->analysis->arena;
    const struct map reviews = index_overridden(arena, &report->subjects);
    struct query query = load_query(
        report->analysis, override_columns,
        "override WHERE (kind IN ('review', 'gates') OR review NOT NULL) AND " OF_PROJECT);

    for (struct override override = { 0 }; load_next(&query, override_columns, arena, &override);) {
        override.review =
            map_get(&reviews, project_key(arena, override.place.project, override.review_id));
        override.is_of_gates &= !override.review;
        override.label =
            override.review ? subject_label(arena, override.review->subject) : "a change";
        if (override.review || reviews_include(report->analysis, &override.place, NULL))
            *ARRAY_PUSH(arena, &report->overrides) = override;
    }
    places_sort_by_project(report->overrides.items, report->overrides.count,
                           sizeof(struct override));
    return query_close(&query, err);
}

/* What the review and the other reviewers of its round left open; NULL if that is not recorded. */
static const struct grades *issues_overridden(struct arena *arena, const struct override *override)
{
    const struct review *overridden = override->review;
    struct grades *open = arena_alloc(arena, sizeof *open);
    struct map seen = { 0 };
    bool is_recorded = false;

    for (size_t i = 0; overridden && i < overridden->subject->reviews.count; i++) {
        const struct review *review = overridden->subject->reviews.items[i];
        const bool is_beside = is_known(review->round) && review->round == overridden->round &&
                               !text_equal(review->reviewer, overridden->reviewer);

        if (review != overridden && !is_beside)
            continue;
        is_recorded = is_recorded || review->has_issues || review->has_counts;
        review_add_open_issues(arena, review, &seen, open);
    }
    return is_recorded ? open : NULL;
}

static void report_breach(struct analysis *analysis, const struct override *override,
                          const struct grades *open, enum override_decision decision)
{
    struct arena *arena = analysis->arena;
    const char *project = override->place.project;
    const struct subject *subject = override->review ? override->review->subject : NULL;
    const char *name = subject ? subject_in_sentence(arena, subject) : "a change";
    const bool is_justified = override_is_justified(override->justification);
    struct finding *finding = analysis_add_finding(analysis, "review-override-against-policy",
                                                   project, override->place.id);
    const char *fault = "without a justification";
    const char *fix = arena_printf(arena, "Write down why the review of %s was overridden", name);

    finding->severity = open && grades_severe(open) > 0 ? SEVERITY_ERROR : SEVERITY_WARNING;
    finding->subject = analysis_name(analysis, project, override->label);
    if (decision == OVERRIDE_BLOCKED) {
        const int64_t blocking = grades_above_low(open);

        fault = arena_printf(arena, "with %s issue%s open",
                             grades_describe(arena, open, GRADE_MEDIUM), blocking == 1 ? "" : "s");
        fix = arena_printf(arena, "Fix what the review of %s left open", name);
        finding->weight = (double)blocking;
    }
    finding->fix = arena_printf(
        arena, "%s, and run 'debrief check review --override REASON' before the next override.",
        fix);
    finding->is_resolved = subject && subject->outcome == VERDICT_APPROVED &&
                           !override->review->has_last_word && review_passes_story(&subject->open);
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

static void show_override(const struct analysis *analysis, struct row *row,
                          const struct override *override, const struct grades *open,
                          enum override_decision decision)
{
    static const struct table_cell policy[] = {
        [OVERRIDE_ALLOWED] = { "kept", TONE_GOOD },
        [OVERRIDE_BLOCKED] = { "broken", TONE_BAD },
        [OVERRIDE_UNJUSTIFIED] = { "broken", TONE_BAD },
        [OVERRIDE_UNPROVEN] = { "cannot tell", TONE_MUTED },
    };
    struct arena *arena = analysis->arena;
    const char *issues = open ? grades_describe(arena, open, GRADE_UNKNOWN) : "not recorded";

    row_text(row, NULL, "Change",
             analysis_name(analysis, override->place.project, override->label));
    row_text(row, NULL, "Date", place_date(arena, &override->place));
    row_text(row, NULL, "Left open", *issues ? issues : "none");
    row_text(row, NULL, "Justification", override->justification);
    row_text(row, NULL, "Policy", policy[decision].text);
    row_tone(row, policy[decision].tone);
}

/* The gates that were lifted in one project with no reason, where no commit tells of it. */
static void find_bypasses(const struct review_report *report, const struct override *overrides,
                          size_t count, size_t *next_commit)
{
    struct analysis *analysis = report->analysis;
    struct arena *arena = analysis->arena;
    struct finding *finding = NULL;
    const struct place *last = NULL;
    int64_t times = 0;

    for (size_t i = 0; i < count; i++) {
        const struct place *place = &overrides[i].place;

        if (!overrides[i].is_of_gates || override_is_justified(overrides[i].justification) ||
            commits_skip_review_near(report, next_commit, place))
            continue;
        if (!finding)
            finding =
                analysis_add_finding(analysis, "review-gates-bypassed", place->project, "gates");
        times +=
            !last || place->clock != CLOCK_DATED || place->time_ms - last->time_ms > ONE_BYPASS_MS;
        last = place;
        if (finding->evidence.count < MOST_CITED)
            analysis_cite(analysis, finding, place, NULL);
    }
    if (!finding)
        return;
    finding->title = arena_printf(arena, "The gates were bypassed %s with no reason on record",
                                  phrase_times(arena, times));
    finding->summary =
        arena_printf(arena, "A commit was let through without its review and tests%s %s.",
                     times == 1 ? "" : ", most recently", place_when(arena, last));
    finding->subject = analysis_name(analysis, last->project, "gates");
    finding->fix = "Give the reason in the override variable or in the commit message, and have "
                   "what was committed reviewed.";
    finding->caveat = "The reason may be in a commit whose message was not imported.";
    finding->cases = times;
    member_set_integer(finding->data, "bypasses", times);
}

void overrides_report(const struct review_report *report)
{
    struct analysis *analysis = report->analysis;
    const struct override *overrides = report->overrides.items;
    struct dataset *dataset = dataset_new(analysis->arena, NULL);
    json_t *counts = member_add_object(report->metrics, "overrides");
    int64_t decided[OVERRIDE_UNPROVEN + 1] = { 0 };
    size_t next_commit = 0;

    dataset_show(dataset, report->section, "Overridden reviews");
    for (size_t i = report->overrides.count; i-- > 0;) {
        if (overrides[i].is_of_gates)
            continue;
        const struct grades *open = issues_overridden(analysis->arena, &overrides[i]);
        const enum override_decision decision = override_decide(open, overrides[i].justification);

        decided[decision]++;
        show_override(analysis, dataset_add_row(dataset), &overrides[i], open, decision);
        if (decision == OVERRIDE_BLOCKED || decision == OVERRIDE_UNJUSTIFIED)
            report_breach(analysis, &overrides[i], open, decision);
    }
    member_set_integer(counts, "within_policy", decided[OVERRIDE_ALLOWED]);
    member_set_integer(counts, "against_policy",
                       decided[OVERRIDE_BLOCKED] + decided[OVERRIDE_UNJUSTIFIED]);
    member_set_integer(counts, "cannot_tell", decided[OVERRIDE_UNPROVEN]);
    for (size_t first = 0, end = 0; first < report->overrides.count; first = end) {
        end = places_of_project(overrides, first, report->overrides.count, sizeof *overrides);
        find_bypasses(report, overrides + first, end - first, &next_commit);
    }
}
