#include "cli/config_keys.h"

#include <math.h>

#include "base/member.h"
#include "base/path.h"
#include "base/text.h"
#include "base/timestamp.h"

#define SETTING(member) offsetof(struct settings, member)

static void *setting_of(const struct config *config, const struct config_key *key)
{
    return (char *)config->settings + key->target;
}

static int reject(const struct config *config, const char *name, const json_t *value,
                  const char *expected)
{
    return error_at(config->err, document_line(&config->document, value), "'%s' must be %s", name,
                    expected);
}

/* A single value counts as a list of one. */
static int take_texts(struct config *config, const struct config_key *key, const json_t *value,
                      struct strings *texts)
{
    const size_t count = json_is_array(value) ? json_array_size(value) : 1;

    *texts = (struct strings){ 0 };
    for (size_t i = 0; i < count; i++) {
        const json_t *item = json_is_array(value) ? json_array_get(value, i) : value;

        if (!json_is_string(item))
            return reject(config, key->path, value, "text or a list of texts");
        strings_add(config->arena, texts, arena_strdup(config->arena, json_string_value(item)));
    }
    return 0;
}

static int read_list(struct config *config, const struct config_key *key, json_t *value)
{
    return take_texts(config, key, value, setting_of(config, key));
}

static int read_text(struct config *config, const struct config_key *key, json_t *value)
{
    if (!json_is_string(value))
        return reject(config, key->path, value, "text");
    *(const char **)setting_of(config, key) = arena_strdup(config->arena, json_string_value(value));
    return 0;
}

static int read_positive(struct config *config, const struct config_key *key, json_t *value)
{
    if (value_integer(value) < 1)
        return reject(config, key->path, value, "a whole number, 1 or more");
    *(int64_t *)setting_of(config, key) = value_integer(value);
    return 0;
}

static int read_percent(struct config *config, const struct config_key *key, json_t *value)
{
    if (value_integer(value) < 1 || value_integer(value) > 100)
        return reject(config, key->path, value, "a percentage from 1 to 100, without the sign");
    return read_positive(config, key, value);
}

static int read_flag(struct config *config, const struct config_key *key, json_t *value)
{
    if (!is_known(value_flag(value)))
        return reject(config, key->path, value, "true or false");
    *(int64_t *)setting_of(config, key) = value_flag(value);
    return 0;
}

static int read_costs(struct config *config, const struct config_key *key, json_t *value)
{
    struct named_costs *costs = setting_of(config, key);
    const char *name = NULL;
    json_t *tokens = NULL;

    if (!json_is_object(value))
        return reject(config, key->path, value, "operations with their tokens");
    json_object_foreach(value, name, tokens) {
        if (value_integer(tokens) < 0 || value_integer(tokens) > INT32_MAX)
            return reject(config, name, tokens, "a number of tokens");
        *ARRAY_PUSH(config->arena, costs) =
            (struct named_cost){ arena_strdup(config->arena, name), value_integer(tokens) };
    }
    return 0;
}

static int read_option(struct config *config, const struct config_key *key, json_t *value)
{
    struct option_value *option = &config->arguments->values[key->target];
    struct strings texts;

    if (take_texts(config, key, value, &texts) < 0)
        return -1;
    if (option->text)
        return 0;
    option->text = strings_join(config->arena, &texts, ",");
    option->where = arena_printf(config->arena, "'%s': line %" PRId64 ": '%s'", config->shown,
                                 document_line(&config->document, value), key->path);
    option->is_from_config = true;
    return 0;
}

static int read_path_option(struct config *config, const struct config_key *key, json_t *value)
{
    struct arena *arena = config->arena;
    struct option_value *option = &config->arguments->values[key->target];

    if (read_option(config, key, value) < 0)
        return -1;
    if (option->is_from_config)
        option->text = path_join(arena, path_folder(arena, config->settings->config_path),
                                 path_expand_home(arena, option->text));
    return 0;
}

static int read_command_patterns(struct config *config, const struct config_key *key, json_t *value)
{
    struct strings sources;

    if (take_texts(config, key, value, &sources) < 0)
        return -1;
    for (size_t i = 0; i < sources.count; i++) {
        regex_t *compiled = arena_alloc(config->arena, sizeof *compiled);

        if (regcomp(compiled, sources.items[i], REG_EXTENDED | REG_NOSUB) != 0)
            return reject(config, sources.items[i], value, "a POSIX extended regular expression");
        *ARRAY_PUSH(config->arena, &config->settings->import.command_patterns) =
            (struct command_pattern){ strchr(key->path, '.') + 1, sources.items[i], compiled };
    }
    return 0;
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

static int read_limit_bindings(struct config *config, const struct config_key *key, json_t *value)
{
    static const char expected[] =
        "a list, as in [{role: reviewer, file: agent.yml, key: max_turns}]";
    const char *names[] = { "role", "path", "file", "key" };
    struct arena *arena = config->arena;

    if (!json_is_array(value))
        return reject(config, key->path, value, expected);
    for (size_t i = 0; i < json_array_size(value); i++) {
        json_t *item = json_array_get(value, i);

        if (check_members(config, item, &(struct strings){ names, COUNT_OF(names) }) < 0)
            return -1;
        if (!member_text(item, "file") && !member_text(item, "key"))
            return reject(config, key->path, item, expected);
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
        return reject(config, key->path, item,
                      "a list of findings, each with an 'id' or a 'rule', a 'reason' and 'until'");
    if (!is_known(last_day_ms))
        return reject(config, "until", member(item, "until") ? member(item, "until") : item,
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

static int read_acceptances(struct config *config, const struct config_key *key, json_t *value)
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
        return reject(config, source, where, "a POSIX extended regular expression");
    *ARRAY_PUSH(arena, (struct path_rules *)setting_of(config, key)) = rule;
    return 0;
}

static int read_path_rules(struct config *config, const struct config_key *key, json_t *value,
                           const char *pattern_name, const char *result_name)
{
    const char *names[] = { pattern_name, result_name };
    const char *expected = arena_printf(config->arena, "a list, as in [{%s: ..., %s: ...}]",
                                        pattern_name, result_name);

    if (!json_is_array(value))
        return reject(config, key->path, value, expected);
    for (size_t i = 0; i < json_array_size(value); i++) {
        json_t *item = json_array_get(value, i);
        const char *source = member_text(item, pattern_name);
        const char *result = member_text(item, result_name);

        if (check_members(config, item, &(struct strings){ names, COUNT_OF(names) }) < 0)
            return -1;
        if (!source || !result)
            return reject(config, key->path, item, expected);
        if (add_path_rule(config, key, item, source, result) < 0)
            return -1;
    }
    return 0;
}

static int read_modules(struct config *config, const struct config_key *key, json_t *value)
{
    return read_path_rules(config, key, value, "match", "module");
}

static int read_also(struct config *config, const struct config_key *key, json_t *value)
{
    return read_path_rules(config, key, value, "when", "run");
}

static int read_full_on(struct config *config, const struct config_key *key, json_t *value)
{
    struct strings sources;
    int result = take_texts(config, key, value, &sources);

    for (size_t i = 0; result == 0 && i < sources.count; i++)
        result = add_path_rule(config, key, value, sources.items[i], NULL);
    return result;
}

static int read_share(struct config *config, const struct config_key *key, json_t *value)
{
    const double share = value_real(value);

    if (isnan(share) || share <= 0 || share > 1)
        return reject(config, key->path, value, "a share above 0 and up to 1, such as 0.25");
    *(double *)setting_of(config, key) = share;
    return 0;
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
            return reject(config, names[i], value, "US dollars per million tokens");
    }
    return 0;
}

static int read_prices(struct config *config, const struct config_key *key, json_t *value)
{
    const char *model = NULL;
    json_t *given = NULL;

    if (!json_is_object(value))
        return reject(config, key->path, value, "models with their prices");
    json_object_foreach(value, model, given) {
        struct price *price = ARRAY_PUSH(config->arena, &config->settings->prices);

        price->model = arena_strdup(config->arena, model);
        if (!json_is_object(given))
            return reject(config, model, given, "prices, as in {input: 3, output: 15}");
        if (read_price(config, given, price) < 0)
            return -1;
    }
    return 0;
}

const struct config_key config_keys[] = {
    { "project", read_option, OPTION_PROJECT },
    { "sources", read_list, SETTING(sources) },
    { "db", read_path_option, OPTION_DB },
    { "out", read_path_option, OPTION_OUT },
    { "format", read_option, OPTION_FORMAT },
    { "since", read_option, OPTION_SINCE },
    { "fail_on", read_option, OPTION_FAIL_ON },
    { "new_only", read_option, OPTION_NEW_ONLY },
    { "accepted", read_acceptances },
    { "nightly.keep_days", read_option, OPTION_KEEP_DAYS },
    { "strict", read_option, OPTION_STRICT },
    { "threads", read_option, OPTION_THREADS },
    { "reviews.max_rounds", read_positive, SETTING(workflow.max_review_rounds) },
    { "reviews.reviewers", read_positive, SETTING(workflow.reviewers) },
    { "reviews.max_reworks", read_positive, SETTING(workflow.max_reworks) },
    { "reviews.max_tasks_per_context", read_positive, SETTING(workflow.max_tasks_per_context) },
    { "epics.max_test_attempts", read_positive, SETTING(workflow.max_test_attempts) },
    { "targets.test_seconds", read_positive, SETTING(targets.test_seconds) },
    { "targets.test_tokens", read_positive, SETTING(targets.test_tokens) },
    { "targets.context_saved", read_percent, SETTING(targets.context_saved) },
    { "debug_loops.failures", read_positive, SETTING(loops.failures) },
    { "debug_loops.window_minutes", read_positive, SETTING(loops.window_minutes) },
    { "debug_loops.rescue_minutes", read_positive, SETTING(loops.rescue_minutes) },
    { "planning.advise_split_hours", read_positive, SETTING(planning.advise_split_hours) },
    { "planning.split_hours", read_positive, SETTING(planning.split_hours) },
    { "planning.split_components", read_positive, SETTING(planning.split_components) },
    { "planning.deep_review_hours", read_positive, SETTING(planning.deep_review_hours) },
    { "planning.deep_review_components", read_positive, SETTING(planning.deep_review_components) },
    { "turn_limits.keys", read_list, SETTING(limits.keys) },
    { "turn_limits.all_refs", read_option, OPTION_ALL_REFS },
    { "turn_limits.settings", read_limit_bindings },
    { "delegation.warn", read_positive, SETTING(delegation.warn) },
    { "delegation.critical", read_positive, SETTING(delegation.critical) },
    { "delegation.context_warn", read_percent, SETTING(delegation.context_warn) },
    { "delegation.context_critical", read_percent, SETTING(delegation.context_critical) },
    { "delegation.window", read_option, OPTION_WINDOW },
    { "delegation.thresholds_only", read_flag, SETTING(delegation.thresholds_only) },
    { "delegation.costs", read_costs, SETTING(delegation.costs) },
    { "delegation.cheap_model", read_text, SETTING(delegation.cheap_model) },
    { "context.max_main_lines", read_positive, SETTING(context.max_main_lines) },
    { "context.max_workflow_lines", read_positive, SETTING(context.max_workflow_lines) },
    { "context.max_startup_tokens", read_positive, SETTING(context.max_startup_tokens) },
    { "context.flood_tokens", read_positive, SETTING(context.flood_tokens) },
    { "context.verdict_tokens", read_positive, SETTING(context.verdict_tokens) },
    { "context.folders", read_list, SETTING(context.folders) },
    { "operations.read", read_command_patterns },
    { "operations.search", read_command_patterns },
    { "operations.diff", read_command_patterns },
    { "operations.test", read_command_patterns },
    { "operations.pr_comments", read_command_patterns },
    { "operations.web", read_command_patterns },
    { "operations.edit", read_command_patterns },
    { "prices.date", read_text, SETTING(prices_date) },
    { "prices.models", read_prices },
    { "test_selection.modules", read_modules, SETTING(selection.modules) },
    { "test_selection.also", read_also, SETTING(selection.also) },
    { "test_selection.full_on", read_full_on, SETTING(selection.full_on) },
    { "test_selection.max_modules", read_positive, SETTING(selection.max_modules) },
    { "test_selection.flaky", read_list, SETTING(selection.flaky) },
    { "test_selection.budget", read_share, SETTING(selection.budget) },
};

const size_t config_key_count = COUNT_OF(config_keys);
