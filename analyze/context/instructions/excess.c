/* The findings for instructions that have outgrown their targets. */
#include "analyze/context/instructions/report.h"
#include "base/member.h"
#include "base/phrase.h"
#include "base/text.h"

enum {
    MOST_COMMITS_NAMED = 3,
    MOST_SUBJECT_CHARACTERS = 50
};

static bool counts_towards(const struct instruction_file *file, enum gauge gauge)
{
    if (gauge == GAUGE_MAIN_LINES)
        return file->role == ROLE_MAIN;
    return (file->role == ROLE_WORKFLOW) == (gauge == GAUGE_WORKFLOW_LINES);
}

static const char *longest_main_file(const struct snapshot *snapshot)
{
    for (size_t i = 0; i < snapshot->files.count; i++) {
        const struct instruction_file *file = &snapshot->files.items[i];

        if (file->role == ROLE_MAIN && file->text->lines == snapshot->gauges[GAUGE_MAIN_LINES])
            return file->path;
    }
    return gauge_kinds[GAUGE_MAIN_LINES].label;
}

/* The last time that it went over the target; NULL if that was before the period. */
static const struct instruction_version *crossing_of(const struct instructions *instructions,
                                                     enum gauge gauge, int64_t target)
{
    for (size_t i = 0; i < instructions->versions.count; i++) {
        const struct instruction_version *version = &instructions->versions.items[i];

        if (version->growth[gauge] > 0 && version->gauges[gauge] - version->growth[gauge] <= target)
            return version;
    }
    return NULL;
}

static const char *summarise(const struct analysis *analysis, struct finding *finding,
                             const struct instructions *instructions, enum gauge gauge)
{
    struct arena *arena = analysis->arena;
    const int64_t size = instructions->latest.gauges[gauge];
    const int64_t target = gauge_target(analysis->settings, gauge);
    const struct instruction_version *crossing = crossing_of(instructions, gauge, target);
    struct buf text = { 0 };

    buf_printf(&text, "That is %s over the target of %s.",
               gauge_amount(arena, gauge, size - target), phrase_number(arena, target));
    if (crossing)
        buf_printf(&text, " Commit %s passed it on %s.", phrase_hash(arena, crossing->commit),
                   timestamp_date(arena, crossing->time_ms, ZONE_LOCAL));
    member_set_text(finding->data, "measure", gauge_kinds[gauge].key);
    member_set_integer(finding->data, "size", size);
    member_set_integer(finding->data, "target", target);
    member_set_text(finding->data, "passed_in", crossing ? crossing->commit : NULL);
    return buf_finish(&text, arena);
}

static const char *name_growth(struct arena *arena, const struct instructions *instructions,
                               enum gauge gauge)
{
    const struct version_list top =
        gauge_top_growth(arena, instructions, gauge, MOST_COMMITS_NAMED);
    struct strings commits = { 0 };

    for (size_t i = 0; i < top.count; i++) {
        const struct instruction_version *version = top.items[i];
        const char *subject =
            text_shorten(arena, text_or(version->subject, ""), MOST_SUBJECT_CHARACTERS);

        strings_add(arena, &commits,
                    arena_printf(arena, "%s (“%s”, %s)", phrase_hash(arena, version->commit),
                                 subject, gauge_amount(arena, gauge, version->growth[gauge])));
    }
    if (commits.count == 0)
        return NULL;
    return arena_printf(arena, "The most was added by %s.",
                        phrase_list(arena, &commits, commits.count));
}

static struct finding *add_finding(struct analysis *analysis, const char *rule,
                                   const struct instructions *instructions, enum gauge gauge)
{
    struct arena *arena = analysis->arena;
    const struct snapshot *latest = &instructions->latest;
    struct finding *finding = analysis_add_finding(analysis, rule, instructions->project, "size");

    finding->subject =
        gauge == GAUGE_MAIN_LINES ? longest_main_file(latest) : gauge_kinds[gauge].label;
    finding->title = analysis_name(analysis, instructions->project,
                                   arena_printf(arena, "%s %s %s", finding->subject,
                                                gauge == GAUGE_MAIN_LINES ? "has" : "come to",
                                                gauge_amount(arena, gauge, latest->gauges[gauge])));
    finding->summary = summarise(analysis, finding, instructions, gauge);
    finding->cause = name_growth(arena, instructions, gauge);
    finding->chart = gauge_chart(analysis, instructions, gauge);
    for (size_t i = 0; i < latest->files.count && finding->evidence.count < MOST_EVIDENCE; i++) {
        const struct instruction_file *file = &latest->files.items[i];

        if (counts_towards(file, gauge))
            finding_add_evidence(arena, finding, file->path, 1,
                                 phrase_count(arena, file->text->lines, "line"));
    }
    return finding;
}

/* A long main file and too many tokens have one cause, and so are one finding. */
static void find_startup_excess(struct analysis *analysis, const struct instructions *instructions)
{
    const struct snapshot *latest = &instructions->latest;
    const bool is_heavy = gauge_is_over(analysis->settings, latest, GAUGE_STARTUP_TOKENS);

    if (!is_heavy && !gauge_is_over(analysis->settings, latest, GAUGE_MAIN_LINES))
        return;
    struct finding *finding = add_finding(analysis, "context-instructions-large", instructions,
                                          is_heavy ? GAUGE_STARTUP_TOKENS : GAUGE_MAIN_LINES);

    finding->severity = SEVERITY_WARNING;
    finding->cost = arena_printf(
        analysis->arena, "Every request of a conversation carries %s of instructions.",
        gauge_amount(analysis->arena, GAUGE_STARTUP_TOKENS, latest->gauges[GAUGE_STARTUP_TOKENS]));
    finding->fix = "Move what only some tasks need into files of its own, and say when to read "
                   "each. Name them without an @, since an import is loaded at the start too.";
    finding->caveat = "Tokens are estimated from the bytes of the committed files.";
}

void instructions_find_excess(struct analysis *analysis, const struct instructions *instructions)
{
    find_startup_excess(analysis, instructions);
    if (!gauge_is_over(analysis->settings, &instructions->latest, GAUGE_WORKFLOW_LINES))
        return;
    struct finding *finding =
        add_finding(analysis, "context-workflows-large", instructions, GAUGE_WORKFLOW_LINES);

    finding->severity = SEVERITY_INFO;
    finding->cost = "Each is loaded whole when it is used, and stays until the next compaction.";
    finding->fix = "Start with the longest: merge what they repeat, and delete those not in use.";
}
