#include "ingest/formats/junit/run.h"

#include "base/hash.h"
#include "base/text.h"
#include "ingest/formats/junit/results.h"
#include "ingest/formats/undated.h"

static struct fact identify(struct import *import, const struct junit_report *report,
                            const struct run_context *context)
{
    struct arena *arena = import->arena;
    const struct circumstances known = { context->commit, context->scope, context->flag_time_ms };

    if (!is_known(report->start_ms))
        return undated_fact(arena, "test_run", "junit-", report->hash, known);
    return fact_new("test_run", arena_printf(arena, "junit-%s", hash_label(arena, report->hash)));
}

const char *run_put(struct import *import, const struct junit_report *report,
                    const struct run_context *context)
{
    if (report->cases.count == 0 && !text_equal(context->scope, "targeted"))
        return NULL;
    struct fact run = identify(import, report, context);

    context_apply(context, &run);
    fact_set_text(&run, "patch", context_patch(context, import));
    fact_set_integer(&run, "time", report->start_ms);
    fact_set_list(&run, "tests", import->arena, junit_results(import, report, context->commit));
    import_observed_at(import, report->start_ms);
    import_put(import, &run, 0);
    return fact_text(&run, "id");
}

void run_remember(struct file_record *record, struct arena *arena, const char *id,
                  const struct run_context *context, int64_t mtime_ns)
{
    if (!id || !is_known(mtime_ns))
        return;
    json_t *memo = json_object();

    member_set_text(memo, "run", id);
    member_set_integer(memo, "mtime_ns", mtime_ns);
    member_set_text(memo, "project", record->project);
    member_set_text(memo, "commit", context->commit);
    member_set_text(memo, "branch", context->branch);
    member_set_text(memo, "scope", context->scope);
    member_set_text(memo, "changed_files", context->changed_files);
    member_set_integer(memo, "time", context->flag_time_ms);
    record->progress = value_canonical(arena, memo);
    record->facts = 1;
    json_decref(memo);
}

static bool contradicts(const char *stored, const char *given)
{
    return stored && given && !text_equal(stored, given);
}

/* True if there was a gap. */
static bool fill(const char **stored, const char *given)
{
    const bool has_gap = !*stored && given;

    if (has_gap)
        *stored = given;
    return has_gap;
}

static bool is_of_other_run(const struct run_context *stored, const struct run_context *given)
{
    return contradicts(stored->commit, given->commit) || contradicts(stored->scope, given->scope);
}

/* True if there was a gap. */
static bool fill_gaps(struct run_context *stored, const struct run_context *given)
{
    const bool gains_time = !is_known(stored->flag_time_ms) && is_known(given->flag_time_ms);
    const int gaps = fill(&stored->commit, given->commit) + fill(&stored->branch, given->branch) +
                     fill(&stored->scope, given->scope) +
                     fill(&stored->changed_files, given->changed_files);

    stored->flag_time_ms = known_or(stored->flag_time_ms, given->flag_time_ms);
    return gaps > 0 || gains_time;
}

static void put_context(struct import *import, const char *id, const struct run_context *context)
{
    struct fact run = fact_new("test_run", id);

    context_apply(context, &run);
    fact_set_text(&run, "patch", context_patch(context, import));
    import_observed_at(import, 0);
    import_put(import, &run, 0);
}

static bool revisit(struct import *import, const json_t *memo, struct run_context *given,
                    int64_t mtime_ns, bool is_part)
{
    struct arena *arena = import->arena;
    const char *id = member_text(memo, "run");
    struct run_context stored = {
        .commit = arena_strdup(arena, member_text(memo, "commit")),
        .branch = arena_strdup(arena, member_text(memo, "branch")),
        .scope = arena_strdup(arena, member_text(memo, "scope")),
        .changed_files = arena_strdup(arena, member_text(memo, "changed_files")),
        .flag_time_ms = member_integer(memo, "time"),
    };
    const bool is_left_over = is_of_other_run(&stored, given);
    const bool has_gaps = !is_left_over && fill_gaps(&stored, given);
    const bool is_upgraded = !is_known(import->previous->signature);

    undated_keep_flag_time(import, stored.flag_time_ms);
    if (is_left_over)
        import_remark(import, 0, "left from an earlier run, which keeps its commit and scope");
    /* Its ids must be derived again. A part is not read, as it could join the wrong run. */
    if ((has_gaps || is_upgraded) && import->previous->is_undated && !is_part) {
        *given = stored;
        return false;
    }
    if (has_gaps)
        put_context(import, id, &stored);
    import->record->is_undated = import->previous->is_undated;
    run_remember(import->record, import->record_arena, id, &stored, mtime_ns);
    return true;
}

bool run_revisit(struct import *import, struct run_context *context, int64_t mtime_ns, bool is_part)
{
    const struct file_record *previous = import->previous;
    json_t *memo = previous && previous->progress ? json_loads(previous->progress, 0, NULL) : NULL;
    const bool is_stored = previous && member_text(memo, "run") &&
                           json_integer_value(member(memo, "mtime_ns")) == mtime_ns &&
                           previous->content_hash == import->record->content_hash &&
                           text_equal(member_text(memo, "project"), import->record->project);
    const bool is_done = is_stored && revisit(import, memo, context, mtime_ns, is_part);

    json_decref(memo);
    return is_done;
}
