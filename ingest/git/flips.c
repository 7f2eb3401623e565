#include "ingest/git/flips.h"

#include "base/text.h"
#include "ingest/story_keys.h"

/* The constant for a plain word that the importer stores as it is; NULL for any other. */
static const char *usual_status(const char *word, size_t length)
{
    static const char *const words[] = { "backlog",     "drafted", "contexted", "ready-for-dev",
                                         "in-progress", "review",  "done" };

    for (size_t i = 0; i < COUNT_OF(words); i++) {
        if (strlen(words[i]) == length && strncmp(words[i], word, length) == 0)
            return words[i];
    }
    return NULL;
}

static struct fact *fact_of(const struct version *version, const char *key, struct arena *arena)
{
    const struct epic_key epic = sprint_epic_key(arena, key);

    return epic.id ? map_get(&version->epics, epic.id) : map_get(&version->tasks, key);
}

/* Each line is read up to its end. The fact is NULL unless they are "key: old" and "key: new". */
static struct flip compare_lines(const struct version *earlier, const char *old, const char *new,
                                 struct arena *arena)
{
    const size_t colon = strcspn(old, ":\n");
    const size_t start = colon + strlen(": ");

    if (!text_starts_with(old + colon, ": ") || strncmp(old, new, start) != 0)
        return (struct flip){ 0 };
    const char *old_status = usual_status(old + start, strcspn(old + start, "\r\n"));
    const char *new_status = usual_status(new + start, strcspn(new + start, "\r\n"));
    const char *key = text_skip_space(arena_strndup(arena, old, colon));
    struct fact *fact = old_status && new_status ? fact_of(earlier, key, arena) : NULL;

    if (!fact || !text_equal(fact_text(fact, "status"), old_status))
        return (struct flip){ 0 };
    return (struct flip){ fact, new_status };
}

bool flips_find(const struct version *earlier, const char *earlier_text, const char *later_text,
                struct arena *arena, struct flips *flips)
{
    for (int64_t line = 1;; line++) {
        const char *earlier_end = strchr(earlier_text, '\n');
        const char *later_end = strchr(later_text, '\n');

        if (!earlier_end || !later_end)
            return strcmp(earlier_text, later_text) == 0;
        if (earlier_end - earlier_text != later_end - later_text ||
            memcmp(earlier_text, later_text, (size_t)(later_end - later_text)) != 0) {
            const struct flip flip = compare_lines(earlier, earlier_text, later_text, arena);

            if (!flip.fact || fact_integer(flip.fact, "source_line") != line)
                return false;
            *ARRAY_PUSH(arena, flips) = flip;
        }
        earlier_text = earlier_end + 1;
        later_text = later_end + 1;
    }
}
