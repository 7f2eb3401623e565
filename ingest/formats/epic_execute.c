/*
 * The metrics of epic-execute: a shell script writes them, and models edit them afterwards.
 * Only the stories that had trouble are named.
 */
#include "ingest/formats/fields.h"
#include "ingest/import.h"
#include "model/causes.h"

#define TIMES "execution.start_time|execution.resumed_at|execution.end_time|validation.timestamp"

/* An entry of `issues` or of `story_details`. */
struct entry {
    const json_t *item;
    const char *word; /* an issue's type, or the outcome of a fix */
    int64_t fix;      /* its number; UNKNOWN for an issue */
    int64_t time_ms;
    size_t position;
};

struct story {
    const char *id;
    ARRAY(struct entry) entries;
};

/* One pass through development, reviews and fixes. */
struct attempt {
    const struct entry *first;
    const struct entry *ending; /* that gave it up, if any */
    int64_t fixes;
};

/* A story is named after its file: "story-1.2-login" is the sprint status's "1-2-login". */
static const char *story_id(struct arena *arena, const char *epic, const char *name)
{
    name = text_has_shape(name, "story-0") ? name + strlen("story-") : name;
    char *id = text_trim(arena, name);
    const size_t digits = strspn(id, DIGITS);

    if (digits > 0 && id[digits] == '.')
        id[digits] = '-';
    return id[digits] ? id : arena_printf(arena, "%s-%s", epic, id);
}

/* Gives the latest time in the list. */
static int64_t read_entries(struct import *import, const char *epic, const json_t *root,
                            const char *list, struct roster *stories)
{
    struct arena *arena = import->arena;
    const char *word_key = text_equal(list, "issues") ? "type" : "outcome";
    const json_t *item = NULL;
    int64_t latest_ms = UNKNOWN;

    MEMBER_FOREACH(item, root, list) {
        const char *name = member_text(item, "story");

        latest_ms = larger(latest_ms, member_time(item, "timestamp", ZONE_UTC));
        if (!name || text_starts_with(name, "epic-")) {
            REMARK_AT(import, item, "an entry of '%s' is about no story", list);
            continue;
        }
        const char *id = story_id(arena, epic, name);
        struct story *story = roster_entry(arena, stories, id, sizeof *story);
        const struct entry entry = {
            .item = item,
            .word = text_word(arena, text_or(member_text(item, word_key), ""), '_'),
            .fix = import_integer(import, item, "fix_attempt"),
            .time_ms = import_time(import, item, "timestamp", ZONE_UTC),
            .position = story->entries.count,
        };

        story->id = id;
        *ARRAY_PUSH(arena, &story->entries) = entry;
    }
    return latest_ms;
}

static int in_time_order(const void *a, const void *b)
{
    const struct entry *left = a;
    const struct entry *right = b;
    const int order =
        compare_integers(known_or(left->time_ms, INT64_MAX), known_or(right->time_ms, INT64_MAX));

    return order ? order : compare_integers((int64_t)left->position, (int64_t)right->position);
}

static bool is_out_of_fixes(const struct entry *entry)
{
    return text_starts_with(entry->word, "max_retries");
}

/* After the other issues the script carries on with the story. */
static bool gives_up(const struct entry *entry)
{
    return matches(entry->word, "max_retries*|*_max_retries|dev_phase_failed");
}

static const char *describe(struct import *import, const struct entry *entry)
{
    return import_title(import, text_or(member_text(entry->item, "message"), entry->word));
}

static void put_attempt(struct import *import, const struct fact *epic, const char *story,
                        const struct attempt *attempt)
{
    const struct entry *first = attempt->first;
    const char *label = is_known(first->time_ms)
                            ? timestamp_iso(import->arena, first->time_ms)
                            : arena_printf(import->arena, "%zu", first->position + 1);
    /* Development is the first round, and each fix is another. */
    const int64_t rounds = attempt->fixes > 0 ? attempt->fixes + 1 : UNKNOWN;
    struct fact fact = fact_new("attempt", arena_printf(import->arena, "%s@%s", story, label));

    fact_set_text(&fact, "task", story);
    fact_set_text(&fact, "epic", fact_text(epic, "id"));
    fact_set_integer(&fact, "time", first->time_ms);
    fact_set_integer(&fact, "rounds", rounds);
    if (attempt->ending) {
        const char *detail = describe(import, attempt->ending);
        const char *cause = text_or(cause_by_team(import->settings, detail), cause_of(detail));

        fact_set_text(&fact, "status", is_out_of_fixes(attempt->ending) ? "max_retries" : "failed");
        fact_set_text(&fact, "cause", text_or(cause, "unknown"));
        fact_set_text(&fact, "detail", detail);
        fact_set_integer(&fact, "round_limit", is_out_of_fixes(attempt->ending) ? rounds : UNKNOWN);
    } else if (text_equal(fact_text(epic, "status"), "completed")) {
        /* A fix that succeeded is not yet a review that passed: only the epic's counts can tell. */
        fact_set_text(&fact, "status", "completed");
    }
    put_from(import, &fact, first->item);
}

/* Both lists tell of the fixes running out. */
static bool repeats_ending(const struct attempt *attempt, const struct entry *entry)
{
    return attempt->ending && is_out_of_fixes(attempt->ending) && is_out_of_fixes(entry) &&
           is_known(attempt->ending->fix) != is_known(entry->fix);
}

/* A failure is left to the attempt, so that it never undoes a "done" in the sprint status. */
static void put_story(struct import *import, const struct fact *epic, struct story *story)
{
    const int64_t total = fact_integer(epic, "reported_stories");
    struct fact task = fact_new("task", story->id);
    struct attempt attempt = { 0 };

    ARRAY_SORT(&story->entries, in_time_order);
    for (size_t i = 0; i < story->entries.count; i++) {
        const struct entry *entry = &story->entries.items[i];

        if (!is_known(entry->fix) && !gives_up(entry)) {
            fact_set_text(&task, "caveat", describe(import, entry));
            continue;
        }
        if (attempt.ending && !repeats_ending(&attempt, entry)) {
            put_attempt(import, epic, story->id, &attempt);
            attempt = (struct attempt){ 0 };
        }
        if (!attempt.first)
            attempt.first = entry;
        if (gives_up(entry))
            attempt.ending = entry;
        else
            attempt.fixes++;
    }
    if (attempt.first)
        put_attempt(import, epic, story->id, &attempt);
    fact_set_text(&task, "epic", fact_text(epic, "id"));
    if (total > 0 && fact_integer(epic, "reported_completed") >= total)
        fact_set_text(&task, "status", "completed");
    else if (attempt.ending)
        fact_set_text(&task, "failure_reason", describe(import, attempt.ending));
    put_from(import, &task, story->entries.items[0].item);
}

static bool recognises(struct source *source)
{
    return source_has_yaml_key(source, "epic_id") && source_has_yaml_key(source, "execution");
}

/* The script starts the total and the duration at 0, and fills them in at the end. */
static void read_final_figures(struct import *import, struct fact *epic, const json_t *root)
{
    const json_t *duration = member(root, "execution.duration_seconds");
    const double seconds = value_real(duration);
    const char *notes = text_lower(import->arena, any_text(root, "execution.notes|execution.note"));

    if (member_integer(root, "stories.total") != 0)
        fill(import, epic, "reported_stories", root, "stories.total");
    if (seconds > 0 && seconds <= INT32_MAX) {
        fact_set_integer(epic, "duration_ms", (int64_t)(seconds * (double)SECOND_MS));
        fact_set_integer(epic, "is_estimated", holds_any(notes, "estimat|adjust|approx"));
    } else if (seconds != 0 && member_text(root, "execution.duration_seconds")) {
        WARN_AT(import, duration, "'execution.duration_seconds' is not a number of seconds");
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
    const char *id = text_trim(import->arena, text_or(member_text(root, "epic_id"), ""));
    const int64_t line = import_line(import, member(root, "epic_id"));

    if (!root)
        return -1;
    if (!*id)
        return error_at(err, line, "'epic_id' is empty");
    if (!json_is_object(member(root, "stories")))
        return error_at(err, import_line(import, member(root, "execution")),
                        "no counts of 'stories' follow 'execution': the file may be cut short");
    struct fact epic = fact_new("epic", id);
    struct roster stories = { 0 };
    const int64_t details_ms = read_entries(import, id, root, "story_details", &stories);
    const int64_t issues_ms = read_entries(import, id, root, "issues", &stories);

    import_observed_at(import,
                       larger(latest_of(root, TIMES, ZONE_UTC), larger(details_ms, issues_ms)));
    fill(import, &epic, "time", root, "execution.start_time");
    fill(import, &epic, "end_time", root, "execution.end_time");
    fill(import, &epic, "reported_completed", root, "stories.completed");
    fill(import, &epic, "reported_failed", root, "stories.failed");
    fill(import, &epic, "reported_skipped", root, "stories.skipped");
    fill(import, &epic, "gate_status", root, "validation.gate_status");
    fill(import, &epic, "scenarios_passed", root,
         "validation.scenarios_passed|validation.results.passed");
    read_final_figures(import, &epic, root);
    fact_set_text(&epic, "workflow_version", "epic-execute");
    fact_set_text(&epic, "status", epic_status(&epic, root));
    import_put(import, &epic, line);
    for (size_t i = 0; i < stories.all.count; i++)
        put_story(import, &epic, stories.all.items[i]);
    return 0;
}

const struct importer epic_execute_importer = WORKFLOW_IMPORTER(
    "epic-execute", recognises, load, "epic-*-metrics.yaml", "epic-*-metrics.yml");
