#include "cli/config_values.h"

#include <math.h>

#include "base/member.h"
#include "base/path.h"

void *config_setting(const struct config *config, const struct config_key *key)
{
    return (char *)config->settings + key->target;
}

int config_reject(const struct config *config, const char *name, const json_t *value,
                  const char *expected)
{
    return error_at(config->err, document_line(&config->document, value), "'%s' must be %s", name,
                    expected);
}

int config_take_texts(struct config *config, const struct config_key *key, const json_t *value,
                      struct strings *texts)
{
    const size_t count = json_is_array(value) ? json_array_size(value) : 1;

    *texts = (struct strings){ 0 };
    for (size_t i = 0; i < count; i++) {
        const json_t *item = json_is_array(value) ? json_array_get(value, i) : value;

        if (!json_is_string(item))
            return config_reject(config, key->path, value, "text or a list of texts");
        strings_add(config->arena, texts, arena_strdup(config->arena, json_string_value(item)));
    }
    return 0;
}

int config_read_list(struct config *config, const struct config_key *key, json_t *value)
{
    return config_take_texts(config, key, value, config_setting(config, key));
}

int config_read_paths(struct config *config, const struct config_key *key, json_t *value)
{
    const int result = config_read_list(config, key, value);
    struct strings *paths = config_setting(config, key);

    for (size_t i = 0; i < paths->count; i++)
        paths->items[i] = path_with_slashes(config->arena, paths->items[i]);
    return result;
}

int config_read_text(struct config *config, const struct config_key *key, json_t *value)
{
    if (!json_is_string(value))
        return config_reject(config, key->path, value, "text");
    *(const char **)config_setting(config, key) =
        arena_strdup(config->arena, json_string_value(value));
    return 0;
}

int config_read_positive(struct config *config, const struct config_key *key, json_t *value)
{
    if (value_integer(value) < 1)
        return config_reject(config, key->path, value, "a whole number, 1 or more");
    *(int64_t *)config_setting(config, key) = value_integer(value);
    return 0;
}

int config_read_percent(struct config *config, const struct config_key *key, json_t *value)
{
    if (value_integer(value) < 1 || value_integer(value) > 100)
        return config_reject(config, key->path, value,
                             "a percentage from 1 to 100, without the sign");
    return config_read_positive(config, key, value);
}

int config_read_flag(struct config *config, const struct config_key *key, json_t *value)
{
    if (!is_known(value_flag(value)))
        return config_reject(config, key->path, value, "true or false");
    *(int64_t *)config_setting(config, key) = value_flag(value);
    return 0;
}

int config_read_share(struct config *config, const struct config_key *key, json_t *value)
{
    const double share = value_real(value);

    if (isnan(share) || share <= 0 || share > 1)
        return config_reject(config, key->path, value, "a share above 0 and up to 1, such as 0.25");
    *(double *)config_setting(config, key) = share;
    return 0;
}

int config_read_option(struct config *config, const struct config_key *key, json_t *value)
{
    struct option_value *option = &config->arguments->values[key->target];
    struct strings texts;

    if (config_take_texts(config, key, value, &texts) < 0)
        return -1;
    if (option->text)
        return 0;
    option->text = strings_join(config->arena, &texts, ",");
    option->where = arena_printf(config->arena, "'%s': line %" PRId64 ": '%s'", config->shown,
                                 document_line(&config->document, value), key->path);
    option->is_from_config = true;
    return 0;
}

int config_read_path_option(struct config *config, const struct config_key *key, json_t *value)
{
    struct arena *arena = config->arena;
    struct option_value *option = &config->arguments->values[key->target];

    if (config_read_option(config, key, value) < 0)
        return -1;
    if (option->is_from_config)
        option->text = path_join(arena, path_folder(arena, config->settings->config_path),
                                 path_expand_home(arena, path_with_slashes(arena, option->text)));
    return 0;
}
