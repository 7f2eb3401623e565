/*
 * The compaction window to set. The replay prices a project's conversations under each window; one
 * is chosen on the earlier ones and scored on the later. Once the record shows that the window
 * fell, the cost per request since then is held against what the replay predicts.
 */
#include "analyze/replay/replay.h"
#include "analyze/waste/waste.h"
#include "base/member.h"
#include "base/phrase.h"
#include "base/text.h"

enum {
    LEAST_FOR_A_WINDOW = 10, /* conversations */
    LEAST_TO_MEASURE = 3,    /* recorded compactions */
    LEAST_AFTER_A_FALL = 2,
    USUAL_SUMMARY = 8000,
    USUAL_REREAD = 20000,
    REREADING_REQUESTS = 10, /* after a compaction */
    MOST_CITED = 3
};

/* From the highest down, so that a tie goes to the one that forgets least. */
static const int64_t windows[] = { 500000, 400000, 300000, 200000, 150000, 100000 };

static const double least_gain = 0.02; /* that is worth more summaries */
static const double saving_for_warning = 0.10;
static const double overshoot = 1.25; /* a context beyond this, of a window, had a larger one */

/*
 * Claude Code keeps 20,000 tokens of its window for the summary and 13,000 as a buffer. It accepts
 * 100,000, but version 2.1.221 is reported not to compact at all below 200,000.
 */
static const struct agent {
    const char *name;
    const char *file;
    const char *before; /* the value, in the lines to paste */
    const char *after;
    int64_t least_window;
    int64_t reserve; /* it compacts this far below its window */
} agents[] = {
    { "claude-code", ".claude/settings.json", "{ \"autoCompactWindow\": ", " }", 200000, 33000 },
    { "codex", "~/.codex/config.toml, above its first table",
      "model_auto_compact_token_limit = ", "" },
    { NULL }, /* any other */
};

struct study {
    const struct waste *waste;
    struct arena *arena; /* the analysis' own */
    struct arena scratch;
    const struct agent *agent;
    json_t *metrics;
    struct conversations conversations; /* under today's window */
    struct experiment experiment;       /* its `never` compacts as recorded */
    size_t measured;                    /* compactions behind its sizes; 0 for the usual ones */
};

/* A setting belongs to one agent, so only the conversations of the one that reads most count. */
static void gather(struct study *study)
{
    const struct waste *waste = study->waste;
    struct conversations of_agent[COUNT_OF(agents)] = { 0 };
    double tokens[COUNT_OF(agents)] = { 0 };
    size_t most = 0;

    for (size_t i = 0; i < waste->threads->all.count; i++) {
        const struct thread *thread = waste->threads->all.items[i];
        size_t agent = 0;

        if (!thread->is_recorded || thread->is_subagent ||
            !text_equal(thread->place.project, waste->project) ||
            !analysis_covers(waste->analysis, conversation_start_ms(thread)))
            continue;
        while (agents[agent].name && !text_equal(agents[agent].name, thread->agent))
            agent++;
        conversations_add(&study->scratch, &of_agent[agent], thread);
        for (size_t j = 0; j < thread->requests.count; j++)
            tokens[agent] += (double)known_or(thread->requests.items[j]->context, 0);
        most = tokens[agent] > tokens[most] ? agent : most;
    }
    study->agent = &agents[most];
    study->conversations = of_agent[most];
    conversations_settle(&study->scratch, &study->conversations);
}

/* What a compaction costs. */

struct sizes {
    struct sample starts;
    struct sample summaries; /* what a compaction leaves, over its conversation's start */
    struct sample growth_after;
    struct sample growth_elsewhere;
};

static void measure_conversation(struct arena *arena, struct sizes *sizes,
                                 const struct conversation *conversation)
{
    const struct step *steps = conversation->steps.items;
    const int64_t start = steps[0].request->context;

    sample_add(arena, &sizes->starts, start);
    for (size_t i = 1; i < conversation->steps.count; i++) {
        const int64_t context = steps[i].request->context;
        const size_t later = i + REREADING_REQUESTS;

        if (steps[i].compaction && context > start)
            sample_add(arena, &sizes->summaries, context - start);
        if (later < conversation->steps.count && steps[later].request->context >= context)
            sample_add(arena, steps[i].compaction ? &sizes->growth_after : &sizes->growth_elsewhere,
                       steps[later].request->context - context);
    }
}

static const struct trial *try_limit(const struct study *study, int64_t limit)
{
    return experiment_try(&study->experiment, (struct policy){ UNKNOWN, UNKNOWN, .window = limit });
}

/* Files are read again after a compaction, which shows as faster growth than elsewhere. */
static void begin_experiment(struct study *study, const struct conversations *conversations)
{
    struct experiment *experiment = &study->experiment;
    struct sizes sizes = { 0 };
    int64_t reread = USUAL_REREAD;

    *experiment =
        experiment_new(&study->scratch, &study->waste->threads->prices, conversations, NULL);
    for (size_t i = 0; i == 0 || i < experiment->choosing; i++)
        measure_conversation(&study->scratch, &sizes, &conversations->items[i]);
    study->measured = sizes.summaries.count >= LEAST_TO_MEASURE ? sizes.summaries.count : 0;
    const int64_t summary =
        study->measured ? sample_quantile(&sizes.summaries, 0.5) : USUAL_SUMMARY;

    if (sizes.growth_after.count >= LEAST_TO_MEASURE && sizes.growth_elsewhere.count > 0)
        reread = larger(0, sample_quantile(&sizes.growth_after, 0.5) -
                               sample_quantile(&sizes.growth_elsewhere, 0.5));
    experiment->assumed.summary = (double)summary;
    experiment->assumed.restart = (double)(sample_quantile(&sizes.starts, 0.5) + summary + reread);
    experiment->never = try_limit(study, INT64_MAX);
}

static double whole_change(const struct study *study, const struct trial *trial)
{
    return trial->whole.parent_cost / study->experiment.never->whole.parent_cost - 1;
}

/* Of the requests that have a price. */
struct bill {
    double usd;
    double requests;
};

/* The request that writes a summary is not in the record, so it is estimated. */
static struct bill bill_of(const struct study *study, const struct conversation *first,
                           size_t count)
{
    struct token_counts summary = { .output = llround(study->experiment.assumed.summary) };
    struct bill bill = { 0 };

    for (const struct conversation *next = first; next < first + count; next++) {
        for (size_t i = 0; i < next->steps.count; i++) {
            const struct step *step = &next->steps.items[i];
            const double usd =
                price_charge(request_price(step->request), &step->request->tokens).usd;

            bill.usd += fmax(usd, 0);
            bill.requests += !isnan(usd);
            if (step->compaction && !isnan(usd)) {
                summary.cache_read = step[-1].request->context;
                bill.usd += fmax(price_charge(request_price(step[-1].request), &summary).usd, 0);
            }
        }
    }
    return bill;
}

static void say(const struct study *study, const char *text)
{
    const struct waste *waste = study->waste;

    section_add_paragraph(study->arena, waste->section,
                          analysis_name(waste->analysis, waste->project, text));
}

/* A window that fell. */

struct fall {
    size_t first; /* conversation under the new window; 0 if there was no fall */
    int64_t limit;
};

/* The latest automatic compactions strike far below what an earlier conversation reached. */
static struct fall find_fall(struct arena *arena, const struct conversations *all)
{
    struct sample limits = { 0 };
    int64_t peak_since = 0;

    for (size_t i = all->count; i-- > 0;) {
        const struct step *steps = all->items[i].steps.items;
        const int64_t limit = sample_quantile(&limits, 0.5);
        const double highest = overshoot * (double)limit;

        if (is_known(limit) && (double)all->items[i].peak > highest) {
            const bool holds = limits.count >= LEAST_AFTER_A_FALL && (double)peak_since <= highest;

            return (struct fall){ holds ? i + 1 : 0, limit };
        }
        for (size_t j = 1; j < all->items[i].steps.count; j++) {
            if (steps[j].compaction && !steps[j].compaction->is_manual)
                sample_add(arena, &limits, steps[j - 1].request->context + steps[j - 1].growth);
        }
        peak_since = larger(peak_since, all->items[i].peak);
    }
    return (struct fall){ 0 };
}

/* What came before a fall is left out of the advice, which has been taken. */
static void follow_up(struct study *study, struct fall fall)
{
    struct arena *arena = study->arena;
    struct conversations *since = &study->conversations;
    const struct conversations earlier = { since->items, fall.first };
    json_t *metrics = member_add_object(study->metrics, "lowered");

    *since = (struct conversations){ since->items + fall.first, since->count - fall.first };
    begin_experiment(study, &earlier);
    const struct bill before = bill_of(study, earlier.items, earlier.count);
    const struct bill after = bill_of(study, since->items, since->count);
    const double measured = (after.usd / after.requests) / (before.usd / before.requests) - 1;
    const double predicted = whole_change(study, try_limit(study, fall.limit));
    const char *outcome = measured < predicted ? "better than" : "worse than";

    member_set_time(metrics, "time", since->items[0].start_ms);
    member_set_integer(metrics, "compacts_at", fall.limit);
    member_set_integer(metrics, "conversations", (int64_t)since->count);
    member_set_real(metrics, "predicted_change", predicted);
    member_set_real(metrics, "measured_change", measured);
    if (fabs(measured - predicted) <= fmax(fabs(predicted) / 3, least_gain))
        outcome = "about as";
    if (isfinite(measured))
        say(study,
            arena_printf(
                arena,
                "The compaction window fell: in the last %s it strikes near %s tokens. The "
                "cost per request changed by %+.0f%%, which is %s predicted (%+.0f%%). "
                "Other work or models move that cost too.",
                phrase_count(arena, (int64_t)since->count, "conversation"),
                phrase_magnitude(arena, fall.limit), 100 * measured, outcome, 100 * predicted));
}

/* The choice. */

static struct choice choose(const struct study *study)
{
    const struct experiment *experiment = &study->experiment;
    const struct trial *today = experiment->never;
    json_t *candidates = member_add_array(study->metrics, "candidates");
    struct choice choice = { today, .verdict = VERDICT_KEEP };

    for (size_t i = 0; i < COUNT_OF(windows); i++) {
        const int64_t limit = windows[i] - study->agent->reserve;

        /* A window with hardly any room after a compaction would compact over and over. */
        if ((double)limit < overshoot * experiment->assumed.restart)
            break;
        const struct trial *trial = try_limit(study, limit);
        const double gain = choice.trial->choosing.parent_cost - trial->choosing.parent_cost;
        json_t *entry = array_add_object(candidates);

        member_set_integer(entry, "window", windows[i]);
        member_set_integer(entry, "compacts_at", limit);
        member_set_real(entry, "cost_change", whole_change(study, trial));
        if (windows[i] < study->agent->least_window)
            continue;
        if (gain > least_gain * today->choosing.parent_cost)
            choice.trial = trial;
        /* A gain in the later ones alone is no all-clear. */
        if (trial->scoring.parent_cost < (1 - least_gain) * today->scoring.parent_cost)
            choice.verdict = VERDICT_TOO_LITTLE_DATA;
    }
    if (choice.trial != today)
        choice.change = experiment_compare(experiment, choice.trial, today, 1);
    if (experiment->conversations->count < LEAST_FOR_A_WINDOW)
        choice.verdict = VERDICT_TOO_LITTLE_DATA;
    else if (choice.change.estimate < -least_gain && choice.change.interval.high <= 0)
        choice.verdict = VERDICT_CHANGE;
    return choice;
}

/* Each conversation's recorded cost, by the share of it that the replay saves. */
static void count_saving(const struct study *study, struct finding *finding,
                         const struct trial *trial)
{
    struct arena *arena = study->arena;
    const struct conversations *all = &study->conversations;
    const struct outcome *today = study->experiment.never->outcomes;
    double usd = 0;

    for (size_t i = all->count; i-- > 0;) {
        const struct conversation *conversation = &all->items[i];

        usd += bill_of(study, conversation, 1).usd *
               (1 - trial->outcomes[i].parent_cost / today[i].parent_cost);
        if (conversation->peak > trial->policy.window && finding->evidence.count < MOST_CITED)
            analysis_cite(study->waste->analysis, finding, &conversation->thread->place,
                          arena_printf(arena, "the context reached %s tokens",
                                       phrase_number(arena, conversation->peak)));
    }
    finding->saving_usd = fmax(usd, 0);
    if (usd > 0)
        finding->cost = arena_printf(arena, "About %s over all %zu conversations.",
                                     phrase_dollars(arena, usd), all->count);
}

static void describe_basis(const struct study *study, struct finding *finding,
                           const struct choice *choice)
{
    struct arena *arena = study->arena;
    const struct experiment *experiment = &study->experiment;

    finding->summary = arena_printf(
        arena,
        "The window was chosen on the first %zu conversations. Replayed on the last %zu, it saves "
        "%s of their cost (95%% interval %s to %s), with %s in place of %s.",
        experiment->choosing, experiment->scoring, phrase_percent(arena, -choice->change.estimate),
        phrase_percent(arena, fabs(choice->change.interval.high)),
        phrase_percent(arena, -choice->change.interval.low),
        phrase_count(arena, choice->trial->scoring.compactions, "automatic compaction"),
        phrase_number(arena, experiment->never->scoring.compactions));
    finding->cause = "Every request pays for the whole context again, and long conversations are "
                     "compacted late or never.";
    finding->caveat = arena_printf(
        arena,
        "This is an estimate: a replay cannot see what a summary forgets. A compaction is taken to "
        "write %s tokens and, with the files that are read again, to leave %s (%s). Subagents are "
        "left out.",
        phrase_magnitude(arena, llround(experiment->assumed.summary)),
        phrase_magnitude(arena, llround(experiment->assumed.restart)),
        study->measured > 0 ? arena_printf(arena, "measured on %zu recorded ones", study->measured)
                            : "usual sizes, as too few are recorded");
}

static void advise(const struct study *study, const struct choice *choice, int64_t window)
{
    struct arena *arena = study->arena;
    const struct waste *waste = study->waste;
    const struct agent *agent = study->agent;
    const double saving = -choice->change.estimate;
    const char *limit = phrase_number(arena, choice->trial->policy.window);
    struct finding *finding =
        analysis_add_finding(waste->analysis, "compaction-window", waste->project, "");

    if (saving >= saving_for_warning && choice->change.interval.high < 0)
        finding->severity = SEVERITY_WARNING;
    finding->subject = waste->project;
    finding->title =
        analysis_name(waste->analysis, waste->project,
                      arena_printf(arena, "A compaction window of %s tokens would save about %s",
                                   phrase_number(arena, window), phrase_percent(arena, saving)));
    finding->weight = saving;
    finding->p = change_saving_p(choice->change);
    finding->fix = arena_printf(arena, "Have the agent compact at %s tokens.", limit);
    if (agent->name) {
        finding->fix =
            arena_printf(arena, "To compact near %s tokens, set this in %s:", limit, agent->file);
        finding->snippet =
            arena_printf(arena, "%s%" PRId64 "%s", agent->before, window, agent->after);
    }
    describe_basis(study, finding, choice);
    count_saving(study, finding, choice->trial);
    member_set_integer(finding->data, "window", window);
    member_set_real(finding->data, "cost_change", -saving);
}

static void judge(struct study *study)
{
    json_t *metrics = study->metrics;
    const struct fall fall = find_fall(&study->scratch, &study->conversations);

    if (fall.first > 0)
        follow_up(study, fall);
    begin_experiment(study, &study->conversations);
    const struct choice choice = choose(study);
    const int64_t window = choice.trial == study->experiment.never
                               ? UNKNOWN
                               : choice.trial->policy.window + study->agent->reserve;

    member_set_text(metrics, "verdict", verdict_word(choice.verdict));
    member_set_integer(metrics, "window", window);
    member_set_real(metrics, "cost_change", choice.change.estimate);
    member_set_real(metrics, "cost_change_low", choice.change.interval.low);
    member_set_real(metrics, "cost_change_high", choice.change.interval.high);
    member_set_real(metrics, "summary_tokens", study->experiment.assumed.summary);
    member_set_real(metrics, "restart_tokens", study->experiment.assumed.restart);
    if (choice.verdict == VERDICT_CHANGE)
        advise(study, &choice, window);
    else if (choice.verdict == VERDICT_KEEP)
        say(study, "Keep the compaction window: in a replay, no smaller one that the agent "
                   "accepts saves 2% of the later conversations' cost.");
    else
        say(study, "There are too few long conversations to tell whether to compact earlier.");
}

void waste_study_window(const struct waste *waste)
{
    struct study study = { waste, waste->arena,
                           .metrics = member_add_object(waste->metrics, "compaction") };

    gather(&study);
    member_set_text(study.metrics, "verdict", verdict_word(VERDICT_TOO_LITTLE_DATA));
    member_set_integer(study.metrics, "window", UNKNOWN);
    member_set_real(study.metrics, "cost_change", NAN);
    if (study.conversations.count > 1)
        judge(&study);
    arena_free(&study.scratch);
}
