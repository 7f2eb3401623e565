/*
 * A step up in the context that every session starts with. A first request also holds the first
 * prompt, so a level is what the smaller starts of some sessions come to, and not their mean.
 */
#include "analyze/tokens/instruction_files.h"
#include "analyze/waste/waste.h"
#include "base/member.h"
#include "base/phrase.h"
#include "base/redact.h"
#include "base/repo.h"
#include "base/text.h"

enum {
    LEVEL_SESSIONS = 10,
    LEAST_SESSIONS = 5, /* on each side of a step */
    LEAST_STEP_TOKENS = 2000,
    MOST_SUBJECT = 50 /* characters */
};

#define FLOOR_QUANTILE 0.2
#define LEAST_STEP_SHARE 0.1

struct step {
    const struct request *last_low;
    const struct request *first_high;
    size_t at;      /* the index of first_high */
    int64_t before; /* the level */
    int64_t tokens; /* what it added and is still there; 0 for no step */
    double p;
};

/* The commit that may have made a step. */
struct source {
    const char *commit; /* NULL if there is none */
    const char *subject;
    const char *file; /* of settings; NULL where instructions account for the step */
    int64_t tokens;   /* of those */
};

static int64_t level_of(struct arena *arena, const struct requests *starts, size_t from, size_t to,
                        double quantile)
{
    struct sample contexts = { 0 };

    for (size_t i = from; i < to && i < starts->count; i++)
        sample_add(arena, &contexts, starts->items[i]->context);
    return sample_quantile(&contexts, quantile);
}

/* A step must lift even the small starts over the usual one, last a day, and still be there. */
static struct step step_at(struct arena *arena, const struct requests *starts, size_t at)
{
    const size_t count = starts->count;

    if (at < LEAST_SESSIONS || at + LEAST_SESSIONS > count ||
        starts->items[count - 1]->time_ms - starts->items[at]->time_ms < DAY_MS)
        return (struct step){ 0 };
    const size_t from = at > LEVEL_SESSIONS ? at - LEVEL_SESSIONS : 0;
    const size_t latest = count - at > LEVEL_SESSIONS ? count - LEVEL_SESSIONS : at;
    const int64_t before = level_of(arena, starts, from, at, FLOOR_QUANTILE);
    const int64_t after =
        smaller_known(level_of(arena, starts, at, at + LEVEL_SESSIONS, FLOOR_QUANTILE),
                      level_of(arena, starts, latest, count, FLOOR_QUANTILE));
    const int64_t tokens = after - before;

    if (tokens < LEAST_STEP_TOKENS || (double)tokens < LEAST_STEP_SHARE * (double)before ||
        after <= level_of(arena, starts, from, at, 0.5))
        return (struct step){ 0 };
    const int64_t halfway = before + tokens / 2;

    /* Both walks end, since each side has a start at its level. */
    while (starts->items[at]->context < halfway)
        at++;
    size_t low = at - 1;

    while (starts->items[low]->context >= halfway)
        low--;
    return (struct step){ starts->items[low], starts->items[at], at, before, tokens };
}

static struct step largest_step(const struct requests *starts)
{
    struct arena scratch = { 0 };
    double *values = arena_alloc(&scratch, starts->count * sizeof *values);
    struct step largest = { 0 };

    for (size_t i = 0; i < starts->count; i++)
        values[i] = (double)starts->items[i]->context;
    const struct changes changes =
        changes_find(&scratch, values, starts->count, SERIES_AMOUNTS, FINDING_ALPHA);

    for (size_t i = 0; i < changes.count; i++) {
        const struct change *change = &changes.items[i];
        const struct step step =
            step_at(&scratch, starts, change->is_rise ? change->start : change->end);

        if (step.tokens > largest.tokens && step.first_high->is_covered) {
            largest = step;
            largest.p = change->p;
        }
    }
    arena_free(&scratch);
    return largest;
}

/* Every request carries the added tokens: from the cache if it read all that it began with. */
static struct session_saving cost_since(const struct waste *waste, const struct requests *starts,
                                        const struct step *step)
{
    double *usd = waste_thread_amounts(waste);

    for (size_t s = step->at; s < starts->count; s++) {
        const struct thread *thread = starts->items[s]->thread;

        if (starts->items[s]->context < step->before + step->tokens / 2)
            continue;
        for (size_t i = 0; i < thread->requests.count; i++) {
            const struct request *request = thread->requests.items[i];
            const struct price *price = request_price(request);
            double per_million = request->tokens.cache_creation_1h > 0 ? price->cache_write_1h
                                                                       : price->cache_write_5m;

            if (request->tokens.cache_read >= step->before + step->tokens / 2)
                per_million = price->cache_read;
            if (request->is_covered)
                usd[thread->index] +=
                    fmax((double)step->tokens * price_or_input(price, per_million) / 1e6, 0);
        }
    }
    return waste_sum_sessions(waste, usd);
}

/* An edit is often in use before it is committed, and a commit is pulled some time after. */
static bool is_near(const struct step *step, int64_t time_ms)
{
    return time_ms >= step->last_low->time_ms - DAY_MS &&
           time_ms <= step->first_high->time_ms + DAY_MS;
}

static struct source find_instructions(const struct analysis *analysis, const struct step *step)
{
    const struct instructions instructions = instructions_load(analysis);
    struct source source = { .tokens = step->tokens / 2 };

    for (size_t i = 0; i < instructions.versions.count; i++) {
        const struct instruction_version *version = &instructions.versions.items[i];
        const int64_t growth = version->growth[MEASURE_STARTUP_TOKENS];

        if (growth >= source.tokens && is_near(step, version->time_ms))
            source = (struct source){ version->commit, version->subject, NULL, growth };
    }
    return source;
}

/* The file of MCP servers or settings that the commit wrote; NULL if there is none. */
static const char *changed_settings(struct arena *arena, const struct repo *repo,
                                    const struct repo_commit *commit)
{
    static const char *const paths[] = { ".mcp.json", ".claude/settings.json", ".codex/config.toml",
                                         NULL };
    struct repo_changes changes = { 0 };
    struct error ignored = { 0 };

    if (commit->is_merge || git_oid_is_zero(&commit->parent_tree) ||
        repo_list_changes(repo, arena, &commit->parent_tree, &commit->tree, &changes, &ignored) < 0)
        return NULL;
    for (size_t i = changes.count; i-- > 0;) {
        if (text_is_one_of(changes.items[i].path, paths) &&
            !git_oid_is_zero(&changes.items[i].after))
            return changes.items[i].path;
    }
    return NULL;
}

/* Failing instructions, the last commit to settings before the step, or else the first after it. */
static struct source find_source(const struct waste *waste, const struct step *step)
{
    struct arena *arena = waste->arena;
    const struct repo *repo = analysis_repo(waste->analysis, waste->project);
    const char *tips[] = { "HEAD" };
    const struct repo_range range = { { tips, 1 }, .since_ms = step->last_low->time_ms - DAY_MS };
    struct source source = repo ? find_instructions(waste->analysis, step) : (struct source){ 0 };
    struct repo_log log = { 0 };
    struct error ignored = { 0 };

    if (!repo || source.commit || repo_log(repo, arena, &range, &log, &ignored) < 0)
        return source;
    for (size_t i = 0; i < log.count; i++) {
        const struct repo_commit *commit = &log.items[i];
        const char *file =
            is_near(step, commit->time_ms) ? changed_settings(arena, repo, commit) : NULL;

        if (file)
            source = (struct source){ repo_hash(arena, &commit->id), redact(arena, commit->subject),
                                      file };
        if (file && commit->time_ms <= step->first_high->time_ms)
            break;
    }
    return source;
}

/* NULL unless both are recorded and differ. */
static const char *newer(const char *before, const char *after)
{
    return before && after && !text_equal(before, after) ? after : NULL;
}

static const char *describe_source(struct arena *arena, const struct source *source)
{
    const char *what = source->file ? arena_printf(arena, "changed %s", source->file)
                                    : arena_printf(arena, "added about %s tokens of instructions",
                                                   phrase_magnitude(arena, source->tokens));

    return arena_printf(arena, "commit %s (“%s”) %s", phrase_hash(arena, source->commit),
                        text_shorten(arena, text_or(source->subject, ""), MOST_SUBJECT), what);
}

static void explain(struct arena *arena, struct finding *finding, const struct step *step,
                    const struct source *source)
{
    const char *old_version = step->last_low->thread->agent_version;
    const char *version = newer(old_version, step->first_high->thread->agent_version);
    const char *model = newer(step->last_low->model->name, step->first_high->model->name);
    struct strings causes = { 0 };

    finding->fix = "Turn off the MCP servers, plugins and tools that most sessions do not use.";
    if (source->commit)
        strings_add(arena, &causes, describe_source(arena, source));
    if (source->commit && !source->file) {
        version = model = NULL;
        finding->fix =
            "Move what only some tasks need into files of its own, and say when to read each.";
    }
    if (version)
        strings_add(
            arena, &causes,
            arena_printf(arena, "the agent went from version %s to %s", old_version, version));
    if (model)
        strings_add(arena, &causes, arena_printf(arena, "the model became %s", model));
    finding->is_suspected = causes.count != 1 || model;
    finding->cause = "No commit to instructions or settings was found, and no new version. "
                     "Personal settings, a plugin or longer first prompts may have done it.";
    if (causes.count > 0)
        finding->cause = arena_printf(arena, "At that time, %s.", phrase_list(arena, &causes, 3));
    member_set_text(finding->data, "commit", source->commit);
    member_set_text(finding->data, "agent_version", version);
}

static void add_finding(const struct waste *waste, const struct requests *starts,
                        const struct step *step)
{
    struct analysis *analysis = waste->analysis;
    struct arena *arena = analysis->arena;
    const struct thread *thread = step->first_high->thread;
    const char *date = timestamp_date(arena, step->first_high->time_ms, ZONE_LOCAL);
    const struct session_saving cost = cost_since(waste, starts, step);
    const struct source source = find_source(waste, step);
    struct finding *finding =
        analysis_add_finding(analysis, "start-context-grew", waste->project, thread->place.id);

    finding->subject = analysis_name(analysis, waste->project, "context at the start");
    finding->title = arena_printf(arena, "Sessions start with %s more tokens since %s",
                                  phrase_magnitude(arena, step->tokens), date);
    finding->summary = arena_printf(
        arena, "The context of a first request rose from about %s to %s tokens. %s began since.",
        phrase_magnitude(arena, step->before), phrase_magnitude(arena, step->before + step->tokens),
        phrase_count(arena, (int64_t)(starts->count - step->at), "session"));
    if (cost.usd > 0)
        finding->cost = arena_printf(arena, "Carrying them has cost an estimated %s since.",
                                     phrase_dollars(arena, cost.usd));
    explain(arena, finding, step, &source);
    /* A team can undo its own commit, but not what the agent's makers added. */
    if (source.commit && !finding->is_suspected && cost.usd > 0) {
        waste_claim(waste, finding, cost);
        finding->caveat = "The saving is an upper bound: some sessions need what was added.";
    }
    finding->p = step->p;
    analysis_cite(analysis, finding, &step->last_low->thread->place, "the last small start");
    analysis_cite(analysis, finding, &thread->place, "the first large start");
    finding->time_ms = starts->items[starts->count - 1]->time_ms;
    member_set_time(finding->data, "time", step->first_high->time_ms);
    member_set_integer(finding->data, "tokens_before", step->before);
    member_set_integer(finding->data, "tokens_added", step->tokens);
    member_set_real(finding->data, "cost_usd", cost.usd > 0 ? cost.usd : NAN);
}

static int compare_kinds(const struct request *left, const struct request *right)
{
    const int order = text_compare(left->thread->agent, right->thread->agent);

    return order ? order : left->thread->is_headless - right->thread->is_headless;
}

static int by_kind_and_time(const void *a, const void *b)
{
    const struct request *left = *(const struct request *const *)a;
    const struct request *right = *(const struct request *const *)b;
    int order = compare_kinds(left, right);

    if (order == 0)
        order = compare_integers(left->time_ms, right->time_ms);
    return order ? order : text_compare(left->thread->place.id, right->thread->place.id);
}

/* The first requests. Those before the period count too, for the level that a step began from. */
static struct requests starts_of(const struct waste *waste)
{
    const int64_t until_ms = waste->analysis->settings->until_ms;
    struct requests starts = { 0 };

    for (size_t i = 0; i < waste->threads->all.count; i++) {
        const struct thread *thread = waste->threads->all.items[i];

        if (thread->parent || thread->is_subagent || thread->requests.count == 0 ||
            !text_equal(thread->place.project, waste->project))
            continue;
        struct request *first = thread->requests.items[0];

        if (first->seq == 1 && first->context > 0 && is_known(request_date_ms(first)) &&
            (!is_known(until_ms) || first->time_ms < until_ms))
            *ARRAY_PUSH(waste->arena, &starts) = first;
    }
    ARRAY_SORT(&starts, by_kind_and_time);
    return starts;
}

void waste_study_start(const struct waste *waste)
{
    const struct requests all = starts_of(waste);

    for (size_t from = 0, to = 0; from < all.count; from = to) {
        while (to < all.count && compare_kinds(all.items[from], all.items[to]) == 0)
            to++;
        const struct requests starts = { all.items + from, to - from };
        const struct step step = largest_step(&starts);

        if (step.tokens > 0)
            add_finding(waste, &starts, &step);
    }
}
