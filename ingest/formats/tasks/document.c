/* A task document: one task's plan in Markdown, with YAML front matter. */
#include "base/path.h"
#include "base/text.h"
#include "ingest/formats/formats.h"
#include "ingest/formats/tasks/components.h"
#include "ingest/formats/tasks/effort.h"
#include "ingest/formats/tasks/items.h"

static const struct {
    const char *key;
    int64_t bare_minutes; /* what a number without a unit counts; 0 if it may be points */
} estimate_keys[] = {
    { "estimated_effort", 60 }, { "estimated_hours", 60 }, { "estimated_minutes", 1 },
    { "estimate", 0 },          { "effort", 0 },
};

static const struct member_map task_members[] = {
    { "phase", "epic" },    { "epic", "epic" },    { "branch", "branch" },
    { "status", "status" }, { "state", "status" }, { 0 },
};

/* Articles and decision records have an id, a title and a status too. */
static bool is_task_document(const struct markdown *markdown)
{
    const bool has_id = markdown_has_key(markdown, "id");

    if (markdown_is_definition(markdown))
        return false;
    if (markdown_has_key(markdown, "estimated_effort"))
        return has_id || markdown_has_key(markdown, "title") || markdown->title;
    if (!has_id)
        return false;
    for (size_t i = 0; i < COUNT_OF(estimate_keys); i++) {
        if (markdown_has_key(markdown, estimate_keys[i].key))
            return true;
    }
    return markdown_has_key(markdown, "state") || markdown_has_key(markdown, "components") ||
           (markdown_has_key(markdown, "status") &&
            (markdown_has_key(markdown, "dependencies") || markdown_has_key(markdown, "branch")));
}

static bool recognises(struct source *source)
{
    const char *head = source_head(source);

    if (!text_starts_with(text_skip_space(head), "---"))
        return false;
    struct arena arena = { 0 };
    const struct markdown markdown = markdown_read(&arena, head);
    const bool is_document = is_task_document(&markdown);

    arena_free(&arena);
    return is_document;
}

/* From a line such as "**Estimated Effort:** 6 hours". */
static int64_t estimate_in_text(struct arena *arena, const struct markdown *markdown)
{
    static const char label[] = "estimated effort:";
    int64_t minutes = UNKNOWN;

    for (size_t i = 0; i < markdown->prose.count; i++) {
        const char *line = text_lower(arena, markdown_plain(arena, markdown->prose.items[i]));

        if (!text_starts_with(line, label))
            continue;
        /* Several are those of its parts. */
        if (is_known(minutes))
            return UNKNOWN;
        minutes = effort_minutes(arena, line + strlen(label), 0);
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
            import_remark(import, import_line(import, member(front, key)),
                          "'%s' is not a length of time", key);
    }
    return estimate_in_text(import->arena, markdown);
}

static bool is_amended(const json_t *front)
{
    static const char *const nothing[] = { "none", "n/a", "-", NULL };
    const json_t *amendment =
        member(front, member(front, "amendment") ? "amendment" : "amendments");
    const char *text = json_string_value(amendment);

    if (text)
        return *text && value_flag(amendment) != 0 && !text_is_one_of(text, nothing);
    return json_array_size(amendment) > 0 || json_object_size(amendment) > 0;
}

static void read_times(struct import *import, struct fact *task, const json_t *front)
{
    static const struct member_map created[] = { { "created", "time" }, { 0 } };
    static const struct member_map worked[] = { { "started", "time" },
                                                { "completed", "end_time" },
                                                { 0 } };

    import_members(import, task, front, worked, ZONE_UTC);
    /* From the writing of a plan to the end of its work is no duration. */
    if (!is_known(fact_integer(task, "time")) && !is_known(fact_integer(task, "end_time")))
        import_members(import, task, front, created, ZONE_UTC);
    const int64_t newest_ms = larger(fact_integer(task, "time"), fact_integer(task, "end_time"));

    import_observed_at(import, larger(newest_ms, member_time(front, "updated", ZONE_UTC)));
}

/* Without one in the front matter: the "P1T14" of "# P1T14: Alerts", or else the title. */
static const char *read_id(struct import *import, const json_t *front, const char *title)
{
    const char *id = text_or(member_text(front, "id"), member_text(front, "task_id"));

    if (id || member(front, "id") || !title)
        return import_title(import, id);
    const size_t length = strcspn(title, ": ");

    return title[length] == ':' && strcspn(title, "0123456789") < length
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
    import_members(import, &task, front, task_members, ZONE_UTC);
    const int64_t components = components_put(import, front, &markdown, id);

    fact_set_text(&task, "title", title);
    fact_set_integer(&task, "estimate_minutes", read_estimate(import, front, &markdown));
    fact_set_integer(&task, "components", components > 0 ? components : UNKNOWN);
    fact_set_integer(&task, "amended", is_amended(front));
    import_put(import, &task, 1);
    items_put(import, &markdown, id, (struct map){ 0 });
    return 0;
}

static const char *const usual_names[] = { "*_TASK.md", "*_PROGRESS.md", "*_DONE.md", NULL };

const struct importer task_document_importer = {
    .name = "task-document",
    .recognises = recognises,
    .load = load,
    .upkeep = UPKEEP_OVERWRITTEN,
    .usual_names = usual_names,
    .wants_commits = true,
};
