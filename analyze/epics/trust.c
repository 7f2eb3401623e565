/*
 * epic-metrics-rewritten and epic-gate-passed-empty: records that claim more than was measured.
 * Each is a habit of a workflow, and so one finding for all the epics of a project.
 */
#include "analyze/epics/findings.h"
#include "analyze/epics/rewrites.h"
#include "base/member.h"
#include "base/phrase.h"
#include "base/text.h"

enum {
    MOST_EPICS_CITED = 10
};

struct habit {
    struct finding *finding;
    struct strings labels;
    struct strings sentences;
};

/* The newest epic comes first, and is the one in `data.epic`. */
static void add_case(struct analysis *analysis, struct habit *habit, const char *rule,
                     const struct epic *epic)
{
    if (!habit->finding) {
        habit->finding = analysis_add_finding(analysis, rule, epic->place.project, "epics");
        member_set_text(habit->finding->data, "epic", epic->place.id);
        member_add_array(habit->finding->data, "epics");
    }
    strings_add(analysis->arena, &habit->labels, epic_label(analysis->arena, epic));
}

static void cite(const struct analysis *analysis, const struct habit *habit,
                 const struct place *place, const char *note)
{
    if (habit->labels.count <= MOST_EPICS_CITED)
        analysis_cite(analysis, habit->finding, place, note);
}

/* Names its subject, and gives that back: the epic, or "3 epics". */
static const char *close_habit(const struct analysis *analysis, const struct habit *habit)
{
    const int64_t count = (int64_t)habit->labels.count;
    const char *name =
        count == 1 ? habit->labels.items[0] : phrase_count(analysis->arena, count, "epic");

    habit->finding->subject = analysis_name(analysis, habit->finding->project, name);
    habit->finding->weight = (double)count;
    return name;
}

static const char *name_commit(struct arena *arena, const struct revision *revision)
{
    if (!revision->commit)
        return "a later version";
    return arena_printf(arena, "commit %s", phrase_hash(arena, revision->commit));
}

static const char *describe_rewrite(struct arena *arena, const struct epic *epic,
                                    const struct rewrite *rewrite)
{
    struct strings deeds = { 0 };

    if (rewrite->of_duration)
        strings_add(arena, &deeds,
                    arena_printf(arena, "%s replaced the measured %s by %s%s",
                                 name_commit(arena, rewrite->of_duration),
                                 phrase_duration(arena, rewrite->measured_ms),
                                 epic->admits_estimate ? "an estimate of " : "",
                                 phrase_duration(arena, rewrite->claimed_ms)));
    else if (epic->admits_estimate)
        strings_add(arena, &deeds,
                    arena_printf(arena, "the notes call the duration of %s an estimate",
                                 phrase_duration(arena, epic->duration_ms)));
    if (rewrite->of_failures) {
        const struct strings *ids = &rewrite->stories_erased;
        const char *named =
            arena_printf(arena, " (%s)", phrase_list(arena, ids, MOST_STORIES_IN_FINDING));

        strings_add(arena, &deeds,
                    arena_printf(arena, "%s erased %s%s with no rerun on record",
                                 name_commit(arena, rewrite->of_failures),
                                 phrase_count(arena, rewrite->failures_erased, "failed story"),
                                 ids->count ? named : ""));
    }
    return arena_printf(arena, "In %s, %s.", epic_label(arena, epic),
                        strings_join(arena, &deeds, ", and "));
}

static void check_rewrite(struct analysis *analysis, struct habit *habit, const struct epic *epic)
{
    struct arena *arena = analysis->arena;
    const struct rewrite rewrite = epic_find_rewrite(arena, epic);
    const struct revision *revision =
        rewrite.of_duration ? rewrite.of_duration : rewrite.of_failures;

    if (!revision && !epic->admits_estimate)
        return;
    add_case(analysis, habit, "epic-metrics-rewritten", epic);
    json_t *data = array_add_object(member(habit->finding->data, "epics"));

    member_set_text(data, "epic", epic->place.id);
    member_set_text(data, "commit", revision ? revision->commit : NULL);
    member_set_integer(data, "measured_ms", rewrite.of_duration ? rewrite.measured_ms : UNKNOWN);
    member_set_integer(data, "claimed_ms", epic->duration_ms);
    member_set_integer(data, "failures_erased", rewrite.failures_erased);
    if (revision)
        habit->finding->severity = SEVERITY_WARNING;
    if (habit->sentences.count < MOST_STORIES_IN_FINDING)
        strings_add(arena, &habit->sentences, describe_rewrite(arena, epic, &rewrite));
    cite(analysis, habit, revision && revision->place.file ? &revision->place : &epic->place,
         revision ? arena_printf(arena, "%s, as changed by %s", epic_label(arena, epic),
                                 name_commit(arena, revision))
                  : epic_label(arena, epic));
}

static void report_rewrites(const struct analysis *analysis, struct habit *habit)
{
    struct arena *arena = analysis->arena;
    struct finding *finding = habit->finding;
    const int64_t untold = (int64_t)(habit->labels.count - habit->sentences.count);

    if (untold > 0)
        strings_add(arena, &habit->sentences,
                    arena_printf(arena, "The same happened in %s.",
                                 phrase_count(arena, untold, "more epic")));
    finding->title = arena_printf(arena, "The metrics of %s were rewritten after the run",
                                  close_habit(analysis, habit));
    finding->summary = strings_join(arena, &habit->sentences, " ");
    finding->cost = "Whoever compares epics by their metrics uses figures that were not measured.";
    finding->cause = "The metrics file stays open to edits by agents and people after its script "
                     "has written it.";
    finding->fix =
        "Restore the measured values from git history. Keep estimates and later fixes in "
        "fields of their own, and let only the script write the rest.";
}

static void check_gate(struct analysis *analysis, struct habit *habit, const struct epic *epic)
{
    if (verdict_of(epic->gate_status) != VERDICT_APPROVED || epic->scenarios_passed != 0)
        return;
    add_case(analysis, habit, "epic-gate-passed-empty", epic);
    member_set_text(array_add_object(member(habit->finding->data, "epics")), "epic",
                    epic->place.id);
    cite(analysis, habit, &epic->place, epic_label(analysis->arena, epic));
}

static void report_gates(const struct analysis *analysis, const struct habit *habit)
{
    struct arena *arena = analysis->arena;
    struct finding *finding = habit->finding;

    finding->severity = SEVERITY_WARNING;
    finding->title = arena_printf(arena, "The validation gate passed %s with zero scenarios",
                                  close_habit(analysis, habit));
    finding->summary =
        arena_printf(arena, "The metrics of %s record a pass at the gate, and 0 scenarios passed.",
                     phrase_list(arena, &habit->labels, MOST_STORIES_IN_FINDING));
    finding->cost = "The pass is no evidence that the work does what was asked.";
    finding->cause =
        "The gate probably passes whenever nothing fails, also if it found nothing to run.";
    finding->fix =
        "Make the gate fail when no scenario ran, then run or check the scenarios by hand.";
}

struct habits {
    struct habit rewrites;
    struct habit gates;
};

void epics_check_trust(struct analysis *analysis, const struct epic *epics, size_t count)
{
    struct arena *arena = analysis->arena;
    ARRAY(struct habits *) all = { 0 };
    struct map by_project = { 0 };

    for (size_t i = count; i-- > 0;) {
        const char *project = text_or(epics[i].place.project, "");
        struct habits *habits = map_get(&by_project, project);

        if (!habits) {
            habits = arena_alloc(arena, sizeof *habits);
            map_put(arena, &by_project, project, habits);
            *ARRAY_PUSH(arena, &all) = habits;
        }
        check_rewrite(analysis, &habits->rewrites, &epics[i]);
        check_gate(analysis, &habits->gates, &epics[i]);
    }
    for (size_t i = 0; i < all.count; i++) {
        if (all.items[i]->rewrites.finding)
            report_rewrites(analysis, &all.items[i]->rewrites);
        if (all.items[i]->gates.finding)
            report_gates(analysis, &all.items[i]->gates);
    }
}
