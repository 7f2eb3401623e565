/* The values of debrief.yml that have parts: patterns, rules, prices and the like. */
#include <math.h>

#include "base/member.h"
#include "base/text.h"
#include "cli/config_values.h"
#include "schema/fact_types.h"

int config_read_costs(struct config *config, const struct config_key *key, json_t *value)
{
    struct named_costs *costs = config_setting(config, key);
    const char *name = NULL;
    json_t *tokens = NULL;

    if (!json_is_object(value))
        return config_reject(config, key->path, value, "operations with their tokens");
    json_object_foreach(value, name, tokens) {
        if (value_integer(tokens) < 0 || value_integer(tokens) > INT32_MAX)
            return config_reject(config, name, tokens, "a number of tokens");
        *ARRAY_PUSH(config->arena, costs) =
            (struct named_cost){ arena_strdup(config->arena, name), value_integer(tokens) };
    }
    return 0;
}

static int read_patterns(struct config *config, const struct config_key *key, const json_t *value,
                         const char *kind, struct command_patterns *patterns)
{
    struct strings sources;

    if (config_take_texts(config, key, value, &sources) < 0)
        return -1;
    for (size_t i = 0; i < sources.count; i++) {
        regex_t *compiled = arena_alloc(config->arena, sizeof *compiled);

        if (regcomp(compiled, sources.items[i], REG_EXTENDED | REG_NOSUB) != 0)
            return config_reject(config, sources.items[i], value,
                                 "a POSIX extended regular expression");
        *ARRAY_PUSH(config->arena, patterns) =
            (struct command_pattern){ kind, sources.items[i], compiled };
    }
    return 0;
}

int config_read_command_patterns(struct config *config, const struct config_key *key, json_t *value)
{
    return read_patterns(config, key, value, strchr(key->path, '.') + 1,
                         &config->settings->import.command_patterns);
}

/* For a small object within a key's value. */
static int check_members(struct config *config, json_t *object, const struct strings *known)
{
    const char *name = NULL;
    json_t *value = NULL;

    json_object_foreach(object, name, value) {
        if (!strings_contain(known, name))
            return error_at(config->err, document_line(&config->document, value),
                            "unknown key '%s'%s", name, text_suggest(config->arena, name, known));
    }
    return 0;
}

int config_read_cause_patterns(struct config *config, const struct config_key *key, json_t *value)
{
    struct strings causes = { 0 };
    const char *cause = NULL;
    json_t *sources = NULL;

    if (!json_is_object(value))
        return config_reject(config, key->path, value, "causes with their patterns");
    for (size_t i = 0; failure_causes[i]; i++)
        strings_add(config->arena, &causes, failure_causes[i]);
    if (check_members(config, value, &causes) < 0)
        return -1;
    json_object_foreach(value, cause, sources) {
        if (read_patterns(config, key, sources, arena_strdup(config->arena, cause),
                          &config->settings->import.cause_patterns) < 0)
            return -1;
    }
    return 0;
}

int config_read_limit_bindings(struct config *config, const struct config_key *key, json_t *value)
{
    static const char expected[] =
        "a list, as in [{role: reviewer, file: agent.yml, key: max_turns}]";
    const char *names[] = { "role", "path", "file", "key" };
    struct arena *arena = config->arena;

    if (!json_is_array(value))
        return config_reject(config, key->path, value, expected);
    for (size_t i = 0; i < json_array_size(value); i++) {
        json_t *item = json_array_get(value, i);

        if (check_members(config, item, &(struct strings){ names, COUNT_OF(names) }) < 0)
            return -1;
        if (!member_text(item, "file") && !member_text(item, "key"))
            return config_reject(config, key->path, item, expected);
        *ARRAY_PUSH(arena, &config->settings->limits.bindings) = (struct limit_binding){
            .role = arena_strdup(arena, member_text(item, "role")),
            .path = arena_strdup(arena, member_text(item, "path")),
            .file = arena_strdup(arena, member_text(item, "file")),
            .key = arena_strdup(arena, member_text(item, "key")),
        };
    }
    return 0;
}

static int read_acceptance(struct config *config, const struct config_key *key, json_t *item)
{
    const char *names[] = { "id", "rule", "subject", "reason", "until" };
    struct arena *arena = config->arena;
    const int64_t last_day_ms = member_time(item, "until", ZONE_LOCAL);

    if (check_members(config, item, &(struct strings){ names, COUNT_OF(names) }) < 0)
        return -1;
    if ((!member_text(item, "id") && !member_text(item, "rule")) || !member_text(item, "reason"))
        return config_reject(
            config, key->path, item,
            "a list of findings, each with an 'id' or a 'rule', a 'reason' and 'until'");
    if (!is_known(last_day_ms))
        return config_reject(config, "until", member(item, "until") ? member(item, "until") : item,
                             "given as a date, such as 2026-06-30");
    *ARRAY_PUSH(arena, &config->settings->acceptances) = (struct acceptance){
        .id = arena_strdup(arena, member_text(item, "id")),
        .rule = arena_strdup(arena, member_text(item, "rule")),
        .subject = arena_strdup(arena, member_text(item, "subject")),
        .reason = arena_strdup(arena, member_text(item, "reason")),
        .until_ms = timestamp_next_midnight(last_day_ms),
    };
    return 0;
}

int config_read_acceptances(struct config *config, const struct config_key *key, json_t *value)
{
    int result = json_is_array(value) ? 0 : read_acceptance(config, key, value);

    for (size_t i = 0; result == 0 && i < json_array_size(value); i++)
        result = read_acceptance(config, key, json_array_get(value, i));
    return result;
}

static int add_path_rule(struct config *config, const struct config_key *key, const json_t *where,
                         const char *source, const char *result)
{
    struct arena *arena = config->arena;
    const struct path_rule rule = { arena_strdup(arena, source),
                                    arena_alloc(arena, sizeof(regex_t)),
                                    arena_strdup(arena, result) };

    if (regcomp(rule.compiled, source, REG_EXTENDED) != 0)
        return config_reject(config, source, where, "a POSIX extended regular expression");
    *ARRAY_PUSH(arena, (struct path_rules *)config_setting(config, key)) = rule;
    return 0;
}

static int read_path_rules(struct config *config, const struct config_key *key, json_t *value,
                           const char *pattern_name, const char *result_name)
{
    const char *names[] = { pattern_name, result_name };
    const char *expected = arena_printf(config->arena, "a list, as in [{%s: ..., %s: ...}]",
                                        pattern_name, result_name);

    if (!json_is_array(value))
        return config_reject(config, key->path, value, expected);
    for (size_t i = 0; i < json_array_size(value); i++) {
        json_t *item = json_array_get(value, i);
        const char *source = member_text(item, pattern_name);
        const char *result = member_text(item, result_name);

        if (check_members(config, item, &(struct strings){ names, COUNT_OF(names) }) < 0)
            return -1;
        if (!source || !result)
            return config_reject(config, key->path, item, expected);
        if (add_path_rule(config, key, item, source, result) < 0)
            return -1;
    }
    return 0;
}

int config_read_modules(struct config *config, const struct config_key *key, json_t *value)
{
    return read_path_rules(config, key, value, "match", "module");
}

int config_read_also(struct config *config, const struct config_key *key, json_t *value)
{
    return read_path_rules(config, key, value, "when", "run");
}

int config_read_full_on(struct config *config, const struct config_key *key, json_t *value)
{
    struct strings sources;
    int result = config_take_texts(config, key, value, &sources);

    for (size_t i = 0; result == 0 && i < sources.count; i++)
        result = add_path_rule(config, key, value, sources.items[i], NULL);
    return result;
}

static int read_price(struct config *config, json_t *given, struct price *price)
{
    const char *names[] = { "input", "cache_write_5m", "cache_write_1h", "cache_read", "output" };
    double *const amounts[] = { &price->input, &price->cache_write_5m, &price->cache_write_1h,
                                &price->cache_read, &price->output };

    if (check_members(config, given, &(struct strings){ names, COUNT_OF(names) }) < 0)
        return -1;
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const json_t *value = member(given, names[i]);

        *amounts[i] = value_real(value);
        if (value && (isnan(*amounts[i]) || *amounts[i] < 0))
            return config_reject(config, names[i], value, "US dollars per million tokens");
    }
    return 0;
}

int config_read_prices(struct config *config, const struct config_key *key, json_t *value)
{
    const char *model = NULL;
    json_t *given = NULL;

    if (!json_is_object(value))
        return config_reject(config, key->path, value, "models with their prices");
    json_object_foreach(value, model, given) {
        struct price *price = ARRAY_PUSH(config->arena, &config->settings->prices);

        price->model = arena_strdup(config->arena, model);
        if (!json_is_object(given))
            return config_reject(config, model, given, "prices, as in {input: 3, output: 15}");
        if (read_price(config, given, price) < 0)
            return -1;
    }
    return 0;
}
