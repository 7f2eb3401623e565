/* What rebuilding the prompt cache cost, by cause, and how much of that a fix can avoid. */
#include "analyze/load.h"
#include "analyze/waste/waste.h"
#include "base/member.h"
#include "base/phrase.h"
#include "base/text.h"
#include "model/dataset.h"

enum {
    LEAST_REBUILDS = 3,
    MOST_EVIDENCE = 5
};

/* Of the project's cost. Less is in the table, but is no finding. */
#define LEAST_SHARE 0.02

/* Below either, nobody would change a habit for it. */
#define SLIGHT_SHARE 0.05
#define SLIGHT_USD 10.0

/* A project's rebuilds of one cause. */
struct loss {
    ARRAY(const struct rebuild *) rebuilds; /* the dearest first */
    int64_t tokens;
    double usd; /* of those that have a price; NAN if none has */
};

struct rebuild_cause {
    const char *name;
    const char *when;
    /* Sets the cause and the fix, and gives the saving. NULL if there is no advice. */
    struct session_saving (*advise)(const struct waste *, const struct loss *, struct finding *);
};

int waste_load_rebuilds(struct waste *waste, struct error *err)
{
    static const struct column columns[] = {
        COLUMN(struct rebuild, place),    COLUMN(struct rebuild, thread),
        COLUMN(struct rebuild, cause),    COLUMN(struct rebuild, preceded_by),
        COLUMN(struct rebuild, seq),      COLUMN(struct rebuild, lost_tokens),
        COLUMN(struct rebuild, gap_ms),   COLUMN(struct rebuild, life_ms),
        COLUMN(struct rebuild, cost_usd), { 0 },
    };

    return LOAD(waste->analysis, &waste->rebuilds, columns,
                "cache_rebuild WHERE " OF_PROJECT " AND (:since IS NULL OR time_ms >= :since)"
                " AND (:until IS NULL OR time_ms < :until) ORDER BY cost_usd DESC, id",
                err);
}

/* Every thread that a request names is among the threads. */
static const struct thread *thread_of(const struct waste *waste, const struct rebuild *rebuild)
{
    return threads_find(waste->threads, rebuild->thread);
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

static const struct request *request_of(const struct thread *thread, const struct rebuild *rebuild)
{
    size_t i = 0;

    while (i + 1 < thread->requests.count && thread->requests.items[i]->seq != rebuild->seq)
        i++;
    return thread->requests.items[i];
}

/* Charges every five-minute write the premium. False if the latest write was for an hour. */
static bool charge_premiums(const struct waste *waste, bool for_subagents, double *usd)
{
    const struct request *latest = NULL;

    for (size_t t = 0; t < waste->threads->all.count; t++) {
        const struct thread *thread = waste->threads->all.items[t];

        if (is_subagent(thread) != for_subagents || !waste_covers(waste, thread))
            continue;
        for (size_t i = 0; i < thread->requests.count; i++) {
            const struct request *request = thread->requests.items[i];
            const struct token_counts *tokens = &request->tokens;

            if (!request->is_covered ||
                larger(tokens->cache_creation, tokens->cache_creation_1h) <= 0)
                continue;
            usd[t] -= hour_premium(request, larger(tokens->cache_creation, 0) -
                                                larger(tokens->cache_creation_1h, 0));
            if (!latest || request_date_ms(request) > request_date_ms(latest))
                latest = request;
        }
    }
    return latest && latest->tokens.cache_creation_1h <= 0;
}

/* The net saving of a one-hour cache. It bridges no pause after which the prefix changed too. */
static struct session_saving try_hour_cache(const struct waste *waste, const struct loss *loss,
                                            bool for_subagents)
{
    double *usd = waste_thread_amounts(waste);

    if (!charge_premiums(waste, for_subagents, usd))
        return (struct session_saving){ 0 };
    for (size_t i = 0; i < loss->rebuilds.count; i++) {
        const struct rebuild *rebuild = loss->rebuilds.items[i];
        const struct thread *thread = thread_of(waste, rebuild);

        if (is_subagent(thread) != for_subagents || rebuild->gap_ms > HOUR_MS ||
            rebuild->preceded_by)
            continue;
        const double premium = hour_premium(request_of(thread, rebuild), rebuild->lost_tokens);

        if (premium > 0)
            usd[thread->index] += fmax(rebuild->cost_usd, 0) + premium;
    }
    return waste_sum_sessions(waste, usd);
}

static struct session_saving advise_on_pauses(const struct waste *waste, const struct loss *loss,
                                              struct finding *finding)
{
    struct arena *arena = waste->analysis->arena;
    const struct session_saving in_main = try_hour_cache(waste, loss, false);
    const struct session_saving in_subagents = try_hour_cache(waste, loss, true);
    const bool for_subagents = in_subagents.usd > in_main.usd;
    const struct session_saving saving = for_subagents ? in_subagents : in_main;
    int64_t within_hour = 0;

    for (size_t i = 0; i < loss->rebuilds.count; i++)
        within_hour += loss->rebuilds.items[i]->gap_ms <= HOUR_MS;
    finding->cause = arena_printf(
        arena, "The cache expired before the next request. %s pauses lasted an hour or less.",
        phrase_of(arena, within_hour, (int64_t)loss->rebuilds.count));
    if (saving.usd <= 0 || saving.interval.low <= 0) {
        finding->fix = "Compact before a long pause, or start a fresh conversation after one. "
                       "The one-hour cache is in use already, or shows no clear saving here.";
        return (struct session_saving){ 0 };
    }
    finding->fix =
        arena_printf(arena,
                     "Keep the cache of %s for an hour. In Claude Code 2.1.243 or later, "
                     "add this to settings.json:",
                     for_subagents ? "subagents" : "the main conversation");
    finding->snippet =
        for_subagents ? "\"subagentPromptCacheTtl\": \"1h\"" : "\"promptCacheTtl\": \"1h\"";
    finding->caveat = "The saving is net of the higher price of every one-hour write.";
    return saving;
}

static struct session_saving advise_on_switches(const struct waste *waste, const struct loss *loss,
                                                struct finding *finding)
{
    double *usd = waste_thread_amounts(waste);

    for (size_t i = 0; i < loss->rebuilds.count; i++) {
        const struct rebuild *rebuild = loss->rebuilds.items[i];

        if (is_known(rebuild->gap_ms) && rebuild->gap_ms <= rebuild->life_ms)
            usd[thread_of(waste, rebuild)->index] += fmax(rebuild->cost_usd, 0);
    }
    finding->cause = "Each model has a cache of its own.";
    finding->fix = "Choose the model when a conversation starts, or change it just after a "
                   "compaction. Give work for another model to a subagent.";
    finding->caveat = "The saving leaves out changes after the cache had expired anyway, and the "
                      "difference between the models' prices.";
    return waste_sum_sessions(waste, usd);
}

static struct session_saving advise_on_prefixes(const struct waste *waste, const struct loss *loss,
                                                struct finding *finding)
{
    struct arena *arena = waste->analysis->arena;
    double *usd = waste_thread_amounts(waste);
    struct strings changes = { 0 };
    int64_t named = 0;

    for (size_t i = 0; i < loss->rebuilds.count; i++) {
        const struct rebuild *rebuild = loss->rebuilds.items[i];

        if (!rebuild->preceded_by)
            continue;
        named++;
        usd[thread_of(waste, rebuild)->index] += fmax(rebuild->cost_usd, 0);
        if (!strings_contain(&changes, rebuild->preceded_by))
            strings_add(arena, &changes, rebuild->preceded_by);
    }
    finding->fix = "Settle tools, MCP servers, instructions and modes before a conversation "
                   "starts, or change them just after a compaction.";
    finding->cause = "Something early in the prompt changed, or the provider dropped the cache. "
                     "The record does not say which.";
    finding->is_slight = named == 0; /* there is nothing to act on */
    if (named > 0) {
        finding->cause = arena_printf(arena, "Before %s, the record shows what changed: %s.",
                                      phrase_of(arena, named, (int64_t)loss->rebuilds.count),
                                      phrase_list(arena, &changes, MOST_EVIDENCE));
        finding->caveat = "The saving counts only the rebuilds that follow a recorded change.";
    }
    return waste_sum_sessions(waste, usd);
}

static const struct rebuild_cause causes[] = {
    { "idle", "after a pause", advise_on_pauses },
    { "prefix_changed", "after the prompt's prefix changed", advise_on_prefixes },
    { "model_switch", "after a change of model", advise_on_switches },
    { "unknown", "at a time that is not recorded", NULL },
};

/* A NULL cause stands for all. */
static struct loss loss_of(const struct waste *waste, const char *cause)
{
    struct loss loss = { 0 };
    bool has_price = false;

    for (size_t i = 0; i < waste->rebuilds.count; i++) {
        const struct rebuild *rebuild = &waste->rebuilds.items[i];

        if (!text_equal(rebuild->place.project, waste->project) ||
            (cause && !text_equal(rebuild->cause, cause)))
            continue;
        *ARRAY_PUSH(waste->analysis->arena, &loss.rebuilds) = rebuild;
        loss.tokens += rebuild->lost_tokens;
        loss.usd += fmax(rebuild->cost_usd, 0);
        has_price = has_price || !isnan(rebuild->cost_usd);
    }
    if (loss.rebuilds.count > 0 && !has_price)
        loss.usd = NAN;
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
    struct arena *arena = analysis->arena;
    struct finding *finding =
        analysis_add_finding(analysis, "cache-rebuilds", waste->project, cause->name);
    const struct session_saving saving = cause->advise(waste, loss, finding);
    const char *avoidable = "How much of it can be avoided is not known.";

    if (saving.usd > 0) {
        waste_claim(waste, finding, saving);
        avoidable = arena_printf(arena, "The fix would have saved an estimated %s.",
                                 phrase_dollars(arena, saving.usd));
    }
    if (finding->severity == SEVERITY_INFO &&
        (loss->usd < SLIGHT_USD || loss->usd < SLIGHT_SHARE * waste->cost_usd))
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
        phrase_dollars(arena, loss->usd), phrase_percent(arena, loss->usd / waste->cost_usd),
        avoidable);
    finding->weight = loss->usd / waste->cost_usd;
    member_set_text(finding->data, "cause", cause->name);
    row_loss(row_of_object(arena, finding->data), waste, loss);
    cite(analysis, finding, loss);
}

void waste_study_rebuilds(const struct waste *waste)
{
    struct arena *arena = waste->analysis->arena;
    const struct loss all = loss_of(waste, NULL);
    json_t *metrics = member_add_object(waste->metrics, "cache_rebuilds");
    struct dataset *by_cause = dataset_new(arena, member_add_object(metrics, "by_cause"));

    row_loss(row_of_object(arena, metrics), waste, &all);
    for (size_t i = 0; i < COUNT_OF(causes); i++) {
        const struct loss loss = loss_of(waste, causes[i].name);

        if (loss.rebuilds.count == 0)
            continue;
        struct row *row = dataset_add_keyed_row(by_cause, causes[i].name);

        row_text(row, NULL, "When", causes[i].when);
        row_loss(row, waste, &loss);
        if (causes[i].advise && loss.rebuilds.count >= LEAST_REBUILDS &&
            loss.usd > LEAST_SHARE * waste->cost_usd)
            add_finding(waste, &causes[i], &loss);
    }
    if (all.rebuilds.count > 0)
        dataset_show(by_cause, waste->section,
                     analysis_name(waste->analysis, waste->project, "Cache rebuilds"));
}
