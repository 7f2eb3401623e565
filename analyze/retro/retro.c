/* Choosing the epic, running the analyzers on it, and putting the retrospective together. */
#include "analyze/retro/retro.h"

#include "analyze/analyze.h"
#include "analyze/analyzers.h"
#include "analyze/reviews/reviews.h"
#include "analyze/threads/threads.h"
#include "base/timestamp.h"

enum {
    MOST_EPICS_LISTED = 20
};

/* "4" is asked for as "4", "epic-4" or "Epic 4". */
static bool is_named(struct arena *arena, const struct epic *epic, const char *wanted)
{
    const char *name = text_lower(arena, wanted);
    const char *id = text_lower(arena, epic->place.id);

    if (text_starts_with(name, "epic") && text_equal(name + 4 + strspn(name + 4, "-_ "), id))
        return true;
    return text_equal(name, id);
}

/* The wanted epic, or with NULL the latest. */
static int choose_epic(struct retro *retro, const char *wanted, struct error *err)
{
    const struct epics *all = retro->all;
    struct strings known = { 0 };
    struct map seen = { 0 };

    if (all->count == 0)
        return error_set(
            err, "no epic is recorded; import its metrics, sprint status or logs first, as in "
                 "'debrief ingest docs/sprint-status.yaml'");
    retro->epic = wanted ? NULL : epics_newest_first(retro->arena, all).items[0];
    for (size_t i = all->count; wanted && i-- > 0;) {
        if (map_add(retro->arena, &seen, all->items[i]->place.id))
            strings_add(retro->arena, &known, all->items[i]->place.id);
        if (!is_named(retro->arena, all->items[i], wanted))
            continue;
        if (retro->epic)
            return error_usage(err, "several projects have an epic '%s'; choose one with --project",
                               wanted);
        retro->epic = all->items[i];
    }
    return retro->epic ? 0
                       : error_usage(err, "unknown epic '%s'; the known ones are %s",
                                     text_or(wanted, "latest"),
                                     phrase_list(retro->arena, &known, MOST_EPICS_LISTED));
}

/* By their times where both are dated, else by their names. */
static int compare_epics(const char *a, int64_t a_ms, const char *b, int64_t b_ms)
{
    if (is_known(a_ms) && is_known(b_ms) && a_ms != b_ms)
        return compare_integers(a_ms, b_ms);
    return text_compare_naturally(a, b);
}

/* By their starts, since an old epic may be touched again long after the next ones began. */
static int first_begun_first(const void *a, const void *b)
{
    const struct epic *first = *(const struct epic *const *)a;
    const struct epic *second = *(const struct epic *const *)b;

    return compare_epics(first->place.id, known_or(first->start_ms, first->end_ms),
                         second->place.id, known_or(second->start_ms, second->end_ms));
}

/* Its end decides only for an epic that the database does not know. */
static bool is_earlier(const struct retro *retro, const struct retrospective *past)
{
    const struct epic *epic = retro->epic;

    for (size_t i = 0; i < retro->all->count; i++) {
        const struct epic *other = retro->all->items[i];

        if (text_equal(other->place.id, past->epic) &&
            text_equal(other->place.project, epic->place.project))
            return first_begun_first(&other, &epic) < 0;
    }
    return compare_epics(past->epic, past->end_ms, epic->place.id, epic->end_ms) < 0;
}

/* The latest of those written that looks back on an earlier epic, or NULL. */
static const struct retrospective *choose_previous(const struct retro *retro,
                                                   const struct retrospectives *written)
{
    const struct retrospective *latest = NULL;

    for (size_t i = 0; i < written->count; i++) {
        const struct retrospective *past = &written->items[i];
        /* A clone may go by another name, so with one project any name is that project's. */
        const bool is_own = retro->analysis->projects.count == 1 ||
                            text_equal(past->project, retro->epic->place.project);

        if (!is_own || !is_earlier(retro, past))
            continue;
        if (!latest || compare_epics(past->epic, past->end_ms, latest->epic, latest->end_ms) > 0)
            latest = past;
    }
    return latest;
}

/* The questions compare it with its project's other epics that had begun by its end. */
static void examine_stories(struct analysis *analysis, const struct epics *all,
                            const struct epic *epic)
{
    const int64_t end_ms =
        is_known(epic->start_ms) ? larger(epic->start_ms, epic->end_ms) : INT64_MAX;
    struct epics others = { 0 };
    struct epics alone = { 0 };

    for (size_t i = 0; i < all->count; i++) {
        struct epic *other = all->items[i];

        if (other->start_ms <= end_ms && text_equal(other->place.project, epic->place.project))
            *ARRAY_PUSH(analysis->arena, other == epic ? &alone : &others) = other;
    }
    analysis->analyzer = "epics";
    json_t *metrics = analysis_add_metrics(analysis);

    epic_add_metrics(analysis->arena, array_add_object(member_add_array(metrics, "epics")), epic,
                     true);
    epics_add_answers(analysis, &(struct section){ 0 }, metrics, &alone, &others);
    epic_check_stories(analysis, epic);
    epics_check_records(analysis, &alone);
    epics_check_trust(analysis, &alone);
}

static struct map ids_in(struct arena *arena, const struct epic *epic)
{
    struct map ids = { 0 };

    for (const struct story *story = epic->stories; story; story = story->next)
        map_add(arena, &ids, story->place.id);
    for (size_t i = 0; i < epic->joined_ids.count; i++)
        map_add(arena, &ids, epic->joined_ids.items[i]);
    return ids;
}

/* Runs an analyzer on the epic's days. What it finds without a date in them is not the epic's. */
static int examine_dates(const struct analysis *analysis, const struct epic *epic,
                         const struct analyzer *analyzer, struct error *err)
{
    struct results *results = analysis->results;
    struct settings window = *analysis->settings;
    struct analysis dated = *analysis;
    size_t kept = results->findings.count;

    if (!is_known(epic->start_ms) || epic->end_ms <= epic->start_ms)
        return 0;
    window.since_ms = epic->start_ms;
    window.until_ms = epic->end_ms + 1;
    dated.settings = &window;
    dated.threads = NULL;
    const int result = analyzer->run(&dated, err);

    for (size_t i = kept; i < results->findings.count; i++) {
        if (analysis_covers(&dated, results->findings.items[i]->time_ms))
            results->findings.items[kept++] = results->findings.items[i];
    }
    results->findings.count = kept;
    threads_free(dated.threads);
    return result;
}

/* Runs the analyzers on one epic: they add their findings, sections and metrics. */
static int examine(struct analysis *analysis, const struct epics *all, const struct epic *epic,
                   struct error *err)
{
    const struct map focus = ids_in(analysis->arena, epic);
    struct map with_epic = ids_in(analysis->arena, epic);
    struct subject_list reviewed = { 0 };

    /* A whole run of the epic can fail. Elsewhere its id might be taken for another fact's. */
    map_add(analysis->arena, &with_epic, epic->place.id);
    analysis->project = epic->place.project;
    analysis->focus = &focus;
    examine_stories(analysis, all, epic);
    analysis->analyzer = "reviews";
    for (size_t i = 0; i < epic->reviews.count; i++)
        *ARRAY_PUSH(analysis->arena, &reviewed) = epic->reviews.items[i];
    int result = reviews_report(analysis, reviewed, err);

    for (size_t i = 0; i < analyzer_count && result == 0; i++) {
        analysis->analyzer = analyzers[i].name;
        analysis->focus = analyzers[i].run == analyze_failures ? &with_epic : &focus;
        if (analyzers[i].in_retro == RETRO_FOCUSED)
            result = analyzers[i].run(analysis, err);
        else if (analyzers[i].in_retro == RETRO_DATED)
            result = examine_dates(analysis, epic, &analyzers[i], err);
    }
    analysis->focus = NULL;
    results_apply_precedence(analysis->results);
    memory_apply_acceptances(analysis->results, analysis->settings);
    results_rank_findings(analysis->results);
    return result;
}

/* Where none was written, works out what a retrospective of the epic before would have found. */
static int recall(struct retro *retro, struct error *err)
{
    struct arena *arena = retro->arena;
    const struct epic *epic = retro->earlier.items[retro->earlier.count - 1];
    struct retrospective *past = arena_alloc(arena, sizeof *past);
    struct analysis aside = *retro->analysis;

    *past = (struct retrospective){
        .epic = epic->place.id, epic_label(arena, epic), epic->end_ms, epic->totals.stories
    };
    aside.results = results_new(aside.settings->now_ms);
    aside.figures = (struct figures){ 0 };
    aside.targets = (struct targets){ 0 };
    const int result = examine(&aside, retro->all, epic, err);

    for (size_t i = 0; i < aside.results->findings.count; i++) {
        const struct finding *finding = aside.results->findings.items[i];

        if (finding_needs_action(finding))
            *ARRAY_PUSH(arena, &past->findings) =
                (struct past_finding){ finding->id, finding->rule->id, finding->rule->analyzer,
                                       finding->title, larger(finding->cases, 1) };
    }
    retro->previous = past;
    retro->analysis->threads = aside.threads;
    arena_adopt(arena, &aside.results->arena);
    results_free(aside.results);
    return result;
}

/* NULL if it has no date. */
static const char *describe_dates(struct arena *arena, const struct epic *epic)
{
    if (epic->is_end_upper_bound)
        return arena_printf(arena, "by %s", timestamp_date(arena, epic->end_ms, ZONE_LOCAL));
    if (!is_known(epic->start_ms) || !is_known(epic->end_ms))
        return place_date(arena, &epic->place);
    const char *from = timestamp_date(arena, epic->start_ms, ZONE_LOCAL);
    const char *to = timestamp_date(arena, epic->end_ms, ZONE_LOCAL);

    return text_equal(from, to) ? to : arena_printf(arena, "%s to %s", from, to);
}

static void add_heading(const struct retro *retro)
{
    struct arena *arena = retro->arena;
    struct results *results = retro->analysis->results;
    const struct epic *epic = retro->epic;
    const char *dates = describe_dates(arena, epic);

    results->title = arena_printf(arena, "Retrospective: %s", epic_full_label(arena, epic));
    results->scope =
        dates ? arena_printf(arena, "%s, %s", epic->place.project, dates) : epic->place.project;
    results->verdict =
        arena_printf(arena, "%s %s.", phrase_capitalised(arena, epic_label(arena, epic)),
                     epic_describe_outcome(arena, epic));
    results->verdict_tone = epic->totals.completed == epic->totals.stories ? TONE_GOOD : TONE_MUTED;
    if (retro->hurts.count == 0)
        return;
    results->verdict = arena_printf(arena, "%s %s.", results->verdict, retro->hurts.items[0].title);
    results->verdict_tone = results_count_open(results, SEVERITY_ERROR) ? TONE_BAD : TONE_WARNING;
}

/* One line, so that silence on a subject is not read as good news. */
static void tell_gaps(const struct retro *retro, struct section *section)
{
    struct arena *arena = retro->arena;
    struct results *results = retro->analysis->results;
    struct strings missing = { 0 };

    if (isnan(retro->epic->totals.cost_usd))
        strings_add(arena, &missing, "cost");
    for (size_t i = 0; i < analyzer_count; i++) {
        if (analyzers[i].in_retro == RETRO_LEFT_OUT ||
            member_exists(results->metrics, analyzers[i].name))
            continue;
        analyzer_add_gap(&analyzers[i], results);
        strings_add(arena, &missing, analyzers[i].name);
    }
    if (missing.count > 0)
        section_add_paragraph(
            arena, section,
            arena_printf(arena, "Not measured, for lack of records that debrief reads: %s.",
                         phrase_list(arena, &missing, missing.count)));
}

/* Of the analyzers' own sections, only the sentences that add up the losses are kept. */
static void drop_sections(struct retro *retro)
{
    static const char *const kept[] = { "failures", "waste", "test-selection", NULL };
    struct results *results = retro->analysis->results;

    for (size_t i = 0; i < results->sections.count; i++) {
        const struct section *section = results->sections.items[i];

        if (section->conclusion && text_is_one_of(section->name, kept))
            strings_add(retro->arena, &retro->conclusions, section->conclusion);
    }
    results->sections.count = 0;
}

static void write_document(struct retro *retro)
{
    struct results *results = retro->analysis->results;
    const struct epic *epic = retro->epic;
    json_t *metrics = member_add_object(results->metrics, "retrospective");

    /* The next retrospective reads these back. */
    member_set_text(metrics, "project", epic->place.project);
    member_set_text(metrics, "epic", epic->place.id);
    member_set_text(metrics, "label", epic_label(retro->arena, epic));
    member_set_time(metrics, "end_time", epic->end_ms);
    member_set_integer(metrics, "stories", epic->totals.stories);
    drop_sections(retro);
    retro_write_opening(retro, results_add_section(results, "delivery", "Planned and delivered"));
    retro_write_hurts(retro, results_add_section(results, "hurts", "What hurt most"));
    retro_write_successes(retro, results_add_section(results, "successes", "What went well"));
    retro_write_follow_up(
        retro, results_add_section(results, "follow-up", "Since the last retrospective"), metrics);
    retro_write_actions(retro, results_add_section(results, "actions", "Actions"), metrics);
    struct section *stories = results_add_section(results, "epics", "Stories");

    retro_add_timeline(retro->arena, stories, retro->epic);
    epic_add_detail(retro->arena, stories, retro->epic);
    tell_gaps(retro, stories);
    add_heading(retro);
    results->is_document = true;
}

static int look_back(struct analysis *analysis, struct retro_request *request, struct error *err)
{
    struct arena *arena = analysis->arena;
    struct epics all = { 0 };
    struct retro retro = { analysis, arena, &all };

    if (epics_load(analysis, &all, err) < 0 || choose_epic(&retro, request->wanted, err) < 0 ||
        !retro.epic)
        return -1;
    request->epic = retro.epic->place.id;
    retro.reviews = retro_add_up_reviews(retro.epic);
    for (size_t i = 0; i < all.count; i++) {
        if (all.items[i]->has_begun &&
            text_equal(all.items[i]->place.project, retro.epic->place.project) &&
            first_begun_first(&all.items[i], &retro.epic) < 0)
            *ARRAY_PUSH(arena, &retro.earlier) = all.items[i];
    }
    ARRAY_SORT(&retro.earlier, first_begun_first);
    retro.previous = choose_previous(&retro, &request->written);
    if (examine(analysis, &all, retro.epic, err) < 0 ||
        (!retro.previous && retro.earlier.count > 0 && recall(&retro, err) < 0) ||
        retro_find_hurts(&retro, err) < 0)
        return -1;
    targets_publish(analysis);
    write_document(&retro);
    return 0;
}

int analyze_retro(sqlite3 *db, const struct settings *settings, struct retro_request *request,
                  struct results *results, struct error *err)
{
    struct settings all_times = *settings;
    struct analysis analysis = { 0 };

    all_times.since_ms = all_times.until_ms = UNKNOWN;
    const bool is_done = sql_execute(db, "BEGIN", err) == 0 &&
                         analysis_begin(&analysis, db, &all_times, results, err) == 0 &&
                         look_back(&analysis, request, err) == 0;

    analysis_end(&analysis);
    return is_done ? sql_execute(db, "COMMIT", err) : -1;
}
