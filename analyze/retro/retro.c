/* Choosing the epic, running the analyzers on it, and putting the retrospective together. */
#include "analyze/retro/retro.h"

#include "analyze/analysis.h"
#include "analyze/analyze.h"
#include "analyze/analyzers.h"
#include "analyze/memory.h"
#include "analyze/overview.h"
#include "analyze/reviews/reviews.h"
#include "base/buf.h"
#include "base/member.h"
#include "base/phrase.h"
#include "base/text.h"
#include "base/timestamp.h"

enum {
    MOST_EPICS_LISTED = 20,
    FEWEST_GAPS = 2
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

static const char *list_known(struct arena *arena, const struct epics *all)
{
    struct strings known = { 0 };
    struct map seen = { 0 };

    for (size_t i = all->count; i-- > 0;) {
        if (map_add(arena, &seen, all->items[i]->place.id))
            strings_add(arena, &known, all->items[i]->place.id);
    }
    return phrase_list(arena, &known, MOST_EPICS_LISTED);
}

/* The wanted epic, or with NULL the latest. NULL on failure. */
static const struct epic *choose_epic(struct arena *arena, const struct epics *all,
                                      const char *wanted, struct error *err)
{
    const struct epic *chosen = wanted ? NULL : epics_latest(all);

    if (all->count == 0) {
        error_set(err,
                  "no epic is recorded; import its metrics, sprint status or logs first, as in "
                  "'debrief ingest docs/sprint-status.yaml'");
        return NULL;
    }
    for (size_t i = 0; wanted && i < all->count; i++) {
        if (!is_named(arena, all->items[i], wanted))
            continue;
        if (chosen) {
            error_usage(err, "several projects have an epic '%s'; choose one with --project",
                        wanted);
            return NULL;
        }
        chosen = all->items[i];
    }
    if (!chosen)
        error_usage(err, "unknown epic '%s'; the known ones are %s", text_or(wanted, "latest"),
                    list_known(arena, all));
    return chosen;
}

static struct epics earlier_epics(struct arena *arena, const struct epics *all,
                                  const struct epic *epic)
{
    struct epics earlier = { 0 };

    for (size_t i = 0; all->items[i] != epic; i++) {
        struct epic *other = all->items[i];

        if (other->has_begun && text_equal(other->place.project, epic->place.project) &&
            other->place.clock == epic->place.clock)
            *ARRAY_PUSH(arena, &earlier) = other;
    }
    return earlier;
}

/* By their ends where both are dated, else by their names. */
static int compare_epics(const char *a, int64_t a_end_ms, const char *b, int64_t b_end_ms)
{
    if (is_known(a_end_ms) && is_known(b_end_ms) && a_end_ms != b_end_ms)
        return compare_integers(a_end_ms, b_end_ms);
    return text_compare_naturally(a, b);
}

/* A clone may go by another name, so in a database of one project any name is that project's. */
static bool is_of_project(const struct retro *retro, const struct retrospective *past)
{
    return retro->analysis->projects.count == 1 ||
           text_equal(past->project, retro->epic->place.project);
}

/* The latest of those written that looks back on an earlier epic, or NULL. */
static const struct retrospective *choose_previous(const struct retro *retro,
                                                   const struct retrospectives *written)
{
    const struct epic *epic = retro->epic;
    const struct retrospective *latest = NULL;

    for (size_t i = 0; i < written->count; i++) {
        const struct retrospective *past = &written->items[i];

        if (!is_of_project(retro, past) || text_equal(past->epic, epic->place.id) ||
            compare_epics(past->epic, past->end_ms, epic->place.id, epic->end_ms) > 0)
            continue;
        if (!latest || compare_epics(past->epic, past->end_ms, latest->epic, latest->end_ms) > 0)
            latest = past;
    }
    return latest;
}

static void describe_joins(struct arena *arena, struct section *section, const struct epic *epic)
{
    const int64_t changes = (int64_t)epic->reviews_of_its_time.count;
    const int64_t attempts = (int64_t)epic->debugging_of_its_time.count;
    struct strings timed = { 0 };
    struct strings sentences = { 0 };

    if (changes > 0)
        strings_add(arena, &timed, phrase_count(arena, changes, "reviewed change"));
    if (attempts > 0)
        strings_add(arena, &timed, phrase_count(arena, attempts, "debugging attempt"));
    join_counts_tell(arena, &sentences, "Joined to these stories", epic->joined);
    if (timed.count > 0)
        strings_add(arena, &sentences,
                    arena_printf(arena, "Naming no story, and taken in by their time: %s.",
                                 phrase_list(arena, &timed, timed.count)));
    join_counts_tell(arena, &sentences,
                     "From the same time, but naming no story and so left out here",
                     epic->unjoined);
    if (sentences.count > 0)
        section_add_paragraph(arena, section, strings_join(arena, &sentences, " "));
}

static int first_finished_first(const void *a, const void *b)
{
    const struct story *first = *(const struct story *const *)a;
    const struct story *second = *(const struct story *const *)b;
    const int order = compare_integers(first->end_ms, second->end_ms);

    return order ? order : strcmp(first->place.id, second->place.id);
}

/* How quickly its stories followed each other, which commits suffice for. NULL if too few ended. */
static const char *describe_pace(struct arena *arena, const struct epic *epic)
{
    ARRAY(const struct story *) done = { 0 };
    struct sample gaps = { 0 };
    const struct story *awaited = NULL;
    int64_t longest_ms = 0;

    for (size_t i = 0; i < epic->stories.count; i++) {
        const struct story *story = epic->stories.items[i];

        if (story->progress == PROGRESS_DONE && is_known(story->end_ms))
            *ARRAY_PUSH(arena, &done) = story;
    }
    ARRAY_SORT(&done, first_finished_first);
    for (size_t i = 1; i < done.count; i++) {
        const int64_t gap_ms = done.items[i]->end_ms - done.items[i - 1]->end_ms;

        /* Stories that one commit marked done were not finished in no time. */
        if (gap_ms > 0)
            sample_add(arena, &gaps, gap_ms);
        if (gap_ms > longest_ms) {
            longest_ms = gap_ms;
            awaited = done.items[i];
        }
    }
    if (!awaited || gaps.count < FEWEST_GAPS)
        return NULL;
    return arena_printf(
        arena,
        "The median wait from one finished story to the next was %s; the longest was %s, for %s.",
        phrase_duration(arena, sample_quantile(&gaps, 0.5)), phrase_duration(arena, longest_ms),
        awaited->place.id);
}

static const char *conclude(struct arena *arena, const struct epic *epic)
{
    const char *pace = describe_pace(arena, epic);
    struct buf text = { 0 };

    buf_printf(&text, "The epic %s.", epic_describe_outcome(arena, epic));
    if (epic->totals.planner_ms > 0 && epic->totals.work_ms > 0)
        buf_printf(&text, " Planning took %s of the %s of agent time on record.",
                   phrase_duration(arena, epic->totals.planner_ms),
                   phrase_duration(arena, epic->totals.work_ms));
    else if (pace)
        buf_printf(&text, " %s", pace);
    return buf_finish(&text, arena);
}

/* The other epics of its project, but for those that began after it was over. */
static struct epics find_comparable(struct arena *arena, const struct epics *all,
                                    const struct epic *epic)
{
    struct epics others = { 0 };

    for (size_t i = 0; i < all->count; i++) {
        struct epic *other = all->items[i];
        const bool is_later =
            is_known(epic->start_ms) && other->start_ms > larger(epic->start_ms, epic->end_ms);

        if (other != epic && !is_later && text_equal(other->place.project, epic->place.project))
            *ARRAY_PUSH(arena, &others) = other;
    }
    return others;
}

static void examine_stories(struct analysis *analysis, const struct epics *all,
                            const struct epic *epic)
{
    struct arena *arena = analysis->arena;
    const bool is_chunked =
        is_known(epic->totals.chunks_planned) || is_known(epic->totals.planner_ms);
    const struct epics others = find_comparable(arena, all, epic);
    struct epics alone = { 0 };
    struct section unshown = { 0 };

    for (size_t i = 0; i < all->count; i++) {
        if (all->items[i] == epic)
            *ARRAY_PUSH(arena, &alone) = all->items[i];
    }
    analysis->analyzer = "epics";
    struct section *section = analysis_add_section(analysis, "Stories");
    json_t *metrics = analysis_add_metrics(analysis);

    section->conclusion = conclude(arena, epic);
    retro_add_timeline(arena, section, epic);
    epic_add_detail(arena, section, epic);
    epic_add_metrics(array_add_object(member_add_array(metrics, "epics")), epic, true);
    epics_add_answers(analysis, is_chunked ? section : &unshown, metrics, &alone, &others);
    describe_joins(arena, section, epic);
    epic_check_stories(analysis, epic);
    epics_check_trust(analysis, &alone);
}

static int examine_reviews(struct analysis *analysis, const struct epic *epic, struct error *err)
{
    struct subject_list reviewed = { 0 };
    struct map listed = { 0 };

    for (size_t i = 0; i < epic->stories.count; i++) {
        const struct story *story = epic->stories.items[i];

        for (size_t j = 0; j < story->reviews.count; j++) {
            const struct subject *subject = story->reviews.items[j];

            if (map_add(analysis->arena, &listed, subject->place.id))
                *ARRAY_PUSH(analysis->arena, &reviewed) = subject;
        }
    }
    for (size_t i = 0; i < epic->reviews_of_its_time.count; i++)
        *ARRAY_PUSH(analysis->arena, &reviewed) = epic->reviews_of_its_time.items[i];
    analysis->analyzer = "reviews";
    return reviews_report(analysis, reviewed, err);
}

static struct map ids_in(struct arena *arena, const struct epic *epic)
{
    struct map ids = { 0 };

    for (size_t i = 0; i < epic->stories.count; i++) {
        const struct story *story = epic->stories.items[i];

        map_add(arena, &ids, story->place.id);
        for (size_t j = 0; j < story->joined_ids.count; j++)
            map_add(arena, &ids, story->joined_ids.items[j]);
    }
    for (size_t i = 0; i < epic->debugging_of_its_time.count; i++)
        map_add(arena, &ids, epic->debugging_of_its_time.items[i]);
    return ids;
}

/* Runs the analyzers on one epic: they add their findings, sections and metrics. */
static int examine(struct analysis *analysis, const struct epics *all, const struct epic *epic,
                   struct error *err)
{
    const struct map focus = ids_in(analysis->arena, epic);

    analysis->project = epic->place.project;
    analysis->focus = &focus;
    examine_stories(analysis, all, epic);
    int result = examine_reviews(analysis, epic, err);

    for (size_t i = 0; i < analyzer_count && result == 0; i++) {
        analysis->analyzer = analyzers[i].name;
        if (analyzers[i].in_retro == RETRO_FOCUSED)
            result = analyzers[i].run(analysis, err);
    }
    analysis->focus = NULL;
    results_apply_precedence(analysis->results);
    memory_apply_acceptances(analysis->results, analysis->settings);
    results_rank_findings(analysis->results);
    return result;
}

static void keep_open_findings(struct arena *arena, const struct results *results,
                               struct retrospective *past)
{
    for (size_t i = 0; i < results->findings.count; i++) {
        const struct finding *finding = results->findings.items[i];

        if (finding_needs_action(finding))
            *ARRAY_PUSH(arena, &past->findings) =
                (struct past_finding){ finding->id, finding->rule->id, finding->rule->analyzer,
                                       finding->title, larger(finding->cases, 1) };
    }
}

/* What a retrospective of the epic would have found. */
static const struct retrospective *recall(const struct retro *retro, const struct epic *epic,
                                          struct error *err)
{
    struct arena *arena = retro->analysis->arena;
    struct retrospective *past = arena_alloc(arena, sizeof *past);
    struct analysis aside = *retro->analysis;

    *past = (struct retrospective){ NULL,           epic->place.project,
                                    epic->place.id, epic_label(arena, epic),
                                    epic->end_ms,   epic->totals.stories };
    aside.results = results_new(aside.settings->now_ms);
    aside.figures = (struct figures){ 0 };
    aside.targets = (struct targets){ 0 };
    const int result = examine(&aside, retro->all, epic, err);

    keep_open_findings(arena, aside.results, past);
    retro->analysis->threads = aside.threads;
    arena_adopt(arena, &aside.results->arena);
    results_free(aside.results);
    return result < 0 ? NULL : past;
}

static void add_verdict(struct results *results, const struct epic *epic)
{
    struct arena *arena = &results->arena;
    const int64_t open = (int64_t)results_count_open(results, SEVERITY_WARNING);

    results->verdict =
        arena_printf(arena, "%s %s.", phrase_capitalised(arena, epic_label(arena, epic)),
                     epic_describe_outcome(arena, epic));
    results->verdict_tone = epic->totals.completed == epic->totals.stories ? TONE_GOOD : TONE_MUTED;
    if (open == 0)
        return;
    results->verdict = arena_printf(arena, "%s %s need%s attention.", results->verdict,
                                    phrase_count(arena, open, "problem"), open == 1 ? "s" : "");
    results->verdict_tone = results_count_open(results, SEVERITY_ERROR) ? TONE_BAD : TONE_WARNING;
}

static const char *describe_scope(struct arena *arena, const struct epic *epic)
{
    const char *project = epic->place.project;

    if (!is_known(epic->start_ms) || !is_known(epic->end_ms)) {
        const char *date = place_date(arena, &epic->place);

        return date ? arena_printf(arena, "%s, %s", project, date) : project;
    }
    const char *from = timestamp_date(arena, epic->start_ms, ZONE_LOCAL);
    const char *to = timestamp_date(arena, epic->end_ms, ZONE_LOCAL);

    return text_equal(from, to) ? arena_printf(arena, "%s, %s", project, to)
                                : arena_printf(arena, "%s, %s to %s", project, from, to);
}

static void add_gaps(struct results *results)
{
    for (size_t i = 0; i < analyzer_count; i++) {
        if (member_exists(results->metrics, analyzers[i].name))
            continue;
        analyzer_add_gap(&analyzers[i], results);
        struct gap *gap = &results->gaps.items[results->gaps.count - 1];

        if (analyzers[i].in_retro == RETRO_LEFT_OUT)
            gap->need = arena_printf(&results->arena,
                                     "%s It is shown by 'debrief report', not here.", gap->need);
    }
}

/* What the next retrospective reads back. */
static json_t *add_metrics(struct results *results, const struct epic *epic)
{
    json_t *metrics = member_add_object(results->metrics, "retrospective");

    member_set_text(metrics, "project", epic->place.project);
    member_set_text(metrics, "epic", epic->place.id);
    member_set_text(metrics, "label", epic_label(&results->arena, epic));
    member_set_time(metrics, "end_time", epic->end_ms);
    member_set_integer(metrics, "stories", epic->totals.stories);
    return metrics;
}

static int find_previous(struct retro *retro, const struct retrospectives *written,
                         struct error *err)
{
    retro->previous = choose_previous(retro, written);
    if (retro->previous || retro->earlier.count == 0)
        return 0;
    retro->previous = recall(retro, retro->earlier.items[retro->earlier.count - 1], err);
    return retro->previous ? 0 : -1;
}

/* The sections for the meeting come first, but are written last, from what the analyzers found. */
static int write_sections(struct retro *retro, const struct retrospectives *written,
                          struct error *err)
{
    struct results *results = retro->analysis->results;
    struct section *lessons = results_add_section(results, "lessons", "How it went");
    struct section *actions = results_add_section(results, "actions", "Action items");
    struct section *follow_up =
        results_add_section(results, "follow-up", "Since the last retrospective");

    if (examine(retro->analysis, retro->all, retro->epic, err) < 0 ||
        find_previous(retro, written, err) < 0)
        return -1;
    json_t *metrics = add_metrics(results, retro->epic);

    retro_write_follow_up(retro, follow_up, metrics);
    retro_write_lessons(retro, lessons);
    retro_write_actions(retro, actions, metrics);
    retro_write_comparison(retro,
                           results_add_section(results, "comparison", "Against earlier epics"));
    targets_publish(retro->analysis);
    return 0;
}

static int look_back(struct analysis *analysis, struct retro_request *request, struct error *err)
{
    struct results *results = analysis->results;
    struct arena *arena = analysis->arena;
    struct epics all = { 0 };
    struct retro retro = { analysis, &all };

    if (epics_load(analysis, &all, err) < 0)
        return -1;
    retro.epic = choose_epic(arena, &all, request->wanted, err);
    if (!retro.epic)
        return -1;
    request->epic = retro.epic->place.id;
    retro.earlier = earlier_epics(arena, &all, retro.epic);
    if (write_sections(&retro, &request->written, err) < 0)
        return -1;
    results->title = arena_printf(arena, "Retrospective: %s", epic_full_label(arena, retro.epic));
    results->scope = describe_scope(arena, retro.epic);
    add_gaps(results);
    add_verdict(results, retro.epic);
    retro_add_figures(&retro);
    return overview_add_sources(analysis, err);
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
