/* What became of the previous retrospective's findings. */
#include "analyze/retro/retro.h"
#include "base/member.h"
#include "base/phrase.h"
#include "base/text.h"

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

static struct follow_up *follow_up_of(struct retro *retro, const struct past_finding *past)
{
    for (size_t i = 0; i < retro->follow_ups.count; i++) {
        if (text_equal(retro->follow_ups.items[i].first->rule, past->rule))
            return &retro->follow_ups.items[i];
    }
    struct follow_up *added = ARRAY_PUSH(retro->analysis->arena, &retro->follow_ups);

    added->first = past;
    return added;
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
    if (text_equal(past->rule, "story-completed-in-name-only"))
        return epic_add_up(retro->epic).checked > 0;
    return member_exists(retro->analysis->results->metrics, past->analyzer);
}

/* The count and the share of the stories must both have moved, as epics differ in size. */
static enum course judge(const struct retro *retro, const struct follow_up *follow_up)
{
    const int64_t stories_then = larger(retro->previous->stories, 1);
    const int64_t stories_now = larger(epic_add_up(retro->epic).stories, 1);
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

    for (size_t i = 0; i < previous->findings.count; i++)
        follow_up_of(retro, &previous->findings.items[i])->cases_then +=
            previous->findings.items[i].cases;
    for (size_t i = 0; i < retro->follow_ups.count; i++) {
        struct follow_up *follow_up = &retro->follow_ups.items[i];

        follow_up->cases_now = count_cases_now(retro, follow_up->first->rule);
        follow_up->course = judge(retro, follow_up);
    }
    ARRAY_SORT(&retro->follow_ups, compare_follow_ups);
}

static void add_row(struct arena *arena, struct table *table, const struct follow_up *follow_up)
{
    const bool is_recorded = follow_up->course != COURSE_UNKNOWN;

    table_add(arena, table, follow_up->first->title);
    table_add(arena, table, phrase_number(arena, follow_up->cases_then));
    table_add(arena, table, is_recorded ? phrase_number(arena, follow_up->cases_now) : NULL);
    table_add_toned(arena, table, courses[follow_up->course].name, courses[follow_up->course].tone);
}

static void add_metrics(json_t *metrics, const struct follow_up *follow_up)
{
    const bool is_recorded = follow_up->course != COURSE_UNKNOWN;

    member_set_text(metrics, "rule", follow_up->first->rule);
    member_set_text(metrics, "title", follow_up->first->title);
    member_set_integer(metrics, "cases_then", follow_up->cases_then);
    member_set_integer(metrics, "cases_now", is_recorded ? follow_up->cases_now : UNKNOWN);
    member_set_text(metrics, "status", is_recorded ? courses[follow_up->course].name : NULL);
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
    json_t *listed = member_add_array(metrics, "follow_up");

    member_set_text(metrics, "previous_epic", previous ? previous->epic : NULL);
    member_set_text(metrics, "previous_file", previous ? previous->file : NULL);
    if (!previous || (previous->findings.count == 0 && !previous->file))
        return;
    follow_up_findings(retro);
    struct table *table =
        section_add_table(arena, section, arena_printf(arena, "Findings of %s", previous->label),
                          "What was found|>Cases then|>Cases now|Now");

    for (size_t i = 0; i < retro->follow_ups.count; i++) {
        add_row(arena, table, &retro->follow_ups.items[i]);
        add_metrics(array_add_object(listed), &retro->follow_ups.items[i]);
    }
    section->conclusion = conclude(retro);
    if (retro->follow_ups.count > 0)
        section_add_paragraph(arena, section, describe_source(arena, previous));
}
