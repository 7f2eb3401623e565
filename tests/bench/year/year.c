/* How many healthy years have an alert, by rule, and how soon real trouble has one. */
#include "tests/bench/year/year.h"

#include <unistd.h>

#include "analyze/analysis.h"
#include "analyze/analyze.h"
#include "analyze/analyzers.h"
#include "analyze/nightly/watch.h"
#include "base/text.h"
#include "schema/database.h"
#include "schema/store.h"

#define QUIET "a source gone quiet"

enum {
    FAULT_TRIALS = 5,
    FAULT_NIGHTS = 60,
    FAULT_DAYS = 150,
    WORST_NIGHTS = 5,
    LEAST_PAUSE = 3
};

static const double most_alerting = 0.05;
static const char *const shape_names[SHAPE_COUNT] = { "solo", "team", "pipeline", "bot" };

/* The facts that a rule judges. A rule that can alert and is not here fails the run. */
static const struct input {
    const char *rules;
    const char *sql; /* NULL where it reads a git repository, which no team has */
} inputs[] = {
    { "turn-limit-dropped turn-limit-too-low turn-limit-hits-rose turn-limit-not-enforced",
      "run WHERE turn_limit AND limit_hit" },
    { "time-limit-dropped time-limit-too-low", "run WHERE time_limit_ms AND outcome = 'timeout'" },
    { "story-completed-in-name-only", "task WHERE tests_passed NOT NULL" },
    { "story-failed work-failed", "attempt WHERE cause NOT NULL" },
    { "epic-records-disagree", "task WHERE own_status NOT NULL" },
    { "epic-gate-passed-empty", "epic WHERE gate_status NOT NULL" },
    { "review-cap-reached review-late-severe-issue review-verdict-contradicts-findings",
      "review WHERE iteration >= 3" },
    { "review-continuation-reused", "review WHERE scope = 'pr' AND continuation_id NOT NULL" },
    { "review-override-against-policy", "override" },
    { "review-skipped", "\"commit\" WHERE review_markers = '[]'" },
    { "rework-streak", "attempt WHERE status = 'rework'" },
    { "delegation-overridden", "delegation_decision WHERE user_override" },
    { "delegation-rule-change context-flood", "operation WHERE child NOT NULL" },
    { "cache-rebuilds start-context-grew", "request WHERE seq > 1 AND cache_read_tokens = 0" },
    { "tool-error-recurs", "operation WHERE error_kind NOT NULL" },
    { "test-selection-miss", "test_run WHERE scope = 'targeted'" },
    { "debug-loop", "debug_attempt" },
    { "estimates-too-low", "task WHERE estimate_minutes AND duration_ms" },
    { "scope-added", "change WHERE field = 'id'" },
    { "ticked-but-not-working", "task WHERE caveat NOT NULL" },
    { "turn-limit-incomplete-fix", "run WHERE path NOT NULL" },
    { "turn-limit-conflated", "attempt WHERE round_limit" },
    { "rework-grows-with-context", "attempt GROUP BY thread HAVING count(DISTINCT task) > 1" },
    { "task-not-split", "task WHERE estimate_minutes >= 480 OR components >= 3" },
    { "compaction-window", "request WHERE cache_read_tokens > 100000" },
    { "epic-metrics-rewritten", "change WHERE fact_type = 'epic'" },
    { "context-instructions-large test-selection-no-full-run" },
    { "test-selection-untested-change test-selection-unreachable" },
};

static const struct trouble {
    const char *name;
    enum fault fault;
    enum shape shape;
    const char *rules; /* one of which must tell of it */
} troubles[] = {
    { "the turn limit falls to 15", FAULT_LIMIT_DROPS, SHAPE_PIPELINE,
      "turn-limit-dropped turn-limit-too-low" },
    { "runs need twice the turns", FAULT_TURNS_DOUBLE, SHAPE_BOT,
      "turn-limit-hits-rose turn-limit-too-low" },
    { "the login expires", FAULT_LOGIN_EXPIRES, SHAPE_PIPELINE, "story-failed work-failed" },
    { "every run crashes", FAULT_ALL_CRASH, SHAPE_PIPELINE, "story-failed work-failed" },
    { "every run crashes", FAULT_ALL_CRASH, SHAPE_BOT, "work-failed" },
    { "half the runs crash", FAULT_HALF_CRASH, SHAPE_BOT, "work-failed" },
    { "a failed story is forgotten", FAULT_STORY_FORGOTTEN, SHAPE_TEAM, "story-failed" },
    { "a story is done with failing tests", FAULT_DONE_WITH_FAILING_TESTS, SHAPE_SOLO,
      "story-completed-in-name-only" },
    { "half the commits skip review", FAULT_REVIEWS_SKIPPED, SHAPE_TEAM, "review-skipped" },
    { "transcripts stop, work goes on", FAULT_TRANSCRIPTS_STOP, SHAPE_SOLO, QUIET },
    { "the orchestrator stops", FAULT_WORK_STOPS, SHAPE_PIPELINE, QUIET },
    { "the scheduled tests stop", FAULT_WORK_STOPS, SHAPE_BOT, QUIET },
};

struct options {
    uint64_t seed;
    int64_t first_year; /* so that several processes can share a seed's years */
    int64_t years;
    bool runs_every_night;
    bool waits_for_its_owner;
    bool plants_faults;
    bool is_verbose;
};

/* The nightly job of one year. */
struct job {
    const struct options *options;
    struct year *year;
    sqlite3 *db;
    struct store *store;
    size_t stored;
    bool is_doubting;
    struct strings alerted; /* rules */
    int64_t notices;        /* of a kind of failure that the team had never mended */
};

enum look {
    LOOK_NONE,
    LOOK_AT_SOURCES,
    LOOK_AT_WORK, /* with the analyzers that the planted faults concern, at a third of the cost */
    LOOK_AT_ALL
};

static void must(int result, const struct error *err)
{
    if (result < 0)
        bug("%s", err->message);
}

static bool lists(const char *rules, const char *rule)
{
    const size_t length = strlen(rule);

    for (const char *at = strstr(rules, rule); at; at = strstr(at + 1, rule)) {
        if ((at == rules || at[-1] == ' ') && (at[length] == ' ' || at[length] == '\0'))
            return true;
    }
    return false;
}

static void note_alert(struct job *job, int64_t night, const char *rule, const char *text)
{
    if (job->options->is_verbose)
        printf("    %s, night %" PRId64 ", %s: %s\n", shape_names[job->year->shape], night, rule,
               text);
    strings_add_once(job->year->arena, &job->alerted, rule);
}

/* Night 0 follows day 0, at 02:17. */
static int64_t time_of_night(const struct year *year, int64_t night)
{
    return year->start_ms + (night + 1) * DAY_MS + 137 * MINUTE_MS;
}

static bool speaks_of(const struct finding *finding, const struct setback *setback)
{
    const char *rule = finding->rule->id;
    const char *kind = json_string_value(json_object_get(finding->data, "cause"));

    if (text_equal(rule, CAP))
        return text_equal(setback->kind, CAP) && lists(finding->title, setback->task);
    if (!lists("story-failed work-failed", rule))
        kind = text_equal(rule, "rework-streak") ? CAP : rule;
    return text_equal(setback->kind, kind) && strings_contain(&finding->tasks, setback->task);
}

/* By the simulation's own account. What is never mended is a planted fault. */
static bool is_first_notice(struct year *year, int64_t night, const struct finding *finding)
{
    bool is_first = false;

    for (size_t i = 0; i < year->setbacks.count; i++) {
        struct setback *setback = &year->setbacks.items[i];

        if (!speaks_of(finding, setback) ||
            !setback_is_new(year, setback, time_of_night(year, night)))
            continue;
        if (setback->mended_ms == INT64_MAX)
            return false;
        is_first = setback->is_told = true;
    }
    return is_first;
}

static void note_findings(struct job *job, int64_t night, const struct digest_findings *findings)
{
    for (size_t i = 0; i < findings->count; i++) {
        if (is_first_notice(job->year, night, findings->items[i]))
            job->notices++;
        else
            note_alert(job, night, findings->items[i]->rule->id, findings->items[i]->title);
    }
}

static void store_until(struct job *job, int64_t now_ms)
{
    const struct record *records = job->year->records.items;
    struct error err = { 0 };

    must(store_begin(job->store, &err), &err);
    while (job->stored < job->year->records.count && records[job->stored].written_ms <= now_ms)
        must(store_put(job->store, records[job->stored++].fact, &err), &err);
    must(store_commit(job->store, &err), &err);
}

static struct settings settings_of(const struct job *job, int64_t night)
{
    struct settings settings = default_settings;

    settings.top = "/shop";
    settings.now_ms = time_of_night(job->year, night);
    return settings;
}

/* The tests of limits cross their level on any night, and are cheap enough to try on each. */
static bool doubts_a_limit(struct job *job, int64_t night)
{
    const struct settings settings = settings_of(job, night);
    struct results *results = results_new(settings.now_ms);
    const size_t stored = job->stored;
    struct error err = { 0 };
    bool doubts = false;

    store_until(job, settings.now_ms);
    if (job->stored > stored)
        must(analysis_run(job->db, &settings, results, "turn-limits", analyze_turn_limits, &err),
             &err);
    for (size_t i = 0; i < results->findings.count; i++)
        doubts |= finding_needs_action(results->findings.items[i]) &&
                  finding_alerts(results->findings.items[i], ALERT_ALPHA);
    results_free(results);
    job->is_doubting = job->stored > stored ? doubts : job->is_doubting;
    return job->is_doubting;
}

/* As `debrief nightly` does it, less the files. */
static void run_night(struct job *job, int64_t night, enum look look)
{
    const struct settings settings = settings_of(job, night);
    struct results *results = results_new(settings.now_ms);
    struct error err = { 0 };
    struct watch watch;
    const char *of_work[] = { "turn-limits", "epics", "failures", "reviews" };
    const struct strings names = { of_work, look == LOOK_AT_WORK ? COUNT_OF(of_work) : 0 };

    store_until(job, settings.now_ms);
    if (look != LOOK_AT_SOURCES)
        must(analyze(job->db, &settings, &names, results, &err), &err);
    must(watch_begin(&watch, job->db, &settings, results, &err), &err);
    must(watch_record_night(&watch, &err), &err);
    must(watch_commit(&watch, &err), &err);
    note_findings(job, night, &watch.digest.added);
    note_findings(job, night, &watch.digest.worse);
    for (size_t i = 0; i < watch.digest.quiet.count; i++)
        note_alert(job, night, QUIET, watch.digest.quiet.items[i]);
    results_free(results);
}

static struct job job_begin(const struct options *options, struct year *year, int64_t days)
{
    struct job job = { options, year };
    struct error err = { 0 };

    year->waits_for_its_owner = options->waits_for_its_owner;
    year_simulate(year, days);
    must(database_open(":memory:", &job.db, &err), &err);
    job.store = store_new(job.db);
    run_night(&job, -1, LOOK_AT_WORK);
    return job;
}

static void job_end(struct job *job)
{
    store_free(job->store);
    sqlite3_close(job->db);
    arena_free(job->year->arena);
}

/* The highest peaks of a series. */
static void pick_worst(enum look *looks, const int64_t *series)
{
    for (int i = 0; i < WORST_NIGHTS; i++) {
        int64_t worst = UNKNOWN;

        for (int64_t night = 0; night < YEAR_DAYS; night++) {
            if (looks[night] != LOOK_AT_ALL && series[night] >= series[night + 1] &&
                (!is_known(worst) || series[night] > series[worst]))
                worst = night;
        }
        looks[larger(worst, 0)] = LOOK_AT_ALL;
    }
}

/* A source is quietest on the last night of a pause, and is judged only if it was seen before. */
static void pick_pauses(enum look *looks, const bool *is_working)
{
    int64_t first = 0;

    for (int64_t day = 1; day < YEAR_DAYS; day++) {
        if (!is_working[day])
            continue;
        if (day - first > LEAST_PAUSE + 1)
            looks[day - 2] = looks[day - 1] = LOOK_AT_SOURCES;
        first = day;
    }
}

/* UNKNOWN if it is mended by then, or the year is over. */
static int64_t first_night_of(const struct year *year, const struct setback *setback)
{
    const int64_t night = year_day(year, setback->time_ms - 137 * MINUTE_MS);

    return night < YEAR_DAYS && time_of_night(year, night) < setback->mended_ms ? night : UNKNOWN;
}

/* Each new setback must be told, and the first of a kind that has been mended must not. */
static void pick_setbacks(enum look *looks, const struct year *year)
{
    struct map known = { 0 };

    for (size_t i = 0; i < year->setbacks.count; i++) {
        const struct setback *setback = &year->setbacks.items[i];
        const int64_t night = first_night_of(year, setback);

        if (is_known(night) && (setback_is_new(year, setback, time_of_night(year, night)) ||
                                map_add(year->arena, &known, setback->kind)))
            looks[night] = LOOK_AT_ALL;
    }
}

/* A test's verdict changes with the logarithm of its sample, so the gaps grow with the year. */
static void pick_nights(enum look *looks, const struct year *year)
{
    for (size_t person = 0; person < (year->shape == SHAPE_TEAM ? MOST_PEOPLE : 1); person++)
        pick_pauses(looks, year->is_working[person]);
    for (int64_t night = YEAR_DAYS - 1; night > 0; night -= 1 + night / 4)
        looks[night] = LOOK_AT_ALL;
    pick_worst(looks, year->oldest_unmended);
    pick_worst(looks, year->mishaps);
    pick_setbacks(looks, year);
}

struct tally {
    struct arena arena;
    struct strings alerts; /* a rule for each year in which it alerted */
    struct rate years[SHAPE_COUNT];
    int64_t notices[SHAPE_COUNT];
    int64_t most_notices;     /* in one year */
    struct rate new_setbacks; /* that were told */
    int64_t full_nights;
    bool is_supplied[COUNT_OF(inputs)];
};

static void probe_inputs(const struct job *job, struct tally *tally)
{
    for (size_t i = 0; i < COUNT_OF(inputs); i++) {
        if (!inputs[i].sql || tally->is_supplied[i])
            continue;
        struct error err = { 0 };
        struct query query =
            query_open(job->db, arena_printf(job->year->arena, "SELECT 1 FROM %s", inputs[i].sql));

        tally->is_supplied[i] = query_next(&query);
        must(query_close(&query, &err), &err);
    }
}

static void count_notices(const struct job *job, struct tally *tally)
{
    const struct year *year = job->year;

    tally->notices[year->shape] += job->notices;
    tally->most_notices = larger(tally->most_notices, job->notices);
    for (size_t i = 0; i < year->setbacks.count; i++) {
        const struct setback *setback = &year->setbacks.items[i];
        const int64_t night = first_night_of(year, setback);

        if (!is_known(night) || !setback_is_new(year, setback, time_of_night(year, night)))
            continue;
        rate_count(&tally->new_setbacks, setback->is_told);
        if (job->options->is_verbose && !setback->is_told)
            printf("    %s, night %" PRId64 ", not told: %s of %s\n", shape_names[year->shape],
                   night, setback->kind, setback->task);
    }
}

static void run_year(const struct options *options, struct year *year, struct tally *tally)
{
    struct job job = job_begin(options, year, YEAR_DAYS);
    enum look looks[YEAR_DAYS] = { LOOK_NONE };

    pick_nights(looks, year);
    for (int64_t night = 0; night < YEAR_DAYS; night++) {
        const bool was_doubting = job.is_doubting;
        const bool is_full =
            options->runs_every_night || doubts_a_limit(&job, night) || was_doubting;
        const enum look look = is_full ? LOOK_AT_ALL : looks[night];

        if (look != LOOK_NONE)
            run_night(&job, night, look);
        tally->full_nights += look == LOOK_AT_ALL;
    }
    for (size_t i = 0; i < job.alerted.count; i++)
        strings_add(&tally->arena, &tally->alerts, job.alerted.items[i]);
    rate_count(&tally->years[year->shape], job.alerted.count > 0);
    count_notices(&job, tally);
    probe_inputs(&job, tally);
    job_end(&job);
}

/* A rule that starts as information says in its help if it can be more. */
static bool can_alert(const struct rule *rule)
{
    const bool can_warn = rule->severity == SEVERITY_WARNING || strstr(rule->help, "warning");
    const bool can_be_error = rule->severity == SEVERITY_ERROR || strstr(rule->help, "n error");

    return !text_starts_with(rule->help, "check ") &&
           (can_be_error || (can_warn && rule->patience != TELL_IF_ERROR));
}

static int64_t years_alerted(const struct tally *tally, const char *rule)
{
    int64_t years = 0;

    for (size_t i = 0; i < tally->alerts.count; i++)
        years += text_equal(tally->alerts.items[i], rule);
    return years;
}

/* Says whether the benchmark accounts for the rule. */
static bool print_rule(const struct tally *tally, const char *rule)
{
    size_t i = 0;

    while (i < COUNT_OF(inputs) && !lists(inputs[i].rules, rule))
        i++;
    printf("  %-38s ", rule);
    if (i < COUNT_OF(inputs) && !inputs[i].sql) {
        printf("not measured: it reads a git repository\n");
        return true;
    }
    const bool is_supplied = i < COUNT_OF(inputs) && tally->is_supplied[i];

    printf("%3" PRId64 "%s\n", years_alerted(tally, rule),
           is_supplied ? "" : "  MISSED: no team supplies its input");
    return is_supplied;
}

static bool print_rules(const struct tally *tally)
{
    bool is_complete = true;

    for (size_t i = 0; i < rule_count; i++) {
        if (can_alert(&rule_table[i]) || years_alerted(tally, rule_table[i].id) > 0)
            is_complete = print_rule(tally, rule_table[i].id) && is_complete;
    }
    printf("  %-38s %3" PRId64 "\n", QUIET, years_alerted(tally, QUIET));
    printf("  %-38s not measured: no file is read or written\n", "a problem with the job");
    return is_complete;
}

static bool measure_years(const struct options *options)
{
    struct tally tally = { 0 };
    struct rate all = { 0, options->years };

    for (int64_t i = options->first_year; i < options->first_year + options->years; i++) {
        struct generator generator = { options->seed * 1000003 + (uint64_t)i };
        struct year year = { &(struct arena){ 0 }, &generator, (enum shape)(i % SHAPE_COUNT) };

        run_year(options, &year, &tally);
    }
    printf("Healthy years with a false alert, analyzed on %" PRId64 " nights each\n",
           tally.full_nights / options->years);
    const bool is_complete = print_rules(&tally);

    for (size_t shape = 0; shape < SHAPE_COUNT; shape++) {
        printf("  %s: %" PRId64 " of %" PRId64 ", and %" PRId64 " first notices\n",
               shape_names[shape], tally.years[shape].hits, tally.years[shape].total,
               tally.notices[shape]);
        all.hits += tally.years[shape].hits;
    }
    const struct interval interval = rate_interval(all);
    const bool is_met = rate_share(all) <= most_alerting;

    printf("  all: %" PRId64 " of %" PRId64 " (%.1f%% to %.1f%%)  target at most %g%%: %s\n",
           all.hits, all.total, 100 * interval.low, 100 * interval.high, 100 * most_alerting,
           is_met ? "met" : "MISSED");
    printf("  first notices: at most %" PRId64 " in a year, for %" PRId64 " of %" PRId64
           " new setbacks\n",
           tally.most_notices, tally.new_setbacks.hits, tally.new_setbacks.total);
    arena_free(&tally.arena);
    return is_met && is_complete;
}

static bool has_told(const struct job *job, const struct trouble *trouble)
{
    for (size_t i = 0; i < job->alerted.count; i++) {
        if (lists(trouble->rules, job->alerted.items[i]))
            return true;
    }
    return false;
}

/* 1 is the night after the fault first showed; UNKNOWN if it was not told. */
static int64_t nights_to_alert(const struct options *options, const struct trouble *trouble,
                               struct generator *generator)
{
    struct year year = { &(struct arena){ 0 }, generator, trouble->shape, trouble->fault };
    struct job job = job_begin(options, &year, FAULT_DAYS);
    const int64_t first = year_day(&year, known_or(year.fault_ms, year.start_ms));
    int64_t nights = 0;

    for (int64_t night = 6; night < first; night += 7)
        run_night(&job, night, LOOK_AT_SOURCES);
    job.alerted.count = 0;
    while (nights < FAULT_NIGHTS && !has_told(&job, trouble))
        run_night(&job, first + nights++,
                  text_equal(trouble->rules, QUIET) ? LOOK_AT_SOURCES : LOOK_AT_WORK);
    nights = has_told(&job, trouble) ? nights : UNKNOWN;
    job_end(&job);
    return nights;
}

static bool measure_troubles(const struct options *options)
{
    bool is_each_told = true;

    printf("The night on which real trouble is told, in %d trials of %d nights\n", FAULT_TRIALS,
           FAULT_NIGHTS);
    for (size_t i = 0; i < COUNT_OF(troubles); i++) {
        struct generator generator = { ~(options->seed * 1000003 + i) };
        int told = 0;

        printf("  %-36s %-8s", troubles[i].name, shape_names[troubles[i].shape]);
        for (int trial = 0; trial < FAULT_TRIALS; trial++) {
            const int64_t nights = nights_to_alert(options, &troubles[i], &generator);

            if (is_known(nights))
                printf(" %5" PRId64, nights);
            else
                printf(" never");
            told += is_known(nights);
        }
        printf("%s\n", 2 * told > FAULT_TRIALS ? "" : "  MISSED");
        is_each_told = is_each_told && 2 * told > FAULT_TRIALS;
    }
    return is_each_told;
}

static bool parse_options(int argc, char **argv, struct options *options)
{
    for (int option = 0; (option = getopt(argc, argv, "y:f:eonv")) != -1;) {
        if (option == 'y')
            options->years = text_to_integer(optarg);
        else if (option == 'f')
            options->first_year = text_to_integer(optarg);
        else if (option == 'e')
            options->runs_every_night = true;
        else if (option == 'o')
            options->waits_for_its_owner = true;
        else if (option == 'n')
            options->plants_faults = false;
        else if (option == 'v')
            options->is_verbose = true;
        else
            return false;
    }
    const int64_t seed = optind < argc ? text_to_integer(argv[optind++]) : timestamp_now();

    options->seed = (uint64_t)seed;
    return optind == argc && seed >= 0 && options->first_year >= 0 && options->years >= 0;
}

int main(int argc, char **argv)
{
    struct options options = { .years = 100, .plants_faults = true };

    if (!parse_options(argc, argv, &options)) {
        fprintf(stderr,
                "Usage: %s [-y YEARS] [-f FIRST] [-e] [-o] [-n] [-v] [SEED]\n"
                "-e  analyzes every night\n"
                "-o  leaves a failure to its owner, even on holiday\n"
                "-n  plants no faults\n"
                "-v  prints each alert\n",
                argv[0]);
        return 2;
    }
    sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
    setenv("TZ", "UTC0", 1);
    setvbuf(stdout, NULL, _IOLBF, 0);
    printf("A year of a healthy team (repeat with SEED=%" PRIu64 ")\n", options.seed);
    const bool is_quiet = options.years == 0 || measure_years(&options);
    const bool is_alert = !options.plants_faults || measure_troubles(&options);

    return is_quiet && is_alert ? EXIT_SUCCESS : EXIT_FAILURE;
}
