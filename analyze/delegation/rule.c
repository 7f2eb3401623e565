/* The team's rule: where it comes from, and what `debrief check delegation` makes of a call. */
#include "analyze/analyze.h"
#include "analyze/delegation/delegation.h"
#include "base/member.h"
#include "base/phrase.h"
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

static void take_setting(struct arena *arena, struct team_rule *team, const char *name,
                         const char *text)
{
    json_t *value = json_loads(text_or(text, "null"), JSON_DECODE_ANY, NULL);
    json_t *costs = text_equal(name, "delegation.costs") ? value : NULL;
    const char *key = NULL;
    json_t *tokens = NULL;

    if (text_equal(name, "delegation.warn"))
        override(&team->levels.warn, value_integer(value));
    if (text_equal(name, "delegation.critical"))
        override(&team->levels.critical, value_integer(value));
    if (text_equal(name, "delegation.thresholds_only"))
        team->thresholds_only = value_flag(value) == 1;
    json_object_foreach(costs, key, tokens) {
        if (value_integer(tokens) >= 0 && value_integer(tokens) <= INT32_MAX)
            set_cost(arena, team, key, value_integer(tokens));
    }
    json_decref(value);
}

static void apply_config(struct arena *arena, struct team_rule *team,
                         const struct delegation_settings *config)
{
    override(&team->levels.warn, config->warn);
    override(&team->levels.critical, config->critical);
    override(&team->levels.context_warn, config->context_warn);
    override(&team->levels.context_critical, config->context_critical);
    for (size_t i = 0; i < config->costs.count; i++)
        set_cost(arena, team, config->costs.items[i].key, config->costs.items[i].tokens);
    if (is_known(config->thresholds_only))
        team->thresholds_only = config->thresholds_only == 1;
    if (config->costs.count > 0 || config->context_warn > 0 || config->context_critical > 0)
        team->has_gate = true;
    team->has_thresholds = team->has_gate || config->warn > 0 || config->critical > 0;
}

int team_rule_load(const struct analysis *analysis, const char *project, bool has_decisions,
                   struct team_rule *team, struct error *err)
{
    struct query query = query_open(
        analysis->db, "SELECT key, value, source_file, source_line FROM setting "
                      "WHERE project = :project AND key IN ('delegation.warn', "
                      "'delegation.critical', 'delegation.costs', 'delegation.thresholds_only') "
                      "ORDER BY coalesce(observed_ms, time_ms), \"order\", id");

    *team = (struct team_rule){ default_delegation_rule, .has_gate = has_decisions };
    for (enum cost_key key = 0; key < COST_KEY_COUNT; key++)
        set_cost(analysis->arena, team, cost_guesses[key].key, cost_guesses[key].tokens);
    query_bind_text(&query, ":project", project);
    while (query_next(&query)) {
        const char *name = query_peek_text(&query);

        take_setting(analysis->arena, team, name, query_peek_text(&query));
        team->gate_file = query_take_text(&query, analysis->arena);
        team->gate_line = query_take_integer(&query);
        team->has_gate = true;
    }
    apply_config(analysis->arena, team, &analysis->settings->delegation);
    return query_close(&query, err);
}

/* A call that is about to be made, and what is known of it. */
struct question {
    struct analysis *analysis;
    const char *project;
    struct team_rule team;
    struct delegation_case call;
    const char *recorded_kind; /* NULL for a key of the cost table */
    const char *cost_basis;
    bool is_window_assumed;
};

static int reject_kind(const struct question *question, const char *kind, struct error *err)
{
    struct arena *arena = question->analysis->arena;
    struct strings known = { 0 };

    for (size_t i = 0; i < question->team.costs.count; i++)
        strings_add(arena, &known, question->team.costs.items[i].key);
    for (enum call_kind other = 0; other < CALL_KIND_COUNT; other++)
        strings_add_once(arena, &known, call_kind_name(other));
    if (!kind)
        return error_usage(err, "'check delegation' needs a kind: %s",
                           strings_join(arena, &known, ", "));
    return error_usage(err, "unknown kind '%s' (there are %s)%s", kind,
                       strings_join(arena, &known, ", "), text_suggest(arena, kind, &known));
}

static int guess_cost(struct question *question, const char *name, struct error *err)
{
    const enum call_kind kind = call_kind_parse(name);
    const enum cost_key key = cost_key_for(kind);

    question->call.cost = team_rule_cost(&question->team, name);
    question->cost_basis = "by the cost table";
    if (is_known(question->call.cost))
        return 0;
    if (!text_equal(call_kind_name(kind), name))
        return reject_kind(question, name, err);
    question->recorded_kind = name;
    question->call.cost = USUAL_CALL_COST;
    question->cost_basis = "assumed";
    if (key < COST_KEY_COUNT) {
        question->call.cost = question->team.costs.items[key].tokens;
        question->cost_basis = arena_printf(question->analysis->arena, "as %s in the cost table",
                                            cost_guesses[key].key);
    }
    return 0;
}

/* The result of a call in the background is only a notice. */
static const char record_sql[] =
    "SELECT coalesce("
    "    (SELECT context_window FROM gate_state WHERE project = :project AND context_window > 0"
    "     ORDER BY time_ms DESC),"
    "    (SELECT context_window FROM thread WHERE project = :project AND context_window > 0"
    "     AND origin IS NOT 'subagent' ORDER BY time_ms DESC)),"
    "  count(coalesce(tokens, result_bytes)), total(tokens),"
    "  total(iif(tokens IS NULL, result_bytes, 0)) "
    "FROM operation"
    " WHERE :kind NOT NULL AND project = :project AND kind = :kind AND background IS NOT 1";

/* The window, and in place of the guess the mean cost, as in the replay. */
static int read_record(struct question *question, struct error *err)
{
    struct arena *arena = question->analysis->arena;
    struct query query = query_open(question->analysis->db, record_sql);

    query_bind_text(&query, ":project", question->project);
    query_bind_text(&query, ":kind", question->recorded_kind);
    if (!query_next(&query))
        return query_close(&query, err);
    int64_t window = query_take_integer(&query);
    const int64_t calls = query_take_integer(&query);
    const double tokens = query_take_real(&query);
    const double bytes = query_take_real(&query);

    override(&window, question->analysis->settings->delegation.window);
    question->is_window_assumed = !is_known(window);
    question->call.window = known_or(window, window_holding(question->call.context));
    if (calls >= LEAST_CALLS_TO_TRUST) {
        question->call.cost = llround((tokens + bytes / DEFAULT_BYTES_PER_TOKEN) / (double)calls);
        question->cost_basis =
            arena_printf(arena, "the mean of %s", phrase_count(arena, calls, "recorded call"));
    }
    return query_close(&query, err);
}

static const char *describe_ground(struct arena *arena, const struct question *question,
                                   struct ruling ruling)
{
    const struct delegation_case *call = &question->call;
    const char *total = phrase_number(arena, call->spent + call->cost);
    const char *level = ruling.urgency == URGENCY_MANDATORY ? "critical" : "warn";
    const char *context = "the context was not given";

    if (is_known(call->context))
        context = arena_printf(
            arena, "the context would be at %s of %s window of %s",
            phrase_percent(arena, (double)(call->context + call->cost) / (double)call->window),
            question->is_window_assumed ? "an assumed" : "a", phrase_number(arena, call->window));
    switch (ruling.ground) {
    case GROUND_CONTEXT:
        return arena_printf(arena, "%s, and the %s level is %" PRId64 "%%", context, level,
                            ruling.level);
    case GROUND_SPENT:
        return arena_printf(arena, "this stretch of reading would come to %s, and %s is %s", total,
                            level, phrase_number(arena, ruling.level));
    case GROUND_COST:
        return arena_printf(arena, "%s or more are delegated at any context",
                            phrase_number(arena, ruling.level));
    default:
        return arena_printf(arena, "this stretch of reading would come to %s, below warn (%s); %s",
                            total, phrase_number(arena, question->team.levels.warn), context);
    }
}

static void answer(const struct question *question, const char *kind)
{
    struct analysis *analysis = question->analysis;
    struct arena *arena = analysis->arena;
    const struct delegation_rule rule = team_rule_in_force(&question->team);
    const struct ruling ruling = delegation_decide(&rule, question->call);
    const char *reason = arena_printf(
        arena, "%s adds about %s (%s); %s", kind, phrase_count(arena, question->call.cost, "token"),
        question->cost_basis, describe_ground(arena, question, ruling));
    json_t *metrics = analysis_add_metrics(analysis);

    analysis->results->verdict =
        arena_printf(arena, "%s: %s", urgency_name(ruling.urgency), reason);
    member_set_text(metrics, "decision", urgency_name(ruling.urgency));
    member_set_text(metrics, "reason", reason);
    member_set_integer(metrics, "cost", question->call.cost);
    member_set_integer(metrics, "window", question->call.window);
    if (ruling.urgency != URGENCY_MANDATORY && !is_known(question->call.context) &&
        rule.context_critical > 0)
        analysis_cannot_tell(analysis, "whether the context is too full for it; give --context");
    if (ruling.urgency == URGENCY_OK)
        return;
    struct finding *finding =
        analysis_add_finding(analysis, "delegation-due", question->project, kind);

    if (ruling.urgency == URGENCY_MANDATORY)
        finding->severity = SEVERITY_ERROR;
    finding->subject = kind;
    finding->title = analysis->results->verdict;
    finding->fix = "Hand it to a subagent, and ask for a short answer.";
}

static int check(struct analysis *analysis, struct error *err)
{
    const char *kind = analysis->settings->check_subject;
    const struct delegation_settings *given = &analysis->settings->delegation;
    struct question question = { analysis, analysis_project_here(analysis),
                                 .call = { .spent = given->spent, .context = given->context } };

    if (team_rule_load(analysis, question.project, false, &question.team, err) < 0 ||
        guess_cost(&question, kind, err) < 0 || read_record(&question, err) < 0)
        return -1;
    answer(&question, kind);
    return 0;
}

int analyze_check_delegation(sqlite3 *db, const struct settings *settings, struct results *results,
                             struct error *err)
{
    return analysis_run(db, settings, results, "delegation", check, err);
}
