/* The times that all gates were lifted, by a gate's own logs. */
#include "analyze/reviews/findings.h"
#include "analyze/reviews/overrides.h"
#include "base/member.h"
#include "base/phrase.h"
#include "base/text.h"

/* The log has a line for each check, and one commit can take several. */
#define ONE_BYPASS_MS (10 * MINUTE_MS)

/* The override log is in the local time of a machine whose zone is not known. */
#define NEAR_MS DAY_MS

/* Walks a project's commits in step with its bypasses. */
struct cursor {
    const struct marked_commits *commits;
    size_t next;
};

/* Whether a commit that skipped review lies near. That finding then tells of it, reason and all. */
static bool is_told_by_commit(struct cursor *cursor, const struct place *bypass)
{
    for (; cursor->next < cursor->commits->count; cursor->next++) {
        const struct marked_commit *commit = &cursor->commits->items[cursor->next];
        const int order = text_compare(commit->place.project, bypass->project);
        const bool tells = commit->marking == MARKING_BYPASSED ||
                           (commit->is_judged && commit->marking == MARKING_NONE);

        if (order > 0 || (order == 0 && !is_known(bypass->time_ms)))
            return false;
        if (order == 0 && tells && commit->place.time_ms >= bypass->time_ms - NEAR_MS)
            return commit->place.time_ms <= bypass->time_ms + NEAR_MS;
    }
    return false;
}

static bool follows_closely(const struct place *earlier, const struct place *later)
{
    return earlier && earlier->clock == CLOCK_DATED && later->clock == CLOCK_DATED &&
           later->time_ms - earlier->time_ms <= ONE_BYPASS_MS;
}

/* The reason is often given in the commit's message alone, so its absence here proves nothing. */
static struct finding *begin(struct analysis *analysis, const char *project)
{
    struct finding *finding =
        analysis_add_finding(analysis, "review-gates-bypassed", project, "gates");

    finding->severity = SEVERITY_INFO;
    finding->subject = analysis_name(analysis, project, "gates");
    finding->fix = "Give the reason in the override variable or in the commit message, and have "
                   "what was committed reviewed.";
    finding->caveat = "The reason may be in a commit whose message was not imported.";
    return finding;
}

static void find_in_project(struct analysis *analysis, const struct override *overrides,
                            size_t count, struct cursor *cursor)
{
    struct arena *arena = analysis->arena;
    struct finding *finding = NULL;
    const struct place *last = NULL;
    int64_t times = 0;

    for (size_t i = 0; i < count; i++) {
        const struct place *place = &overrides[i].place;

        if (!overrides[i].is_of_gates || override_is_justified(overrides[i].justification) ||
            is_told_by_commit(cursor, place))
            continue;
        finding = finding ? finding : begin(analysis, place->project);
        times += !follows_closely(last, place);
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
    finding->cases = times;
    member_set_integer(finding->data, "bypasses", times);
}

void overrides_find_bypasses(struct analysis *analysis, const struct overrides *overrides,
                             const struct marked_commits *commits)
{
    struct cursor cursor = { commits };

    for (size_t first = 0, end = 0; first < overrides->count; first = end) {
        end =
            places_of_project(overrides->items, first, overrides->count, sizeof *overrides->items);
        find_in_project(analysis, overrides->items + first, end - first, &cursor);
    }
}
