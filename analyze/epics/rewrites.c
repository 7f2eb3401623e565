/*
 * Records that claim more than was measured: metrics that were edited after the run, which takes
 * telling an edit from progress and from a rerun, and gates that passed without a scenario. Each is
 * a habit of a workflow, and so one finding for all the epics of a project.
 */
#include "analyze/epics/epics.h"
#include "base/member.h"
#include "base/phrase.h"
#include "base/text.h"
#include "base/timestamp.h"

enum {
    SLACK_MS = 60000, /* rounding is no rewrite */
    MOST_EPICS_CITED = 10
};

/* What one version of an epic's metrics says. */
struct version {
    int64_t start_ms;
    int64_t end_ms;
    int64_t duration_ms;
    int64_t failed;
    bool is_open;
};

/* The changes that one commit made to them. */
struct edit {
    const struct revision *revision; /* one of them */
    struct version before;
    struct version after;
    bool brings_estimate; /* it is the last to change a duration that is called an estimate */
};

static int64_t to_time(const char *value)
{
    return value ? known_or(text_to_integer(value), timestamp_parse(value, ZONE_UTC)) : UNKNOWN;
}

static int64_t to_count(const char *value)
{
    return value ? text_to_integer(value) : UNKNOWN;
}

static void set_field(struct version *version, const char *field, const char *value)
{
    if (text_equal(field, "time"))
        version->start_ms = to_time(value);
    else if (text_equal(field, "end_time"))
        version->end_ms = to_time(value);
    else if (text_equal(field, "duration_ms"))
        version->duration_ms = to_count(value);
    else if (text_equal(field, "reported_failed"))
        version->failed = to_count(value);
    else if (text_equal(field, "status"))
        version->is_open = progress_of(value) == PROGRESS_OPEN;
}

static bool is_same_edit(const struct revision *a, const struct revision *b)
{
    return text_equal(a->commit, b->commit) && a->place.time_ms == b->place.time_ms;
}

/* Facts hold the last version, so the first is found by undoing every change. */
static struct version first_version(const struct epic *epic)
{
    struct version version = {
        .start_ms = epic->own.start_ms,
        .end_ms = epic->own.end_ms,
        .duration_ms = epic->own.duration_ms,
        .failed = epic->reported.failed,
        .is_open = epic->progress == PROGRESS_OPEN && !is_known(epic->own.end_ms),
    };

    for (size_t i = epic->revisions.count; i-- > 0;)
        set_field(&version, epic->revisions.items[i].field, epic->revisions.items[i].old_value);
    return version;
}

static int64_t duration_of(const struct version *version)
{
    if (is_known(version->duration_ms) || !is_known(version->start_ms) ||
        !is_known(version->end_ms))
        return version->duration_ms;
    return version->end_ms - version->start_ms;
}

static bool was_finished(const struct version *version)
{
    return !version->is_open && (is_known(version->end_ms) || duration_of(version) > 0);
}

/* Whether a commit or an attempt shows work on the story between two times. */
static bool was_worked_on(const struct story *story, int64_t after_ms, int64_t until_ms)
{
    for (size_t i = 0; i < story->commits.count; i++) {
        const int64_t time_ms = story->commits.items[i].place.time_ms;

        if (time_ms > after_ms && time_ms <= until_ms)
            return true;
    }
    for (size_t i = 0; i < story->attempts.count; i++) {
        const struct place *place = &story->attempts.items[i]->place;

        if (!place->is_upper_bound && place->time_ms > after_ms && place->time_ms <= until_ms)
            return true;
    }
    return false;
}

/* A workflow commits its last story just after it notes its end, so that is no further work. */
static int64_t settled_ms(const struct version *version)
{
    return is_known(version->end_ms) ? version->end_ms + SLACK_MS : UNKNOWN;
}

/*
 * A restart has a new start. A resumed run ends later by more than it adds, as there was a pause.
 * An edit moves the end by just what it adds, or not at all. Without a duration of its own, a
 * record cannot show the pause, and a later end is all that tells.
 */
static bool is_rerun(const struct epic *epic, const struct edit *edit)
{
    const struct version *before = &edit->before;
    const struct version *after = &edit->after;
    const int64_t added_ms = known_or(duration_of(after), 0) - known_or(duration_of(before), 0);
    const int64_t stated_ms = is_known(after->duration_ms) ? added_ms : 0;
    const bool has_ends = is_known(before->end_ms) && is_known(after->end_ms);

    if (edit->brings_estimate)
        return false;
    if (after->start_ms > before->start_ms || !was_finished(after))
        return true;
    if (added_ms < 0)
        return false;
    if (has_ends && after->end_ms - before->end_ms > stated_ms + SLACK_MS)
        return true;
    for (size_t i = 0; is_known(before->end_ms) && i < epic->stories.count; i++) {
        if (was_worked_on(epic->stories.items[i], settled_ms(before),
                          edit->revision->place.time_ms))
            return true;
    }
    return false;
}

static void judge_edit(const struct edit *edit, struct rewrite *rewrite)
{
    const int64_t before_ms = duration_of(&edit->before);
    const int64_t after_ms = duration_of(&edit->after);

    if (before_ms > 0 && after_ms > 0 && llabs(after_ms - before_ms) > SLACK_MS) {
        if (!rewrite->of_duration) {
            rewrite->of_duration = edit->revision;
            rewrite->measured_ms = before_ms;
        }
        rewrite->claimed_ms = after_ms;
    }
    /* A restart may have mended them, even if its duration was then replaced. */
    if (is_known(edit->after.failed) && edit->after.failed < edit->before.failed &&
        edit->after.start_ms <= edit->before.start_ms) {
        rewrite->of_failures = rewrite->of_failures ? rewrite->of_failures : edit->revision;
        rewrite->failures_erased += edit->before.failed - edit->after.failed;
    }
}

static bool erases_failure(const struct story *story, const struct revision *revision)
{
    static const char *const signs_of_work[] = {
        "time", "end_time", "test_attempts", "duration_ms", "implementation_ms", "chunks_completed",
        NULL
    };

    if (!text_equal(revision->field, "status") ||
        progress_of(revision->old_value) != PROGRESS_FAILED ||
        progress_of(revision->new_value) != PROGRESS_DONE)
        return false;
    for (size_t i = 0; i < story->revisions.count; i++) {
        const struct revision *other = &story->revisions.items[i];

        if (is_same_edit(revision, other) && text_is_one_of(other->field, signs_of_work))
            return false;
    }
    return true;
}

/* A failed story that turned into a completed one, after the epic's metrics last showed work. */
static void find_erased_stories(struct arena *arena, const struct epic *epic,
                                int64_t quiet_since_ms, const struct version *last,
                                struct rewrite *rewrite)
{
    for (size_t i = 0; is_known(last->end_ms) && i < epic->stories.count; i++) {
        const struct story *story = epic->stories.items[i];

        for (size_t j = 0; j < story->revisions.count; j++) {
            const struct revision *revision = &story->revisions.items[j];
            const int64_t time_ms = revision->place.time_ms;

            if (time_ms <= larger(quiet_since_ms, last->end_ms) ||
                !erases_failure(story, revision) || was_worked_on(story, settled_ms(last), time_ms))
                continue;
            rewrite->of_failures = rewrite->of_failures ? rewrite->of_failures : revision;
            strings_add(arena, &rewrite->stories_erased, story->place.id);
            break;
        }
    }
}

static const struct revision *find_estimate(const struct epic *epic)
{
    for (size_t i = epic->revisions.count; epic->admits_estimate && i-- > 0;) {
        if (text_equal(epic->revisions.items[i].field, "duration_ms"))
            return &epic->revisions.items[i];
    }
    return NULL;
}

struct rewrite epic_find_rewrite(struct arena *arena, const struct epic *epic)
{
    const struct revision *revisions = epic->revisions.items;
    const struct revision *estimate = find_estimate(epic);
    struct rewrite rewrite = { .measured_ms = UNKNOWN, .claimed_ms = UNKNOWN };
    struct version version = first_version(epic);
    struct version measured = version;
    int64_t quiet_since_ms = UNKNOWN;

    for (size_t i = 0; i < epic->revisions.count;) {
        struct edit edit = { &revisions[i], version, version,
                             estimate && is_same_edit(estimate, &revisions[i]) };

        for (; i < epic->revisions.count && is_same_edit(edit.revision, &revisions[i]); i++)
            set_field(&edit.after, revisions[i].field, revisions[i].new_value);
        version = edit.after;
        if (!was_finished(&edit.before) || is_rerun(epic, &edit)) {
            quiet_since_ms = edit.revision->place.time_ms;
            measured = version;
        } else {
            judge_edit(&edit, &rewrite);
        }
    }
    if (llabs(rewrite.claimed_ms - rewrite.measured_ms) <= SLACK_MS) {
        rewrite.of_duration = NULL;
        rewrite.measured_ms = UNKNOWN;
    }
    if (was_finished(&measured))
        find_erased_stories(arena, epic, quiet_since_ms, &measured, &rewrite);
    rewrite.failures_erased =
        larger(rewrite.failures_erased, (int64_t)rewrite.stories_erased.count);
    return rewrite;
}

struct habit {
    struct finding *finding;
    json_t *cases;
    struct strings labels;
    struct strings sentences;
};

/* Gives the epic's entry in the data. The newest comes first, and is the one in `data.epic`. */
static json_t *add_case(struct analysis *analysis, struct habit *habit, const char *rule,
                        const struct epic *epic)
{
    if (!habit->finding) {
        habit->finding = analysis_add_finding(analysis, rule, epic->place.project, "epics");
        member_set_text(habit->finding->data, "epic", epic->place.id);
        habit->cases = member_add_array(habit->finding->data, "epics");
    }
    json_t *data = array_add_object(habit->cases);

    member_set_text(data, "epic", epic->place.id);
    strings_add(analysis->arena, &habit->labels, epic_label(analysis->arena, epic));
    return data;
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
    const struct rewrite *rewrite = &epic->rewrite;
    const struct revision *revision =
        rewrite->of_duration ? rewrite->of_duration : rewrite->of_failures;

    if (!revision && !epic->admits_estimate)
        return;
    json_t *data = add_case(analysis, habit, "epic-metrics-rewritten", epic);

    member_set_text(data, "commit", revision ? revision->commit : NULL);
    member_set_integer(data, "measured_ms", rewrite->measured_ms);
    member_set_integer(data, "claimed_ms", epic->duration_ms);
    member_set_integer(data, "failures_erased", rewrite->failures_erased);
    if (revision)
        habit->finding->severity = SEVERITY_WARNING;
    if (habit->sentences.count < MOST_STORIES_IN_FINDING)
        strings_add(arena, &habit->sentences, describe_rewrite(arena, epic, rewrite));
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
    cite(analysis, habit, &epic->place, epic_label(analysis->arena, epic));
}

static void report_gates(const struct analysis *analysis, const struct habit *habit)
{
    struct arena *arena = analysis->arena;
    struct finding *finding = habit->finding;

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

void epics_check_trust(struct analysis *analysis, const struct epics *epics)
{
    struct arena *arena = analysis->arena;
    ARRAY(struct habits *) all = { 0 };
    struct map by_project = { 0 };

    for (size_t i = epics->count; i-- > 0;) {
        const char *project = text_or(epics->items[i]->place.project, "");
        struct habits *habits = map_get(&by_project, project);

        if (!habits) {
            habits = arena_alloc(arena, sizeof *habits);
            map_put(arena, &by_project, project, habits);
            *ARRAY_PUSH(arena, &all) = habits;
            epic_remark_on_upkeep(analysis, epics->items[i]);
        }
        check_rewrite(analysis, &habits->rewrites, epics->items[i]);
        check_gate(analysis, &habits->gates, epics->items[i]);
    }
    for (size_t i = 0; i < all.count; i++) {
        if (all.items[i]->rewrites.finding)
            report_rewrites(analysis, &all.items[i]->rewrites);
        if (all.items[i]->gates.finding)
            report_gates(analysis, &all.items[i]->gates);
    }
}
