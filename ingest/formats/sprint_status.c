/* The sprint status of BMAD and its relatives: an ordered map of epics and stories to statuses. */
#include "base/bounds.h"
#include "base/pasted.h"
#include "ingest/formats/fields.h"
#include "ingest/import.h"
#include "ingest/story_keys.h"

struct sprint {
    struct import *import;
    struct map titles; /* by plain id, as are the next three */
    struct map epic_ids;
    struct map epic_entries;
    struct map retrospectives;
    struct map story_counts;
    const char *above;     /* the last epic that was read */
    int64_t numbered_line; /* of its last story with a number; 0 if it has none */
    struct strings lines;  /* where each begins in the text */
    int64_t epic_count;
};

static bool recognises(struct source *source)
{
    return source_has_yaml_key(source, "development_status");
}

/* Reads ISO 8601, and the month-first form of recent BMAD. */
static int64_t stated_time(struct arena *arena, const char *text)
{
    if (text && strlen(text) >= strlen("MM-DD-YYYY") && text[2] == '-' && text[5] == '-')
        text = arena_printf(arena, "%.4s-%.5s%s", text + 6, text, text + 10);
    return timestamp_parse(text, ZONE_LOCAL);
}

/*
 * Models leave the date stale or make one up. So a commit or a rewrite overrules it, and it only
 * orders copies that have neither. Of two with one date, the one with more work done is the later.
 */
static void observe(struct import *import, const json_t *root, json_t *entries)
{
    int64_t time_ms = UNKNOWN;
    const char *key = NULL;
    const json_t *entry = NULL;

    for (struct choice date = { "generated|updated|last_updated" }; choice_next(&date);)
        time_ms = larger(time_ms, stated_time(import->arena, member_text(root, date.word)));
    if (!is_known(time_ms))
        return;
    json_object_foreach(entries, key, entry)
        time_ms += text_same_word(json_string_value(entry), "done");
    import_observed_at(import, smaller_known(time_ms, import->provenance.time_ms));
}

/* An entry is a status, or a mapping that has one. */
static const char *status_of(struct import *import, const json_t *entry)
{
    const char *text = text_or(json_string_value(entry), member_text(entry, "status"));
    const char *status = import_title(import, text);

    return status ? text_word(import->arena, status, '-') : NULL;
}

/* A title that is made from a slug gives way to one from any other source. */
static void put_titled(struct import *import, struct fact *fact, const char *slug, int64_t line)
{
    if (fact_text(fact, "title")) {
        import_put(import, fact, line);
        return;
    }
    fill_title(import, fact, "title", sprint_slug_title(import->arena, slug));
    import_put_with_stand_in(import, fact, line, "title", UNKNOWN);
}

/* A file that was cut within a status is still valid YAML. */
static bool is_half_a_word(const char *status)
{
    for (struct choice each = { "done|backlog|in-progress|review" };
         status && choice_next(&each);) {
        if (text_starts_with(each.word, status) && !text_equal(each.word, status))
            return true;
    }
    return false;
}

/* Whether a heading such as "# Infrastructure" parts the line from the epic's numbered stories. */
static bool is_set_apart(const struct sprint *sprint, int64_t line)
{
    struct arena *arena = sprint->import->arena;

    if (sprint->numbered_line <= 0 || line > (int64_t)sprint->lines.count)
        return false;
    for (int64_t i = sprint->numbered_line + 1; i < line; i++) {
        const char *text = sprint->lines.items[i] + strspn(sprint->lines.items[i], " \t");
        const char *before = sprint->lines.items[i - 1];

        if (*text == '#' && before[strspn(before, " \t\r")] == '\n')
            return !strstr(text_lower(arena, copy_until(arena, text, "\n")), "epic");
    }
    return false;
}

static void put_story(struct sprint *sprint, const char *key, const json_t *entry)
{
    struct import *import = sprint->import;
    const int64_t line = import_line(import, entry);
    const bool is_numbered = sprint_story_number(import->arena, key) != NULL;
    const char *above = is_numbered || !is_set_apart(sprint, line) ? sprint->above : NULL;
    const char *epic = sprint_story_epic(import->arena, key, &sprint->epic_ids, above);
    const char *status = status_of(import, entry);
    struct fact task = fact_new("task", key);

    if (is_numbered)
        sprint->numbered_line = line;
    if (!status)
        import_warn(import, line, "a story has no status");
    if (is_half_a_word(status)) {
        import_warn(import, line, "the status '%s' is cut short", status);
        status = NULL;
    }
    fact_set_text(&task, "epic", epic);
    fact_set_text(&task, "status", status);
    fill_title(import, &task, "title", any_text(entry, "title|name"));
    fact_set_integer(&task, "order",
                     map_count(import->arena, &sprint->story_counts, text_or(epic, "")));
    put_titled(import, &task, key, line);
}

static void put_epic(struct sprint *sprint, struct epic_key key, const json_t *entry)
{
    struct import *import = sprint->import;
    const char *plain = sprint_plain_id(import->arena, key.id);
    const int64_t line = import_line(import, entry);
    struct fact epic = fact_new("epic", key.id);

    fact_set_text(&epic, "status", status_of(import, entry));
    fill_title(import, &epic, "title", map_get(&sprint->titles, plain));
    fill_title(import, &epic, "title", any_text(entry, "title|name"));
    fact_set_text(&epic, "retrospective",
                  status_of(import, map_get(&sprint->retrospectives, plain)));
    fact_set_integer(&epic, "order", ++sprint->epic_count);
    put_titled(import, &epic, text_or(key.slug, key.id), line);
    sprint->above = key.id;
    sprint->numbered_line = 0;
}

/*
 * Stories and retrospectives may stand before their epic, so the epics are listed first.
 * "epic-4-prep" is the epic only where there is no bare "epic-4".
 */
static void list_epics(struct sprint *sprint, json_t *entries)
{
    struct arena *arena = sprint->import->arena;
    const char *name = NULL;
    json_t *entry = NULL;

    json_object_foreach(entries, name, entry) {
        const struct epic_key key = sprint_epic_key(arena, name);
        const char *plain = key.id ? sprint_plain_id(arena, key.id) : NULL;

        if (key.is_retrospective) {
            map_put(arena, &sprint->retrospectives, plain, entry);
        } else if (plain && (!key.slug || !map_get(&sprint->epic_ids, plain))) {
            map_put(arena, &sprint->epic_ids, plain, arena_strdup(arena, key.id));
            map_put(arena, &sprint->epic_entries, plain, entry);
        }
    }
}

/* For one whose key names no epic, or an epic that has no key of its own. */
static void put_lone_retrospective(struct import *import, const char *id, const json_t *entry)
{
    struct fact epic = fact_new("epic", id);

    fact_set_text(&epic, "retrospective", status_of(import, entry));
    put_from(import, &epic, entry);
}

static void put_entries(struct sprint *sprint, json_t *entries)
{
    struct import *import = sprint->import;
    const char *name = NULL;
    const json_t *entry = NULL;

    list_epics(sprint, entries);
    json_object_foreach(entries, name, entry) {
        const struct epic_key key = sprint_epic_key(import->arena, name);
        const json_t *epic_entry =
            key.id ? map_get(&sprint->epic_entries, sprint_plain_id(import->arena, key.id)) : NULL;

        if (entry == epic_entry) {
            put_epic(sprint, key, entry);
            put_entries(sprint, member(entry, "stories"));
        } else if (key.is_retrospective || text_equal(name, "retrospective")) {
            if (!epic_entry && text_or(key.id, sprint->above))
                put_lone_retrospective(import, text_or(key.id, sprint->above), entry);
        } else if (*name && !json_is_array(entry)) {
            put_story(sprint, name, entry);
        } else {
            WARN_AT(import, entry, "an entry is neither an epic nor a story");
        }
    }
}

static void put_action(struct sprint *sprint, const json_t *item, int64_t position)
{
    struct import *import = sprint->import;
    struct arena *arena = import->arena;
    const char *action = text_or(member_text(item, "action"), json_string_value(item));
    const char *epic = member_text(item, "epic");

    if (!import_title(import, action)) {
        WARN_AT(import, item, "an action item has no 'action'");
        return;
    }
    if (epic) {
        epic = text_or(sprint_epic_key(arena, epic).id, epic);
        epic = text_or(map_get(&sprint->epic_ids, sprint_plain_id(arena, epic)), epic);
    }
    /* Not by its position, which changes when an earlier item is removed. */
    struct fact task = action_fact(import, epic, member_text(item, "id"), action);

    fact_set_text(&task, "status", status_of(import, member(item, "status")));
    fact_set_integer(&task, "order", position);
    put_from(import, &task, item);
}

static int load(struct import *import, struct error *err)
{
    const size_t most = (size_t)BOUND_YAML_MB * MEBIBYTE;
    const char *text = NULL;
    size_t length = 0;

    if (input_ahead(import->source->input, most, &text, &length, err) < 0)
        return -1;
    const char *plain = pasted_plain(import->arena, text);
    struct sprint sprint = { import, sprint_comment_titles(import->arena, plain) };

    for (const char *at = plain; at; at = after_any(strchr(at, '\n'), "\n"))
        strings_add(import->arena, &sprint.lines, at);
    const json_t *root = import_yaml(import, err);
    json_t *entries = member(root, "development_status");
    const json_t *item = NULL;
    int64_t position = 0;

    if (!root)
        return -1;
    if (!json_is_object(entries))
        return error_at(err, import_line(import, entries),
                        "'development_status' holds no keys with statuses");
    if (json_object_size(entries) == 0)
        REMARK_AT(import, entries, "no epics or stories yet");
    observe(import, root, entries);
    put_entries(&sprint, entries);
    MEMBER_FOREACH(item, root, "action_items")
        put_action(&sprint, item, ++position);
    return 0;
}

const struct importer sprint_status_importer =
    WORKFLOW_IMPORTER("sprint-status", recognises, load, "sprint-status.yaml", "sprint-status.yml");
