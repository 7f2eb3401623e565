#include "ingest/formats/transcript/step_limit.h"

#include "base/path.h"

/* False if the file does not have the key. One larger than the head is no settings file. */
static bool read_setting(const char *path, const char *key, int64_t *value)
{
    struct input *input = NULL;
    struct document document = { 0 };
    struct error ignored = { 0 };
    size_t length = 0;

    if (input_open_regular(&input, path, &ignored) < 0)
        return false;
    const char *text = input_head(input, &length);
    const bool has_key =
        document_from_json(&document, text, length, &ignored) == 0 && member(document.root, key);

    if (has_key)
        *value = member_integer(document.root, key);
    document_free(&document);
    input_close(input);
    return has_key;
}

static bool read_first(struct arena *arena, const char *folder, const char *const *names,
                       const char *key, int64_t *value)
{
    if (!folder || *folder != '/')
        return false;
    for (size_t i = 0; i < MOST_SETTINGS_FILES && names[i]; i++) {
        if (read_setting(path_join(arena, folder, names[i]), key, value))
            return true;
    }
    return false;
}

/* Our own home folder says nothing of a transcript that was written elsewhere. */
static const char *folder_around(struct arena *arena, const char *path, const char *part)
{
    const char *at = path && part ? strstr(path, part) : NULL;

    return at ? arena_strndup(arena, path, (size_t)(at - path) + strlen(part)) : NULL;
}

int64_t step_limit_read(struct transcript *transcript, const struct settings_files *files,
                        const char *key)
{
    struct arena *arena = &transcript->scratch;
    const char *own = folder_around(arena, transcript->import->source->path, files->own_folder);
    int64_t limit = UNKNOWN;

    if (!read_first(arena, transcript->cwd, files->in_project, key, &limit))
        read_first(arena, own, files->in_own_folder, key, &limit);
    return limit > 0 ? limit : UNKNOWN;
}

void step_limit_apply(struct agent_run *run, int64_t limit)
{
    if (!is_known(limit) || run->requests > limit)
        return;
    run->limit = limit;
    /* The requests of several prompts add up to the limit only by chance. */
    if (run->requests < limit || run->prompts > 1)
        return;
    if (!run->outcome || text_equal(run->outcome, "success")) {
        run->outcome = "max_turns";
        run->is_hit_inferred = true;
    }
}
