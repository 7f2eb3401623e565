#include "cli/config.h"

#include "base/input.h"
#include "base/text.h"
#include "cli/config_keys.h"

static bool is_blank(const json_t *value)
{
    return text_equal(json_string_value(value), "");
}

static const char *last_name(const char *path)
{
    const char *dot = strrchr(path, '.');

    return dot ? dot + 1 : path;
}

/* A key that is spelt right but indented wrongly is far from its full path. */
static const char *suggest_key(struct arena *arena, const char *path, const struct strings *known)
{
    const char *nearest = text_suggest(arena, path, known);

    for (size_t i = 0; !*nearest && i < known->count; i++) {
        if (text_same_word(last_name(path), last_name(known->items[i])))
            nearest = text_suggest(arena, known->items[i], known);
    }
    return nearest;
}

static int read_section(struct config *config, const char *prefix, json_t *section);

static int read_key(struct config *config, const char *path, json_t *value)
{
    struct arena *arena = config->arena;
    const char *as_prefix = arena_printf(arena, "%s.", path);
    struct strings known = { 0 };

    for (size_t i = 0; i < config_key_count; i++) {
        const struct config_key *key = &config_keys[i];

        if (strcmp(key->path, path) == 0)
            return is_blank(value) ? 0 : key->read(config, key, value);
        if (text_starts_with(key->path, as_prefix))
            return read_section(config, as_prefix, value);
        strings_add(arena, &known, key->path);
        strings_add(arena, &known, arena_strndup(arena, key->path, strcspn(key->path, ".")));
    }
    return error_at(config->err, document_line(&config->document, value), "unknown key '%s'%s",
                    path, suggest_key(arena, path, &known));
}

static int read_section(struct config *config, const char *prefix, json_t *section)
{
    const char *name = NULL;
    json_t *value = NULL;

    if (!json_is_object(section) && !is_blank(section))
        return error_at(config->err, document_line(&config->document, section),
                        "expected keys with values, as in 'key: value'");
    json_object_foreach(section, name, value) {
        if (read_key(config, arena_printf(config->arena, "%s%s", prefix, name), value) < 0)
            return -1;
    }
    return 0;
}

int config_read(struct settings *settings, struct arguments *arguments, struct arena *arena,
                const char *shown, struct error *err)
{
    struct config config = { settings, arguments, arena, shown, .err = err };
    struct input *input = NULL;
    const char *text = NULL;
    size_t length = 0;
    const bool is_read = input_open(&input, settings->config_path, err) == 0 &&
                         input_rest(input, &text, &length, err) == 0 &&
                         document_from_yaml(&config.document, text, length, err) == 0 &&
                         read_section(&config, "", config.document.root) == 0;

    document_free(&config.document);
    input_close(input);
    if (is_read)
        return 0;
    err->is_usage = true;
    return error_wrap(err, "bad config '%s'", shown);
}

static void release_rules(const struct path_rules *rules)
{
    for (size_t i = 0; i < rules->count; i++)
        regfree(rules->items[i].compiled);
}

static void release_patterns(const struct command_patterns *patterns)
{
    for (size_t i = 0; i < patterns->count; i++)
        regfree(patterns->items[i].compiled);
}

void config_release(struct settings *settings)
{
    release_rules(&settings->selection.modules);
    release_rules(&settings->selection.also);
    release_rules(&settings->selection.full_on);
    release_patterns(&settings->import.command_patterns);
    release_patterns(&settings->import.cause_patterns);
}
