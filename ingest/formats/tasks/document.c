/* A task document: one task's plan and its components in Markdown, with YAML front matter. */
#include "base/path.h"
#include "ingest/formats/tasks/tasks.h"

static const struct {
    const char *key;
    int64_t bare_minutes; /* what a number without a unit counts; 0 if it may be points */
} estimate_keys[] = {
    { "estimated_effort", 60 }, { "estimated_hours", 60 }, { "estimated_minutes", 1 },
    { "estimate", 0 },          { "effort", 0 },
};

/* Articles and decision records have an id, a title and a status too. */
static bool is_task_document(struct arena *arena, const struct markdown *markdown)
{
    (void)arena;
    if (markdown_has_key(markdown, "estimated_effort"))
        return markdown_has_key(markdown, "id|title") || markdown->title;
    return markdown_has_key(markdown, "id") &&
           (markdown_has_key(markdown, "estimated_hours|estimated_minutes|estimate|effort") ||
            markdown_has_key(markdown, "state|components") ||
            (markdown_has_key(markdown, "status") &&
             markdown_has_key(markdown, "dependencies|branch")));
}

static bool recognises(struct source *source)
{
    const char *head = source_head(source);

    return text_starts_with(text_skip_space(head), "---") && markdown_is(head, is_task_document);
}

struct fact component_fact(struct arena *arena, const char *task_id, const char *name)
{
    struct fact task =
        fact_new("task", task_id ? arena_printf(arena, "%s/%s", task_id, name) : name);

    fact_set_text(&task, "kind", "component");
    fact_set_text(&task, "title", name);
    fact_set_text(&task, "parent", task_id);
    if (task_id)
        fill_replaced(arena, &task, &(struct strings){ &name, 1 });
    return task;
}

/* A name such as "Alerts (2-3 hours)" has its estimate, or else the entry, which may be NULL. */
static void put_component(struct import *import, const char *task_id, const char *text,
                          const json_t *entry, int64_t line, int64_t position)
{
    struct arena *arena = import->arena;
    const char *opening = strrchr(text, '(');
    int64_t minutes = opening ? effort_minutes(arena, opening + 1, 0) : UNKNOWN;
    const char *name =
        import_title(import, is_known(minutes) ? copy_to(arena, text, opening) : text);

    if (!name) {
        import_warn(import, line, "a component has no name");
        return;
    }
    struct fact task = component_fact(arena, task_id, name);

    for (struct choice key = { "hours|estimated_effort|effort|estimate" }; choice_next(&key);)
        minutes = known_or(minutes, effort_minutes(arena, member_text(entry, key.word), 60));
    fact_set_integer(&task, "order", position);
    fact_set_integer(&task, "estimate_minutes", minutes);
    import_put(import, &task, line);
}

/* An entry is a bare name or an object. YAML reads an unquoted "Alerts: paging" as an object. */
static const char *name_of(json_t *entry)
{
    const char *name = text_or(json_string_value(entry), any_text(entry, "name|title|id"));

    return text_or(
        name, json_object_size(entry) == 1 ? json_object_iter_key(json_object_iter(entry)) : "");
}

/* The "2" of "Component 2: Alerts", or NULL for another heading. Moves the text to the name. */
static const char *read_number(struct arena *arena, const char **heading)
{
    const char *text = first_letter(*heading);

    if (!text_starts_with(text_lower(arena, text), "component "))
        return NULL;
    const char *number = text + strlen("component ");
    const size_t length = strcspn(number, " :(");
    const char *name = number + length + strspn(number + length, " :-");

    if (!is_digit(*number) && !(length == 1 && number[1] == ':'))
        return NULL;
    name = text_skip_space(skip_any(name, "–|—"));
    *heading = *name && *name != '(' ? name : text;
    return arena_strndup(arena, number, length - (number[length - 1] == '.'));
}

/* Puts those that the front matter lists, or else those of the headings. Gives their number. */
static int64_t put_components(struct import *import, const json_t *front,
                              const struct markdown *markdown, const char *task_id)
{
    struct arena *arena = import->arena;
    const json_t *listed = member(front, "components");
    struct map numbers = { 0 };
    json_t *entry = NULL;
    int64_t count = 0;

    MEMBER_FOREACH(entry, front, "components")
        put_component(import, task_id, name_of(entry), entry, import_line(import, listed), ++count);
    /* A plan names a component again in its later sections, and numbers its steps 2.1, 2.2. */
    for (size_t i = 0; json_array_size(listed) == 0 && i < markdown->headings.count; i++) {
        const char *name = markdown->headings.items[i]->text;
        const char *number = read_number(arena, &name);

        if (number && !map_get(&numbers, copy_until(arena, number, ".")) &&
            map_add(arena, &numbers, number))
            put_component(import, task_id, name, NULL, markdown->headings.items[i]->line, ++count);
    }
    if (count == 0 && !is_known(value_integer(listed)) && member_text(front, "components"))
        WARN_AT(import, listed, "'components' is neither a list nor a number");
    return larger(count, value_integer(listed));
}

/* From a line such as "**Estimated Effort:** 6 hours". */
static int64_t estimate_in_text(struct arena *arena, const struct markdown *markdown)
{
    int64_t minutes = UNKNOWN;

    for (size_t i = 0; i < markdown->prose.count; i++) {
        const char *line = text_lower(arena, markdown_plain(arena, markdown->prose.items[i]));
        const char *estimate = after_any(line, "estimated effort:");

        /* Several are those of its parts. */
        if (estimate && is_known(minutes))
            return UNKNOWN;
        if (estimate)
            minutes = effort_minutes(arena, estimate, 0);
    }
    return minutes;
}

static int64_t read_estimate(struct import *import, const json_t *front,
                             const struct markdown *markdown)
{
    for (size_t i = 0; i < COUNT_OF(estimate_keys); i++) {
        const char *key = estimate_keys[i].key;
        const char *text = member_text(front, key);
        const int64_t minutes = effort_minutes(import->arena, text, estimate_keys[i].bare_minutes);

        if (is_known(minutes))
            return minutes;
        if (text)
            REMARK_AT(import, member(front, key), "'%s' is not a length of time", key);
    }
    return estimate_in_text(import->arena, markdown);
}

static bool is_amended(const json_t *front)
{
    const json_t *amendment = any_member(front, "amendment|amendments");
    const char *text = json_string_value(amendment);

    if (text)
        return *text && value_flag(amendment) != 0 && !is_any(text, "none|n/a|-");
    return json_array_size(amendment) > 0 || json_object_size(amendment) > 0;
}

static void read_times(struct import *import, struct fact *task, const json_t *front)
{
    fill(import, task, "time", front, "started");
    fill(import, task, "end_time", front, "completed");
    /* From the writing of a plan to the end of its work is no duration. */
    if (!is_known(fact_integer(task, "time")) && !is_known(fact_integer(task, "end_time")))
        fill(import, task, "time", front, "created");
    const int64_t newest_ms = larger(fact_integer(task, "time"), fact_integer(task, "end_time"));

    import_observed_at(import, larger(newest_ms, member_time(front, "updated", ZONE_UTC)));
}

/* Without one in the front matter: the "P1T14" of "# P1T14: Alerts", or else the title. */
static const char *read_id(struct import *import, const json_t *front, const char *title)
{
    const char *id = any_text(front, "id|task_id");

    if (id || member(front, "id") || !title)
        return import_title(import, id);
    const size_t length = strcspn(title, ": ");

    return title[length] == ':' && strcspn(title, DIGITS) < length
               ? arena_strndup(import->arena, title, length)
               : path_slug(import->arena, title);
}

static int load(struct import *import, struct error *err)
{
    struct document *document = &import->source->document;
    struct markdown markdown;

    if (markdown_load(import, &markdown, err) < 0)
        return -1;
    const char *yaml = text_or(markdown.front_matter, "");

    document_free(document);
    *document = (struct document){ 0 };
    if (document_from_yaml(document, yaml, strlen(yaml), err) < 0)
        return -1;
    const json_t *front = document->root;
    const char *title = import_title(import, text_or(member_text(front, "title"), markdown.title));
    const char *id = read_id(import, front, title);

    if (!id || strpbrk(id, "{<[")) {
        import_remark(import, 1, "a template, with no task's id filled in");
        return 0;
    }
    struct fact task = fact_new("task", id);

    read_times(import, &task, front);
    fill(import, &task, "epic", front, "epic|phase");
    fill(import, &task, "branch", front, "branch");
    fill(import, &task, "status", front, "state|status");
    const int64_t components = put_components(import, front, &markdown, id);

    fact_set_text(&task, "title", title);
    fact_set_integer(&task, "estimate_minutes", read_estimate(import, front, &markdown));
    fact_set_integer(&task, "components", components > 0 ? components : UNKNOWN);
    fact_set_integer(&task, "amended", is_amended(front));
    import_put(import, &task, 1);
    items_put(import, &markdown, items_read(import->arena, &markdown, id));
    return 0;
}

const struct importer task_document_importer =
    WORKFLOW_IMPORTER("task-document", recognises, load, "*_TASK.md", "*_PROGRESS.md", "*_DONE.md");
