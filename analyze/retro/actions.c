/* What became of the last retrospective's findings, and what to change before the next epic. */
#include "analyze/retro/retro.h"
#include "base/member.h"
#include "base/phrase.h"
#include "base/text.h"
#include "model/dataset.h"

enum {
    MOST_ITEMS = 8 /* a meeting agrees on no more */
};

static const struct {
    const char *name;
    enum tone tone;
} courses[COURSE_COUNT] = {
    [COURSE_WORSE] = { "worse", TONE_BAD },
    [COURSE_UNCHANGED] = { "unchanged", TONE_WARNING },
    [COURSE_BETTER] = { "better", TONE_GOOD },
    [COURSE_FIXED] = { "fixed", TONE_GOOD },
    [COURSE_UNKNOWN] = { "not recorded", TONE_MUTED },
};

/* NULL if the previous retrospective had no finding of the rule. */
static struct follow_up *follow_up_of(const struct retro *retro, const char *rule)
{
    for (size_t i = 0; i < retro->follow_ups.count; i++) {
        if (text_equal(retro->follow_ups.items[i].first->rule, rule))
            return &retro->follow_ups.items[i];
    }
    return NULL;
}

static bool was_found_before(const struct retrospective *previous, const struct finding *finding)
{
    for (size_t i = 0; i < previous->findings.count; i++) {
        if (text_equal(previous->findings.items[i].id, finding->id))
            return true;
    }
    return false;
}

/* One that is new and already resolved has still happened again. */
static int64_t count_cases_now(const struct retro *retro, const char *rule)
{
    const struct results *results = retro->analysis->results;
    int64_t cases = 0;

    for (size_t i = 0; i < results->findings.count; i++) {
        const struct finding *finding = results->findings.items[i];

        if (text_equal(finding->rule->id, rule) && finding->severity > SEVERITY_INFO &&
            !(finding->is_resolved && was_found_before(retro->previous, finding)))
            cases += larger(finding->cases, 1);
    }
    return cases;
}

/* A problem is not fixed just because this epic stopped recording it. */
static bool could_be_found(const struct retro *retro, const struct past_finding *past)
{
    return epic_could_show(retro->epic, past->rule) &&
           member_exists(retro->analysis->results->metrics, past->analyzer);
}

/* The count and the share of the stories must both have moved, as epics differ in size. */
static enum course judge(const struct retro *retro, const struct follow_up *follow_up)
{
    const int64_t stories_then = larger(retro->previous->stories, 1);
    const int64_t stories_now = larger(retro->epic->totals.stories, 1);
    const int by_count = compare_integers(follow_up->cases_now, follow_up->cases_then);
    const double by_share = (double)follow_up->cases_now / (double)stories_now -
                            (double)follow_up->cases_then / (double)stories_then;

    if (follow_up->cases_now == 0)
        return could_be_found(retro, follow_up->first) ? COURSE_FIXED : COURSE_UNKNOWN;
    if (by_count < 0 && by_share < 0)
        return COURSE_BETTER;
    return by_count > 0 && by_share > 0 ? COURSE_WORSE : COURSE_UNCHANGED;
}

static int compare_follow_ups(const void *a, const void *b)
{
    const struct follow_up *first = a;
    const struct follow_up *second = b;
    const int order = compare_integers(first->course, second->course);

    return order ? order : strcmp(first->first->rule, second->first->rule);
}

static void follow_up_findings(struct retro *retro)
{
    const struct retrospective *previous = retro->previous;

    for (size_t i = 0; i < previous->findings.count; i++) {
        const struct past_finding *past = &previous->findings.items[i];

        if (!follow_up_of(retro, past->rule))
            ARRAY_PUSH(retro->analysis->arena, &retro->follow_ups)->first = past;
        follow_up_of(retro, past->rule)->cases_then += past->cases;
    }
    for (size_t i = 0; i < retro->follow_ups.count; i++) {
        struct follow_up *follow_up = &retro->follow_ups.items[i];

        follow_up->cases_now = count_cases_now(retro, follow_up->first->rule);
        follow_up->course = judge(retro, follow_up);
    }
    ARRAY_SORT(&retro->follow_ups, compare_follow_ups);
}

static void add_follow_up(struct row *row, const struct follow_up *follow_up)
{
    const bool is_recorded = follow_up->course != COURSE_UNKNOWN;

    row_text(row, "rule", NULL, follow_up->first->rule);
    row_text(row, "title", "What was found", follow_up->first->title);
    row_count(row, "cases_then", "Cases then", follow_up->cases_then);
    row_count(row, "cases_now", "Cases now", is_recorded ? follow_up->cases_now : UNKNOWN);
    row_text(row, "status", "Now", is_recorded ? courses[follow_up->course].name : NULL);
    row_reword(row, courses[follow_up->course].name);
    row_tone(row, courses[follow_up->course].tone);
}

static const char *conclude(const struct retro *retro)
{
    struct arena *arena = retro->analysis->arena;
    int64_t counts[COURSE_COUNT] = { 0 };
    struct strings parts = { 0 };

    for (size_t i = 0; i < retro->follow_ups.count; i++)
        counts[retro->follow_ups.items[i].course]++;
    for (size_t course = 0; course < COURSE_COUNT; course++) {
        if (counts[course] > 0)
            strings_add(arena, &parts,
                        arena_printf(arena, "%" PRId64 " %s %s", counts[course],
                                     counts[course] == 1 ? "is" : "are", courses[course].name));
    }
    const char *label = phrase_capitalised(arena, retro->previous->label);

    if (retro->follow_ups.count == 0)
        return arena_printf(arena, "%s left no open problem to follow up.", label);
    return arena_printf(arena, "%s left %s of problem open. In this epic, %s.", label,
                        phrase_count(arena, (int64_t)retro->follow_ups.count, "kind"),
                        phrase_list(arena, &parts, parts.count));
}

static const char *describe_source(struct arena *arena, const struct retrospective *previous)
{
    const char *source =
        previous->file
            ? arena_printf(arena, "The earlier findings are those in %s.", previous->file)
            : arena_printf(arena,
                           "No earlier retrospective was found, so the findings of %s were worked "
                           "out from its facts.",
                           previous->label);

    return arena_printf(arena,
                        "%s “Fixed” means that this epic does not show the problem, not that the "
                        "earlier stories were mended.",
                        source);
}

void retro_write_follow_up(struct retro *retro, struct section *section, json_t *metrics)
{
    struct arena *arena = retro->analysis->arena;
    const struct retrospective *previous = retro->previous;
    struct dataset *rows = dataset_new(arena, member_add_array(metrics, "follow_up"));

    member_set_text(metrics, "previous_epic", previous ? previous->epic : NULL);
    member_set_text(metrics, "previous_file", previous ? previous->file : NULL);
    if (!previous || (previous->findings.count == 0 && !previous->file))
        return;
    follow_up_findings(retro);
    for (size_t i = 0; i < retro->follow_ups.count; i++)
        add_follow_up(dataset_add_row(rows), &retro->follow_ups.items[i]);
    dataset_show(rows, section, arena_printf(arena, "Findings of %s", previous->label));
    section->conclusion = conclude(retro);
    if (retro->follow_ups.count > 0)
        section_add_paragraph(arena, section, describe_source(arena, previous));
}

struct item {
    const char *action;
    const char *reason;
    const char *file; /* of its evidence */
    int64_t line;
    const char *finding; /* its id; may be NULL */
};

static void propose(struct dataset *items, struct item item)
{
    struct row *row = dataset_add_row(items);
    const char *where =
        item.line > 0 ? arena_printf(row->arena, "%s:%" PRId64, item.file, item.line) : item.file;

    row_count(row, NULL, "No.", (int64_t)json_array_size(items->list));
    row_text(row, "action", "Action", item.action);
    row_text(row, "reason", "Because", item.reason);
    row_text(row, "evidence", "Evidence", where);
    row_text(row, "finding", NULL, item.finding);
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
    if (follow_up_of(retro, finding->rule->id))
        buf_printf(&reason, " This also happened in %s.", retro->previous->label);
    return buf_finish(&reason, retro->analysis->arena);
}

/* The findings are ranked, so the first of each rule speaks for the others. */
static void add_from_findings(const struct retro *retro, struct dataset *items)
{
    struct arena *arena = retro->analysis->arena;
    const struct results *results = retro->analysis->results;
    struct map rules = { 0 };

    for (size_t i = 0; i < results->findings.count && table_row_count(&items->table) < MOST_ITEMS;
         i++) {
        const struct finding *finding = results->findings.items[i];

        if (!is_actionable(finding) || !map_add(arena, &rules, finding->rule->id))
            continue;
        const struct evidence first =
            finding->evidence.count > 0 ? finding->evidence.items[0] : (struct evidence){ 0 };

        propose(items, (struct item){ finding->fix, explain(retro, finding), first.file, first.line,
                                      finding->id });
    }
}

static void add_unclosed_epic(struct arena *arena, const struct epic *epic, struct dataset *items)
{
    if (epic->progress != PROGRESS_DONE || progress_of(epic->status) != PROGRESS_OPEN)
        return;
    const struct item item = {
        arena_printf(arena, "Mark %s as done.", epic_label(arena, epic)),
        arena_printf(arena, "All its stories are done, but its status is still “%s”.",
                     epic->status),
        epic->place.file,
        epic->place.line,
    };

    propose(items, item);
}

/* Only where commits were read and some of that time name no story. */
static void add_untraced_stories(struct arena *arena, const struct epic *epic,
                                 struct dataset *items)
{
    const struct story *first = NULL;
    struct strings untraced = { 0 };

    for (size_t i = 0; i < epic->stories.count && epic->unjoined.of[JOINED_COMMIT] > 0; i++) {
        const struct story *story = epic->stories.items[i];

        if (story->progress != PROGRESS_DONE || story->commits.count > 0)
            continue;
        first = first ? first : story;
        strings_add(arena, &untraced, story->place.id);
    }
    if (!first)
        return;
    const struct item item = {
        "Name the story in the subject of each commit, so that its work can be traced and timed.",
        arena_printf(arena, "No commit names %s, while %s of that time named no story.",
                     phrase_list(arena, &untraced, MOST_STORIES_NAMED),
                     phrase_count(arena, epic->unjoined.of[JOINED_COMMIT], "commit")),
        first->place.file,
        first->place.line,
    };

    propose(items, item);
}

/* Gives the number of those that are still open. */
static int64_t list_recorded(struct dataset *table, const struct epic *epic, bool shows_closed)
{
    int64_t open = 0;

    for (size_t i = 0; i < epic->actions.count; i++) {
        const struct action *action = &epic->actions.items[i];
        const bool is_open = progress_of(action->status) == PROGRESS_OPEN;

        open += is_open;
        if (!is_open && !shows_closed)
            continue;
        struct row *row = dataset_add_row(table);

        row_text(row, NULL, "From", phrase_capitalised(row->arena, epic_label(row->arena, epic)));
        row_text(row, NULL, "Action", action->title);
        row_text(row, NULL, "Status", action->status);
        row_tone(row, is_open ? TONE_WARNING : TONE_PLAIN);
    }
    return open;
}

/* The team's own: all of this epic and the one before, and the older ones that are still open. */
static int64_t add_recorded(const struct retro *retro, struct section *section)
{
    struct dataset *table = dataset_new(retro->analysis->arena, NULL);
    int64_t carried = 0;

    dataset_show(table, section, "Already on record");
    list_recorded(table, retro->epic, true);
    for (size_t i = retro->earlier.count; i-- > 0;)
        carried += list_recorded(table, retro->earlier.items[i], i + 1 == retro->earlier.count);
    return carried;
}

void retro_write_actions(const struct retro *retro, struct section *section, json_t *metrics)
{
    struct arena *arena = retro->analysis->arena;
    struct dataset *items = dataset_new(arena, member_add_array(metrics, "actions"));

    dataset_order(items, "No.|Because|Action|Evidence");
    dataset_show(items, section, "Proposed");
    add_from_findings(retro, items);
    add_unclosed_epic(arena, retro->epic, items);
    add_untraced_stories(arena, retro->epic, items);
    const size_t count = table_row_count(&items->table);
    const int64_t carried = add_recorded(retro, section);

    section->conclusion = count == 0 ? "Nothing on record calls for a change."
                                     : arena_printf(arena, "The record suggests %s%s.",
                                                    phrase_count(arena, (int64_t)count, "change"),
                                                    count > 1 ? ", the most important first" : "");
    if (carried > 0)
        section->conclusion =
            arena_printf(arena, "%s %s of earlier epics %s still open.", section->conclusion,
                         phrase_count(arena, carried, "action item"), carried == 1 ? "is" : "are");
}
