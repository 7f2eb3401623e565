/* A BMAD story file: the story as it tells of itself, its tasks and its reviews. */
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "ingest/formats/formats.h"
#include "ingest/formats/prose.h"
#include "ingest/formats/tasks/effort.h"
#include "ingest/formats/tasks/items.h"
#include "ingest/formats/tasks/story_reviews.h"
#include "ingest/import_yaml.h"
#include "ingest/story_keys.h"

enum {
    OPENING_BYTES = 4096 /* hold the front matter and the title */
};

static bool recognises(struct source *source)
{
    const char *head = source_head(source);
    struct arena arena = { 0 };
    const struct markdown markdown =
        markdown_read(&arena, arena_strndup(&arena, head, strnlen(head, OPENING_BYTES)));
    const bool is_story = story_named_in(&arena, markdown.title) && !strstr(markdown.title, "{{") &&
                          !markdown_is_definition(&markdown);

    arena_free(&arena);
    return is_story;
}

/* The lines of the sprint status that is nearest to the folder; none if there is none. */
static struct strings sprint_lines(struct arena *arena, const char *folder)
{
    static const char *const places[] = { "sprint-status.yaml", "../sprint-status.yaml",
                                          "../sprint-artifacts/sprint-status.yaml" };
    struct strings lines = { 0 };

    for (size_t i = 0; i < COUNT_OF(places) && lines.count == 0; i++) {
        struct input *input = NULL;
        struct error ignored;
        const char *text = NULL;
        size_t length = 0;

        if (input_open_regular(&input, path_join(arena, folder, places[i]), &ignored) == 0 &&
            input_rest(input, &text, &length, &ignored) == 0)
            lines = text_split(arena, text, '\n');
        input_close(input);
    }
    return lines;
}

/*
 * A story file is usually named after its key in the sprint status. If not, as "story-1.2.md" is,
 * it takes the only key with its number. A file that is gone may have left its number to another.
 */
static const char *key_of(struct import *import, const char *name, const char *number)
{
    struct arena *arena = import->arena;
    const char *label = import->record->label;
    const char *path = import->source->path;
    struct strings keys = { 0 };

    if (!path && import->version)
        path = path_join(arena, import->provenance.origin->top, label);
    if (!path || (!file_exists(path) && sprint_slug_title(arena, name)))
        return name;
    const struct strings lines = sprint_lines(arena, path_folder(arena, path));

    for (size_t i = 0; i < lines.count; i++) {
        const char *start = lines.items[i] + strspn(lines.items[i], "\"'");
        const char *key = arena_strndup(arena, start, strcspn(start, "\"': "));

        if (text_equal(key, name))
            return name;
        if (!sprint_epic_key(arena, key).id && text_equal(sprint_story_number(arena, key), number))
            strings_add_once(arena, &keys, key);
    }
    return keys.count == 1 ? keys.items[0] : name;
}

/* The file's name without its ending, or the story's number if it is not named after that. */
static const char *name_of(struct import *import, const char *number)
{
    char *name = arena_strdup(import->arena, path_base(import->record->label));
    char *ending = strrchr(name, '.');

    if (ending && is_letter(ending[1]))
        *ending = '\0';
    return sprint_story_number(import->arena, name) ? name : number;
}

/* Without the remark in "done (merged)" or "Review - tests pending". May give NULL. */
static const char *status_word(struct import *import, const char *text)
{
    if (!text || strstr(text, "→") || strstr(text, "->") || strchr(text, '|'))
        return NULL;
    const char *start = after_signs(text, " ");
    size_t length = 0;

    while ((is_letter(start[length]) || (start[length] && strchr(" _-", start[length]))) &&
           !text_starts_with(start + length, " - "))
        length++;
    return import_title(import,
                        text_word(import->arena, arena_strndup(import->arena, start, length), '-'));
}

/* The lines before the tasks, notes and reviews, whose parts have statuses and estimates too. */
static struct passage opening_of(struct passage all)
{
    static const char *const later[] = { "tasks", "dev ", "senior", "code review", "qa " };

    for (size_t i = 0; i < all.count; i++) {
        for (size_t j = 0; all.items[i].level > 1 && j < COUNT_OF(later); j++) {
            if (text_starts_with(all.items[i].lower, later[j]))
                return (struct passage){ all.items, i };
        }
    }
    return all;
}

static int load(struct import *import, struct error *err)
{
    static const char *const status[] = { "status", "story status", NULL };
    static const char *const model[] = { "agent model used", "agent model", NULL };
    static const char *const estimate[] = {
        "effort estimate", "estimated effort", "estimate", "estimated time",
        "time estimate",   "effort",           NULL
    };
    struct arena *arena = import->arena;
    struct markdown markdown;

    if (markdown_load(import, &markdown, err) < 0)
        return -1;
    const char *number = story_named_in(arena, markdown.title);

    if (!number)
        return task_list_importer.load(import, err);
    const struct passage all = passage_of(arena, &markdown);
    const struct passage opening = opening_of(all);
    const char *key = key_of(import, name_of(import, number), number);
    const char *colon = strchr(markdown.title, ':');
    struct fact task = fact_new("task", key);

    fact_set_text(&task, "own_status", status_word(import, passage_value(opening, status)));
    fact_set_text(&task, "model", import_title(import, passage_value(all, model)));
    fact_set_integer(&task, "estimate_minutes",
                     effort_minutes(arena, passage_value(opening, estimate), 0));
    fact_set_text(&task, "title", colon ? import_title(import, text_skip_space(colon + 1)) : NULL);
    fact_set_text(&task, "epic", sprint_story_epic(arena, number, &(struct map){ 0 }, NULL));
    /* The sprint status knows better whether "3-5-1" is of epic 3 or of epic 3-5. */
    import_put_with_stand_in(import, &task, 1, "epic", UNKNOWN);
    items_put(import, &markdown, number, (struct map){ 0 });
    story_reviews_put(import, all, key);
    return 0;
}

static const char *const usual_names[] = { "story-*.md", "[0-9]*[-.][0-9]*.md", NULL };

const struct importer story_file_importer = {
    .name = "story-file",
    .recognises = recognises,
    .load = load,
    .upkeep = UPKEEP_OVERWRITTEN,
    .usual_names = usual_names,
    .wants_commits = true,
};
