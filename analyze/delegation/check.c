/* `debrief check delegation`: the team's rule, applied to a call that is about to be made. */
#include <math.h>

#include "analyze/analyze.h"
#include "analyze/delegation/assumptions.h"
#include "analyze/delegation/team_rule.h"
#include "analyze/setup.h"
#include "base/member.h"
#include "base/phrase.h"
#include "base/text.h"

struct question {
    struct analysis *analysis;
    const char *project;
    struct team_rule team;
    struct delegation_case call;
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

/* The mean, as in the replay. The result of a call in the background is only a notice. */
static int read_usual_cost(struct question *question, const char *kind, struct error *err)
{
    static const char sql[] =
        "SELECT count(tokens), total(tokens), "
        "count(CASE WHEN tokens IS NULL THEN result_bytes END), "
        "total(CASE WHEN tokens IS NULL THEN result_bytes END) "
        "FROM operation WHERE project = :project AND kind = :kind AND background IS NOT 1";
    struct query query = query_open(question->analysis->db, sql);

    query_bind_text(&query, ":project", question->project);
    query_bind_text(&query, ":kind", kind);
    if (query_next(&query)) {
        int64_t calls = query_take_integer(&query);
        double tokens = query_take_real(&query);

        calls += query_take_integer(&query);
        tokens += query_take_real(&query) / DEFAULT_BYTES_PER_TOKEN;
        if (calls >= LEAST_CALLS_TO_TRUST) {
            question->call.cost = llround(tokens / (double)calls);
            question->cost_basis =
                arena_printf(question->analysis->arena, "the mean of %s",
                             phrase_count(question->analysis->arena, calls, "recorded call"));
        }
    }
    return query_close(&query, err);
}

static int settle_cost(struct question *question, const char *name, struct error *err)
{
    const enum call_kind kind = call_kind_parse(name);
    const enum cost_key key = cost_key_for(kind);

    question->call.cost = team_rule_cost(&question->team, name);
    question->cost_basis = "by the cost table";
    if (is_known(question->call.cost))
        return 0;
    if (!text_equal(call_kind_name(kind), name))
        return reject_kind(question, name, err);
    question->call.cost = assumptions_usual().call_costs[kind];
    question->cost_basis = "assumed";
    if (key < COST_KEY_COUNT) {
        question->call.cost = question->team.costs.items[key].tokens;
        question->cost_basis = arena_printf(question->analysis->arena, "as %s in the cost table",
                                            cost_guesses[key].key);
    }
    return read_usual_cost(question, name, err);
}

static int settle_window(struct question *question, struct error *err)
{
    struct query query = query_open(
        question->analysis->db,
        "SELECT context_window FROM thread WHERE project = :project AND context_window > 0 "
        "AND origin IS NOT 'subagent' ORDER BY time_ms DESC LIMIT 1");
    int64_t window = question->team.window;

    query_bind_text(&query, ":project", question->project);
    if (!is_known(window) && query_next(&query))
        window = query_take_integer(&query);
    question->is_window_assumed = !is_known(window);
    question->call.window =
        known_or(window, question->call.context > USUAL_WINDOW ? LARGE_WINDOW : USUAL_WINDOW);
    return query_close(&query, err);
}

static const char *describe_context(struct arena *arena, const struct question *question)
{
    const struct delegation_case *call = &question->call;

    return arena_printf(
        arena, "the context would be at %s of %s window of %s",
        phrase_percent(arena, (double)(call->context + call->cost) / (double)call->window),
        question->is_window_assumed ? "an assumed" : "a", phrase_number(arena, call->window));
}

static const char *describe_ground(struct arena *arena, const struct question *question,
                                   struct ruling ruling)
{
    const char *total = phrase_number(arena, question->call.spent + question->call.cost);
    const char *level = ruling.urgency == URGENCY_MANDATORY ? "critical" : "warn";

    switch (ruling.ground) {
    case GROUND_CONTEXT:
        return arena_printf(arena, "%s, and the %s level is %" PRId64 "%%",
                            describe_context(arena, question), level, ruling.level);
    case GROUND_SPENT:
        return arena_printf(arena, "this stretch of reading would come to %s, and %s is %s", total,
                            level, phrase_number(arena, ruling.level));
    case GROUND_COST:
        return arena_printf(arena, "%s or more are delegated at any context",
                            phrase_number(arena, ruling.level));
    default:
        return arena_printf(arena, "this stretch of reading would come to %s, below warn (%s); %s",
                            total, phrase_number(arena, question->team.levels.warn),
                            is_known(question->call.context) ? describe_context(arena, question)
                                                             : "the context was not given");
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

    finding->severity = ruling.urgency == URGENCY_MANDATORY ? SEVERITY_ERROR : SEVERITY_INFO;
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

    if (team_rule_load(analysis, question.project, &question.team, err) < 0 ||
        settle_cost(&question, kind, err) < 0 || settle_window(&question, err) < 0)
        return -1;
    answer(&question, kind);
    return 0;
}

int analyze_check_delegation(sqlite3 *db, const struct settings *settings, struct results *results,
                             struct error *err)
{
    return analysis_run(db, settings, results, "delegation", check, err);
}
