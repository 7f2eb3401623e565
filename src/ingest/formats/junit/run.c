#include "ingest/formats/junit/run.h"

#include "base/hash.h"
#include "base/text.h"
#include "ingest/formats/junit/results.h"

/* Without a timestamp, two runs can write the same bytes. */
static const char *run_id(struct arena *arena, const struct junit_report *report,
                          const struct run_context *context)
{
    uint64_t hash = report->hash;

    if (!is_known(report->start_ms))
        hash = hash_text(hash_text(hash, context->commit), context->scope);
    return arena_printf(arena, "junit-%s", hash_label(arena, hash));
}

const char *run_put(struct import *import, const struct junit_report *report,
                    const struct run_context *context)
{
    if (report->cases.count == 0)
        return NULL;
    const char *id = run_id(import->arena, report, context);
    struct fact run = fact_new("test_run", id);

    context_apply(context, &run);
    fact_set_integer(&run, "time", report->start_ms);
    fact_set_list(&run, "tests", import->arena, junit_results(import, report, context->commit));
    import_observed_at(import, report->start_ms);
    import_put(import, &run, 0);
    return id;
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

static void fill_gaps(struct import *import, const char *id, struct run_context *stored,
                      const struct run_context *given)
{
    if (contradicts(stored->commit, given->commit) || contradicts(stored->scope, given->scope)) {
        import_remark(import, 0, "left from an earlier run, which keeps its commit and scope");
        return;
    }
    const int gaps = fill(&stored->commit, given->commit) + fill(&stored->branch, given->branch) +
                     fill(&stored->scope, given->scope) +
                     fill(&stored->changed_files, given->changed_files);
    struct fact run = fact_new("test_run", id);

    if (gaps == 0)
        return;
    context_apply(stored, &run);
    import_observed_at(import, 0);
    import_put(import, &run, 0);
}

bool run_revisit(struct import *import, const struct run_context *context, int64_t mtime_ns)
{
    const struct file_record *previous = import->previous;
    json_t *memo = previous && previous->progress ? json_loads(previous->progress, 0, NULL) : NULL;
    const char *id = member_text(memo, "run");
    const bool is_stored = previous && id &&
                           json_integer_value(member(memo, "mtime_ns")) == mtime_ns &&
                           previous->content_hash == import->record->content_hash &&
                           text_equal(member_text(memo, "project"), import->record->project);

    if (is_stored) {
        struct run_context stored = {
            .commit = member_text(memo, "commit"),
            .branch = member_text(memo, "branch"),
            .scope = member_text(memo, "scope"),
            .changed_files = member_text(memo, "changed_files"),
        };

        fill_gaps(import, id, &stored, context);
        import->record->is_undated = previous->is_undated;
        run_remember(import->record, import->record_arena, id, &stored, mtime_ns);
    }
    json_decref(memo);
    return is_stored;
}
