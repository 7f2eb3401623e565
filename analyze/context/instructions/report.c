#include "analyze/context/instructions/report.h"

#include "base/member.h"
#include "base/phrase.h"
#include "base/text.h"

enum {
    MOST_SUBJECT_CHARACTERS = 60,
    MOST_COMMITS_PER_GAUGE = 5
};

static const char *const role_names[] = {
    [ROLE_MAIN] = "main",
    [ROLE_IMPORT] = "import",
    [ROLE_RULE] = "rule",
    [ROLE_WORKFLOW] = "workflow",
};

static const char *conclude(const struct analysis *analysis, const struct snapshot *latest)
{
    struct arena *arena = analysis->arena;
    const int64_t startup = latest->gauges[GAUGE_STARTUP_TOKENS];
    const int64_t workflow = latest->gauges[GAUGE_WORKFLOW_LINES];
    struct strings parts = { 0 };
    int64_t missed = 0;

    for (enum gauge gauge = GAUGE_MAIN_LINES; gauge < GAUGE_COUNT; gauge++)
        missed += gauge_is_over(analysis->settings, latest, gauge);
    if (startup > 0 || workflow == 0)
        strings_add(arena, &parts,
                    arena_printf(arena, "%s of instructions that load at the start",
                                 gauge_amount(arena, GAUGE_STARTUP_TOKENS, startup)));
    if (workflow > 0)
        strings_add(arena, &parts,
                    arena_printf(arena, "%s of workflow documents",
                                 gauge_amount(arena, GAUGE_WORKFLOW_LINES, workflow)));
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

    for (enum gauge gauge = GAUGE_MAIN_LINES; gauge < GAUGE_COUNT; gauge++) {
        const struct gauge_kind *kind = &gauge_kinds[gauge];
        json_t *object = member_add_object(metrics, kind->key);

        member_set_integer(object, "size", latest->gauges[gauge]);
        member_set_integer(object, "target", gauge_target(settings, gauge));
        if (latest->gauges[gauge] == 0)
            continue;
        targets_score(report->analysis,
                      (struct target){
                          .key = kind->key,
                          .title = kind->label,
                          .goal = arena_printf(
                              arena, "at most %s",
                              phrase_count(arena, gauge_target(settings, gauge), kind->noun)),
                          .measured = gauge_amount(arena, gauge, latest->gauges[gauge]),
                          .is_met = !gauge_is_over(settings, latest, gauge),
                      });
    }
}

static void add_files(struct context_report *report, json_t *list, const struct snapshot *latest)
{
    struct arena *arena = report->analysis->arena;
    struct table *table = section_add_table(arena, report->section, "Largest instruction files",
                                            "File|Loaded|>Lines|>Estimated tokens");

    for (size_t i = 0; i < latest->files.count; i++) {
        const struct instruction_file *file = &latest->files.items[i];
        json_t *object = array_add_object(list);

        member_set_text(object, "file", file->path);
        member_set_text(object, "role", role_names[file->role]);
        member_set_integer(object, "lines", file->text->lines);
        member_set_integer(object, "bytes", file->text->bytes);
        if (i >= MOST_ROWS)
            continue;
        table_add(arena, table, file->path);
        table_add(arena, table, file->role == ROLE_WORKFLOW ? "when used" : "at the start");
        table_add(arena, table, phrase_number(arena, file->text->lines));
        table_add(arena, table, phrase_number(arena, instruction_tokens(file->text->bytes)));
    }
}

static void add_growth(struct context_report *report, const struct instructions *instructions,
                       enum gauge gauge, const char *title)
{
    struct arena *arena = report->analysis->arena;
    const struct version_list top =
        gauge_top_growth(report->scratch, instructions, gauge, MOST_COMMITS_PER_GAUGE);
    struct table *table =
        section_add_table(arena, report->section, title, "Commit|Date|Subject|>Added");

    for (size_t i = 0; i < top.count; i++) {
        const struct instruction_version *version = top.items[i];

        table_add(arena, table, phrase_hash(arena, version->commit));
        table_add(arena, table, timestamp_date(arena, version->time_ms, ZONE_LOCAL));
        table_add(arena, table,
                  text_shorten(arena, text_or(version->subject, ""), MOST_SUBJECT_CHARACTERS));
        table_add(arena, table, gauge_amount(arena, gauge, version->growth[gauge]));
    }
}

static void add_history_metrics(json_t *list, const struct instructions *instructions)
{
    for (size_t i = instructions->versions.count; i-- > 0;) {
        const struct instruction_version *version = &instructions->versions.items[i];
        json_t *object = array_add_object(list);

        member_set_text(object, "commit", version->commit);
        member_set_time(object, "time", version->time_ms);
        json_t *growth = member_add_object(object, "growth");

        for (enum gauge gauge = GAUGE_MAIN_LINES; gauge < GAUGE_COUNT; gauge++) {
            member_set_integer(object, gauge_kinds[gauge].key, version->gauges[gauge]);
            member_set_integer(growth, gauge_kinds[gauge].key, version->growth[gauge]);
        }
    }
}

void instructions_report(struct context_report *report, const struct instructions *instructions)
{
    struct analysis *analysis = report->analysis;
    const struct snapshot *latest = &instructions->latest;

    if (latest->files.count == 0)
        return;
    json_t *metrics = member_add_object(report->metrics, "instructions");

    member_set_text(metrics, "project", instructions->project);
    strings_add(analysis->arena, &report->conclusion, conclude(analysis, latest));
    section_show_chart(analysis->arena, report->section,
                       gauge_chart(analysis, instructions, GAUGE_STARTUP_TOKENS));
    add_targets(report, metrics, latest);
    add_files(report, member_add_array(metrics, "files"), latest);
    add_growth(report, instructions, GAUGE_STARTUP_TOKENS,
               "Commits that added most to what loads at the start");
    add_growth(report, instructions, GAUGE_WORKFLOW_LINES,
               "Commits that added most to the workflow documents");
    add_history_metrics(member_add_array(metrics, "history"), instructions);
    instructions_find_excess(analysis, instructions);
}
