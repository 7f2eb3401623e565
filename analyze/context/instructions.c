/* The sizes of the instructions in the report, and the findings for those over their targets. */
#include "analyze/context/context.h"
#include "analyze/tokens/instruction_files.h"
#include "base/member.h"
#include "base/phrase.h"
#include "base/text.h"

enum {
    MOST_SUBJECT = 50 /* characters */
};

/* One measure of a repository's instructions, beside its target. */
struct gauge {
    enum measure measure;
    const char *key; /* in metrics */
    const char *label;
    const char *noun;
    int64_t target;
    int64_t size; /* at the end of the period */
    const struct instructions *instructions;
};

/* "412 lines", "about 13,200 tokens": more than three digits would claim too much of an estimate.
 */
static const char *amount(struct arena *arena, const struct gauge *gauge, int64_t value)
{
    int64_t unit = 1;

    if (gauge->measure != MEASURE_STARTUP_TOKENS)
        return phrase_count(arena, value, gauge->noun);
    while (value / unit >= 1000)
        unit *= 10;
    return arena_printf(arena, "about %s",
                        phrase_count(arena, (value + unit / 2) / unit * unit, gauge->noun));
}

/* Rebased commits can be dated before their parents, and points must not go back in time. */
static void add_size(struct arena *arena, struct chart_series *series, int64_t time_ms,
                     int64_t size)
{
    const size_t count = series->points.count;
    const double last_day = count > 0 ? series->points.items[count - 1].x : 0;

    chart_add_point(arena, series, fmax((double)time_ms / (double)DAY_MS, last_day), (double)size);
}

/* Its size over time beside its target; NULL if it did not change. */
static const struct chart *chart_of(struct arena *arena, const struct gauge *gauge)
{
    const struct instructions *instructions = gauge->instructions;
    struct chart *chart = arena_alloc(arena, sizeof *chart);
    struct chart_series *sizes = chart_add_series(arena, chart, "size", MARK_STEPS, TONE_PRIMARY);
    struct chart_series *limit =
        chart_add_series(arena, chart, "target", MARK_DASHED_STEPS, TONE_MUTED);

    for (size_t i = instructions->versions.count; i-- > 0;) {
        const struct instruction_version *version = &instructions->versions.items[i];

        if (version->growth[gauge->measure] != 0)
            add_size(arena, sizes, version->time_ms, version->sizes[gauge->measure]);
    }
    add_size(arena, sizes, instructions->latest_ms, gauge->size);
    const struct chart_point ends[] = { sizes->points.items[0],
                                        sizes->points.items[sizes->points.count - 1] };

    for (size_t i = 0; i < COUNT_OF(ends); i++) {
        const char *date = timestamp_date(arena, llround(ends[i].x * (double)DAY_MS), ZONE_LOCAL);

        chart_add_point(arena, limit, ends[i].x, (double)gauge->target);
        *ARRAY_PUSH(arena, &chart->labels) = (struct chart_label){ ends[i].x, date };
    }
    chart->unit = gauge->measure == MEASURE_STARTUP_TOKENS ? UNIT_TOKENS : UNIT_COUNT;
    chart->title = arena_printf(arena, "%s, in %ss", gauge->label, gauge->noun);
    chart->description =
        arena_printf(arena, "From %s on %s to %s on %s. The target is %s.",
                     amount(arena, gauge, (int64_t)ends[0].y), chart->labels.items[0].text,
                     amount(arena, gauge, gauge->size), chart->labels.items[1].text,
                     phrase_number(arena, gauge->target));
    return sizes->points.count >= 3 && ends[1].x > ends[0].x ? chart : NULL;
}

/* Names the commit that last took it over the target, and the one that added the most. */
static void trace_growth(struct arena *arena, struct finding *finding, const struct gauge *gauge)
{
    const enum measure measure = gauge->measure;
    const struct instruction_version *crossing = NULL;
    const struct instruction_version *most = NULL;

    for (size_t i = 0; i < gauge->instructions->versions.count; i++) {
        const struct instruction_version *version = &gauge->instructions->versions.items[i];
        const int64_t growth = version->growth[measure];

        if (!crossing && growth > 0 && version->sizes[measure] - growth <= gauge->target)
            crossing = version;
        if (growth > (most ? most->growth[measure] : 0))
            most = version;
    }
    member_set_text(finding->data, "passed_in", crossing ? crossing->commit : NULL);
    if (crossing)
        finding->summary = arena_printf(arena, "%s It has been over since commit %s of %s.",
                                        finding->summary, phrase_hash(arena, crossing->commit),
                                        timestamp_date(arena, crossing->time_ms, ZONE_LOCAL));
    if (most)
        finding->cause = arena_printf(arena, "The most was added by %s (“%s”, %s).",
                                      phrase_hash(arena, most->commit),
                                      text_shorten(arena, text_or(most->subject, ""), MOST_SUBJECT),
                                      amount(arena, gauge, most->growth[measure]));
}

static void cite_files(struct arena *arena, struct finding *finding, const struct gauge *gauge)
{
    const struct snapshot *latest = &gauge->instructions->latest;
    const bool of_main = gauge->measure == MEASURE_MAIN_LINES;
    const bool of_workflows = gauge->measure == MEASURE_WORKFLOW_LINES;

    for (size_t i = 0; i < latest->files.count && finding->evidence.count < MOST_EVIDENCE; i++) {
        const struct instruction_file *file = &latest->files.items[i];

        if (of_main ? file->role != ROLE_MAIN : (file->role == ROLE_WORKFLOW) != of_workflows)
            continue;
        if (of_main && file->text->lines == gauge->size && finding->subject == gauge->label)
            finding->subject = file->path;
        finding_add_evidence(arena, finding, file->path, 1,
                             phrase_count(arena, file->text->lines, "line"));
    }
}

static struct finding *add_finding(struct analysis *analysis, const char *rule,
                                   const struct gauge *gauge)
{
    struct arena *arena = analysis->arena;
    const char *project = gauge->instructions->project;
    const char *verb = gauge->measure == MEASURE_MAIN_LINES ? "has" : "come to";
    struct finding *finding = analysis_add_finding(analysis, rule, project, "size");

    finding->subject = gauge->label;
    cite_files(arena, finding, gauge);
    finding->title = analysis_name(
        analysis, project,
        arena_printf(arena, "%s %s %s", finding->subject, verb, amount(arena, gauge, gauge->size)));
    finding->summary = arena_printf(arena, "That is %s over the target of %s.",
                                    amount(arena, gauge, gauge->size - gauge->target),
                                    phrase_number(arena, gauge->target));
    finding->chart = chart_of(arena, gauge);
    member_set_text(finding->data, "measure", gauge->key);
    member_set_integer(finding->data, "size", gauge->size);
    member_set_integer(finding->data, "target", gauge->target);
    trace_growth(arena, finding, gauge);
    return finding;
}

/* A long main file and too many tokens have one cause, and so are one finding. */
static void find_excess(struct analysis *analysis, const struct gauge *gauges)
{
    const struct gauge *tokens = &gauges[MEASURE_STARTUP_TOKENS];
    const struct gauge *startup =
        tokens->size > tokens->target ? tokens : &gauges[MEASURE_MAIN_LINES];
    const struct gauge *workflows = &gauges[MEASURE_WORKFLOW_LINES];

    if (startup->size > startup->target) {
        struct finding *finding = add_finding(analysis, "context-instructions-large", startup);

        finding->cost = arena_printf(analysis->arena,
                                     "Every request of a conversation carries %s of instructions.",
                                     amount(analysis->arena, tokens, tokens->size));
        finding->fix = "Move what only some tasks need into files of its own, and say when to read "
                       "each. Name them without an @, since an import is loaded at the start too.";
        finding->caveat = "Tokens are estimated from the bytes of the committed files.";
    }
    if (workflows->size > workflows->target) {
        struct finding *finding = add_finding(analysis, "context-workflows-large", workflows);

        finding->is_slight = true; /* their sum is never in one context */
        finding->cost =
            "Each is loaded whole when it is used, and stays until the next compaction.";
        finding->fix =
            "Start with the longest: merge what they repeat, and delete those not in use.";
    }
}

static void add_target(struct context_report *report, json_t *metrics, const struct gauge *gauge)
{
    struct arena *arena = report->arena;
    json_t *object = member_add_object(metrics, gauge->key);
    const struct target target = {
        .key = gauge->key,
        .title = gauge->label,
        .goal = arena_printf(arena, "at most %s", phrase_count(arena, gauge->target, gauge->noun)),
        .measured = amount(arena, gauge, gauge->size),
        .is_met = gauge->size <= gauge->target,
    };

    member_set_integer(object, "size", gauge->size);
    member_set_integer(object, "target", gauge->target);
    if (gauge->size > 0)
        targets_score(report->analysis, target);
    if (gauge->measure == MEASURE_STARTUP_TOKENS)
        strings_add(arena, &report->conclusion,
                    arena_printf(arena, "%s come to %s.", gauge->label, target.measured));
}

static void add_files(struct context_report *report, json_t *list, const struct snapshot *latest)
{
    static const char *const roles[] = { "main", "import", "rule", "workflow" };
    struct dataset *table = dataset_new(report->arena, list);

    table->most_shown = MOST_ROWS;
    for (size_t i = 0; i < latest->files.count; i++) {
        const struct instruction_file *file = &latest->files.items[i];
        struct row *row = dataset_add_row(table);

        row_text(row, "file", "File", file->path);
        row_text(row, "role", "Loaded", roles[file->role]);
        row_reword(row, file->role == ROLE_WORKFLOW ? "when used" : "at the start");
        row_count(row, "lines", "Lines", file->text->lines);
        row_count(row, "bytes", "Bytes", file->text->bytes);
    }
    dataset_show(table, report->section, "Largest instruction files");
}

static void add_history(json_t *list, const struct gauge *gauges)
{
    for (size_t i = gauges->instructions->versions.count; i-- > 0;) {
        const struct instruction_version *version = &gauges->instructions->versions.items[i];
        json_t *object = array_add_object(list);

        member_set_text(object, "commit", version->commit);
        member_set_time(object, "time", version->time_ms);
        json_t *growth = member_add_object(object, "growth");

        for (enum measure measure = 0; measure < MEASURE_COUNT; measure++) {
            member_set_integer(object, gauges[measure].key, version->sizes[measure]);
            member_set_integer(growth, gauges[measure].key, version->growth[measure]);
        }
    }
}

void context_report_instructions(struct context_report *report)
{
    const struct settings *settings = report->analysis->settings;
    const struct instructions instructions = instructions_load(report->analysis);
    const int64_t *sizes = instructions.latest.sizes;
    const struct gauge gauges[MEASURE_COUNT] = {
        { MEASURE_MAIN_LINES, "main_lines", "CLAUDE.md or AGENTS.md", "line",
          settings->context.max_main_lines, sizes[MEASURE_MAIN_LINES], &instructions },
        { MEASURE_STARTUP_TOKENS, "startup_tokens", "Instructions loaded at the start", "token",
          settings->context.max_startup_tokens, sizes[MEASURE_STARTUP_TOKENS], &instructions },
        { MEASURE_WORKFLOW_LINES, "workflow_lines", "Workflow documents", "line",
          settings->context.max_workflow_lines, sizes[MEASURE_WORKFLOW_LINES], &instructions },
    };

    if (instructions.latest.files.count == 0)
        return;
    json_t *metrics = member_add_object(report->metrics, "instructions");

    member_set_text(metrics, "project", instructions.project);
    for (enum measure measure = 0; measure < MEASURE_COUNT; measure++)
        add_target(report, metrics, &gauges[measure]);
    section_show_chart(report->arena, report->section,
                       chart_of(report->arena, &gauges[MEASURE_STARTUP_TOKENS]));
    add_files(report, member_add_array(metrics, "files"), &instructions.latest);
    add_history(member_add_array(metrics, "history"), gauges);
    find_excess(report->analysis, gauges);
}
