#include "analyze/retro/retro.h"

#include "analyze/analyze.h"
#include "analyze/analyzers.h"
#include "analyze/overview.h"
#include "analyze/setup.h"
#include "base/member.h"
#include "base/phrase.h"
#include "base/text.h"
#include "base/timestamp.h"

static void add_verdict(struct results *results, const struct epic *epic)
{
    struct arena *arena = &results->arena;
    const struct epic_totals totals = epic_add_up(epic);
    const int64_t open = (int64_t)results_count_open(results, SEVERITY_WARNING);

    results->verdict =
        arena_printf(arena, "%s %s.", phrase_capitalised(arena, epic_label(arena, epic)),
                     epic_describe_outcome(arena, epic));
    results->verdict_tone = totals.completed == totals.stories ? TONE_GOOD : TONE_MUTED;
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
    member_set_integer(metrics, "stories", epic_add_up(epic).stories);
    return metrics;
}

static int find_previous(struct retro *retro, const struct retrospectives *written,
                         struct error *err)
{
    retro->previous = retro_choose_previous(retro, written);
    if (retro->previous || retro->earlier.count == 0)
        return 0;
    retro->previous = retro_recall(retro, &retro->earlier.items[retro->earlier.count - 1], err);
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

    if (retro_examine(retro->analysis, retro->all, retro->epic, err) < 0 ||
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
    retro.epic = retro_choose_epic(arena, &all, request->wanted, err);
    if (!retro.epic)
        return -1;
    request->epic = retro.epic->place.id;
    retro.earlier = retro_earlier_epics(arena, &all, retro.epic);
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
