/* A team's own retrospective of an epic, such as BMAD's, for its action items. */
#include "base/file.h"
#include "base/hash.h"
#include "base/path.h"
#include "base/text.h"
#include "ingest/formats/formats.h"
#include "ingest/formats/tasks/actions.h"
#include "ingest/story_keys.h"

enum {
    LEAST_WORDS = 3, /* with fewer, only the very same words name an action */
    MOST_LATER = 2, /* an epic may have had two retrospectives, or the next may have been skipped */
    MOST_MATCHED = 100 /* items of a list, as each is compared with each */
};

static bool recognises(struct source *source)
{
    struct arena arena = { 0 };
    const bool is_one = team_retrospective_epic(&arena, source_head(source)) != NULL;

    arena_free(&arena);
    return is_one;
}

static struct strings words_of(struct arena *arena, const char *text)
{
    char *lower = text_lower(arena, arena_printf(arena, "%.400s", text));

    for (char *c = lower; *c; c++) {
        if ((unsigned char)*c < 0x80 && !is_alphanumeric(*c))
            *c = ' ';
    }
    return text_split(arena, lower, ' ');
}

/* A mention shortens an action. In the action's own place in a list it may also change a word. */
static bool names(const char *mention, const char *action, bool is_in_place)
{
    struct arena arena = { 0 };
    const struct strings words = words_of(&arena, mention);
    const struct strings own = words_of(&arena, action);
    struct map known = { 0 };
    size_t shared = 0;

    for (size_t i = 0; i < own.count; i++)
        map_add(&arena, &known, own.items[i]);
    for (size_t i = 0; i < words.count; i++)
        shared += map_get(&known, words.items[i]) != NULL;
    arena_free(&arena);
    if (shared < LEAST_WORDS)
        return text_same_word(mention, action);
    return shared == words.count || (is_in_place && 4 * shared >= 3 * words.count);
}

/* The one action that the mention at this position of its list names, or NULL. */
static struct action_item *find_named(const struct action_items *actions, const char *mention,
                                      size_t position)
{
    struct action_item *found = NULL;

    for (size_t i = 0; i < actions->count; i++) {
        if (!names(mention, actions->items[i].text, i == position))
            continue;
        if (found)
            return NULL;
        found = &actions->items[i];
    }
    return found;
}

static bool open_neighbour(struct import *import, const char *name, struct source *neighbour)
{
    const char *folder = path_folder(import->arena, import->source->path);
    struct error ignored; /* its own import reports it */

    return input_open_regular(&neighbour->input, path_join(import->arena, folder, name),
                              &ignored) == 0;
}

static void apply_follow_ups(const struct team_retrospective *own,
                             const struct team_retrospective *later)
{
    for (size_t i = 0; later->epic && i < later->follow_ups.count && i < MOST_MATCHED; i++) {
        const struct action_item *said = &later->follow_ups.items[i];
        struct action_item *action = find_named(&own->actions, said->text, i);

        if (action && said->status && text_equal(text_or(said->epic, own->epic), own->epic))
            action->status = said->status;
    }
}

static int follow_up(struct import *import, const struct team_retrospective *own, struct error *err)
{
    struct arena *arena = import->arena;
    const char *path = import->source->path;
    struct strings files = { 0 };
    size_t read = 0;

    if (folder_list(arena, path_folder(arena, path), &files, err) < 0)
        return -1;
    ARRAY_SORT(&files, text_order_naturally);
    for (size_t i = 0; i < files.count && read < MOST_LATER; i++) {
        struct source neighbour = { 0 };

        if (text_compare_naturally(files.items[i], path_base(path)) > 0 &&
            strstr(text_lower(arena, files.items[i]), "retro") &&
            open_neighbour(import, files.items[i], &neighbour)) {
            const struct team_retrospective later =
                team_retrospective_read(arena, source_head(&neighbour));

            apply_follow_ups(own, &later);
            read++;
        }
        source_close(&neighbour);
    }
    return 0;
}

/* The sprint status is kept up to date, so its copy of an action is the one that counts. */
static void mark_tracked(struct import *import, struct team_retrospective *own)
{
    struct arena *arena = import->arena;
    struct source sprint = { 0 };
    struct error ignored;
    const bool is_there = open_neighbour(import, "sprint-status.yaml", &sprint) ||
                          open_neighbour(import, "../sprint-status.yaml", &sprint);
    const json_t *root = is_there && source_has_yaml_key(&sprint, "action_items")
                             ? source_yaml(&sprint, &ignored)
                             : NULL;
    const json_t *item = NULL;
    size_t position = 0;

    MEMBER_FOREACH(item, root, "action_items") {
        const char *epic = text_or(member_text(item, "epic"), "");
        const char *text = text_or(member_text(item, "action"), "");

        epic = sprint_plain_id(arena, text_or(sprint_epic_key(arena, epic).id, epic));
        if (!text_equal(epic, own->epic) || position == MOST_MATCHED)
            continue;
        for (size_t i = 0; i < own->actions.count; i++) {
            struct action_item *action = &own->actions.items[i];

            action->is_tracked |= names(text, action->text, i == position) ||
                                  names(action->text, text, i == position);
        }
        position++;
    }
    source_close(&sprint);
}

/* The id is the one that a sprint status gives to the same words. */
static void put_action(struct import *import, const char *epic, const struct action_item *action,
                       size_t position)
{
    struct fact task = fact_new("task", arena_printf(import->arena, "%s/action-%08" PRIx32, epic,
                                                     (uint32_t)hash_text(0, action->text)));

    fact_set_text(&task, "kind", "action");
    fact_set_text(&task, "epic", epic);
    fact_set_text(&task, "title", import_title(import, action->text));
    fact_set_text(&task, "status", action->status);
    fact_set_integer(&task, "order", (int64_t)position + 1);
    import_put(import, &task, action->line);
}

static int load(struct import *import, struct error *err)
{
    const char *text = NULL;

    if (import_whole_text(import, &text, err) < 0)
        return -1;
    struct team_retrospective own = team_retrospective_read(import->arena, text);

    if (!own.epic)
        return error_at(err, 1, "the title names no epic's retrospective");
    /* Every action is open on the day that it is written down, which says nothing of today. */
    for (size_t i = 0; i < own.actions.count; i++) {
        if (!text_equal(own.actions.items[i].status, "done"))
            own.actions.items[i].status = NULL;
    }
    if (import->source->path && own.actions.count <= MOST_MATCHED) {
        if (follow_up(import, &own, err) < 0)
            return -1;
        mark_tracked(import, &own);
    }
    if (own.actions.count == 0)
        import_remark(import, 0, "no action items");
    for (size_t i = 0; i < own.actions.count; i++) {
        if (!own.actions.items[i].is_tracked)
            put_action(import, own.epic, &own.actions.items[i], i);
    }
    return 0;
}

const struct importer team_retrospective_importer = {
    .name = "team-retrospective",
    .recognises = recognises,
    .load = load,
    .upkeep = UPKEEP_NEIGHBOURS,
    .asks_own_folder_only = true,
    .wants_commits = true,
};
