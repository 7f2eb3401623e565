#include "cli/config.h"

#include "base/document.h"
#include "base/input.h"
#include "base/member.h"
#include "base/path.h"
#include "base/text.h"

enum key_kind {
    KEY_OPTION,   /* `target` is an enum option_id */
    KEY_PATH,     /* the same, and a path from the config's folder */
    KEY_POSITIVE, /* `target` is the offset of an int64_t in the settings */
    KEY_LIST,     /* `target` is the offset of a struct strings */
    KEY_RESERVED  /* accepted, for an analyzer that this version does not have */
};

struct key {
    const char *path;
    enum key_kind kind;
    size_t target;
};

#define SETTING(member) offsetof(struct settings, member)

static const struct key keys[] = {
    { "project", KEY_OPTION, OPTION_PROJECT },
    { "sources", KEY_LIST, SETTING(sources) },
    { "db", KEY_PATH, OPTION_DB },
    { "out", KEY_PATH, OPTION_OUT },
    { "format", KEY_OPTION, OPTION_FORMAT },
    { "since", KEY_OPTION, OPTION_SINCE },
    { "fail_on", KEY_OPTION, OPTION_FAIL_ON },
    { "strict", KEY_OPTION, OPTION_STRICT },
    { "threads", KEY_OPTION, OPTION_THREADS },
    { "reviews.max_rounds", KEY_POSITIVE, SETTING(workflow.max_review_rounds) },
    { "epics.max_test_attempts", KEY_POSITIVE, SETTING(workflow.max_test_attempts) },
    { "test_selection.modules", KEY_RESERVED },
    { "test_selection.also", KEY_RESERVED },
    { "test_selection.full_on", KEY_RESERVED },
    { "test_selection.max_modules", KEY_RESERVED },
    { "test_selection.flaky", KEY_RESERVED },
    { "test_selection.budget", KEY_RESERVED },
};

struct config {
    struct settings *settings;
    struct arguments *arguments;
    struct arena *arena;
    const char *shown;
    struct document document;
    struct error *err;
};

static bool is_blank(const json_t *value)
{
    return text_equal(json_string_value(value), "");
}

/* A single value counts as a list of one. */
static int read_list(struct config *config, const struct key *key, const json_t *value,
                     struct strings *list)
{
    const size_t count = json_is_array(value) ? json_array_size(value) : 1;

    *list = (struct strings){ 0 };
    for (size_t i = 0; i < count; i++) {
        const json_t *item = json_is_array(value) ? json_array_get(value, i) : value;

        if (!json_is_string(item))
            return error_at(config->err, document_line(&config->document, value),
                            "'%s' must be text or a list of texts", key->path);
        strings_add(config->arena, list, arena_strdup(config->arena, json_string_value(item)));
    }
    return 0;
}

static int read_option(struct config *config, const struct key *key, const json_t *value)
{
    struct arena *arena = config->arena;
    struct option_value *option = &config->arguments->values[key->target];
    struct strings items;

    if (read_list(config, key, value, &items) < 0)
        return -1;
    if (option->text)
        return 0;
    option->text = strings_join(arena, &items, ",");
    if (key->kind == KEY_PATH)
        option->text = path_join(arena, path_folder(arena, config->settings->config_path),
                                 path_expand_home(arena, option->text));
    option->where = arena_printf(arena, "'%s': line %" PRId64 ": '%s'", config->shown,
                                 document_line(&config->document, value), key->path);
    option->is_from_config = true;
    return 0;
}

static int read_value(struct config *config, const struct key *key, const json_t *value)
{
    void *setting = (char *)config->settings + key->target;

    switch (key->kind) {
    case KEY_OPTION:
    case KEY_PATH:
        return read_option(config, key, value);
    case KEY_POSITIVE:
        if (value_integer(value) < 1)
            return error_at(config->err, document_line(&config->document, value),
                            "'%s' must be a whole number, 1 or more", key->path);
        *(int64_t *)setting = value_integer(value);
        return 0;
    case KEY_LIST:
        return read_list(config, key, value, setting);
    default:
        return 0;
    }
}

static int read_section(struct config *config, const char *prefix, json_t *section);

static int read_key(struct config *config, const char *path, json_t *value)
{
    struct arena *arena = config->arena;
    const char *as_prefix = arena_printf(arena, "%s.", path);
    struct strings known = { 0 };

    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        if (strcmp(keys[i].path, path) == 0)
            return is_blank(value) ? 0 : read_value(config, &keys[i], value);
        if (text_starts_with(keys[i].path, as_prefix))
            return read_section(config, as_prefix, value);
        strings_add(arena, &known, keys[i].path);
        strings_add(arena, &known, arena_strndup(arena, keys[i].path, strcspn(keys[i].path, ".")));
    }
    return error_at(config->err, document_line(&config->document, value), "unknown key '%s'%s",
                    path, text_suggest(arena, path, &known));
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
