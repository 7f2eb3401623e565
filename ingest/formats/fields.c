#include "ingest/formats/fields.h"

json_t *any_member(const json_t *object, const char *paths)
{
    json_t *found = NULL;

    for (struct choice path = { paths }; object && !found && choice_next(&path);)
        found = member(object, path.word);
    return found;
}

const char *any_text(const json_t *object, const char *paths)
{
    const char *found = NULL;

    for (struct choice path = { paths }; !found && choice_next(&path);)
        found = member_text(object, path.word);
    return found;
}

const char *any_id(struct arena *arena, const json_t *object, const char *paths)
{
    const char *found = NULL;

    for (struct choice path = { paths }; !found && choice_next(&path);)
        found = member_id(arena, object, path.word);
    return found;
}

int64_t latest_of(const json_t *object, const char *paths, enum zone zone)
{
    int64_t latest_ms = UNKNOWN;

    for (struct choice path = { paths }; choice_next(&path);)
        latest_ms = larger(latest_ms, member_time(object, path.word, zone));
    return latest_ms;
}

static bool has_key(const json_t *object, const char *path)
{
    return strchr(path, '.') ? member(object, path) != NULL : member_exists(object, path);
}

size_t count_keys(const json_t *object, const char *paths)
{
    size_t count = 0;

    for (struct choice path = { paths }; object && choice_next(&path);)
        count += has_key(object, path.word);
    return count;
}

bool has_keys(const json_t *object, const char *paths)
{
    for (struct choice path = { paths }; choice_next(&path);) {
        if (!has_key(object, path.word))
            return false;
    }
    return true;
}

/* The best spelling is read last, so that it stands. */
void fill_in(struct import *import, struct fact *fact, const char *field, const json_t *object,
             const char *paths, enum zone zone)
{
    struct choice path = { paths };
    const struct member_map map[] = { { path.word, field }, { 0 } };

    if (!choice_next(&path))
        return;
    fill_in(import, fact, field, object, path.rest, zone);
    import_members(import, fact, object, map, zone);
}

void fill(struct import *import, struct fact *fact, const char *field, const json_t *object,
          const char *paths)
{
    fill_in(import, fact, field, object, paths, ZONE_UTC);
}

void fill_title(struct import *import, struct fact *fact, const char *field, const char *text)
{
    fact_set_text(fact, field, import_title(import, text));
}

void put_from(struct import *import, struct fact *fact, const json_t *object)
{
    import_put(import, fact, import_line(import, object));
}

void fill_replaced(struct arena *arena, struct fact *fact, const struct strings *ids)
{
    fact_set_list(fact, "replaces", arena, ids->count > 0 ? value_from_texts(ids) : NULL);
}

const json_t *next_object(struct import *import, const json_t *parent, const char *path,
                          size_t *passed)
{
    const json_t *list = member(parent, path);

    if (list && !json_is_array(list))
        WARN_AT(import, parent, "'%s' is not a list", path);
    while (*passed < json_array_size(list)) {
        const json_t *item = json_array_get(list, (*passed)++);

        if (json_is_object(item))
            return item;
        WARN_AT(import, parent, "'%s' has an item that is not an object", path);
    }
    return NULL;
}

int read_each_root(struct import *import, void (*read)(struct import *import, json_t *root),
                   struct error *err)
{
    json_t *root = source_json(import->source, err);

    if (json_is_object(root))
        read(import, root);
    for (size_t i = 0; i < json_array_size(root); i++)
        read(import, json_array_get(root, i));
    return root ? 0 : -1;
}

struct fact action_fact(struct import *import, const char *epic, const char *name, const char *text)
{
    name = text_or(name, arena_printf(import->arena, "%08" PRIx32, (uint32_t)hash_text(0, text)));
    struct fact task = fact_new(
        "task", arena_printf(import->arena, "%s/action-%s", text_or(epic, "sprint"), name));

    fact_set_text(&task, "kind", "action");
    fact_set_text(&task, "epic", epic);
    fill_title(import, &task, "title", text);
    return task;
}

json_t *issue_add(struct import *import, json_t **list, struct issue issue)
{
    const char *const texts[][2] = {
        { "id", issue.id },
        { "severity", text_or(issue.severity, "unknown") },
        { "label", issue.label },
        { "summary", import_title(import, issue.summary) },
        { "file", issue.file ? import_path(import, issue.file) : NULL },
        { "found_by", issue.found_by },
    };

    if (!*list)
        *list = json_array();
    json_t *item = array_add_object(*list);

    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        if (texts[i][1])
            member_set_text(item, texts[i][0], texts[i][1]);
    }
    member_set_integer(item, "line", import_line_number(issue.line));
    return item;
}

void *roster_entry(struct arena *arena, struct roster *roster, const char *key, size_t size)
{
    void *entry = map_get(&roster->by_key, key);

    if (!entry) {
        entry = arena_alloc(arena, size);
        map_put(arena, &roster->by_key, arena_strdup(arena, key), entry);
        *ARRAY_PUSH(arena, &roster->all) = entry;
    }
    return entry;
}
