#include "cli/unknown_records.h"

#include "base/member.h"
#include "base/text.h"
#include "cli/terminal.h"
#include "ingest/import.h"

enum {
    MOST_TYPES_SHOWN = 5
};

struct unknown_type {
    const char *format;
    const char *type;
    int64_t count;
    int64_t files;
};

struct unknown_types {
    struct map by_name;
    ARRAY(struct unknown_type *) list; /* the commonest first */
};

static int compare_types(const void *a, const void *b)
{
    const struct unknown_type *first = *(struct unknown_type *const *)a;
    const struct unknown_type *second = *(struct unknown_type *const *)b;

    if (first->count != second->count)
        return first->count > second->count ? -1 : 1;
    const int order = strcmp(first->format, second->format);

    return order ? order : strcmp(first->type, second->type);
}

static void add_file(struct arena *arena, struct unknown_types *types,
                     const struct file_record *record)
{
    for (size_t i = 0; i < record->notes.count; i++) {
        const char *type = import_unknown_type(arena, &record->notes.items[i]);

        if (!type)
            continue;
        const char *name = arena_printf(arena, "%s %s", record->format, type);
        struct unknown_type *total = map_get(&types->by_name, name);

        if (!total) {
            total = arena_alloc(arena, sizeof *total);
            *total = (struct unknown_type){ record->format, type };
            map_put(arena, &types->by_name, name, total);
            *ARRAY_PUSH(arena, &types->list) = total;
        }
        total->count += record->notes.items[i].count;
        total->files++;
    }
}

static struct unknown_types gather(struct arena *arena, const struct ingest_summary *summary)
{
    struct unknown_types types = { 0 };

    for (size_t i = 0; i < summary->files.count; i++) {
        if (summary->files.items[i].record.outcome == FILE_IMPORTED)
            add_file(arena, &types, &summary->files.items[i].record);
    }
    ARRAY_SORT(&types.list, compare_types);
    return types;
}

void unknown_records_tell(struct arena *arena, const struct ingest_summary *summary)
{
    const struct unknown_types types = gather(arena, summary);
    struct buf line = { 0 };

    if (types.list.count == 0)
        return;
    for (size_t i = 0; i < types.list.count && i < MOST_TYPES_SHOWN; i++) {
        const struct unknown_type *total = types.list.items[i];

        buf_printf(&line, "%s%s '%s' (%" PRId64 ")", i > 0 ? ", " : "", total->format, total->type,
                   total->count);
    }
    if (types.list.count > MOST_TYPES_SHOWN)
        buf_printf(&line, " and %zu more", types.list.count - MOST_TYPES_SHOWN);
    terminal_say("passed over records of unknown types: %s", buf_finish(&line, arena));
}

json_t *unknown_records_json(const struct ingest_summary *summary)
{
    struct arena arena = { 0 };
    const struct unknown_types types = gather(&arena, summary);
    json_t *array = json_array();

    for (size_t i = 0; i < types.list.count; i++) {
        const struct unknown_type *total = types.list.items[i];
        json_t *object = array_add_object(array);

        member_set_text(object, "format", total->format);
        member_set_text(object, "type", total->type);
        member_set_integer(object, "count", total->count);
        member_set_integer(object, "files", total->files);
    }
    arena_free(&arena);
    return array;
}
