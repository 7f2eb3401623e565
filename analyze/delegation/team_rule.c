#include "analyze/delegation/team_rule.h"

#include "base/member.h"
#include "base/path.h"
#include "base/text.h"

static void set_cost(struct arena *arena, struct team_rule *team, const char *key, int64_t tokens)
{
    size_t at = 0;

    while (at < team->costs.count && !text_equal(team->costs.items[at].key, key))
        at++;
    if (at == team->costs.count)
        ARRAY_PUSH(arena, &team->costs)->key = arena_strdup(arena, key);
    team->costs.items[at].tokens = tokens;
}

int64_t team_rule_cost(const struct team_rule *team, const char *key)
{
    for (size_t i = 0; i < team->costs.count; i++) {
        if (text_equal(team->costs.items[i].key, key))
            return team->costs.items[i].tokens;
    }
    return UNKNOWN;
}

struct delegation_rule team_rule_in_force(const struct team_rule *team)
{
    struct delegation_rule rule = team->levels;

    if (team->thresholds_only)
        rule.costly = rule.context_warn = rule.context_critical = UNKNOWN;
    return rule;
}

static void override(int64_t *setting, int64_t given)
{
    if (given > 0)
        *setting = given;
}

static void take_costs(struct arena *arena, struct team_rule *team, json_t *costs)
{
    const char *key = NULL;
    json_t *tokens = NULL;

    json_object_foreach(costs, key, tokens) {
        if (value_integer(tokens) >= 0 && value_integer(tokens) <= INT32_MAX)
            set_cost(arena, team, key, value_integer(tokens));
    }
}

static void take_setting(struct arena *arena, struct team_rule *team, const char *key,
                         const char *text)
{
    json_t *value = json_loads(text_or(text, "null"), JSON_DECODE_ANY, NULL);

    if (text_equal(key, "delegation.warn"))
        override(&team->levels.warn, value_integer(value));
    else if (text_equal(key, "delegation.critical"))
        override(&team->levels.critical, value_integer(value));
    else if (text_equal(key, "delegation.thresholds_only"))
        team->thresholds_only = value_flag(value) == 1;
    else
        take_costs(arena, team, value);
    json_decref(value);
}

static int read_gate_settings(const struct analysis *analysis, const char *project,
                              struct team_rule *team, struct error *err)
{
    struct query query = query_open(
        analysis->db, "SELECT key, value, source_file, source_line FROM setting "
                      "WHERE project = :project AND key IN ('delegation.warn', "
                      "'delegation.critical', 'delegation.costs', 'delegation.thresholds_only') "
                      "ORDER BY coalesce(observed_ms, time_ms), \"order\", id");

    query_bind_text(&query, ":project", project);
    while (query_next(&query)) {
        const char *key = query_peek_text(&query);

        take_setting(analysis->arena, team, key, query_peek_text(&query));
        team->gate_file = query_take_text(&query, analysis->arena);
        team->gate_line = query_take_integer(&query);
        team->has_gate = true;
    }
    return query_close(&query, err);
}

/* A gate that weighs operations runs on its defaults, even without a file of settings. */
static int read_gate_traces(const struct analysis *analysis, const char *project,
                            struct team_rule *team, struct error *err)
{
    struct query query = query_open(
        analysis->db, "SELECT EXISTS (SELECT 1 FROM delegation_decision WHERE project = :project "
                      "AND tokens IS NOT NULL), (SELECT context_window FROM gate_state "
                      "WHERE project = :project AND context_window > 0 ORDER BY time_ms DESC)");

    query_bind_text(&query, ":project", project);
    if (query_next(&query)) {
        const bool has_decided = query_take_integer(&query) == 1;

        team->has_gate = team->has_gate || has_decided;
        team->window = query_take_integer(&query);
    }
    return query_close(&query, err);
}

static void apply_config(struct arena *arena, struct team_rule *team,
                         const struct delegation_settings *config)
{
    override(&team->levels.warn, config->warn);
    override(&team->levels.critical, config->critical);
    override(&team->levels.context_warn, config->context_warn);
    override(&team->levels.context_critical, config->context_critical);
    override(&team->window, config->window);
    for (size_t i = 0; i < config->costs.count; i++)
        set_cost(arena, team, config->costs.items[i].key, config->costs.items[i].tokens);
    if (is_known(config->thresholds_only))
        team->thresholds_only = config->thresholds_only == 1;
    if (config->costs.count > 0 || config->context_warn > 0 || config->context_critical > 0)
        team->has_gate = true;
    team->has_thresholds = team->has_gate || config->warn > 0 || config->critical > 0;
}

int team_rule_load(const struct analysis *analysis, const char *project, struct team_rule *team,
                   struct error *err)
{
    *team = (struct team_rule){ default_delegation_rule };
    for (enum cost_key key = 0; key < COST_KEY_COUNT; key++)
        set_cost(analysis->arena, team, cost_guesses[key].key, cost_guesses[key].tokens);
    if (read_gate_settings(analysis, project, team, err) < 0 ||
        read_gate_traces(analysis, project, team, err) < 0)
        return -1;
    if (team->gate_file)
        team->gate_path = path_join(analysis->arena, analysis->settings->top,
                                    path_expand_home(analysis->arena, team->gate_file));
    apply_config(analysis->arena, team, &analysis->settings->delegation);
    return 0;
}
