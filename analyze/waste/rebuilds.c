/* What rebuilding the prompt cache cost, by cause, and how much of that a fix can avoid. */
#include "analyze/load.h"
#include "analyze/waste/waste.h"
#include "base/member.h"
#include "base/phrase.h"
#include "base/text.h"

enum {
    LEAST_REBUILDS = 3,
    MOST_EVIDENCE = 5
};

/* Of the project's cost. Less is in the table, but is no finding. */
#define LEAST_SHARE 0.02

/* Below either, nobody would change a habit for it. */
#define SLIGHT_SHARE 0.05
#define SLIGHT_USD 10.0

struct rebuild {
    struct place place;
    const char *thread;
    const char *cause;
    const char *preceded_by;
    int64_t lost_tokens;
    int64_t gap_ms;
    int64_t life_ms;
    double cost_usd;
    bool is_avoidable; /* by the fix for its cause */
};

/* A one-hour cache bridges no pause after which the prefix changed too. */
static const struct column columns[] = {
    COLUMN(struct rebuild, place),
    COLUMN(struct rebuild, thread),
    COLUMN(struct rebuild, cause),
    COLUMN(struct rebuild, preceded_by),
    COLUMN(struct rebuild, lost_tokens),
    COLUMN(struct rebuild, gap_ms),
    COLUMN(struct rebuild, life_ms),
    COLUMN(struct rebuild, cost_usd),
    COLUMN_AS(struct rebuild, is_avoidable,
              "CASE cause WHEN 'idle' THEN gap_ms <= 3600000 AND preceded_by IS NULL"
              " WHEN 'model_switch' THEN gap_ms <= life_ms ELSE preceded_by NOT NULL END"),
    { 0 },
};

static const struct rebuild_cause {
    const char *name;
    const char *when;
    const char *cause;
    const char *fix; /* NULL if there is no advice */
    const char *caveat;
} causes[] = {
    { "idle", "after a pause", "The cache expired before the next request.",
      "Compact before a long pause, or start a fresh conversation after one. The one-hour cache "
      "is in use already, or shows no clear saving here.",
      "The saving is net of the higher price of every one-hour write." },
    { "prefix_changed", "after the prompt's prefix changed",
      "Something early in the prompt changed, or the provider dropped the cache. The record does "
      "not say which.",
      "Settle tools, MCP servers, instructions and modes before a conversation starts, or change "
      "them just after a compaction.",
      "The saving counts only the rebuilds that follow a recorded change." },
    { "model_switch", "after a change of model", "Each model has a cache of its own.",
      "Choose the model when a conversation starts, or change it just after a compaction. Give "
      "work for another model to a subagent.",
      "The saving leaves out changes after the cache had expired anyway, and the difference "
      "between the models' prices." },
    { "unknown", "at a time that is not recorded" },
};

/* A project's rebuilds of one cause. */
struct loss {
    ARRAY(const struct rebuild *) rebuilds; /* the costliest first */
    int64_t tokens;
    double usd; /* of those that have a price; NAN if none has */
};

int waste_load_rebuilds(struct waste *waste, struct error *err)
{
    return LOAD(waste->analysis, &waste->rebuilds, columns,
                "cache_rebuild WHERE " OF_PROJECT " AND " IN_PERIOD " ORDER BY cost_usd DESC, id",
                err);
}

static bool is_subagent(const struct thread *thread)
{
    return thread->is_subagent || thread->parent;
}

/* What it would have cost extra to keep these tokens for an hour; 0 if that has no price. */
static double hour_premium(const struct request *request, int64_t tokens)
{
    const struct price *price = request_price(request);

    return fmax((double)tokens * (price->cache_write_1h - price->cache_write_5m) / 1e6, 0);
}

/* Charges every five-minute write the premium. False if the latest write was for an hour. */
static bool charge_premiums(const struct waste *waste, bool for_subagents, double *usd)
{
    const struct request *latest = NULL;

    for (size_t i = 0; i < waste->threads->spending.count; i++) {
        const struct request *request = waste->threads->spending.items[i];
        const int64_t writes = larger(request->tokens.cache_creation, 0);
        const int64_t hour_writes = larger(request->tokens.cache_creation_1h, 0);

        if (!request->is_covered || request->run || !request->thread || writes + hour_writes == 0 ||
            is_subagent(request->thread) != for_subagents ||
            !text_equal(request->project, waste->project))
            continue;
        usd[request->thread->index] -= hour_premium(request, writes - hour_writes);
        if (!latest || request_date_ms(request) > request_date_ms(latest))
            latest = request;
    }
    return latest && latest->tokens.cache_creation_1h <= 0;
}

/* The net saving of a one-hour cache. */
static struct session_saving try_hour_cache(const struct waste *waste, const struct loss *loss,
                                            bool for_subagents)
{
    double *usd = waste_thread_amounts(waste);

    if (!charge_premiums(waste, for_subagents, usd))
        return (struct session_saving){ 0 };
    for (size_t i = 0; i < loss->rebuilds.count; i++) {
        const struct rebuild *rebuild = loss->rebuilds.items[i];
        const struct request *request = map_get(&waste->threads->requests_by_id, rebuild->place.id);

        if (!request || !rebuild->is_avoidable || is_subagent(request->thread) != for_subagents)
            continue;
        const double premium = hour_premium(request, rebuild->lost_tokens);

        if (premium > 0)
            usd[request->thread->index] += fmax(rebuild->cost_usd, 0) + premium;
    }
    return waste_sum_sessions(waste, usd);
}

static struct session_saving advise_on_pauses(const struct waste *waste, const struct loss *loss,
                                              struct finding *finding)
{
    const struct session_saving in_main = try_hour_cache(waste, loss, false);
    const struct session_saving in_subagents = try_hour_cache(waste, loss, true);
    const bool for_subagents = in_subagents.usd > in_main.usd;
    const struct session_saving saving = for_subagents ? in_subagents : in_main;

    if (saving.usd <= 0 || saving.interval.low <= 0)
        return (struct session_saving){ 0 };
    finding->fix =
        arena_printf(waste->arena,
                     "Keep the cache of %s for an hour. In Claude Code 2.1.243 or later, "
                     "add this to settings.json:",
                     for_subagents ? "subagents" : "the main conversation");
    finding->snippet =
        for_subagents ? "\"subagentPromptCacheTtl\": \"1h\"" : "\"promptCacheTtl\": \"1h\"";
    return saving;
}

static struct session_saving advise_on_changes(const struct waste *waste, const struct loss *loss,
                                               struct finding *finding)
{
    const bool is_prefix = text_equal(loss->rebuilds.items[0]->cause, "prefix_changed");
    double *usd = waste_thread_amounts(waste);
    struct strings changes = { 0 };
    int64_t avoidable = 0;

    for (size_t i = 0; i < loss->rebuilds.count; i++) {
        const struct rebuild *rebuild = loss->rebuilds.items[i];

        if (!rebuild->is_avoidable)
            continue;
        avoidable++;
        usd[threads_find(waste->threads, rebuild->thread)->index] += fmax(rebuild->cost_usd, 0);
        if (is_prefix)
            strings_add_once(waste->arena, &changes, rebuild->preceded_by);
    }
    finding->is_slight = is_prefix && avoidable == 0; /* there is nothing to act on */
    if (changes.count > 0)
        finding->cause =
            arena_printf(waste->arena, "Before %s, the record shows what changed: %s.",
                         phrase_of(waste->arena, avoidable, (int64_t)loss->rebuilds.count),
                         phrase_list(waste->arena, &changes, MOST_EVIDENCE));
    return waste_sum_sessions(waste, usd);
}

/* A NULL cause stands for all. */
static struct loss loss_of(const struct waste *waste, const char *cause)
{
    struct loss loss = { 0 };

    for (size_t i = 0; i < waste->rebuilds.count; i++) {
        const struct rebuild *rebuild = &waste->rebuilds.items[i];

        if (!text_equal(rebuild->place.project, waste->project) ||
            (cause && !text_equal(rebuild->cause, cause)))
            continue;
        /* Those without a price come last. */
        loss.usd += loss.rebuilds.count == 0 ? rebuild->cost_usd : fmax(rebuild->cost_usd, 0);
        loss.tokens += rebuild->lost_tokens;
        *ARRAY_PUSH(waste->arena, &loss.rebuilds) = rebuild;
    }
    return loss;
}

static void row_loss(struct row *row, const struct waste *waste, const struct loss *loss)
{
    row_count(row, "count", "Rebuilds", (int64_t)loss->rebuilds.count);
    row_tokens(row, "tokens", "Tokens", loss->tokens);
    row_dollars(row, "cost_usd", "Extra cost", loss->usd);
    row_share(row, "share_of_cost", "Share of cost", loss->usd / waste->cost_usd);
}

static void cite(const struct analysis *analysis, struct finding *finding, const struct loss *loss)
{
    struct arena *arena = analysis->arena;

    for (size_t i = 0; i < loss->rebuilds.count; i++) {
        const struct rebuild *rebuild = loss->rebuilds.items[i];
        struct buf note = { 0 };

        if (rebuild->place.clock == CLOCK_DATED)
            finding->time_ms = larger(finding->time_ms, rebuild->place.time_ms);
        if (i >= MOST_EVIDENCE)
            continue;
        buf_printf(&note, "%s tokens written again", phrase_magnitude(arena, rebuild->lost_tokens));
        if (rebuild->gap_ms > rebuild->life_ms)
            buf_printf(&note, " after %s", phrase_duration(arena, rebuild->gap_ms));
        if (rebuild->preceded_by)
            buf_printf(&note, "; changed just before: %s", rebuild->preceded_by);
        analysis_cite(analysis, finding, &rebuild->place, buf_finish(&note, arena));
    }
}

static void add_finding(const struct waste *waste, const struct rebuild_cause *cause,
                        const struct loss *loss)
{
    struct analysis *analysis = waste->analysis;
    struct arena *arena = waste->arena;
    struct finding *finding =
        analysis_add_finding(analysis, "cache-rebuilds", waste->project, cause->name);
    const char *avoidable = "How much of it can be avoided is not known.";

    finding->cause = cause->cause;
    finding->fix = cause->fix;
    const struct session_saving saving = text_equal(cause->name, "idle")
                                             ? advise_on_pauses(waste, loss, finding)
                                             : advise_on_changes(waste, loss, finding);

    if (saving.usd > 0) {
        waste_claim(waste, finding, saving);
        finding->caveat = cause->caveat;
        avoidable = arena_printf(arena, "The fix would have saved an estimated %s.",
                                 phrase_dollars(arena, saving.usd));
    }
    finding->weight = loss->usd / waste->cost_usd;
    if (finding->severity == SEVERITY_INFO &&
        (loss->usd < SLIGHT_USD || finding->weight < SLIGHT_SHARE))
        finding->is_slight = true;
    finding->lost_usd = loss->usd;
    finding->subject = analysis_name(analysis, waste->project, "prompt cache");
    finding->title = arena_printf(arena, "Rebuilding the prompt cache %s cost %s", cause->when,
                                  phrase_dollars(arena, loss->usd));
    finding->summary =
        arena_printf(arena, "%s wrote %s tokens to the cache that it had held before.",
                     phrase_count(arena, (int64_t)loss->rebuilds.count, "request"),
                     phrase_magnitude(arena, loss->tokens));
    finding->cost = arena_printf(
        arena, "That is %s more than reading them, or %s of what all requests cost. %s",
        phrase_dollars(arena, loss->usd), phrase_percent(arena, finding->weight), avoidable);
    member_set_text(finding->data, "cause", cause->name);
    row_loss(row_of_object(arena, finding->data), waste, loss);
    cite(analysis, finding, loss);
}

double waste_study_rebuilds(const struct waste *waste)
{
    const struct loss all = loss_of(waste, NULL);
    json_t *metrics = member_add_object(waste->metrics, "cache_rebuilds");
    struct dataset *table = dataset_new(waste->arena, member_add_object(metrics, "by_cause"));

    row_loss(row_of_object(waste->arena, metrics), waste, &all);
    for (const struct rebuild_cause *cause = causes; cause < causes + COUNT_OF(causes); cause++) {
        const struct loss loss = loss_of(waste, cause->name);

        if (loss.rebuilds.count == 0)
            continue;
        struct row *row = dataset_add_keyed_row(table, cause->name);

        row_text(row, NULL, "When", cause->when);
        row_loss(row, waste, &loss);
        if (cause->fix && loss.rebuilds.count >= LEAST_REBUILDS &&
            loss.usd > LEAST_SHARE * waste->cost_usd)
            add_finding(waste, cause, &loss);
    }
    dataset_show(table, waste->section,
                 analysis_name(waste->analysis, waste->project, "Cache rebuilds"));
    return all.usd;
}
