#include "ingest/formats/epic_execute/stories.h"

#include "base/map.h"
#include "base/text.h"
#include "model/causes.h"

/* An entry of either list. */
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

struct stories {
    struct import *import;
    const struct fact *epic;
    struct map by_id;
    ARRAY(struct story *) all;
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
    if (text_starts_with(name, "story-") && is_digit(name[strlen("story-")]))
        name += strlen("story-");
    char *id = text_trim(arena, name);
    const size_t digits = strspn(id, "0123456789");

    if (digits > 0 && id[digits] == '.')
        id[digits] = '-';
    return id[digits] ? id : arena_printf(arena, "%s-%s", epic, id);
}

static struct story *story_named(struct stories *stories, const char *name)
{
    struct arena *arena = stories->import->arena;
    const char *id = story_id(arena, fact_text(stories->epic, "id"), name);
    struct story *story = map_get(&stories->by_id, id);

    if (!story) {
        story = arena_alloc(arena, sizeof *story);
        story->id = id;
        map_put(arena, &stories->by_id, id, story);
        *ARRAY_PUSH(arena, &stories->all) = story;
    }
    return story;
}

static void read_entries(struct stories *stories, const json_t *root, const char *list,
                         const char *word_key)
{
    struct import *import = stories->import;
    const json_t *item = NULL;

    MEMBER_FOREACH(item, root, list) {
        const char *name = member_text(item, "story");

        if (!name || text_starts_with(name, "epic-")) {
            import_remark(import, import_line(import, item), "an entry of '%s' is about no story",
                          list);
            continue;
        }
        struct story *story = story_named(stories, name);
        const struct entry entry = {
            .item = item,
            .word = text_word(import->arena, text_or(member_text(item, word_key), ""), '_'),
            .fix = import_integer(import, item, "fix_attempt"),
            .time_ms = import_time(import, item, "timestamp", ZONE_UTC),
            .position = story->entries.count,
        };

        *ARRAY_PUSH(import->arena, &story->entries) = entry;
    }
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
    return is_out_of_fixes(entry) || text_ends_with(entry->word, "_max_retries") ||
           text_equal(entry->word, "dev_phase_failed");
}

static const char *describe(struct import *import, const struct entry *entry)
{
    return import_title(import, text_or(member_text(entry->item, "message"), entry->word));
}

static bool has_completed_all(const struct fact *epic)
{
    const int64_t total = fact_integer(epic, "reported_stories");

    return total > 0 && fact_integer(epic, "reported_completed") >= total;
}

/* A fix that succeeded is not yet a review that passed: only the epic's counts can tell. */
static const char *attempt_status(const struct fact *epic, const struct attempt *attempt)
{
    if (attempt->ending)
        return is_out_of_fixes(attempt->ending) ? "max_retries" : "failed";
    return text_equal(fact_text(epic, "status"), "completed") ? "completed" : NULL;
}

static void set_cause(struct import *import, struct fact *attempt, const struct entry *ending)
{
    const char *detail = describe(import, ending);
    const char *cause = text_or(cause_by_team(import->settings, detail), cause_of(detail));

    fact_set_text(attempt, "cause", text_or(cause, "unknown"));
    fact_set_text(attempt, "detail", detail);
}

static void put_attempt(const struct stories *stories, const struct story *story,
                        const struct attempt *attempt)
{
    struct import *import = stories->import;
    const struct entry *first = attempt->first;
    const char *label = is_known(first->time_ms)
                            ? timestamp_iso(import->arena, first->time_ms)
                            : arena_printf(import->arena, "%zu", first->position + 1);
    struct fact fact = fact_new("attempt", arena_printf(import->arena, "%s@%s", story->id, label));

    fact_set_text(&fact, "task", story->id);
    fact_set_text(&fact, "epic", fact_text(stories->epic, "id"));
    fact_set_text(&fact, "status", attempt_status(stories->epic, attempt));
    fact_set_integer(&fact, "time", first->time_ms);
    if (attempt->ending)
        set_cause(import, &fact, attempt->ending);
    /* Development is the first round, and each fix is another. */
    if (attempt->fixes > 0)
        fact_set_integer(&fact, "rounds", attempt->fixes + 1);
    if (attempt->fixes > 0 && attempt->ending && is_out_of_fixes(attempt->ending))
        fact_set_integer(&fact, "round_limit", attempt->fixes + 1);
    import_put(import, &fact, import_line(import, first->item));
}

/* Both lists tell of the fixes running out. */
static bool repeats_ending(const struct attempt *attempt, const struct entry *entry)
{
    return attempt->ending && is_out_of_fixes(attempt->ending) && is_out_of_fixes(entry) &&
           is_known(attempt->ending->fix) != is_known(entry->fix);
}

/* Gives the last of the attempts, whose `first` is NULL if there is none. */
static struct attempt put_attempts(const struct stories *stories, const struct story *story)
{
    struct attempt attempt = { 0 };

    for (size_t i = 0; i < story->entries.count; i++) {
        const struct entry *entry = &story->entries.items[i];

        if (!is_known(entry->fix) && !gives_up(entry))
            continue;
        if (attempt.ending && !repeats_ending(&attempt, entry)) {
            put_attempt(stories, story, &attempt);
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
        put_attempt(stories, story, &attempt);
    return attempt;
}

/* A failure is left to the attempt, so that it never undoes a "done" in the sprint status. */
static void put_story(const struct stories *stories, const struct story *story)
{
    struct import *import = stories->import;
    const struct attempt last = put_attempts(stories, story);
    struct fact task = fact_new("task", story->id);

    fact_set_text(&task, "epic", fact_text(stories->epic, "id"));
    if (has_completed_all(stories->epic))
        fact_set_text(&task, "status", "completed");
    else if (last.ending)
        fact_set_text(&task, "failure_reason", describe(import, last.ending));
    for (size_t i = 0; i < story->entries.count; i++) {
        const struct entry *entry = &story->entries.items[i];

        if (!is_known(entry->fix) && !gives_up(entry))
            fact_set_text(&task, "caveat", describe(import, entry));
    }
    import_put(import, &task, import_line(import, story->entries.items[0].item));
}

void epic_execute_put_stories(struct import *import, const json_t *root, const struct fact *epic)
{
    struct stories stories = { import, epic };

    read_entries(&stories, root, "story_details", "outcome");
    read_entries(&stories, root, "issues", "type");
    for (size_t i = 0; i < stories.all.count; i++) {
        ARRAY_SORT(&stories.all.items[i]->entries, in_time_order);
        put_story(&stories, stories.all.items[i]);
    }
}
