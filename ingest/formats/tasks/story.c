/* A BMAD story file: the story as it tells of itself, its tasks and its reviews. */
#include "base/file.h"
#include "base/path.h"
#include "ingest/formats/tasks/tasks.h"
#include "ingest/import.h"
#include "ingest/story_keys.h"

#define SPRINT_PLACES ".|..|../sprint-artifacts"

enum {
    OPENING_BYTES = 4096 /* hold the front matter and the title */
};

static bool is_story(struct arena *arena, const struct markdown *markdown)
{
    return story_named_in(arena, markdown->title) && !strstr(markdown->title, "{{");
}

static bool recognises(struct source *source)
{
    char opening[OPENING_BYTES + 1];

    snprintf(opening, sizeof opening, "%.*s", OPENING_BYTES, source_head(source));
    return markdown_is(opening, is_story);
}

/* Its text, or "". */
static const char *sprint_status_near(struct arena *arena, const char *path)
{
    const char *text = "";

    for (struct choice place = { SPRINT_PLACES }; !*text && choice_next(&place);) {
        const char *folder = path_join(arena, path_folder(arena, path), place.word);

        text = neighbour_text(arena, folder, "sprint-status.yaml");
    }
    return text;
}

bool story_file_is_of_a_sprint(struct source *source)
{
    struct arena arena = { 0 };
    const bool is_of_one = source->path && text_ends_with(source->path, ".md") &&
                           recognises(source) && *sprint_status_near(&arena, source->path);

    arena_free(&arena);
    return is_of_one;
}

/*
 * A story file is usually named after its key in the sprint status. If not, as "story-1.2.md" is,
 * it takes the only key with its number. A file that is gone may have left its number to another.
 */
static const char *key_of(struct import *import, const char *name, const char *number)
{
    struct arena *arena = import->arena;
    const char *path = import->source->path;
    struct strings keys = { 0 };

    if (!path && import->version)
        path = path_join(arena, import->provenance.origin->top, import->record->label);
    if (!path || (!file_exists(path) && sprint_slug_title(arena, name)))
        return name;
    const struct strings lines = text_split(arena, sprint_status_near(arena, path), '\n');

    for (size_t i = 0; i < lines.count; i++) {
        const char *start = lines.items[i] + strspn(lines.items[i], "\"'");
        const char *key = copy_until(arena, start, "\"': ");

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
    if (!text || holds_any(text, "→|->") || strchr(text, '|'))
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
    for (size_t i = 0; i < all.count; i++) {
        if (all.items[i].level > 1 &&
            after_any(all.items[i].lower, "tasks|dev |senior|code review|qa "))
            return (struct passage){ all.items, i };
    }
    return all;
}

static int load(struct import *import, struct error *err)
{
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
    const char *estimate = passage_value(opening, "effort estimate|estimated effort|estimated time|"
                                                  "estimate|time estimate|effort");
    const char *colon = strchr(markdown.title, ':');
    struct fact task = fact_new("task", key);

    fact_set_text(&task, "own_status",
                  status_word(import, passage_value(opening, "status|story status")));
    fact_set_text(&task, "own_file", import->record->label);
    story_findings_read(import, &task, all);
    fill_title(import, &task, "model", passage_value(all, "agent model used|agent model"));
    fact_set_integer(&task, "estimate_minutes", effort_minutes(arena, estimate, 0));
    fill_title(import, &task, "title", colon ? colon + 1 : NULL);
    fact_set_text(&task, "epic", sprint_story_epic(arena, number, &(struct map){ 0 }, NULL));
    /* The sprint status knows better whether "3-5-1" is of epic 3 or of epic 3-5. */
    import_put_with_stand_in(import, &task, 1, "epic", UNKNOWN);
    items_put(import, &markdown, items_read(arena, &markdown, number));
    story_reviews_put(import, all, key);
    return 0;
}

const struct importer story_file_importer =
    WORKFLOW_IMPORTER("story-file", recognises, load, "story-*.md", "[0-9]*[-.][0-9]*.md");
