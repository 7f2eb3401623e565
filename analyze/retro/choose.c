/* Which epic a retrospective is of, and what came before it. */
#include "analyze/retro/retro.h"
#include "base/phrase.h"
#include "base/text.h"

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

static const char *list_known(struct arena *arena, const struct epics *all)
{
    struct strings known = { 0 };
    struct map seen = { 0 };

    for (size_t i = all->count; i-- > 0;) {
        if (map_add(arena, &seen, all->items[i].place.id))
            strings_add(arena, &known, all->items[i].place.id);
    }
    return phrase_list(arena, &known, MOST_EPICS_LISTED);
}

const struct epic *retro_choose_epic(struct arena *arena, const struct epics *all,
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
        if (!is_named(arena, &all->items[i], wanted))
            continue;
        if (chosen) {
            error_usage(err, "several projects have an epic '%s'; choose one with --project",
                        wanted);
            return NULL;
        }
        chosen = &all->items[i];
    }
    if (!chosen)
        error_usage(err, "unknown epic '%s'; the known ones are %s", text_or(wanted, "latest"),
                    list_known(arena, all));
    return chosen;
}

struct epics retro_earlier_epics(struct arena *arena, const struct epics *all,
                                 const struct epic *epic)
{
    struct epics earlier = { 0 };

    for (const struct epic *other = all->items; other < epic; other++) {
        if (epic_has_begun(other) && text_equal(other->place.project, epic->place.project) &&
            other->place.clock == epic->place.clock)
            *ARRAY_PUSH(arena, &earlier) = *other;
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

const struct retrospective *retro_choose_previous(const struct retro *retro,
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
