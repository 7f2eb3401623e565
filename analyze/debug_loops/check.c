/* `debrief check loop`: whether debugging is stuck now, and a brief for whoever takes over. */
#include "analyze/analyze.h"
#include "analyze/debug_loops/debug_loops.h"
#include "base/member.h"
#include "base/phrase.h"
#include "base/text.h"

enum {
    MOST_ATTEMPTS = 10,
    MOST_COMMITS = 5,
    LONGEST_SUBJECT = 100
};

static const char has_records_sql[] =
    "SELECT EXISTS (SELECT 1 FROM thread) OR EXISTS (SELECT 1 FROM operation)"
    " OR EXISTS (SELECT 1 FROM debug_attempt) OR EXISTS (SELECT 1 FROM test_run)";

static void list_attempts(struct prose *brief, const struct streak *loop, json_t *list)
{
    const size_t count = loop->failures.count;
    const size_t first = count > MOST_ATTEMPTS ? count - MOST_ATTEMPTS : 0;

    prose_add(brief,
              "%s, with their error signatures:", first > 0 ? "The last attempts" : "Attempts");
    for (size_t i = first; i < count; i++) {
        const struct trial *trial = &loop->failures.items[i]->trial;
        json_t *object = array_add_object(list);

        prose_add(brief, "  %zu. %s  %s", i + 1,
                  is_known(trial->time_ms) ? timestamp_minute(brief->arena, trial->time_ms)
                                           : "undated",
                  text_or(trial->signature, "not recorded"));
        member_set_time(object, "time", trial->time_ms);
        member_set_text(object, "error_signature", trial->signature);
    }
}

static void list_commits(const struct analysis *analysis, struct prose *brief,
                         const struct streak *loop, json_t *list)
{
    struct arena *arena = analysis->arena;
    const struct repo *repo = analysis_repo(analysis, loop->first->place.project);
    const struct repo_window window = { UNKNOWN, analysis->settings->now_ms + 1, MOST_COMMITS };
    const struct repo_log log = repo ? repo_latest(repo, arena, &window) : (struct repo_log){ 0 };

    prose_add(brief, "Recent commits:%s", log.count > 0 ? "" : " none found");
    for (size_t i = 0; i < log.count; i++) {
        const struct repo_commit *commit = &log.items[i];
        const char *hash = phrase_hash(arena, repo_hash(arena, &commit->id));
        const char *subject = text_shorten(arena, commit->subject, LONGEST_SUBJECT);
        json_t *object = array_add_object(list);

        prose_add(brief, "  %s  %s  %s", hash, timestamp_minute(arena, commit->time_ms), subject);
        member_set_text(object, "commit", hash);
        member_set_time(object, "time", commit->time_ms);
        member_set_text(object, "subject", subject);
    }
}

static void write_brief(struct analysis *analysis, const struct streak *loop, json_t *metrics)
{
    const char *cause = loop_cause(analysis->arena, loop);
    struct prose *brief = &(struct prose){ analysis->arena };

    prose_add(brief, "%s", "");
    prose_add(brief, "Rescue brief");
    prose_add(brief, "Failing: %s", loop->name);
    if (loop->first->task)
        prose_add(brief, "Task: %s", loop->first->task);
    list_attempts(brief, loop, member_add_array(metrics, "attempts"));
    if (cause)
        prose_add(brief, "%s", cause);
    list_commits(analysis, brief, loop, member_add_array(metrics, "commits"));
    prose_add(brief, "Find the cause, and answer in two separate lists:");
    prose_add(brief,
              "  1. Diagnostics: read-only commands that would confirm it. They change nothing.");
    prose_add(brief,
              "  2. Fixes: the changes you propose. Apply none: each needs a person's approval.");
    analysis->results->answer = brief->parts;
    member_set_text(metrics, "brief",
                    text_skip_space(strings_join(brief->arena, &brief->parts, "\n")));
}

static void report_stuck(struct analysis *analysis, const struct streak *loop, int64_t stuck,
                         json_t *metrics)
{
    struct arena *arena = analysis->arena;
    struct finding *finding =
        analysis_add_finding(analysis, "debug-loop-stuck", loop->first->place.project, loop->name);

    finding->subject = loop->name;
    finding->title = arena_printf(arena, "stuck: %s", loop_headline(arena, loop));
    if (stuck > 1)
        finding->summary = arena_printf(arena, "This is the latest of %s that are stuck now.",
                                        phrase_count(arena, stuck, "loop"));
    finding->cause = loop_cause(arena, loop);
    finding->fix = "Stop retrying, and hand the rescue brief to another agent.";
    analysis->results->verdict = finding->title;
    loop_cite(analysis, finding, loop);
    loop_fill_row(analysis, row_of_object(arena, finding->data), loop);
    write_brief(analysis, loop, metrics);
}

static const char *explain_calm(const struct analysis *analysis, const struct debugging *debugging)
{
    struct arena *arena = analysis->arena;
    const struct attempts *attempts = &debugging->attempts;
    const struct attempt *last = attempts->count > 0 ? &attempts->items[attempts->count - 1] : NULL;
    const char *window = phrase_count(arena, analysis->settings->loops.window_minutes, "minute");
    const struct streak *streak = debugging->latest;

    if (!last ||
        !loop_within_window(&debugging->rule, last->place.time_ms, analysis->settings->now_ms))
        return arena_printf(arena, "no attempt at a failing test is recorded in the last %s",
                            window);
    if (last->trial.has_passed)
        return "the last attempt passed";
    return arena_printf(arena, "%s has failed %s running, and %" PRId64 " within %s count as stuck",
                        streak->name, phrase_count(arena, streak->count.failures, "time"),
                        debugging->rule.failures, window);
}

/* Where no conversation and no test is on record, a loop would not show. */
static int report_calm(const struct analysis *analysis, const struct debugging *debugging,
                       struct error *err)
{
    const char *what = "whether debugging is stuck: no attempt at a failing test is recorded, and "
                       "no transcript; name one, or add --transcripts";
    int64_t has_records = 0;
    const int result = sql_integer(analysis->db, has_records_sql, &has_records, err);

    if (has_records == 1) {
        analysis->results->verdict =
            arena_printf(analysis->arena, "not stuck: %s", explain_calm(analysis, debugging));
    } else {
        analysis_cannot_tell(analysis, what);
        analysis->results->verdict = arena_printf(analysis->arena, "cannot tell %s", what);
    }
    return result;
}

static int check(struct analysis *analysis, struct error *err)
{
    const int64_t now_ms = analysis->settings->now_ms;
    const int64_t reach_ms =
        larger(DAY_MS, 2 * analysis->settings->loops.window_minutes * MINUTE_MS);
    const char *project = analysis_project_here(analysis);
    const struct streak *latest = NULL;
    struct debugging debugging;
    int64_t stuck = 0;

    /* Among several projects, only this repository's loops are ours, unless a file was named. */
    if (!analysis->settings->check_subject && analysis->projects.count > 1 &&
        strings_contain(&analysis->projects, project))
        analysis->project = project;
    if (attempts_load(analysis, now_ms - reach_ms, now_ms, &debugging, err) < 0)
        return -1;
    streaks_find(analysis, &debugging);
    for (size_t i = 0; i < debugging.streaks.count; i++) {
        const struct streak *streak = debugging.streaks.items[i];

        /* Without a time of its own, an attempt is as old as its file. */
        if (streak->pass || streak->is_superseded ||
            !loop_is_stuck(&streak->count, &debugging.rule) ||
            !loop_within_window(&debugging.rule, streak->last->place.time_ms, now_ms))
            continue;
        stuck++;
        if (!latest || streak->last > latest->last)
            latest = streak;
    }
    json_t *metrics = analysis_add_metrics(analysis);

    member_set_flag(metrics, "stuck", latest != NULL);
    if (!latest)
        return report_calm(analysis, &debugging, err);
    report_stuck(analysis, latest, stuck, metrics);
    return 0;
}

int analyze_check_loop(sqlite3 *db, const struct settings *settings, struct results *results,
                       struct error *err)
{
    return analysis_run(db, settings, results, "debug-loops", check, err);
}
