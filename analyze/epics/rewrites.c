/*
 * Records that claim more than was measured: metrics that were edited after the run, which takes
 * telling an edit from progress and from a rerun, and gates that passed without a scenario. Each is
 * a habit of a workflow, and so one finding for all the epics of a project.
 */
#include "analyze/epics/epics.h"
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

static void set_field(struct version *version, const char *field, const char *value)
{
    const int64_t number = value ? text_to_integer(value) : UNKNOWN;
    const int64_t time_ms = value ? known_or(number, timestamp_parse(value, ZONE_UTC)) : UNKNOWN;

    if (text_equal(field, "time"))
        version->start_ms = time_ms;
    else if (text_equal(field, "end_time"))
        version->end_ms = time_ms;
    else if (text_equal(field, "duration_ms"))
        version->duration_ms = number;
    else if (text_equal(field, "reported_failed"))
        version->failed = number;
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
        .start_ms = epic->reported.start_ms,
        .end_ms = epic->reported.end_ms,
        .duration_ms = epic->reported.duration_ms,
        .failed = epic->reported.failed,
        .is_open = epic->progress == PROGRESS_OPEN && !is_known(epic->reported.end_ms),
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

/* Whether a commit or an attempt shows work on the story after a run's end, and by some time. */
static bool was_worked_on(const struct story *story, int64_t end_ms, int64_t until_ms)
{
    /* A workflow commits its last story just after it notes its end, so that is no further work. */
    const int64_t after_ms = end_ms + SLACK_MS;

    for (size_t i = 0; i < story->commits.count; i++) {
        const int64_t time_ms = story->commits.items[i].place.time_ms;

        if (time_ms > after_ms && time_ms <= until_ms)
            return true;
    }
    for (const struct attempt *attempt = story->attempts; attempt; attempt = attempt->next) {
        if (place_recorded_ms(&attempt->place) > after_ms && attempt->place.time_ms <= until_ms)
            return true;
    }
    return false;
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
    for (const struct story *story = epic->stories; story; story = story->next) {
        if (is_known(before->end_ms) &&
            was_worked_on(story, before->end_ms, edit->revision->place.time_ms))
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
static void find_erasure(struct arena *arena, const struct story *story, int64_t quiet_since_ms,
                         int64_t end_ms, struct rewrite *rewrite)
{
    for (size_t i = 0; i < story->revisions.count; i++) {
        const struct revision *revision = &story->revisions.items[i];

        if (revision->place.time_ms > larger(quiet_since_ms, end_ms) &&
            erases_failure(story, revision) &&
            !was_worked_on(story, end_ms, revision->place.time_ms)) {
            rewrite->of_failures = rewrite->of_failures ? rewrite->of_failures : revision;
            strings_add(arena, &rewrite->stories_erased, story->place.id);
            return;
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
    for (const struct story *story = epic->stories; story; story = story->next) {
        if (!measured.is_open && is_known(measured.end_ms))
            find_erasure(arena, story, quiet_since_ms, measured.end_ms, &rewrite);
    }
    rewrite.failures_erased =
        larger(rewrite.failures_erased, (int64_t)rewrite.stories_erased.count);
    return rewrite;
}

/* The epics of one project that a rule finds. The finding is worded anew with each. */
struct habit {
    struct finding *finding;
    struct strings labels;
    const char *name; /* of the epic, or "3 epics" */
    json_t *latest;   /* the entry in the data of the epic that was added last */
    struct prose sentences;
};

/* The newest comes first, and is the one in `data.epic`. */
static struct habit *add_case(struct analysis *analysis, struct map *habits, const char *rule,
                              const struct epic *epic)
{
    struct arena *arena = analysis->arena;
    const char *project = epic->place.project;
    const char *key = project_key(arena, project, rule);
    struct habit *habit = map_get(habits, key);

    if (!habit) {
        habit = arena_alloc(arena, sizeof *habit);
        habit->finding = analysis_add_finding(analysis, rule, project, "epics");
        habit->sentences.arena = arena;
        member_set_text(habit->finding->data, "epic", epic->place.id);
        member_add_array(habit->finding->data, "epics");
        map_put(arena, habits, key, habit);
    }
    strings_add(arena, &habit->labels, epic_label(arena, epic));
    habit->name = habit->labels.count == 1
                      ? habit->labels.items[0]
                      : phrase_count(arena, (int64_t)habit->labels.count, "epic");
    habit->finding->subject = analysis_name(analysis, project, habit->name);
    habit->finding->weight = (double)habit->labels.count;
    habit->latest = array_add_object(json_object_get(habit->finding->data, "epics"));
    member_set_text(habit->latest, "epic", epic->place.id);
    return habit;
}

static const char *name_commit(struct arena *arena, const struct revision *revision)
{
    if (!revision->commit)
        return "a later version";
    return arena_printf(arena, "commit %s", phrase_hash(arena, revision->commit));
}

static const char *describe_rewrite(struct arena *arena, const struct epic *epic)
{
    const struct rewrite *rewrite = &epic->rewrite;
    const struct strings *ids = &rewrite->stories_erased;
    const char *named =
        arena_printf(arena, " (%s)", phrase_list(arena, ids, MOST_STORIES_IN_FINDING));
    struct prose deeds = { arena };

    if (rewrite->of_duration)
        prose_add(&deeds, "%s replaced the measured %s by %s%s",
                  name_commit(arena, rewrite->of_duration),
                  phrase_duration(arena, rewrite->measured_ms),
                  epic->admits_estimate ? "an estimate of " : "",
                  phrase_duration(arena, rewrite->claimed_ms));
    else if (epic->admits_estimate)
        prose_add(&deeds, "the notes call the duration of %s an estimate",
                  phrase_duration(arena, epic->duration_ms));
    if (rewrite->of_failures)
        prose_add(&deeds, "%s erased %s%s with no rerun on record",
                  name_commit(arena, rewrite->of_failures),
                  phrase_count(arena, rewrite->failures_erased, "failed story"),
                  ids->count ? named : "");
    return strings_join(arena, &deeds.parts, ", and ");
}

static void report_rewrite(struct analysis *analysis, struct map *habits, const struct epic *epic)
{
    struct arena *arena = analysis->arena;
    const struct rewrite *rewrite = &epic->rewrite;
    const struct revision *revision =
        rewrite->of_duration ? rewrite->of_duration : rewrite->of_failures;
    struct habit *habit = add_case(analysis, habits, "epic-metrics-rewritten", epic);
    struct finding *finding = habit->finding;
    const int64_t untold = (int64_t)habit->labels.count - MOST_STORIES_IN_FINDING;
    const char *note = epic_label(arena, epic);

    member_set_text(habit->latest, "commit", revision ? revision->commit : NULL);
    member_set_integer(habit->latest, "measured_ms", rewrite->measured_ms);
    member_set_integer(habit->latest, "claimed_ms", epic->duration_ms);
    member_set_integer(habit->latest, "failures_erased", rewrite->failures_erased);
    if (untold <= 0)
        prose_add(&habit->sentences, "In %s, %s.", note, describe_rewrite(arena, epic));
    if (revision) {
        finding->severity = SEVERITY_WARNING;
        note = arena_printf(arena, "%s, as changed by %s", note, name_commit(arena, revision));
    }
    if (habit->labels.count <= MOST_EPICS_CITED)
        analysis_cite(analysis, finding,
                      revision && revision->place.file ? &revision->place : &epic->place, note);
    finding->title =
        arena_printf(arena, "The metrics of %s were rewritten after the run", habit->name);
    finding->summary = prose_sentences(&habit->sentences);
    if (untold > 0)
        finding->summary = arena_printf(arena, "%s The same happened in %s.", finding->summary,
                                        phrase_count(arena, untold, "more epic"));
    finding->cost = "Whoever compares epics by their metrics uses figures that were not measured.";
    finding->cause = "The metrics file stays open to edits by agents and people after its script "
                     "has written it.";
    finding->fix =
        "Restore the measured values from git history. Keep estimates and later fixes in "
        "fields of their own, and let only the script write the rest.";
}

/* The epic's own place may be its line in the plan, which says nothing of a gate. */
static const struct place *place_of_gate(const struct epic *epic)
{
    for (size_t i = epic->revisions.count; i-- > 0;) {
        if (text_equal(epic->revisions.items[i].field, "gate_status"))
            return &epic->revisions.items[i].place;
    }
    return &epic->place;
}

static void report_gate(struct analysis *analysis, struct map *habits, const struct epic *epic)
{
    struct arena *arena = analysis->arena;
    const struct habit *habit = add_case(analysis, habits, "epic-gate-passed-empty", epic);
    struct finding *finding = habit->finding;

    if (habit->labels.count <= MOST_EPICS_CITED)
        analysis_cite(analysis, finding, place_of_gate(epic), epic_label(arena, epic));
    finding->title =
        arena_printf(arena, "The validation gate passed %s with zero scenarios", habit->name);
    finding->summary =
        arena_printf(arena, "The metrics of %s record a pass at the gate, and 0 scenarios passed.",
                     phrase_list(arena, &habit->labels, MOST_STORIES_IN_FINDING));
    finding->cost = "The pass is no evidence that the work does what was asked.";
    finding->cause =
        "The gate probably passes whenever nothing fails, also if it found nothing to run.";
    finding->fix =
        "Make the gate fail when no scenario ran, then run or check the scenarios by hand.";
}

void epics_check_trust(struct analysis *analysis, const struct epics *epics)
{
    struct map habits = { 0 };

    for (size_t i = epics->count; i-- > 0;) {
        const struct epic *epic = epics->items[i];

        if (epic->is_estimated || epic->rewrite.of_failures)
            report_rewrite(analysis, &habits, epic);
        if (epic->scenarios_passed == 0 && verdict_of(epic->gate_status) == VERDICT_APPROVED)
            report_gate(analysis, &habits, epic);
    }
}
