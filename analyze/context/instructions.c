/* The sizes of the instructions in the report, and the findings for those over their targets. */
#include "analyze/context/instructions.h"

#include "base/member.h"
#include "base/phrase.h"
#include "base/text.h"

enum {
    DATE_LABELS = 5,
    MOST_COMMITS_NAMED = 3,
    MOST_COMMITS_IN_TABLE = 5,
    MOST_SUBJECT_IN_FINDING = 50, /* characters, like the next */
    MOST_SUBJECT_IN_TABLE = 60
};

struct measure_kind {
    const char *key; /* in metrics */
    const char *label;
    const char *noun;
    enum unit unit;
};

struct version_list {
    const struct instruction_version **items;
    size_t count;
    size_t capacity;
};

static const struct measure_kind measure_kinds[MEASURE_COUNT] = {
    [MEASURE_MAIN_LINES] = { "main_lines", "CLAUDE.md or AGENTS.md", "line", UNIT_COUNT },
    [MEASURE_STARTUP_TOKENS] = { "startup_tokens", "Instructions loaded at the start", "token",
                                 UNIT_TOKENS },
    [MEASURE_WORKFLOW_LINES] = { "workflow_lines", "Workflow documents", "line", UNIT_COUNT },
};

static int64_t measure_target(const struct settings *settings, enum measure measure)
{
    const int64_t targets[MEASURE_COUNT] = {
        [MEASURE_MAIN_LINES] = settings->context.max_main_lines,
        [MEASURE_STARTUP_TOKENS] = settings->context.max_startup_tokens,
        [MEASURE_WORKFLOW_LINES] = settings->context.max_workflow_lines,
    };

    return targets[measure];
}

static bool measure_is_over(const struct settings *settings, const struct snapshot *snapshot,
                            enum measure measure)
{
    return snapshot->sizes[measure] > measure_target(settings, measure);
}

/* More than three digits would claim more than an estimate knows. */
static int64_t rounded(int64_t value)
{
    int64_t unit = 1;

    while (value / unit >= 1000)
        unit *= 10;
    return (value + unit / 2) / unit * unit;
}

/* "412 lines", "about 13,200 tokens" */
static const char *measure_amount(struct arena *arena, enum measure measure, int64_t value)
{
    const char *noun = measure_kinds[measure].noun;

    if (measure != MEASURE_STARTUP_TOKENS)
        return phrase_count(arena, value, noun);
    return arena_printf(arena, "about %s", phrase_count(arena, rounded(value), noun));
}

/* The commits that added the most to it, the largest first. */
static struct version_list measure_top_growth(struct arena *arena,
                                              const struct instructions *instructions,
                                              enum measure measure, size_t most)
{
    struct version_list top = { 0 };

    for (size_t i = 0; i < instructions->versions.count; i++) {
        const struct instruction_version *version = &instructions->versions.items[i];
        size_t at = top.count;

        if (version->growth[measure] <= 0)
            continue;
        *ARRAY_PUSH(arena, &top) = version;
        for (; at > 0 && top.items[at - 1]->growth[measure] < version->growth[measure]; at--)
            top.items[at] = top.items[at - 1];
        top.items[at] = version;
        top.count -= top.count > most;
    }
    return top;
}

static double day_of(int64_t time_ms)
{
    return (double)time_ms / (double)DAY_MS;
}

/* Rebased commits can be dated before their parents, and points must not go back in time. */
static void add_sizes(struct arena *arena, struct chart_series *series,
                      const struct instructions *instructions, enum measure measure)
{
    int64_t time_ms = UNKNOWN;

    for (size_t i = instructions->versions.count; i-- > 0;) {
        const struct instruction_version *version = &instructions->versions.items[i];

        if (version->growth[measure] == 0)
            continue;
        time_ms = larger(time_ms, version->time_ms);
        chart_add_point(arena, series, day_of(time_ms), (double)version->sizes[measure]);
    }
    chart_add_point(arena, series, day_of(larger(time_ms, instructions->latest_ms)),
                    (double)instructions->latest.sizes[measure]);
}

static const char *date_of(struct arena *arena, double day)
{
    return timestamp_date(arena, (int64_t)(day * (double)DAY_MS), ZONE_LOCAL);
}

static void add_dates(struct arena *arena, struct chart *chart, double first_day, double last_day)
{
    const int64_t step = 1 + (int64_t)(last_day - first_day) / DATE_LABELS;

    for (int64_t days = 0; first_day + (double)days <= last_day; days += step) {
        const double day = first_day + (double)days;

        *ARRAY_PUSH(arena, &chart->labels) = (struct chart_label){ day, date_of(arena, day) };
    }
}

/* Its size over time beside its target; NULL if it did not change. */
static const struct chart *measure_chart(const struct analysis *analysis,
                                         const struct instructions *instructions,
                                         enum measure measure)
{
    struct arena *arena = analysis->arena;
    const struct measure_kind *kind = &measure_kinds[measure];
    const int64_t target = measure_target(analysis->settings, measure);
    struct chart *chart = arena_alloc(arena, sizeof *chart);
    struct chart_series *sizes = chart_add_series(arena, chart, "size", MARK_STEPS, TONE_PRIMARY);

    add_sizes(arena, sizes, instructions, measure);
    const struct chart_point first = sizes->points.items[0];
    const struct chart_point last = sizes->points.items[sizes->points.count - 1];

    if (sizes->points.count < 3 || last.x <= first.x)
        return NULL;
    struct chart_series *limit =
        chart_add_series(arena, chart, "target", MARK_DASHED_STEPS, TONE_MUTED);

    chart_add_point(arena, limit, first.x, (double)target);
    chart_add_point(arena, limit, last.x, (double)target);
    add_dates(arena, chart, first.x, last.x);
    chart->kind = CHART_PLOT;
    chart->unit = kind->unit;
    chart->title = arena_printf(arena, "%s, in %s%ss", kind->label,
                                measure == MEASURE_STARTUP_TOKENS ? "estimated " : "", kind->noun);
    chart->description =
        arena_printf(arena, "From %s on %s to %s on %s. The target is %s.",
                     measure_amount(arena, measure, (int64_t)first.y), date_of(arena, first.x),
                     measure_amount(arena, measure, (int64_t)last.y), date_of(arena, last.x),
                     phrase_number(arena, target));
    return chart;
}

static bool counts_towards(const struct instruction_file *file, enum measure measure)
{
    if (measure == MEASURE_MAIN_LINES)
        return file->role == ROLE_MAIN;
    return (file->role == ROLE_WORKFLOW) == (measure == MEASURE_WORKFLOW_LINES);
}

static const char *longest_main_file(const struct snapshot *snapshot)
{
    for (size_t i = 0; i < snapshot->files.count; i++) {
        const struct instruction_file *file = &snapshot->files.items[i];

        if (file->role == ROLE_MAIN && file->text->lines == snapshot->sizes[MEASURE_MAIN_LINES])
            return file->path;
    }
    return measure_kinds[MEASURE_MAIN_LINES].label;
}

/* The last time that it went over the target; NULL if that was before the period. */
static const struct instruction_version *crossing_of(const struct instructions *instructions,
                                                     enum measure measure, int64_t target)
{
    for (size_t i = 0; i < instructions->versions.count; i++) {
        const struct instruction_version *version = &instructions->versions.items[i];

        if (version->growth[measure] > 0 &&
            version->sizes[measure] - version->growth[measure] <= target)
            return version;
    }
    return NULL;
}

static const char *summarise(const struct analysis *analysis, struct finding *finding,
                             const struct instructions *instructions, enum measure measure)
{
    struct arena *arena = analysis->arena;
    const int64_t size = instructions->latest.sizes[measure];
    const int64_t target = measure_target(analysis->settings, measure);
    const struct instruction_version *crossing = crossing_of(instructions, measure, target);
    struct buf text = { 0 };

    buf_printf(&text, "That is %s over the target of %s.",
               measure_amount(arena, measure, size - target), phrase_number(arena, target));
    if (crossing)
        buf_printf(&text, " Commit %s passed it on %s.", phrase_hash(arena, crossing->commit),
                   timestamp_date(arena, crossing->time_ms, ZONE_LOCAL));
    member_set_text(finding->data, "measure", measure_kinds[measure].key);
    member_set_integer(finding->data, "size", size);
    member_set_integer(finding->data, "target", target);
    member_set_text(finding->data, "passed_in", crossing ? crossing->commit : NULL);
    return buf_finish(&text, arena);
}

static const char *name_growth(struct arena *arena, const struct instructions *instructions,
                               enum measure measure)
{
    const struct version_list top =
        measure_top_growth(arena, instructions, measure, MOST_COMMITS_NAMED);
    struct strings commits = { 0 };

    for (size_t i = 0; i < top.count; i++) {
        const struct instruction_version *version = top.items[i];
        const char *subject =
            text_shorten(arena, text_or(version->subject, ""), MOST_SUBJECT_IN_FINDING);

        strings_add(arena, &commits,
                    arena_printf(arena, "%s (“%s”, %s)", phrase_hash(arena, version->commit),
                                 subject,
                                 measure_amount(arena, measure, version->growth[measure])));
    }
    if (commits.count == 0)
        return NULL;
    return arena_printf(arena, "The most was added by %s.",
                        phrase_list(arena, &commits, commits.count));
}

static struct finding *add_finding(struct analysis *analysis, const char *rule,
                                   const struct instructions *instructions, enum measure measure)
{
    struct arena *arena = analysis->arena;
    const struct snapshot *latest = &instructions->latest;
    struct finding *finding = analysis_add_finding(analysis, rule, instructions->project, "size");

    finding->subject =
        measure == MEASURE_MAIN_LINES ? longest_main_file(latest) : measure_kinds[measure].label;
    finding->title =
        analysis_name(analysis, instructions->project,
                      arena_printf(arena, "%s %s %s", finding->subject,
                                   measure == MEASURE_MAIN_LINES ? "has" : "come to",
                                   measure_amount(arena, measure, latest->sizes[measure])));
    finding->summary = summarise(analysis, finding, instructions, measure);
    finding->cause = name_growth(arena, instructions, measure);
    finding->chart = measure_chart(analysis, instructions, measure);
    for (size_t i = 0; i < latest->files.count && finding->evidence.count < MOST_EVIDENCE; i++) {
        const struct instruction_file *file = &latest->files.items[i];

        if (counts_towards(file, measure))
            finding_add_evidence(arena, finding, file->path, 1,
                                 phrase_count(arena, file->text->lines, "line"));
    }
    return finding;
}

/* A long main file and too many tokens have one cause, and so are one finding. */
static void find_startup_excess(struct analysis *analysis, const struct instructions *instructions)
{
    const struct snapshot *latest = &instructions->latest;
    const bool is_heavy = measure_is_over(analysis->settings, latest, MEASURE_STARTUP_TOKENS);

    if (!is_heavy && !measure_is_over(analysis->settings, latest, MEASURE_MAIN_LINES))
        return;
    struct finding *finding = add_finding(analysis, "context-instructions-large", instructions,
                                          is_heavy ? MEASURE_STARTUP_TOKENS : MEASURE_MAIN_LINES);

    finding->cost =
        arena_printf(analysis->arena, "Every request of a conversation carries %s of instructions.",
                     measure_amount(analysis->arena, MEASURE_STARTUP_TOKENS,
                                    latest->sizes[MEASURE_STARTUP_TOKENS]));
    finding->fix = "Move what only some tasks need into files of its own, and say when to read "
                   "each. Name them without an @, since an import is loaded at the start too.";
    finding->caveat = "Tokens are estimated from the bytes of the committed files.";
}

static void find_workflow_excess(struct analysis *analysis, const struct instructions *instructions)
{
    if (!measure_is_over(analysis->settings, &instructions->latest, MEASURE_WORKFLOW_LINES))
        return;
    struct finding *finding =
        add_finding(analysis, "context-workflows-large", instructions, MEASURE_WORKFLOW_LINES);

    finding->is_slight = true; /* their sum is never in one context */
    finding->cost = "Each is loaded whole when it is used, and stays until the next compaction.";
    finding->fix = "Start with the longest: merge what they repeat, and delete those not in use.";
}

static const char *conclude(const struct analysis *analysis, const struct snapshot *latest)
{
    struct arena *arena = analysis->arena;
    const int64_t startup = latest->sizes[MEASURE_STARTUP_TOKENS];
    const int64_t workflow = latest->sizes[MEASURE_WORKFLOW_LINES];
    struct strings parts = { 0 };
    int64_t missed = 0;

    for (enum measure measure = MEASURE_MAIN_LINES; measure < MEASURE_COUNT; measure++)
        missed += measure_is_over(analysis->settings, latest, measure);
    if (startup > 0 || workflow == 0)
        strings_add(arena, &parts,
                    arena_printf(arena, "%s of instructions that load at the start",
                                 measure_amount(arena, MEASURE_STARTUP_TOKENS, startup)));
    if (workflow > 0)
        strings_add(arena, &parts,
                    arena_printf(arena, "%s of workflow documents",
                                 measure_amount(arena, MEASURE_WORKFLOW_LINES, workflow)));
    return arena_printf(
        arena, "The repository has %s, %s.", phrase_list(arena, &parts, parts.count),
        missed ? arena_printf(arena, "missing %s", phrase_count(arena, missed, "target"))
               : "within the targets");
}

static void add_targets(struct context_report *report, json_t *metrics,
                        const struct snapshot *latest)
{
    struct arena *arena = report->analysis->arena;
    const struct settings *settings = report->analysis->settings;

    for (enum measure measure = MEASURE_MAIN_LINES; measure < MEASURE_COUNT; measure++) {
        const struct measure_kind *kind = &measure_kinds[measure];
        json_t *object = member_add_object(metrics, kind->key);

        member_set_integer(object, "size", latest->sizes[measure]);
        member_set_integer(object, "target", measure_target(settings, measure));
        if (latest->sizes[measure] == 0)
            continue;
        targets_score(report->analysis,
                      (struct target){
                          .key = kind->key,
                          .title = kind->label,
                          .goal = arena_printf(
                              arena, "at most %s",
                              phrase_count(arena, measure_target(settings, measure), kind->noun)),
                          .measured = measure_amount(arena, measure, latest->sizes[measure]),
                          .is_met = !measure_is_over(settings, latest, measure),
                      });
    }
}

static void add_files(struct context_report *report, json_t *list, const struct snapshot *latest)
{
    static const char *const roles[] = { "main", "import", "rule", "workflow" };
    struct dataset *dataset = dataset_new(report->analysis->arena, list);

    dataset->most_shown = MOST_ROWS;
    for (size_t i = 0; i < latest->files.count; i++) {
        const struct instruction_file *file = &latest->files.items[i];
        struct row *row = dataset_add_row(dataset);

        row_text(row, "file", "File", file->path);
        row_text(row, "role", "Loaded", roles[file->role]);
        row_reword(row, file->role == ROLE_WORKFLOW ? "when used" : "at the start");
        row_count(row, "lines", "Lines", file->text->lines);
        row_count(row, "bytes", NULL, file->text->bytes);
        row_count(row, NULL, "Estimated tokens", instruction_tokens(file->text->bytes));
    }
    dataset_show(dataset, report->section, "Largest instruction files");
}

static void add_growth(struct context_report *report, const struct instructions *instructions,
                       enum measure measure, const char *title)
{
    struct arena *arena = report->analysis->arena;
    const struct version_list top =
        measure_top_growth(report->scratch, instructions, measure, MOST_COMMITS_IN_TABLE);
    struct dataset *dataset = dataset_new(arena, NULL);

    for (size_t i = 0; i < top.count; i++) {
        const struct instruction_version *version = top.items[i];
        struct row *row = dataset_add_row(dataset);

        row_text(row, NULL, "Commit", phrase_hash(arena, version->commit));
        row_date(row, NULL, "Date", version->time_ms);
        row_text(row, NULL, "Subject",
                 text_shorten(arena, text_or(version->subject, ""), MOST_SUBJECT_IN_TABLE));
        row_figure(row, "Added", measure_amount(arena, measure, version->growth[measure]));
    }
    dataset_show(dataset, report->section, title);
}

static void add_history_metrics(json_t *list, const struct instructions *instructions)
{
    for (size_t i = instructions->versions.count; i-- > 0;) {
        const struct instruction_version *version = &instructions->versions.items[i];
        json_t *object = array_add_object(list);

        member_set_text(object, "commit", version->commit);
        member_set_time(object, "time", version->time_ms);
        json_t *growth = member_add_object(object, "growth");

        for (enum measure measure = MEASURE_MAIN_LINES; measure < MEASURE_COUNT; measure++) {
            member_set_integer(object, measure_kinds[measure].key, version->sizes[measure]);
            member_set_integer(growth, measure_kinds[measure].key, version->growth[measure]);
        }
    }
}

void context_report_instructions(struct context_report *report)
{
    struct analysis *analysis = report->analysis;
    const struct instructions instructions = instructions_load(analysis);
    const struct snapshot *latest = &instructions.latest;

    if (latest->files.count == 0)
        return;
    json_t *metrics = member_add_object(report->metrics, "instructions");

    member_set_text(metrics, "project", instructions.project);
    strings_add(analysis->arena, &report->conclusion, conclude(analysis, latest));
    section_show_chart(analysis->arena, report->section,
                       measure_chart(analysis, &instructions, MEASURE_STARTUP_TOKENS));
    add_targets(report, metrics, latest);
    add_files(report, member_add_array(metrics, "files"), latest);
    add_growth(report, &instructions, MEASURE_STARTUP_TOKENS,
               "Commits that added most to what loads at the start");
    add_growth(report, &instructions, MEASURE_WORKFLOW_LINES,
               "Commits that added most to the workflow documents");
    add_history_metrics(member_add_array(metrics, "history"), &instructions);
    find_startup_excess(analysis, &instructions);
    find_workflow_excess(analysis, &instructions);
}
