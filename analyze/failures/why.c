/* `debrief why`: one failure on one screen. */
#include "analyze/analyze.h"
#include "analyze/analyzers.h"
#include "analyze/endings/endings.h"
#include "base/member.h"
#include "base/phrase.h"
#include "base/text.h"

/* Only the ids of conversations are too long to type, and so may be given by a prefix. */
static struct endings named(struct arena *arena, const struct endings *list, const char *id,
                            bool by_prefix)
{
    struct endings found = { 0 };

    for (size_t i = 0; i < list->count; i++) {
        struct ending *ending = list->items[i];
        const char *names[] = { ending->place.id, ending->task, ending->epic, ending->parent,
                                ending->thread };
        bool is_named = !id || (by_prefix && text_starts_with(ending->thread, id));

        for (size_t j = 0; j < COUNT_OF(names); j++)
            is_named = is_named || text_equal(names[j], id);
        if (is_named)
            *ARRAY_PUSH(arena, &found) = ending;
    }
    return found;
}

/* A job that dies at its start may log no time at all, but its file is then the newest. */
static struct ending *choose_latest(const struct endings *failed, const struct endings *all)
{
    size_t undated = 0;

    while (undated + 1 < failed->count && failed->items[undated]->place.clock != CLOCK_MTIME)
        undated++;
    const struct place *place = &failed->items[undated]->place;
    bool is_newest =
        place->clock == CLOCK_MTIME && place->time_ms > failed->items[0]->place.time_ms;

    /* The time of a file that was copied along with others says nothing. */
    for (size_t i = 0; is_newest && i < all->count; i++) {
        const struct place *other = &all->items[i]->place;

        is_newest = other->clock != CLOCK_MTIME || other->sort_ms != place->sort_ms ||
                    text_equal(other->file, place->file);
    }
    return failed->items[is_newest ? undated : 0];
}

static const char *describe_outcome(const struct ending *failure)
{
    if (failure->resolved == 1)
        return "The work later succeeded or was merged.";
    if (!is_known(failure->resolved))
        return "A success is recorded too, and the records do not show which came first.";
    return failure->is_overtaken ? "A later try got past this error, and did not succeed either."
                                 : "No later success is recorded.";
}

static const char *describe_others(struct arena *arena, const struct endings *failed,
                                   const struct ending *failure)
{
    struct strings others = { 0 };

    for (size_t i = 0; i < failed->count; i++) {
        const struct ending *other = failed->items[i];

        if (other->resolved == 0 && !other->is_overtaken && other->cause != failure->cause &&
            text_equal(other->place.file, failure->place.file))
            strings_add_once(arena, &others,
                             arena_printf(arena, "%s failed %s", failure_name(arena, other),
                                          other->cause->clause));
    }
    return others.count
               ? arena_printf(arena, "In the same file, %s.", phrase_list(arena, &others, 2))
               : NULL;
}

static struct finding *explain(struct analysis *analysis, const struct endings *failed,
                               struct ending *failure)
{
    struct arena *arena = analysis->arena;
    const struct endings *all = &analysis->failures->failed;
    struct finding *finding =
        analysis_add_finding(analysis, "work-failed", failure->place.project, failure->place.id);
    const struct finding *limit = failure_limit_finding(analysis, failure);
    struct endings alike = { 0 };

    for (size_t i = 0; i < all->count; i++) {
        if (text_equal(all->items[i]->group, failure->group))
            *ARRAY_PUSH(arena, &alike) = all->items[i];
    }
    finding->subject = analysis_name(analysis, finding->project, failure_name(arena, failure));
    finding->title = arena_printf(arena, "%s failed %s", finding->subject, failure->cause->clause);
    finding->is_resolved = failure->resolved == 1;
    finding->summary = arena_printf(arena, "%s %s", describe_outcome(failure),
                                    alike.count > 1 ? failures_recurrence(arena, &alike)
                                                    : "No other failure like it is recorded.");
    finding->caveat = describe_others(arena, failed, failure);
    failure_cite(analysis, finding, failure);
    failures_explain(analysis, finding, &(struct endings){ &failure, 1 });
    if (limit && limit->fix && !limit->is_resolved) {
        finding->cause = arena_printf(arena, "%s %s. %s", finding->cause, limit->title,
                                      text_or(limit->cause, ""));
        finding->fix = limit->fix;
        finding->snippet = limit->snippet;
    }
    return finding;
}

static const char *describe_time(struct arena *arena, const struct place *place)
{
    if (place_has_own_time(place))
        return arena_printf(arena, "at %s", timestamp_minute(arena, place->time_ms));
    if (place->clock != CLOCK_MTIME)
        return place_when(arena, place);
    return arena_printf(arena, "%s, which has no date for it and was last written at %s",
                        place_when(arena, place), timestamp_minute(arena, place->time_ms));
}

/* Leaves only the answer in the results. */
static int answer(struct analysis *analysis, const char *id, struct error *err)
{
    struct arena *arena = analysis->arena;
    struct results *results = analysis->results;
    const struct endings all = failures_in_view(analysis, &analysis->failures->all);
    const struct endings in_view = failures_in_view(analysis, &analysis->failures->failed);
    const bool by_prefix = named(arena, &all, id, false).count == 0;
    const struct endings failed = named(arena, &in_view, id, by_prefix);
    struct ending *failure = failed.count ? choose_latest(&failed, &all) : NULL;
    struct finding *finding = failure ? explain(analysis, &in_view, failure) : NULL;

    if (id && named(arena, &all, id, true).count == 0)
        return error_usage(err, "no task, epic or unattended run '%s' is recorded", id);
    results_keep_only(results, finding);
    struct dataset *items =
        dataset_new(arena, member_add_array(analysis_add_metrics(analysis), "items"));

    if (failure) {
        failure_fill_row(dataset_add_row(items), failure);
        results->verdict = arena_printf(arena, "The latest failure%s%s was %s.", id ? " of " : "",
                                        text_or(id, ""), describe_time(arena, &failure->place));
    } else if (all.count == 0) {
        results->verdict = "Cannot tell: no epic run, attempt or unattended run is recorded.";
    } else {
        results->verdict =
            arena_printf(arena, "No failure%s%s is recorded.", id ? " of " : "", text_or(id, ""));
    }
    return 0;
}

int analyze_why(sqlite3 *db, const struct settings *settings, const char *id,
                struct results *results, struct error *err)
{
    struct analysis analysis;
    int result = analysis_begin(&analysis, db, settings, results, err);

    /* For the value to set and the commit that lowered a limit. */
    analysis.analyzer = "turn-limits";
    if (result == 0)
        result = analyze_turn_limits(&analysis, err);
    analysis.analyzer = "failures";
    if (result == 0)
        result = failures_load(&analysis, err);
    if (result == 0)
        result = answer(&analysis, id, err);
    analysis_end(&analysis);
    return result;
}
