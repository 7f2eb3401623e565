#include "ingest/formats/tasks/components.h"

#include "base/map.h"
#include "base/text.h"
#include "ingest/formats/tasks/effort.h"

struct component {
    const char *name;
    int64_t minutes;
    int64_t line;
};

/* Takes the estimate off a name such as "Alerts (2-3 hours)". */
static struct component read_name(struct arena *arena, const char *text, int64_t line)
{
    const char *opening = strrchr(text, '(');
    const int64_t minutes = opening ? effort_minutes(arena, opening + 1, 0) : UNKNOWN;

    if (is_known(minutes))
        text = arena_strndup(arena, text, (size_t)(opening - text));
    return (struct component){ text, minutes, line };
}

struct fact component_fact(struct arena *arena, const char *task_id, const char *name)
{
    struct fact task =
        fact_new("task", task_id ? arena_printf(arena, "%s/%s", task_id, name) : name);

    fact_set_text(&task, "kind", "component");
    fact_set_text(&task, "title", name);
    fact_set_text(&task, "parent", task_id);
    if (task_id)
        fact_set_list(&task, "replaces", arena, value_from_texts(&(struct strings){ &name, 1 }));
    return task;
}

static void put(struct import *import, struct component component, const char *task_id,
                int64_t position)
{
    const char *name = import_title(import, component.name);

    if (!name) {
        import_warn(import, component.line, "a component has no name");
        return;
    }
    struct fact task = component_fact(import->arena, task_id, name);

    fact_set_integer(&task, "order", position);
    fact_set_integer(&task, "estimate_minutes", component.minutes);
    import_put(import, &task, component.line);
}

/* An entry is a bare name or an object. */
static struct component read_entry(struct import *import, json_t *entry, int64_t line)
{
    static const char *const name_keys[] = { "name", "title", "id" };
    static const char *const effort_keys[] = { "hours", "estimated_effort", "effort", "estimate" };
    const char *name = json_string_value(entry);

    for (size_t i = 0; !name && i < COUNT_OF(name_keys); i++)
        name = member_text(entry, name_keys[i]);
    /* YAML reads an unquoted "Alerts: paging" as an object. */
    if (!name && json_object_size(entry) == 1)
        name = json_object_iter_key(json_object_iter(entry));
    struct component component = read_name(import->arena, text_or(name, ""), line);

    for (size_t i = 0; !is_known(component.minutes) && i < COUNT_OF(effort_keys); i++)
        component.minutes = effort_minutes(import->arena, member_text(entry, effort_keys[i]), 60);
    return component;
}

/* The "2" of "Component 2: Alerts", or NULL for another heading. Moves the text to the name. */
static const char *read_number(struct arena *arena, const char **heading)
{
    const char *text = *heading;

    while (*text && !is_letter(*text))
        text++;
    if (!text_starts_with(text_lower(arena, text), "component "))
        return NULL;
    const char *number = text + strlen("component ");
    const size_t length = strcspn(number, " :(");
    const char *name = number + length + strspn(number + length, " :-");

    if (!is_digit(*number) && !(length == 1 && number[1] == ':'))
        return NULL;
    if (text_starts_with(name, "–") || text_starts_with(name, "—"))
        name = text_skip_space(name + strlen("–"));
    *heading = *name && *name != '(' ? name : text;
    return arena_strndup(arena, number, length - (number[length - 1] == '.'));
}

/* A plan names a component again in its later sections, and numbers its steps 2.1, 2.2. */
static int64_t put_headings(struct import *import, const struct markdown *markdown,
                            const char *task_id)
{
    struct arena *arena = import->arena;
    struct map numbers = { 0 };
    int64_t count = 0;

    for (size_t i = 0; i < markdown->headings.count; i++) {
        const struct heading *heading = markdown->headings.items[i];
        const char *name = heading->text;
        const char *number = read_number(arena, &name);

        if (!number || map_get(&numbers, arena_strndup(arena, number, strcspn(number, "."))))
            continue;
        if (map_add(arena, &numbers, number))
            put(import, read_name(arena, name, heading->line), task_id, ++count);
    }
    return count;
}

int64_t components_put(struct import *import, const json_t *front_matter,
                       const struct markdown *markdown, const char *task_id)
{
    const json_t *listed = member(front_matter, "components");
    const int64_t line = import_line(import, listed);
    const int64_t stated = value_integer(listed);
    json_t *entry = NULL;
    int64_t count = 0;

    MEMBER_FOREACH(entry, front_matter, "components")
        put(import, read_entry(import, entry, line), task_id, ++count);
    if (count > 0)
        return count;
    count = put_headings(import, markdown, task_id);
    if (count == 0 && !is_known(stated) && member_text(front_matter, "components"))
        import_warn(import, line, "'components' is neither a list nor a number");
    return larger(count, stated);
}
