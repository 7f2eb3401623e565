/* What the loops cost, their findings, and what other thresholds would have done. */
#include <math.h>

#include "analyze/analyzers.h"
#include "analyze/debug_loops/debug_loops.h"
#include "analyze/threads/threads.h"
#include "base/map.h"
#include "base/member.h"
#include "base/phrase.h"
#include "base/text.h"

enum {
    MOST_LISTED = 20,
    MOST_NAMED = 3
};

/* What was used in some stretch of time, or by a thread up to some time. */
struct cost {
    int64_t time_ms; /* first, for searching; may be UNKNOWN, like the next */
    int64_t tokens;
    double usd; /* of the requests that have a price */
};

struct running_costs {
    ARRAY(struct cost); /* one for each request of a thread */
};

static void cost_add(struct cost *total, struct cost more)
{
    total->time_ms = sum_known(total->time_ms, more.time_ms);
    total->tokens = sum_known(total->tokens, more.tokens);
    total->usd += more.usd;
}

static struct cost cost_up_to(const struct running_costs *costs, int64_t time_ms)
{
    const size_t count = ARRAY_COUNT_UP_TO(costs, time_ms);

    return count > 0 ? costs->items[count - 1] : (struct cost){ 0 };
}

/* From that time to the streak's end. */
static struct cost cost_after(const struct streak *streak, int64_t from_ms)
{
    const int64_t time_ms = time_between(from_ms, streak->end_ms);

    if (streak->costs->count == 0 || !is_known(time_ms))
        return (struct cost){ time_ms, UNKNOWN };
    const struct cost before = cost_up_to(streak->costs, from_ms);
    const struct cost after = cost_up_to(streak->costs, streak->end_ms);

    return (struct cost){ time_ms, after.tokens - before.tokens, after.usd - before.usd };
}

/* Some of the loops, the longest first. */
struct loop_group {
    struct streaks loops;
    struct cost cost;
    int64_t passed;
    int64_t cycles;
    int64_t measured; /* in tokens */
};

static void group_add(struct arena *arena, struct loop_group *group, struct streak *loop)
{
    const struct cost cost = cost_after(loop, loop->first->trial.time_ms);

    if (group->loops.count == 0)
        group->cost = (struct cost){ UNKNOWN, UNKNOWN };
    *ARRAY_PUSH(arena, &group->loops) = loop;
    cost_add(&group->cost, cost);
    group->passed += loop->pass != NULL;
    group->cycles += loop->has_cycled;
    group->measured += is_known(cost.tokens);
}

static int earliest_first(const void *a, const void *b)
{
    return compare_integers(((const struct cost *)a)->time_ms, ((const struct cost *)b)->time_ms);
}

static void run_up_costs(struct arena *arena, const struct thread *thread, const char *project,
                         struct running_costs *costs)
{
    for (size_t i = 0; i < thread->requests.count; i++) {
        const struct request *request = thread->requests.items[i];
        const struct cost cost = { request_date_ms(request),
                                   sum_known(request->context, request->tokens.output),
                                   fmax(request->charge.usd, 0) };

        if (is_known(cost.time_ms) && is_known(cost.tokens) &&
            text_equal(request->project, project))
            *ARRAY_PUSH(arena, costs) = cost;
    }
    ARRAY_SORT(costs, earliest_first);
    for (size_t i = 1; i < costs->count; i++) {
        costs->items[i].tokens += costs->items[i - 1].tokens;
        costs->items[i].usd += costs->items[i - 1].usd;
    }
}

static int load_costs(struct analysis *analysis, const struct streaks *streaks, struct error *err)
{
    struct arena *arena = analysis->arena;
    struct map by_thread = { 0 };

    for (size_t i = 0; i < streaks->count; i++) {
        struct streak *streak = streaks->items[i];
        const char *project = streak->first->place.project;
        const char *key = project_key(arena, project, streak->thread);
        const bool is_new = !map_get(&by_thread, key);
        struct running_costs *costs = map_record(arena, &by_thread, key, sizeof *costs);

        streak->costs = costs;
        if (!streak->thread || !is_new)
            continue;
        const struct threads *threads = threads_get(analysis, err);

        if (!threads)
            return -1;
        if (threads_find(threads, streak->thread))
            run_up_costs(arena, threads_find(threads, streak->thread), project, costs);
    }
    return 0;
}

/* "25 min and 1.2M tokens ($0.90)"; NULL if neither is recorded. */
static const char *phrase_cost(struct arena *arena, struct cost cost)
{
    if (!is_known(cost.time_ms))
        return NULL;
    const char *time = phrase_duration(arena, cost.time_ms);

    if (!is_known(cost.tokens))
        return time;
    return arena_printf(arena, "%s and %s tokens%s", time, phrase_magnitude(arena, cost.tokens),
                        cost.usd > 0 ? arena_printf(arena, " (%s)", phrase_dollars(arena, cost.usd))
                                     : "");
}

static const char *tell(struct arena *arena, const struct streak *loop)
{
    const char *task = loop->first->task ? arena_printf(arena, " in %s", loop->first->task) : "";
    const int64_t wait_ms =
        loop->pass ? time_between(loop->last->trial.time_ms, loop->pass->trial.time_ms) : UNKNOWN;
    const char *ending = loop->pass ? "It passed in the end" : "No later pass is recorded";

    if (is_known(wait_ms))
        ending = arena_printf(arena, "It passed %s later", phrase_duration(arena, wait_ms));
    return arena_printf(arena, "%s%s, %s. %s.",
                        phrase_capitalised(arena, place_when(arena, &loop->first->place)), task,
                        loop_headline(arena, loop), ending);
}

static const char *describe_cost(struct arena *arena, const struct loop_group *group)
{
    const char *cost = phrase_cost(arena, group->cost);
    const char *note = "";

    if (group->measured == 0)
        note = " Tokens are not recorded: import the transcripts (--transcripts) for those.";
    else if (group->measured < (int64_t)group->loops.count)
        note = arena_printf(arena, " Tokens are recorded for %s loops.",
                            phrase_of(arena, group->measured, (int64_t)group->loops.count));
    return cost ? arena_printf(arena, "%s, from the first failure on.%s", cost, note) : NULL;
}

static void add_finding(struct analysis *analysis, const struct loop_group *group)
{
    struct arena *arena = analysis->arena;
    const struct streak *longest = group->loops.items[0];
    const int64_t count = (int64_t)group->loops.count;
    const char *project = longest->first->place.project;
    const char *title =
        arena_printf(arena, "Debugging got stuck when %s", loop_headline(arena, longest));
    struct strings summary = { 0 };
    struct finding *finding =
        analysis_add_finding(analysis, "debug-loop", project, longest->pass ? "passed" : "open");

    for (int64_t i = 0; i < count && i < MOST_NAMED; i++) {
        strings_add(arena, &summary, tell(arena, group->loops.items[i]));
        loop_cite(analysis, finding, group->loops.items[i]);
        if (group->loops.items[i]->first->task)
            strings_add(arena, &finding->tasks, group->loops.items[i]->first->task);
    }
    if (count > 1)
        title = arena_printf(
            arena, "Debugging got stuck %s %s, longest on %s", phrase_times(arena, count),
            longest->pass ? "before the test passed" : "with no pass afterwards", longest->name);
    if (!is_known(longest->duration_ms))
        finding->caveat = "The attempts have no times of their own, so they may lie far apart.";
    else if (longest->first->source == SOURCE_TEST_RUN && !longest->first->task && !longest->thread)
        finding->caveat =
            "This rests on test runs that name no task, which may be reruns of one build.";
    finding->is_suspected = finding->caveat != NULL;
    finding->is_resolved = longest->pass != NULL;
    finding->is_slight = finding->is_resolved && known_or(group->cost.time_ms, HOUR_MS) < HOUR_MS;
    finding->weight = (double)known_or(group->cost.time_ms, 0) / (double)HOUR_MS;
    finding->cases = count;
    finding->subject = longest->name;
    finding->title = analysis_name(analysis, project, title);
    finding->summary = strings_join(arena, &summary, " ");
    finding->cost = describe_cost(arena, group);
    finding->cause = loop_cause(arena, longest);
    if (finding->cause && count > 1)
        finding->cause = arena_printf(arena, "Of the longest loop: %s", finding->cause);
    finding->fix = "Run 'debrief check loop' after each test run. When it says stuck, stop "
                   "retrying and hand its brief to another agent.";
    member_set_integer(finding->data, "loops", count);
    member_set_integer(finding->data, "lost_ms", group->cost.time_ms);
    member_set_integer(finding->data, "lost_tokens", group->cost.tokens);
}

/* For each project, one for the loops that are open and one for those that passed. */
static void add_findings(struct analysis *analysis, const struct streaks *longest_first)
{
    struct arena *arena = analysis->arena;
    ARRAY(struct loop_group *) groups = { 0 };
    struct map by_key = { 0 };

    for (size_t i = 0; i < longest_first->count; i++) {
        struct streak *loop = longest_first->items[i];
        const char *key =
            project_key(arena, loop->first->place.project, loop->pass ? "passed" : "");
        struct loop_group *group = map_record(arena, &by_key, key, sizeof *group);

        if (group->loops.count == 0)
            *ARRAY_PUSH(arena, &groups) = group;
        group_add(arena, group, loop);
    }
    for (size_t i = 0; i < groups.count; i++)
        add_finding(analysis, groups.items[i]);
}

/* UNKNOWN if it never would have, or the attempts have no times. */
static int64_t alarm_time(const struct streak *streak, const struct loop_rule *rule)
{
    struct loop_count count = { 0 };

    for (size_t i = 0; i < streak->failures.count; i++) {
        loop_count_add(&count, rule, &streak->failures.items[i]->trial);
        if (count.failures >= rule->failures)
            return streak->failures.items[i]->trial.time_ms;
    }
    return UNKNOWN;
}

/* Replays the count of failures. Cycles, which need no threshold, are left out. */
static void replay_threshold(const struct analysis *analysis, const struct debugging *debugging,
                             int64_t failures, struct row *row)
{
    struct arena *arena = analysis->arena;
    const int64_t rescue_ms = analysis->settings->loops.rescue_minutes * MINUTE_MS;
    const struct loop_rule rule = { failures, debugging->rule.window_ms };
    struct cost saved = { 0, UNKNOWN };
    int64_t alarms = 0;
    int64_t needless = 0;

    for (size_t i = 0; i < debugging->streaks.count; i++) {
        const struct streak *streak = debugging->streaks.items[i];
        const int64_t alarm_ms = alarm_time(streak, &rule);

        if (is_known(streak->duration_ms) && streak->costs->count > 0)
            saved.tokens = known_or(saved.tokens, 0);
        if (!is_known(alarm_ms) || !is_known(streak->end_ms))
            continue;
        alarms++;
        needless += streak->ends_in_pass && streak->end_ms <= alarm_ms + rescue_ms;
        cost_add(&saved, cost_after(streak, smaller_known(alarm_ms + rescue_ms, streak->end_ms)));
    }
    row_count(row, "failures", NULL, failures);
    row_text(row, NULL, "Stop after",
             arena_printf(arena, "%s%s", phrase_count(arena, failures, "failure"),
                          failures == debugging->rule.failures ? " (in force)" : ""));
    row_count(row, "interrupted", "Interruptions", alarms);
    row_count(row, "needless", "Needless", needless);
    row_reword(row, alarms > 0 ? phrase_of(arena, needless, alarms) : "0");
    row_duration(row, "saved_ms", "Time saved", saved.time_ms);
    if (saved.time_ms == 0)
        row_reword(row, "none");
    row_tokens(row, "saved_tokens", "Tokens saved", saved.tokens);
}

static void compare_thresholds(struct analysis *analysis, const struct debugging *debugging,
                               struct section *section, json_t *metrics)
{
    struct arena *arena = analysis->arena;
    int64_t thresholds[] = { 3, 5, 7, debugging->rule.failures };
    struct dataset *dataset = dataset_new(arena, member_add_array(metrics, "thresholds"));
    bool has_times = false;

    for (size_t i = 0; i < debugging->streaks.count; i++)
        has_times |= is_known(debugging->streaks.items[i]->duration_ms);
    if (!has_times)
        return;
    dataset_show(dataset, section, "What each threshold would have done");
    sort_items(thresholds, COUNT_OF(thresholds), sizeof *thresholds, smallest_first);
    for (size_t i = 0; i < COUNT_OF(thresholds); i++) {
        if (i == 0 || thresholds[i] != thresholds[i - 1])
            replay_threshold(analysis, debugging, thresholds[i], dataset_add_row(dataset));
    }
    section_add_paragraph(
        arena, section,
        arena_printf(
            arena,
            "This assumes that a rescue succeeds in %s, the target; its own tokens are not taken "
            "off. An interruption is needless if the test passed within that time anyway.",
            phrase_count(arena, analysis->settings->loops.rescue_minutes, "minute")));
}

static int compare_loops(const void *a, const void *b)
{
    const struct streak *first = *(const struct streak *const *)a;
    const struct streak *second = *(const struct streak *const *)b;
    const int order = compare_integers(second->duration_ms, first->duration_ms);

    return order ? order : place_compare(&first->first->place, &second->first->place);
}

/* As a list, or NULL for none. Not summed, since one run of the tests may be in all three. */
static const char *count_attempts(const struct analysis *analysis, const struct attempts *attempts,
                                  int64_t *counts)
{
    static const char *const nouns[] = { "test command", "recorded attempt", "repeated test run" };
    struct prose phrases = { analysis->arena };

    for (size_t i = 0; i < attempts->count; i++) {
        const struct attempt *attempt = &attempts->items[i];
        const bool is_same_run = i > 0 && attempt->place.id == attempt[-1].place.id;

        counts[attempt->source] += !is_same_run && attempt_is_wanted(analysis, attempt);
    }
    for (enum attempt_source source = 0; source < SOURCE_COUNT; source++)
        prose_count(&phrases, counts[source], nouns[source], 1);
    return prose_list(&phrases);
}

static const char *conclude(const struct analysis *analysis, const struct loop_group *all,
                            const char *seen)
{
    struct arena *arena = analysis->arena;
    const struct loop_settings *limits = &analysis->settings->loops;
    const char *cost = phrase_cost(arena, all->cost);
    const int64_t count = (int64_t)all->loops.count;
    const char *ending =
        all->passed > 0 ? "The test passed in the end" : "No later pass is recorded";

    if (count == 0)
        return arena_printf(arena,
                            "Debugging never got stuck in %s: no test failed %s running within %s, "
                            "or went back to an earlier error.",
                            seen, phrase_count(arena, limits->failures, "time"),
                            phrase_count(arena, limits->window_minutes, "minute"));
    if (count > 1 && all->passed > 0)
        ending = arena_printf(arena, "The test later passed in %s",
                              phrase_of(arena, all->passed, count));
    return arena_printf(arena, "Debugging got stuck %s in %s%s. %s.", phrase_times(arena, count),
                        seen, cost ? arena_printf(arena, ", which took %s", cost) : "", ending);
}

static void list_loops(const struct analysis *analysis, const struct streaks *loops,
                       struct section *section, json_t *list)
{
    struct dataset *dataset = dataset_new(analysis->arena, list);

    dataset_show(dataset, section, loops->count > MOST_LISTED ? "The longest loops" : "Loops");
    for (size_t i = 0; i < loops->count && i < MOST_LISTED; i++) {
        const struct streak *loop = loops->items[i];
        const char *pass = loop->ends_in_pass ? "passed" : "passed later";
        struct row *row = dataset_add_row(dataset);

        loop_fill_row(analysis, row, loop);
        row_tokens(row, "lost_tokens", "Tokens",
                   cost_after(loop, loop->first->trial.time_ms).tokens);
        row_text(row, NULL, "Ending", loop->pass ? pass : "no pass");
        row_tone(row, loop->pass ? TONE_GOOD : TONE_WARNING);
    }
}

/* A loop without a pass counts once it is known to have outlasted the target. */
static void score_rescues(struct analysis *analysis, const struct streaks *loops)
{
    struct arena *arena = analysis->arena;
    const int64_t target_ms = analysis->settings->loops.rescue_minutes * MINUTE_MS;
    struct sample waits = { 0 };
    int64_t open = 0;

    for (size_t i = 0; i < loops->count; i++) {
        const struct streak *loop = loops->items[i];
        const struct attempt *end = loop->pass ? loop->pass : loop->last;
        const int64_t wait_ms = time_between(loop->stuck->trial.time_ms, end->trial.time_ms);

        if (loop->pass || wait_ms > target_ms) {
            sample_add(arena, &waits, wait_ms);
            open += !loop->pass;
        }
    }
    if (waits.count == 0)
        return;
    const int64_t median_ms = sample_quantile(&waits, 0.5);
    const char *goal = arena_printf(arena, "at most %s", phrase_duration(arena, target_ms));
    const char *measured = arena_printf(
        arena, "%s%s%s in %s", waits.count > 1 ? "a median of " : "", open > 0 ? "more than " : "",
        phrase_duration(arena, median_ms), phrase_count(arena, (int64_t)waits.count, "loop"));

    targets_score(analysis, (struct target){ "rescue", "From a stuck loop to a pass", goal,
                                             measured, .is_met = median_ms <= target_ms });
}

int analyze_debug_loops(struct analysis *analysis, struct error *err)
{
    struct debugging debugging;
    struct loop_group all = { 0 };
    int64_t counts[SOURCE_COUNT] = { 0 };

    if (attempts_load(analysis, UNKNOWN, analysis->settings->until_ms, &debugging, err) < 0)
        return -1;
    const char *sources = count_attempts(analysis, &debugging.attempts, counts);

    if (!sources)
        return 0;
    streaks_find(analysis, &debugging);
    if (load_costs(analysis, &debugging.streaks, err) < 0)
        return -1;
    ARRAY_SORT(&debugging.streaks, compare_loops);
    for (size_t i = 0; i < debugging.streaks.count; i++) {
        if (debugging.streaks.items[i]->stuck)
            group_add(analysis->arena, &all, debugging.streaks.items[i]);
    }
    struct section *section = analysis_add_section(analysis, "Debugging loops");
    json_t *metrics = analysis_add_metrics(analysis);
    json_t *by_source = member_add_object(metrics, "attempts");

    section->conclusion = conclude(analysis, &all, sources);
    for (enum attempt_source source = 0; source < SOURCE_COUNT; source++)
        member_set_integer(by_source, attempt_source_keys[source], counts[source]);
    member_set_integer(metrics, "loops", (int64_t)all.loops.count);
    member_set_integer(metrics, "passed", all.passed);
    member_set_integer(metrics, "cycles", all.cycles);
    member_set_integer(metrics, "lost_ms", all.cost.time_ms);
    member_set_integer(metrics, "lost_tokens", all.cost.tokens);
    list_loops(analysis, &all.loops, section, member_add_array(metrics, "longest"));
    compare_thresholds(analysis, &debugging, section, metrics);
    add_findings(analysis, &all.loops);
    score_rescues(analysis, &all.loops);
    return 0;
}
