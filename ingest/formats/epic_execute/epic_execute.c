/* The metrics of epic-execute: a shell script writes them, and models edit them afterwards. */
#include "base/text.h"
#include "ingest/formats/epic_execute/stories.h"
#include "ingest/formats/formats.h"
#include "ingest/import_yaml.h"

static const struct member_map epic_members[] = {
    { "execution.start_time", "time" },
    { "execution.end_time", "end_time" },
    { "stories.completed", "reported_completed" },
    { "stories.failed", "reported_failed" },
    { "stories.skipped", "reported_skipped" },
    { "validation.gate_status", "gate_status" },
    { "validation.results.passed", "scenarios_passed" },
    { "validation.scenarios_passed", "scenarios_passed" },
    { 0 },
};

static const struct member_map total_member[] = { { "stories.total", "reported_stories" }, { 0 } };

static bool recognises(struct source *source)
{
    return source_has_yaml_key(source, "epic_id") && source_has_yaml_key(source, "execution");
}

static int64_t newest_time(const json_t *root)
{
    static const char *const paths[] = { "execution.start_time", "execution.resumed_at",
                                         "execution.end_time", "validation.timestamp" };
    static const char *const lists[] = { "issues", "story_details" };
    int64_t newest_ms = UNKNOWN;
    const json_t *item = NULL;

    for (size_t i = 0; i < COUNT_OF(paths); i++)
        newest_ms = larger(newest_ms, member_time(root, paths[i], ZONE_UTC));
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        MEMBER_FOREACH(item, root, lists[i])
            newest_ms = larger(newest_ms, member_time(item, "timestamp", ZONE_UTC));
    }
    return newest_ms;
}

static bool notes_admit_estimate(struct arena *arena, const json_t *root)
{
    const char *notes =
        text_or(member_text(root, "execution.notes"), member_text(root, "execution.note"));
    const char *lower = text_lower(arena, text_or(notes, ""));

    return strstr(lower, "estimat") || strstr(lower, "adjust") || strstr(lower, "approx");
}

/* The script starts the total and the duration at 0, and fills them in at the end. */
static void read_final_figures(struct import *import, struct fact *epic, const json_t *root)
{
    const json_t *duration = member(root, "execution.duration_seconds");
    const double seconds = value_real(duration);

    if (member_integer(root, "stories.total") != 0)
        import_members(import, epic, root, total_member, ZONE_UTC);
    if (seconds > 0 && seconds <= INT32_MAX) {
        fact_set_integer(epic, "duration_ms", (int64_t)(seconds * (double)SECOND_MS));
        fact_set_integer(epic, "is_estimated", notes_admit_estimate(import->arena, root));
    } else if (seconds != 0 && member_text(root, "execution.duration_seconds")) {
        import_warn(import, import_line(import, duration),
                    "'execution.duration_seconds' is not a number of seconds");
    }
}

static const char *epic_status(const struct fact *epic, const json_t *root)
{
    const int64_t end_ms = fact_integer(epic, "end_time");

    /* A resumed run leaves the end of the run before it in place. */
    if (!is_known(end_ms) || member_time(root, "execution.resumed_at", ZONE_UTC) > end_ms)
        return "in_progress";
    return fact_integer(epic, "reported_failed") > 0 ? "failed" : "completed";
}

static int load(struct import *import, struct error *err)
{
    const json_t *root = import_yaml(import, err);
    const char *id = member_text(root, "epic_id");
    const int64_t line = import_line(import, member(root, "epic_id"));

    if (!root)
        return -1;
    if (!id)
        return error_at(err, line, "'epic_id' is empty");
    if (!json_is_object(member(root, "stories")))
        return error_at(err, import_line(import, member(root, "execution")),
                        "no counts of 'stories' follow 'execution': the file may be cut short");
    struct fact epic = fact_new("epic", text_trim(import->arena, id));

    import_observed_at(import, newest_time(root));
    import_members(import, &epic, root, epic_members, ZONE_UTC);
    read_final_figures(import, &epic, root);
    fact_set_text(&epic, "workflow_version", "epic-execute");
    fact_set_text(&epic, "status", epic_status(&epic, root));
    import_put(import, &epic, line);
    epic_execute_put_stories(import, root, &epic);
    return 0;
}

static const char *const usual_names[] = { "epic-*-metrics.yaml", "epic-*-metrics.yml", NULL };

const struct importer epic_execute_importer = {
    .name = "epic-execute",
    .recognises = recognises,
    .load = load,
    .upkeep = UPKEEP_OVERWRITTEN,
    .usual_names = usual_names,
    .wants_commits = true,
};
