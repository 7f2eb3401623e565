/* What is read from git. The first line is a file's path or a commit's subject. */
#include "../fuzz.h"
#include "analyze/culprit/mentions.h"
#include "analyze/policy/story_names.h"
#include "analyze/tokens/instruction_files.h"
#include "ingest/git/search.h"

static void find_limits(struct arena *arena, const char *path, const char *content)
{
    const struct strings keys = fuzz_settings(arena).limits.keys;
    const struct strings aliases = text_split(arena, "BUDGET,rounds", ',');
    const struct mentions found = mentions_find(arena, path, content, &keys, &aliases);
    int64_t lines = 1;

    for (const char *at = content; *at; at++)
        lines += *at == '\n';
    file_kind_of(path);
    for (size_t i = 0; i < found.count; i++) {
        const struct mention *mention = &found.items[i];

        REQUIRE(mention->line >= 1 && mention->line <= lines);
        REQUIRE(mention->key && mention->name && mention->value && mention->scope);
        REQUIRE(mention->limit == smaller_known(mention->number, mention->cap));
    }
}

/* The last line gives a further story its id. */
static void find_stories(struct arena *arena, const char *subject, const char *message)
{
    const char *last_line = strrchr(message, '\n');
    const char *ids[] = { "4-1-cart-model", "4-2-3d-view", "4.3", "TASK-AB-007",
                          last_line ? last_line + 1 : "5-1" };
    struct story_names names = { 0 };

    for (size_t i = 0; i < COUNT_OF(ids); i++)
        story_names_add(arena, &names, ids[i], i % 2 ? NULL : "4", &ids[i]);
    for (enum name_source source = NAME_IN_SUBJECT; source <= NAME_IN_FIELD; source++)
        REQUIRE(story_names_find(arena, &names, subject, source).count <= COUNT_OF(ids));
}

void fuzz_one(struct arena *arena, const char *text, size_t length)
{
    const size_t first_length = strcspn(text, "\n");
    const char *first_line = arena_strndup(arena, text, first_length);
    const char *rest = text + first_length + (first_length < length);
    const struct strings markers = markers_find(arena, text);

    for (size_t i = 0; i < markers.count; i++)
        REQUIRE(strstr(markers.items[i], ": ") && !strchr(markers.items[i], '\n'));
    find_limits(arena, first_line, rest);
    find_stories(arena, first_line, text);
    REQUIRE(instruction_text_read(arena, rest).bytes <= (int64_t)length);
}
