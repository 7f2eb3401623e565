/* What was joined to stories, and what could not be. */
#include "analyze/epics/epics.h"
#include "analyze/epics/joins.h"
#include "base/member.h"
#include "base/phrase.h"

static const struct {
    const char *key;
    const char *noun;
} kinds[JOINED_KIND_COUNT] = {
    { "commits", "commit" },     { "runs", "agent run" }, { "threads", "thread" },
    { "test_runs", "test run" }, { "reviews", "review" },
};

int64_t *join_count_of(struct join_counts *counts, enum joined_kind kind)
{
    int64_t *const members[] = { &counts->commits, &counts->runs, &counts->threads,
                                 &counts->test_runs, &counts->reviews };

    return members[kind];
}

void join_counts_add_metrics(json_t *metrics, struct join_counts counts)
{
    for (enum joined_kind kind = 0; kind < JOINED_KIND_COUNT; kind++)
        member_set_integer(metrics, kinds[kind].key, *join_count_of(&counts, kind));
}

const char *join_counts_describe(struct arena *arena, struct join_counts counts)
{
    struct strings parts = { 0 };

    for (enum joined_kind kind = 0; kind < JOINED_KIND_COUNT; kind++) {
        if (*join_count_of(&counts, kind) > 0)
            strings_add(arena, &parts,
                        phrase_count(arena, *join_count_of(&counts, kind), kinds[kind].noun));
    }
    return parts.count ? phrase_list(arena, &parts, parts.count) : NULL;
}

void epics_add_joins(struct arena *arena, struct section *section, json_t *metrics,
                     const struct epics *all)
{
    const char *joined = join_counts_describe(arena, all->joined);
    const char *unjoined = join_counts_describe(arena, all->unjoined);
    struct strings sentences = { 0 };

    join_counts_add_metrics(member_add_object(metrics, "joined"), all->joined);
    join_counts_add_metrics(member_add_object(metrics, "unjoined"), all->unjoined);
    if (joined)
        strings_add(arena, &sentences, arena_printf(arena, "Joined to stories: %s.", joined));
    if (unjoined)
        strings_add(
            arena, &sentences,
            arena_printf(arena,
                         "Not joined, as they name no known story by id, branch or subject: %s.",
                         unjoined));
    if (sentences.count > 0)
        section_add_paragraph(arena, section, strings_join(arena, &sentences, " "));
}
