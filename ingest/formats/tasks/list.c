/* A Markdown task list, or a story file with its tasks. */
#include "base/text.h"
#include "ingest/formats/formats.h"
#include "ingest/formats/tasks/identity.h"
#include "ingest/formats/tasks/items.h"

enum {
    FEWEST_UNNAMED_BOXES = 3,
    MOST_PROSE_PER_BOX = 2 /* lines, in a file whose title calls it a task list */
};

/* The title in lower case with a space on both sides of each word, and nothing else. */
static const char *words_of(struct arena *arena, const char *title)
{
    char *words = text_lower(arena, arena_printf(arena, " %s ", text_or(title, "")));

    for (char *at = words; *at; at++) {
        if (!is_letter(*at))
            *at = ' ';
    }
    return words;
}

static bool mentions(struct arena *arena, const char *title, const char *const *phrases)
{
    const char *words = words_of(arena, title);

    for (; *phrases; phrases++) {
        if (strstr(words, arena_printf(arena, " %s ", *phrases)))
            return true;
    }
    return false;
}

static bool is_titled_as_tasks(struct arena *arena, const char *title)
{
    static const char *const names[] = {
        "tasks", "task list", "tasklist", "task breakdown",      "todo",
        "todos", "to do",     "backlog",  "implementation plan", NULL
    };

    return mentions(arena, title, names) ||
           text_starts_with(text_lower(arena, text_or(title, "")), "task:");
}

/* Its boxes are there to be ticked anew each time, by whoever follows it. */
static bool is_procedure(struct arena *arena, const struct markdown *markdown)
{
    static const char *const kinds[] = { "template",  "checklist",    "instructions",
                                         "guide",     "guidelines",   "how to",
                                         "readme",    "contributing", "pull request",
                                         "claude md", "agents md",    NULL };
    static const char *const form_fields[] = { "type of change", "types of changes",
                                               "test plan",      "how has this been tested",
                                               "related issue",  NULL };

    for (size_t i = 0; i < markdown->headings.count; i++) {
        if (mentions(arena, markdown->headings.items[i]->text, form_fields))
            return true;
    }
    return mentions(arena, markdown->title, kinds);
}

static bool has_placeholder(const char *title)
{
    return title && (strstr(title, "{{") || strstr(title, "NAME]") || strstr(title, "$ARGUMENTS"));
}

static bool is_task_list(struct arena *arena, const struct markdown *markdown)
{
    const size_t boxes = markdown->boxes.count;
    const size_t prose = markdown->prose.count;
    bool is_in_use = false;

    if (boxes == 0 || markdown_is_definition(markdown) || has_placeholder(markdown->title))
        return false;
    if (story_named_in(arena, markdown->title))
        return true;
    for (size_t i = 0; i < boxes; i++) {
        if (item_has_id(arena, &markdown->boxes.items[i]))
            return true;
        is_in_use = is_in_use || markdown->boxes.items[i].mark != ' ';
    }
    if (is_titled_as_tasks(arena, markdown->title))
        return prose <= boxes * MOST_PROSE_PER_BOX && (is_in_use || !is_procedure(arena, markdown));
    return is_in_use && boxes >= FEWEST_UNNAMED_BOXES && prose * 2 <= boxes &&
           !is_procedure(arena, markdown);
}

static bool recognises(struct source *source)
{
    const char *head = source_page(source);

    if (!strstr(head, "] ") && !strstr(head, "]\t") && !strstr(head, "]\xC2\xA0"))
        return false;
    struct arena arena = { 0 };
    const struct markdown markdown = markdown_read(&arena, head);
    const bool is_list = is_task_list(&arena, &markdown);

    arena_free(&arena);
    return is_list;
}

static int load(struct import *import, struct error *err)
{
    struct markdown markdown;

    if (markdown_load(import, &markdown, err) < 0)
        return -1;
    const char *story = story_named_in(import->arena, markdown.title);

    items_put(import, &markdown, story,
              story ? (struct map){ 0 } : list_identify(import, &markdown));
    return 0;
}

static const char *const usual_names[] = { "[Tt][Aa][Ss][Kk]*.md", "task.md.resolved",
                                           "[Tt][Oo][Dd][Oo]*.md", "story-*.md",
                                           "[0-9]*[-.][0-9]*.md",  NULL };

const struct importer task_list_importer = {
    .name = "task-list",
    .recognises = recognises,
    .load = load,
    .upkeep = UPKEEP_OVERWRITTEN,
    .usual_names = usual_names,
    .wants_commits = true,
};
