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
    struct history history;
    const struct agent *agent;
    json_t *metrics;
    struct project project;       /* the conversations under today's window */
    struct experiment experiment; /* its `never` compacts as recorded */
    size_t measured;              /* compactions behind its sizes; 0 if those are the usual ones */
};

/* A setting belongs to one agent, so only the conversations of the one that reads most count. */
static void gather(struct study *study)
{
    const struct waste *waste = study->waste;
    struct thread_list threads[COUNT_OF(agents)] = { 0 };
    double tokens[COUNT_OF(agents)] = { 0 };
    size_t most = 0;

    for (size_t i = 0; i < waste->threads->all.count; i++) {
        struct thread *thread = waste->threads->all.items[i];
        size_t agent = 0;

        if (!thread->is_recorded || thread->is_subagent ||
            !text_equal(thread->place.project, waste->project))
            continue;
        while (agents[agent].name && !text_equal(agents[agent].name, thread->agent))
            agent++;
        *ARRAY_PUSH(study->arena, &threads[agent]) = thread;
        for (size_t j = 0; j < thread->requests.count; j++)
            tokens[agent] += (double)known_or(thread->requests.items[j]->context, 0);
    }
    for (size_t agent = 0; agent < COUNT_OF(agents); agent++)
        most = tokens[agent] > tokens[most] ? agent : most;
    study->agent = &agents[most];
    study->history.prices = &waste->threads->prices;
    study->project = history_of(waste->analysis, &threads[most], &study->history);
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

/* Files are read again after a compaction, which shows as faster growth than elsewhere. */
static void measure_compactions(struct study *study)
{
    struct experiment *experiment = &study->experiment;
    struct sizes sizes = { 0 };
    int64_t summary = USUAL_SUMMARY;
    int64_t reread = USUAL_REREAD;

    for (size_t i = 0; i == 0 || i < experiment->choosing; i++)
        measure_conversation(experiment->arena, &sizes, experiment->conversations->items[i]);
    study->measured = sizes.summaries.count >= LEAST_TO_MEASURE ? sizes.summaries.count : 0;
    if (study->measured > 0)
        summary = sample_quantile(&sizes.summaries, 0.5);
    if (sizes.growth_after.count >= LEAST_TO_MEASURE && sizes.growth_elsewhere.count > 0)
        reread = larger(0, sample_quantile(&sizes.growth_after, 0.5) -
                               sample_quantile(&sizes.growth_elsewhere, 0.5));
    experiment->assumed.summary = (double)summary;
    experiment->assumed.restart = (double)(sample_quantile(&sizes.starts, 0.5) + summary + reread);
}

static const struct trial *try_limit(const struct study *study, int64_t limit)
{
    return experiment_try(&study->experiment, (struct policy){ UNKNOWN, UNKNOWN, .window = limit });
}

static void begin_experiment(struct study *study, const struct project *project)
{
    study->experiment = *experiment_new(&study->history, project, NULL);
    measure_compactions(study);
    study->experiment.never = try_limit(study, INT64_MAX);
}

static double whole_cost(const struct trial *trial)
{
    return trial->choosing.parent_cost + trial->scoring.parent_cost;
}

static double whole_change(const struct study *study, const struct trial *trial)
{
    return whole_cost(trial) / whole_cost(study->experiment.never) - 1;
}

/* Of the requests that have a price. */
struct bill {
    double usd;
    int64_t requests;
};

/* The request that writes a summary is not in the record, so it is estimated. */
static double summary_usd(const struct study *study, const struct request *last)
{
    const struct token_counts tokens = { .cache_read = last->context,
                                         .output = llround(study->experiment.assumed.summary) };

    return fmax(price_charge(request_price(last), &tokens).usd, 0);
}

static void bill_add(const struct study *study, struct bill *bill,
                     const struct conversation *conversation)
{
    for (size_t i = 0; i < conversation->steps.count; i++) {
        const struct step *step = &conversation->steps.items[i];
        const double usd = price_charge(request_price(step->request), &step->request->tokens).usd;

        if (isnan(usd))
            continue;
        bill->usd += usd + (step->compaction ? summary_usd(study, step[-1].request) : 0);
        bill->requests++;
    }
}

/* NAN without a price. */
static double usd_per_request(const struct study *study, const struct conversations *conversations)
{
    struct bill bill = { 0 };

    for (size_t i = 0; i < conversations->count; i++)
        bill_add(study, &bill, conversations->items[i]);
    return bill.usd > 0 ? bill.usd / (double)bill.requests : NAN;
}

/* A window that fell. */

struct fall {
    size_t first; /* conversation under the new window; 0 if there was no fall */
    int64_t limit;
};

static void add_limits(struct arena *arena, struct sample *limits,
                       const struct conversation *conversation)
{
    for (size_t i = 1; i < conversation->steps.count; i++) {
        const struct step *step = &conversation->steps.items[i];

        if (step->compaction && !step->compaction->is_manual)
            sample_add(arena, limits, step[-1].request->context + step[-1].growth);
    }
}

/* The latest automatic compactions strike far below what an earlier conversation reached. */
static struct fall find_fall(struct arena *arena, const struct conversations *all)
{
    struct sample limits = { 0 };
    int64_t peak_since = 0;

    for (size_t i = all->count; i-- > 0;) {
        const int64_t limit = sample_quantile(&limits, 0.5);
        const double highest = overshoot * (double)limit;

        if (is_known(limit) && (double)all->items[i]->peak > highest) {
            const bool holds = limits.count >= LEAST_AFTER_A_FALL && (double)peak_since <= highest;

            return (struct fall){ holds ? i + 1 : 0, limit };
        }
        add_limits(arena, &limits, all->items[i]);
        peak_since = larger(peak_since, all->items[i]->peak);
    }
    return (struct fall){ 0 };
}

static const char *move_phrase(struct arena *arena, double change)
{
    return arena_printf(arena, "%s of %s", change > 0 ? "rise" : "fall",
                        phrase_percent(arena, fabs(change)));
}

static void say(const struct study *study, const char *text)
{
    const struct waste *waste = study->waste;

    section_add_paragraph(study->arena, waste->section,
                          analysis_name(waste->analysis, waste->project, text));
}

static void report_fall(struct study *study, const struct project *earlier, int64_t limit)
{
    struct arena *arena = study->arena;
    const struct conversations *since = &study->project.conversations;
    json_t *metrics = member_add_object(study->metrics, "lowered");

    begin_experiment(study, earlier);
    const double before = usd_per_request(study, &earlier->conversations);
    const double measured = usd_per_request(study, since) / before - 1;
    const double predicted = whole_change(study, try_limit(study, limit));
    const bool is_as_predicted =
        fabs(measured - predicted) <= fmax(fabs(predicted) / 3, least_gain);

    member_set_time(metrics, "time", since->items[0]->start_ms);
    member_set_integer(metrics, "compacts_at", limit);
    member_set_integer(metrics, "conversations", (int64_t)since->count);
    member_set_real(metrics, "predicted_change", predicted);
    member_set_real(metrics, "measured_change", measured);
    if (isnan(measured))
        return;
    say(study,
        arena_printf(arena,
                     "The compaction window fell: in the last %s it strikes near %s tokens. The "
                     "replay of the earlier ones predicts a %s in the cost per request, and the "
                     "record shows a %s, which is %s. Other work or models move that cost too.",
                     phrase_count(arena, (int64_t)since->count, "conversation"),
                     phrase_magnitude(arena, limit), move_phrase(arena, predicted),
                     move_phrase(arena, measured),
                     is_as_predicted        ? "about as predicted"
                     : measured < predicted ? "better than predicted"
                                            : "worse than predicted"));
}

/* What came before a fall is left out of the advice, which has been taken. */
static void follow_up(struct study *study)
{
    struct conversations *all = &study->project.conversations;
    const struct fall fall = find_fall(&study->history.arena, all);
    const struct project earlier = { .conversations = { all->items, fall.first } };

    if (fall.first == 0)
        return;
    *all = (struct conversations){ all->items + fall.first, all->count - fall.first };
    report_fall(study, &earlier, fall.limit);
}

/* The choice. */

static int64_t window_of(const struct study *study, const struct trial *trial)
{
    return trial == study->experiment.never ? UNKNOWN
                                            : trial->policy.window + study->agent->reserve;
}

static void list_candidate(const struct study *study, json_t *entry, const struct trial *trial)
{
    member_set_integer(entry, "window", window_of(study, trial));
    member_set_integer(entry, "compacts_at", trial->policy.window);
    member_set_real(entry, "cost_change", whole_change(study, trial));
}

static struct choice choose(const struct study *study)
{
    const struct experiment *experiment = &study->experiment;
    const struct trial *today = experiment->never;
    json_t *candidates = member_add_array(study->metrics, "candidates");
    struct choice choice = { today, .verdict = VERDICT_KEEP };
    bool later_ones_gain = false;

    for (size_t i = 0; i < COUNT_OF(windows); i++) {
        const int64_t limit = windows[i] - study->agent->reserve;

        /* A window with hardly any room after a compaction would compact over and over. */
        if ((double)limit < overshoot * experiment->assumed.restart)
            break;
        const struct trial *trial = try_limit(study, limit);
        const double gain = choice.trial->choosing.parent_cost - trial->choosing.parent_cost;

        list_candidate(study, array_add_object(candidates), trial);
        if (windows[i] < study->agent->least_window)
            continue;
        if (gain > least_gain * today->choosing.parent_cost)
            choice.trial = trial;
        if (trial->scoring.parent_cost < (1 - least_gain) * today->scoring.parent_cost)
            later_ones_gain = true;
    }
    if (choice.trial != today)
        choice.change = experiment_compare(experiment, choice.trial, today, 1);
    if (experiment->conversations->count < LEAST_FOR_A_WINDOW)
        choice.verdict = VERDICT_TOO_LITTLE_DATA;
    else if (choice.change.estimate < -least_gain && choice.change.interval.high <= 0)
        choice.verdict = VERDICT_CHANGE;
    else
        choice.verdict = later_ones_gain ? VERDICT_TOO_LITTLE_DATA : VERDICT_KEEP;
    return choice;
}

/* The finding. */

/* Each conversation's recorded cost, by the share of it that the replay saves. */
static double usd_saved(const struct study *study, const struct trial *trial)
{
    const struct experiment *experiment = &study->experiment;
    double saved = 0;

    for (size_t i = 0; i < experiment->conversations->count; i++) {
        struct bill bill = { 0 };

        bill_add(study, &bill, experiment->conversations->items[i]);
        saved += bill.usd *
                 (1 - trial->outcomes[i].parent_cost / experiment->never->outcomes[i].parent_cost);
    }
    return saved;
}

static void cite_latest(const struct study *study, struct finding *finding, int64_t limit)
{
    const struct conversations *all = &study->project.conversations;

    for (size_t i = all->count; i-- > 0 && finding->evidence.count < MOST_CITED;) {
        if (all->items[i]->peak > limit)
            analysis_cite(study->waste->analysis, finding, &all->items[i]->thread->place,
                          arena_printf(study->arena, "the context reached %s tokens",
                                       phrase_number(study->arena, all->items[i]->peak)));
    }
}

static void prescribe(const struct study *study, struct finding *finding, const struct trial *trial)
{
    struct arena *arena = study->arena;
    const struct agent *agent = study->agent;
    const char *limit = phrase_number(arena, trial->policy.window);

    if (!agent->name) {
        finding->fix = arena_printf(arena, "Have the agent compact at %s tokens.", limit);
        return;
    }
    finding->fix =
        arena_printf(arena, "To compact near %s tokens, set this in %s:", limit, agent->file);
    finding->snippet = arena_printf(arena, "%s%" PRId64 "%s", agent->before,
                                    window_of(study, trial), agent->after);
}

static const char *describe_basis(struct arena *arena, const struct study *study)
{
    const struct assumptions *assumed = &study->experiment.assumed;

    return arena_printf(
        arena,
        "This is an estimate: a replay cannot see what a summary forgets. A compaction is taken to "
        "write %s tokens and, with the files that are read again, to leave %s (%s). Subagents are "
        "left out.",
        phrase_magnitude(arena, llround(assumed->summary)),
        phrase_magnitude(arena, llround(assumed->restart)),
        study->measured > 0 ? arena_printf(arena, "measured on %zu recorded ones", study->measured)
                            : "usual sizes, as too few are recorded");
}

static const char *describe_score(struct arena *arena, const struct experiment *experiment,
                                  const struct choice *choice)
{
    return arena_printf(
        arena,
        "The window was chosen on the first %zu conversations. Replayed on the last %zu, it saves "
        "%s of their cost (95%% interval %s to %s), with %s in place of %s.",
        experiment->choosing, experiment->scoring, phrase_percent(arena, -choice->change.estimate),
        phrase_percent(arena, fabs(choice->change.interval.high)),
        phrase_percent(arena, -choice->change.interval.low),
        phrase_count(arena, choice->trial->scoring.compactions, "automatic compaction"),
        phrase_number(arena, experiment->never->scoring.compactions));
}

static void advise(const struct study *study, const struct choice *choice)
{
    struct arena *arena = study->arena;
    const struct waste *waste = study->waste;
    const double saving = -choice->change.estimate;
    const double usd = usd_saved(study, choice->trial);
    const int64_t window = window_of(study, choice->trial);
    const char *title = arena_printf(arena, "A compaction window of %s tokens would save about %s",
                                     phrase_number(arena, window), phrase_percent(arena, saving));
    struct finding *finding =
        analysis_add_finding(waste->analysis, "compaction-window", waste->project, "");

    if (saving >= saving_for_warning && choice->change.interval.high < 0)
        finding->severity = SEVERITY_WARNING;
    finding->subject = waste->project;
    finding->title = analysis_name(waste->analysis, waste->project, title);
    finding->weight = saving;
    finding->p = change_saving_p(choice->change);
    finding->summary = describe_score(arena, &study->experiment, choice);
    if (usd > 0) {
        finding->saving_usd = usd;
        finding->cost =
            arena_printf(arena, "About %s over all %zu conversations.", phrase_dollars(arena, usd),
                         study->project.conversations.count);
    }
    finding->cause = "Every request pays for the whole context again, and long conversations are "
                     "compacted late or never.";
    finding->caveat = describe_basis(arena, study);
    prescribe(study, finding, choice->trial);
    cite_latest(study, finding, choice->trial->policy.window);
    member_set_integer(finding->data, "window", window);
    member_set_real(finding->data, "cost_change", -saving);
    say(study, arena_printf(arena, "%s. %s", title, finding->summary));
}

static void publish(const struct study *study, const struct choice *choice)
{
    json_t *metrics = study->metrics;

    member_set_text(metrics, "verdict", verdict_word(choice->verdict));
    member_set_integer(metrics, "window", window_of(study, choice->trial));
    member_set_real(metrics, "cost_change", choice->change.estimate);
    member_set_real(metrics, "cost_change_low", choice->change.interval.low);
    member_set_real(metrics, "cost_change_high", choice->change.interval.high);
    member_set_real(metrics, "summary_tokens", study->experiment.assumed.summary);
    member_set_real(metrics, "restart_tokens", study->experiment.assumed.restart);
    if (choice->verdict == VERDICT_CHANGE)
        advise(study, choice);
    else if (choice->verdict == VERDICT_KEEP)
        say(study, "Keep the compaction window: in a replay, no smaller one that the agent "
                   "accepts saves 2% of the later conversations' cost.");
    else
        say(study, "There are too few long conversations to tell whether to compact earlier.");
}

void waste_study_window(const struct waste *waste)
{
    struct study study = { waste, waste->analysis->arena,
                           .metrics = member_add_object(waste->metrics, "compaction") };

    gather(&study);
    member_set_text(study.metrics, "verdict", verdict_word(VERDICT_TOO_LITTLE_DATA));
    member_set_integer(study.metrics, "window", UNKNOWN);
    member_set_real(study.metrics, "cost_change", NAN);
    if (study.project.conversations.count > 1) {
        follow_up(&study);
        begin_experiment(&study, &study.project);
        const struct choice choice = choose(&study);

        publish(&study, &choice);
    }
    arena_free(&study.history.arena);
}
