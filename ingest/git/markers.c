#include "ingest/git/markers.h"

#include "base/map.h"
#include "base/text.h"
#include "ingest/import.h"

/* A squash merge indents the messages that it joins, or makes a list of them. */
#define LINE_OPENERS " \t*-"

/* Named one by one: a subject such as "code-review: fix typos" is no marker. */
static bool is_marker_key(const char *key)
{
    static const char *const keys[] = { "zen-mcp-review",  "zen_review_override", "gemini-review",
                                        "codex-review",    "claude-review",       "review-hash",
                                        "continuation-id", "pr-number",           NULL };

    return text_is_one_of(key, keys) || text_ends_with(key, "-continuation-id");
}

/* NULL if the line is no marker. */
static const char *read_marker(struct arena *arena, const char *line)
{
    const char *start = line + strspn(line, LINE_OPENERS);
    const size_t length = strcspn(start, ": \t\n");

    if (start[length] != ':')
        return NULL;
    const char *key = text_lower(arena, arena_strndup(arena, start, length));
    const char *rest = start + length + 1;

    if (!is_marker_key(key))
        return NULL;
    const char *value = import_title_in(arena, arena_strndup(arena, rest, strcspn(rest, "\n")));

    /* An override without a reason is still an override. */
    if (!value && !text_ends_with(key, "override"))
        return NULL;
    return arena_printf(arena, "%s: %s", key, text_or(value, ""));
}

struct strings markers_find(struct arena *arena, const char *message)
{
    const struct strings lines = text_split(arena, text_or(message, ""), '\n');
    struct strings markers = { 0 };
    struct map seen = { 0 };
    bool tells_of_review = false;

    for (size_t i = 0; i < lines.count; i++) {
        const char *marker = read_marker(arena, lines.items[i]);

        if (!marker || !map_add(arena, &seen, marker))
            continue;
        strings_add(arena, &markers, marker);
        tells_of_review = tells_of_review || !text_starts_with(marker, "pr-number:");
    }
    return tells_of_review ? markers : (struct strings){ 0 };
}

struct strings markers_find_checkpoints(struct arena *arena, const char *message)
{
    static const char trailer[] = "Entire-Checkpoint:";
    const struct strings lines = text_split(arena, text_or(message, ""), '\n');
    struct strings ids = { 0 };

    for (size_t i = 0; i < lines.count; i++) {
        const char *start = lines.items[i] + strspn(lines.items[i], LINE_OPENERS);
        const char *id =
            text_starts_with(start, trailer) ? text_trim(arena, start + strlen(trailer)) : "";

        if (*id && !strpbrk(id, " \t"))
            strings_add(arena, &ids, id);
    }
    return ids;
}
