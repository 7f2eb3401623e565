/* The action items: what to change before the next epic, each with its evidence. */
#include "analyze/retro/retro.h"
#include "base/member.h"
#include "base/phrase.h"
#include "base/text.h"

enum {
    MOST_ITEMS = 8 /* a meeting agrees on no more */
};

struct item {
    const char *action;
    const char *reason;
    struct evidence evidence;
    const struct finding *finding; /* may be NULL */
};

struct items {
    struct item *items;
    size_t count;
    size_t capacity;
};

static bool came_back(const struct retro *retro, const char *rule)
{
    for (size_t i = 0; i < retro->follow_ups.count; i++) {
        if (text_equal(retro->follow_ups.items[i].first->rule, rule))
            return true;
    }
    return false;
}

static bool is_actionable(const struct finding *finding)
{
    return finding_is_pending(finding) && finding->fix;
}

static const char *explain(const struct retro *retro, const struct finding *finding)
{
    const struct results *results = retro->analysis->results;
    int64_t others = -1;
    struct buf reason = { 0 };

    for (size_t i = 0; i < results->findings.count; i++)
        others += is_actionable(results->findings.items[i]) &&
                  text_equal(results->findings.items[i]->rule->id, finding->rule->id);
    buf_puts(&reason, finding->title);
    if (others > 0)
        buf_printf(&reason, ", and %" PRId64 " more of this kind", others);
    buf_putc(&reason, '.');
    if (came_back(retro, finding->rule->id))
        buf_printf(&reason, " This also happened in %s.", retro->previous->label);
    return buf_finish(&reason, retro->analysis->arena);
}

/* The findings are ranked, so the first of each rule speaks for the others. */
static void add_from_findings(const struct retro *retro, struct items *items)
{
    struct arena *arena = retro->analysis->arena;
    const struct results *results = retro->analysis->results;
    struct map rules = { 0 };

    for (size_t i = 0; i < results->findings.count && items->count < MOST_ITEMS; i++) {
        const struct finding *finding = results->findings.items[i];

        if (!is_actionable(finding) || !map_add(arena, &rules, finding->rule->id))
            continue;
        struct item *item = ARRAY_PUSH(arena, items);

        *item = (struct item){ finding->fix, explain(retro, finding), .finding = finding };
        if (finding->evidence.count > 0)
            item->evidence = finding->evidence.items[0];
    }
}

static struct evidence evidence_at(const struct place *place)
{
    return (struct evidence){ place->file, place->line };
}

static void add_unclosed_epic(struct arena *arena, const struct epic *epic, struct items *items)
{
    if (epic->progress != PROGRESS_DONE || progress_of(epic->status) != PROGRESS_OPEN)
        return;
    *ARRAY_PUSH(arena, items) = (struct item){
        arena_printf(arena, "Mark %s as done.", epic_label(arena, epic)),
        arena_printf(arena, "All its stories are done, but its status is still “%s”.",
                     epic->status),
        evidence_at(&epic->place),
    };
}

/* Only where commits were read and some of that time name no story. */
static void add_untraced_stories(struct arena *arena, const struct epic *epic, struct items *items)
{
    const struct story *first = NULL;
    struct strings untraced = { 0 };

    for (size_t i = 0; i < epic->stories.count && epic->unjoined.commits > 0; i++) {
        const struct story *story = epic->stories.items[i];

        if (story->progress != PROGRESS_DONE || story->commits.count > 0)
            continue;
        first = first ? first : story;
        strings_add(arena, &untraced, story->place.id);
    }
    if (!first)
        return;
    *ARRAY_PUSH(arena, items) = (struct item){
        "Name the story in the subject of each commit, so that its work can be traced and timed.",
        arena_printf(arena, "No commit names %s, while %s of that time named no story.",
                     phrase_list(arena, &untraced, MOST_STORIES_NAMED),
                     phrase_count(arena, epic->unjoined.commits, "commit")),
        evidence_at(&first->place),
    };
}

static const char *describe_place(struct arena *arena, const struct evidence *evidence)
{
    return evidence->line > 0 ? arena_printf(arena, "%s:%" PRId64, evidence->file, evidence->line)
                              : evidence->file;
}

static void publish(struct arena *arena, const struct items *items, struct section *section,
                    json_t *listed)
{
    struct table *table =
        section_add_table(arena, section, "Proposed", ">No.|Because|Action|Evidence");

    for (size_t i = 0; i < items->count; i++) {
        const struct item *item = &items->items[i];
        json_t *object = array_add_object(listed);

        table_add(arena, table, phrase_number(arena, (int64_t)i + 1));
        table_add(arena, table, item->reason);
        table_add(arena, table, item->action);
        table_add(arena, table, describe_place(arena, &item->evidence));
        member_set_text(object, "action", item->action);
        member_set_text(object, "reason", item->reason);
        member_set_text(object, "evidence", describe_place(arena, &item->evidence));
        member_set_text(object, "finding", item->finding ? item->finding->id : NULL);
    }
}

/* Gives the number of those that are still open. */
static int64_t list_recorded(struct arena *arena, struct table *table, const struct epic *epic,
                             bool shows_closed)
{
    int64_t open = 0;

    for (size_t i = 0; i < epic->actions.count; i++) {
        const struct action *action = &epic->actions.items[i];
        const bool is_open = action->progress == PROGRESS_OPEN;

        open += is_open;
        if (!is_open && !shows_closed)
            continue;
        table_add(arena, table, phrase_capitalised(arena, epic_label(arena, epic)));
        table_add(arena, table, action->title);
        table_add_toned(arena, table, action->status, is_open ? TONE_WARNING : TONE_PLAIN);
    }
    return open;
}

/* The team's own: all of this epic and the one before, and the older ones that are still open. */
static int64_t add_recorded(const struct retro *retro, struct section *section)
{
    struct arena *arena = retro->analysis->arena;
    struct table *table =
        section_add_table(arena, section, "Already on record", "From|Action|Status");
    int64_t carried = 0;

    list_recorded(arena, table, retro->epic, true);
    for (size_t i = retro->earlier.count; i-- > 0;)
        carried +=
            list_recorded(arena, table, &retro->earlier.items[i], i + 1 == retro->earlier.count);
    return carried;
}

void retro_write_actions(const struct retro *retro, struct section *section, json_t *metrics)
{
    struct arena *arena = retro->analysis->arena;
    struct items items = { 0 };

    add_from_findings(retro, &items);
    add_unclosed_epic(arena, retro->epic, &items);
    add_untraced_stories(arena, retro->epic, &items);
    publish(arena, &items, section, member_add_array(metrics, "actions"));
    const int64_t carried = add_recorded(retro, section);

    section->conclusion = items.count == 0
                              ? "Nothing on record calls for a change."
                              : arena_printf(arena, "The record suggests %s%s.",
                                             phrase_count(arena, (int64_t)items.count, "change"),
                                             items.count > 1 ? ", the most important first" : "");
    if (carried > 0)
        section->conclusion =
            arena_printf(arena, "%s %s of earlier epics %s still open.", section->conclusion,
                         phrase_count(arena, carried, "action item"), carried == 1 ? "is" : "are");
}
