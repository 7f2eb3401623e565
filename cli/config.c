/* Reading debrief.yml. To add a key, give it a row in `keys`. */
#include <math.h>

#include "base/document.h"
#include "base/input.h"
#include "base/member.h"
#include "cli/cli.h"
#include "schema/fact_types.h"

/* It keeps its first failure, so a reader may go on after one. */
struct config {
    struct invocation *invocation;
    struct settings *settings;
    struct arena *arena;
    struct error *err;
    bool has_failed;
    struct document document;
    const struct key *key; /* the one being read */
};

struct key {
    const char *path;
    void (*read)(struct config *config, json_t *value);
    size_t target; /* an enum option_id, or the offset of a member of the settings */
};

static void fail(struct config *config, const json_t *where, const char *message)
{
    if (!config->has_failed)
        error_at(config->err, document_line(&config->document, where), "%s", message);
    config->has_failed = true;
}

static void reject(struct config *config, const char *name, const json_t *value,
                   const char *expected)
{
    fail(config, value, arena_printf(config->arena, "'%s' must be %s", name, expected));
}

static void require(struct config *config, bool holds, const json_t *value, const char *expected)
{
    if (!holds)
        reject(config, config->key->path, value, expected);
}

static void *setting(const struct config *config)
{
    return (char *)config->settings + config->key->target;
}

/* A single value counts as a list of one. */
static json_t *item_of(json_t *value, size_t index)
{
    if (json_is_array(value))
        return json_array_get(value, index);
    return index == 0 ? value : NULL;
}

static struct strings texts_of(struct config *config, json_t *value)
{
    struct strings texts = { 0 };

    for (size_t i = 0; item_of(value, i); i++) {
        const char *text = json_string_value(item_of(value, i));

        require(config, text, value, "text or a list of texts");
        strings_add(config->arena, &texts, arena_strdup(config->arena, text_or(text, "")));
    }
    return texts;
}

static const char *text_of(const struct config *config, const json_t *object, const char *name)
{
    return arena_strdup(config->arena, member_text(object, name));
}

static void check_members(struct config *config, json_t *object, const char *const *names)
{
    struct strings known = { 0 };
    const char *name = NULL;
    json_t *value = NULL;

    for (; *names; names++)
        strings_add(config->arena, &known, *names);
    json_object_foreach(object, name, value) {
        if (!strings_contain(&known, name))
            fail(config, value,
                 arena_printf(config->arena, "unknown key '%s'%s", name,
                              text_suggest(config->arena, name, &known)));
    }
}

static regex_t *compile(struct config *config, const char *source, int flags, const json_t *where)
{
    regex_t *compiled = arena_alloc(config->arena, sizeof *compiled);

    if (regcomp(compiled, source, REG_EXTENDED | flags) == 0)
        *ARRAY_PUSH(config->arena, &config->invocation->patterns) = compiled;
    else
        reject(config, source, where, "a POSIX extended regular expression");
    return compiled;
}

static void read_list(struct config *config, json_t *value)
{
    *(struct strings *)setting(config) = texts_of(config, value);
}

static void read_paths(struct config *config, json_t *value)
{
    struct strings *paths = setting(config);

    *paths = texts_of(config, value);
    for (size_t i = 0; i < paths->count; i++)
        paths->items[i] = path_with_slashes(config->arena, paths->items[i]);
}

static void read_text(struct config *config, json_t *value)
{
    require(config, json_is_string(value), value, "text");
    *(const char **)setting(config) = arena_strdup(config->arena, json_string_value(value));
}

static void read_positive(struct config *config, json_t *value)
{
    require(config, value_integer(value) >= 1, value, "a whole number, 1 or more");
    *(int64_t *)setting(config) = value_integer(value);
}

static void read_percent(struct config *config, json_t *value)
{
    require(config, value_integer(value) >= 1 && value_integer(value) <= 100, value,
            "a percentage from 1 to 100, without the sign");
    read_positive(config, value);
}

static void read_flag(struct config *config, json_t *value)
{
    require(config, is_known(value_flag(value)), value, "true or false");
    *(int64_t *)setting(config) = value_flag(value);
}

static void read_share(struct config *config, json_t *value)
{
    const double share = value_real(value);

    require(config, share > 0 && share <= 1, value, "a share above 0 and up to 1, such as 0.25");
    *(double *)setting(config) = share;
}

/* A flag or a variable has come first. */
static void read_option(struct config *config, json_t *value)
{
    struct option_value *option = &config->invocation->arguments.values[config->key->target];
    const char *shown = invocation_show_path(config->invocation, config->settings->config_path);
    const struct strings texts = texts_of(config, value);

    if (option->text)
        return;
    option->text = strings_join(config->arena, &texts, ",");
    option->where = arena_printf(config->arena, "'%s': line %" PRId64 ": '%s'", shown,
                                 document_line(&config->document, value), config->key->path);
    option->is_from_config = true;
}

static void read_path_option(struct config *config, json_t *value)
{
    struct arena *arena = config->arena;
    struct option_value *option = &config->invocation->arguments.values[config->key->target];

    read_option(config, value);
    if (option->is_from_config)
        option->text = path_join(arena, path_folder(arena, config->settings->config_path),
                                 path_expand_home(arena, path_with_slashes(arena, option->text)));
}

static void read_costs(struct config *config, json_t *value)
{
    const char *name = NULL;
    json_t *tokens = NULL;

    require(config, json_is_object(value), value, "operations with their tokens");
    json_object_foreach(value, name, tokens) {
        if (value_integer(tokens) < 0 || value_integer(tokens) > INT32_MAX)
            reject(config, name, tokens, "a number of tokens");
        *ARRAY_PUSH(config->arena, &config->settings->delegation.costs) =
            (struct named_cost){ arena_strdup(config->arena, name), value_integer(tokens) };
    }
}

static void add_patterns(struct config *config, struct command_patterns *patterns, const char *kind,
                         json_t *value)
{
    const struct strings sources = texts_of(config, value);

    for (size_t i = 0; i < sources.count; i++) {
        regex_t *compiled = compile(config, sources.items[i], REG_NOSUB, value);

        *ARRAY_PUSH(config->arena, patterns) =
            (struct command_pattern){ kind, sources.items[i], compiled };
    }
}

static void read_command_patterns(struct config *config, json_t *value)
{
    add_patterns(config, &config->settings->import.command_patterns,
                 strchr(config->key->path, '.') + 1, value);
}

static void read_cause_patterns(struct config *config, json_t *value)
{
    const char *cause = NULL;
    json_t *sources = NULL;

    require(config, json_is_object(value), value, "causes with their patterns");
    check_members(config, value, failure_causes);
    json_object_foreach(value, cause, sources)
        add_patterns(config, &config->settings->import.cause_patterns,
                     arena_strdup(config->arena, cause), sources);
}

static void read_limit_bindings(struct config *config, json_t *value)
{
    static const char *const names[] = { "role", "path", "file", "key", NULL };
    const char *expected = "a list, as in [{role: reviewer, file: agent.yml, key: max_turns}]";

    require(config, json_is_array(value), value, expected);
    for (size_t i = 0; item_of(value, i); i++) {
        json_t *item = item_of(value, i);

        check_members(config, item, names);
        require(config, member_text(item, "file") || member_text(item, "key"), item, expected);
        *ARRAY_PUSH(config->arena, &config->settings->limits.bindings) =
            (struct limit_binding){ text_of(config, item, "role"), text_of(config, item, "path"),
                                    text_of(config, item, "file"), text_of(config, item, "key") };
    }
}

static void read_acceptances(struct config *config, json_t *value)
{
    static const char *const names[] = { "id", "rule", "subject", "reason", "until", NULL };

    for (size_t i = 0; item_of(value, i); i++) {
        json_t *item = item_of(value, i);
        const int64_t last_day_ms = member_time(item, "until", ZONE_LOCAL);
        struct acceptance *accepted = ARRAY_PUSH(config->arena, &config->settings->acceptances);

        *accepted = (struct acceptance){ text_of(config, item, "id"), text_of(config, item, "rule"),
                                         text_of(config, item, "subject"),
                                         text_of(config, item, "reason") };
        check_members(config, item, names);
        require(config, (accepted->id || accepted->rule) && accepted->reason, item,
                "a list of findings, each with an 'id' or a 'rule', a 'reason' and 'until'");
        if (is_known(last_day_ms))
            accepted->until_ms = timestamp_next_midnight(last_day_ms);
        else
            reject(config, "until", member(item, "until") ? member(item, "until") : item,
                   "given as a date, such as 2026-06-30");
    }
}

static void add_path_rule(struct config *config, const char *source, const char *result,
                          const json_t *where)
{
    *ARRAY_PUSH(config->arena, (struct path_rules *)setting(config)) =
        (struct path_rule){ source, compile(config, source, 0, where), result };
}

static void read_path_rules(struct config *config, json_t *value)
{
    const bool is_also = text_ends_with(config->key->path, ".also");
    const char *const names[] = { is_also ? "when" : "match", is_also ? "run" : "module", NULL };
    const char *expected =
        arena_printf(config->arena, "a list, as in [{%s: ..., %s: ...}]", names[0], names[1]);

    require(config, json_is_array(value), value, expected);
    for (size_t i = 0; item_of(value, i); i++) {
        json_t *item = item_of(value, i);
        const char *source = text_of(config, item, names[0]);
        const char *result = text_of(config, item, names[1]);

        check_members(config, item, names);
        require(config, source && result, item, expected);
        add_path_rule(config, text_or(source, ""), result, item);
    }
}

static void read_full_on(struct config *config, json_t *value)
{
    const struct strings sources = texts_of(config, value);

    for (size_t i = 0; i < sources.count; i++)
        add_path_rule(config, sources.items[i], NULL, value);
}

static void read_prices(struct config *config, json_t *value)
{
    static const char *const names[] = { "input",      "cache_write_5m", "cache_write_1h",
                                         "cache_read", "output",         NULL };
    const char *model = NULL;
    json_t *given = NULL;

    require(config, json_is_object(value), value, "models with their prices");
    json_object_foreach(value, model, given) {
        struct price *price = ARRAY_PUSH(config->arena, &config->settings->prices);
        double *const amounts[] = { &price->input, &price->cache_write_5m, &price->cache_write_1h,
                                    &price->cache_read, &price->output };

        price->model = arena_strdup(config->arena, model);
        if (!json_is_object(given))
            reject(config, model, given, "prices, as in {input: 3, output: 15}");
        check_members(config, given, names);
        for (size_t i = 0; i < COUNT_OF(amounts); i++) {
            const json_t *amount = member(given, names[i]);

            *amounts[i] = value_real(amount);
            if (amount && (isnan(*amounts[i]) || *amounts[i] < 0))
                reject(config, names[i], amount, "US dollars per million tokens");
        }
    }
}

#define SETTING(member) offsetof(struct settings, member)

static const struct key keys[] = {
    { "project", read_option, OPTION_PROJECT },
    { "sources", read_paths, SETTING(sources) },
    { "transcripts", read_option, OPTION_TRANSCRIPTS },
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
    { "delegation.costs", read_costs },
    { "delegation.cheap_model", read_text, SETTING(delegation.cheap_model) },
    { "context.max_main_lines", read_positive, SETTING(context.max_main_lines) },
    { "context.max_workflow_lines", read_positive, SETTING(context.max_workflow_lines) },
    { "context.max_startup_tokens", read_positive, SETTING(context.max_startup_tokens) },
    { "context.flood_tokens", read_positive, SETTING(context.flood_tokens) },
    { "context.verdict_tokens", read_positive, SETTING(context.verdict_tokens) },
    { "context.folders", read_paths, SETTING(context.folders) },
    { "operations.read", read_command_patterns },
    { "operations.search", read_command_patterns },
    { "operations.diff", read_command_patterns },
    { "operations.test", read_command_patterns },
    { "operations.pr_comments", read_command_patterns },
    { "operations.web", read_command_patterns },
    { "operations.edit", read_command_patterns },
    { "failures.patterns", read_cause_patterns },
    { "prices.date", read_text, SETTING(prices_date) },
    { "prices.models", read_prices },
    { "test_selection.modules", read_path_rules, SETTING(selection.modules) },
    { "test_selection.also", read_path_rules, SETTING(selection.also) },
    { "test_selection.full_on", read_full_on, SETTING(selection.full_on) },
    { "test_selection.max_modules", read_positive, SETTING(selection.max_modules) },
    { "test_selection.flaky", read_list, SETTING(selection.flaky) },
    { "test_selection.budget", read_share, SETTING(selection.budget) },
};

struct strings config_key_paths(struct arena *arena)
{
    struct strings paths = { 0 };

    for (size_t i = 0; i < COUNT_OF(keys); i++)
        strings_add(arena, &paths, keys[i].path);
    return paths;
}

static const char *last_name(const char *path)
{
    const char *dot = strrchr(path, '.');

    return dot ? dot + 1 : path;
}

/* A key that is spelt right but indented wrongly is far from its full path. */
static const char *describe_unknown(struct arena *arena, const char *path)
{
    struct strings known = config_key_paths(arena);

    for (size_t i = 0; i < COUNT_OF(keys); i++)
        strings_add(arena, &known, arena_strndup(arena, keys[i].path, strcspn(keys[i].path, ".")));
    const char *nearest = text_suggest(arena, path, &known);

    for (size_t i = 0; !*nearest && i < known.count; i++) {
        if (text_same_word(last_name(path), last_name(known.items[i])))
            nearest = text_suggest(arena, known.items[i], &known);
    }
    return arena_printf(arena, "unknown key '%s'%s", path, nearest);
}

/* The key itself, or the first one under it; else NULL. */
static const struct key *find_key(const char *path)
{
    for (const struct key *key = keys; key < keys + COUNT_OF(keys); key++) {
        if (text_starts_with(key->path, path) && strchr(".", key->path[strlen(path)]))
            return key;
    }
    return NULL;
}

static bool is_blank(const json_t *value)
{
    return text_equal(json_string_value(value), "");
}

static void read_section(struct config *config, const char *prefix, json_t *section)
{
    const char *name = NULL;
    json_t *value = NULL;

    if (!json_is_object(section) && !is_blank(section))
        fail(config, section, "expected keys with values, as in 'key: value'");
    json_object_foreach(section, name, value) {
        const char *path = arena_printf(config->arena, "%s%s", prefix, name);

        config->key = find_key(path);
        if (config->has_failed)
            return;
        if (!config->key)
            fail(config, value, describe_unknown(config->arena, path));
        else if (!text_equal(config->key->path, path))
            read_section(config, arena_printf(config->arena, "%s.", path), value);
        else if (!is_blank(value))
            config->key->read(config, value);
    }
}

int config_read(struct invocation *invocation, struct error *err)
{
    const char *path = invocation->settings.config_path;
    struct config config = { invocation, &invocation->settings, &invocation->arena, err };
    struct input *input = NULL;
    const char *text = NULL;
    size_t length = 0;

    config.has_failed = input_open(&input, path, err) < 0 ||
                        input_rest(input, &text, &length, err) < 0 ||
                        document_from_yaml(&config.document, text, length, err) < 0;
    if (!config.has_failed)
        read_section(&config, "", config.document.root);
    document_free(&config.document);
    input_close(input);
    if (!config.has_failed)
        return 0;
    err->is_usage = true;
    return error_wrap(err, "bad config '%s'", invocation_show_path(invocation, path));
}
