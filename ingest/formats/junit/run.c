/* Storing a test run with what its report does not say, and remembering its files. */
#include "base/file.h"
#include "base/hash.h"
#include "base/path.h"
#include "base/repo.h"
#include "base/scan.h"
#include "ingest/formats/junit/junit.h"
#include "ingest/formats/prose.h"
#include "ingest/formats/undated.h"
#include "schema/list.h"

/* In the side file, the memo and the fact alike. */
static const char *const keys[RUN_FIELD_COUNT] = { "commit", "branch", "scope", "changed_files" };

static const struct ci_variables {
    const char *marker;
    const char *commit;
    const char *request_branch;
    const char *branch;
    const char *request; /* starts with its number, as in "12/merge" */
} ci_services[] = {
    { "GITHUB_ACTIONS", "GITHUB_SHA", "GITHUB_HEAD_REF", "GITHUB_REF_NAME", "GITHUB_REF_NAME" },
    { "GITLAB_CI", "CI_COMMIT_SHA", "CI_MERGE_REQUEST_SOURCE_BRANCH_NAME", "CI_COMMIT_REF_NAME",
      "CI_MERGE_REQUEST_IID" },
};

static const char *full_hash(struct import *import, const char *revision)
{
    if (!revision)
        return NULL;
    const struct repo *repo = origins_lock_repo(import->origins, import->provenance.origin);
    const char *hash = repo ? repo_resolve(repo, import->arena, revision) : NULL;

    origins_unlock(import->origins);
    return text_or(hash, revision);
}

static void read_fields(struct run_context *context, const json_t *object, struct arena *arena)
{
    for (enum run_field field = 0; field < RUN_FIELD_COUNT; field++)
        context->of[field] = arena_strdup(arena, member_text(object, keys[field]));
}

/* NULL unless it is a list of text. */
static const char *list_paths(struct import *import, const json_t *list)
{
    struct strings paths = { 0 };

    for (size_t i = 0; i < json_array_size(list); i++) {
        const char *path = json_string_value(json_array_get(list, i));

        if (!path)
            return NULL;
        strings_add(import->arena, &paths, import_path(import, path));
    }
    json_t *public = value_from_texts(&paths);
    const char *text = list_canonical(import->arena, public);

    json_decref(public);
    return json_is_array(list) ? text : NULL;
}

static int read_side(struct run_context *context, struct import *import, const json_t *side,
                     struct error *err)
{
    const char *scope = member_text(side, "scope");

    read_fields(context, side, import->arena);
    context->of[RUN_SCOPE] = scope ? text_lower(import->arena, scope) : NULL;
    context->of[RUN_CHANGED_FILES] = list_paths(import, member(side, "changed_files"));
    if (!json_is_object(side))
        return error_set(err, "not a JSON object");
    if (scope && !is_any(scope, "full|targeted"))
        return error_set(err, "'scope' is neither full nor targeted");
    if (member(side, "changed_files") && !context->of[RUN_CHANGED_FILES])
        return error_set(err, "'changed_files' is not a list of paths");
    return 0;
}

int context_read(struct run_context *context, struct import *import, struct error *err)
{
    const struct import_settings *flags = import->settings;
    struct arena *arena = import->arena;
    const char *path = import->source->path;
    const char *side_path = path ? arena_printf(arena, "%s.debrief-run.json", path) : NULL;

    *context = (struct run_context){ .flag_time_ms = undated_flag_time(import) };
    if (path && !file_exists(side_path))
        side_path = path_join(arena, path_folder(arena, path), "debrief-run.json");
    if (path && file_exists(side_path)) {
        json_t *side = source_read_neighbour(import->source, side_path);
        const int result = read_side(context, import, side, err);

        json_decref(side);
        if (result < 0)
            return error_wrap(err, "cannot use '%s'", path_base(side_path));
    }
    context->of[RUN_COMMIT] = full_hash(import, text_or(flags->commit, context->of[RUN_COMMIT]));
    context->of[RUN_BRANCH] = text_or(flags->branch, context->of[RUN_BRANCH]);
    context->of[RUN_SCOPE] = text_or(flags->scope, context->of[RUN_SCOPE]);
    return 0;
}

static const char *variable(const char *name)
{
    const char *value = getenv(name);

    return value && *value ? value : NULL;
}

static void ask_ci(struct run_context *context, struct import *import,
                   const struct ci_variables *ci)
{
    const char *commit = variable(ci->commit);

    if (!variable(ci->marker) || !commit)
        return;
    if (!context->of[RUN_COMMIT]) {
        context->of[RUN_COMMIT] = commit;
        import_remark(import, 0, "the commit is taken from %s", ci->commit);
    }
    /* A report of another commit need not be of this job's branch. */
    if (!text_equal(context->of[RUN_COMMIT], commit))
        return;
    if (!context->of[RUN_BRANCH])
        context->of[RUN_BRANCH] = text_or(variable(ci->request_branch), variable(ci->branch));
    if (variable(ci->request_branch) && variable(ci->request))
        context->pull_request = count_at(variable(ci->request));
}

void context_complete(struct run_context *context, struct import *import, const char *property)
{
    if (!context->of[RUN_COMMIT])
        context->of[RUN_COMMIT] = full_hash(import, import_title(import, property));
    for (size_t i = 0; i < COUNT_OF(ci_services); i++)
        ask_ci(context, import, &ci_services[i]);
    if (!context->of[RUN_COMMIT])
        import_remark(import, 0, "the commit is not recorded; give --commit");
    if (!context->of[RUN_SCOPE])
        import_remark(import, 0, "the scope is not recorded; give --scope");
}

static void put_with_context(struct import *import, struct fact *run,
                             const struct run_context *context, int64_t observed_ms)
{
    for (enum run_field field = 0; field < RUN_FIELD_COUNT; field++)
        fact_set_text(run, keys[field], context->of[field]);
    if (context->pull_request > 0)
        fact_set_integer(run, "pull_request", context->pull_request);
    /* What the commit would bring to the default branch outlives the commit. */
    if (context->of[RUN_COMMIT] && context->of[RUN_SCOPE]) {
        const struct repo *repo = origins_lock_repo(import->origins, import->provenance.origin);
        const struct repo_trunk trunk = repo_find_trunk(repo, import->arena);

        fact_set_text(run, "patch",
                      repo_branch_patch(repo, import->arena, &trunk, context->of[RUN_COMMIT]));
        origins_unlock(import->origins);
    }
    import_observed_at(import, observed_ms);
    import_put(import, run, 0);
}

const char *run_put(struct import *import, const struct junit_report *report,
                    const struct run_context *context)
{
    struct arena *arena = import->arena;
    const struct circumstances known = { context->of[RUN_COMMIT], context->of[RUN_SCOPE],
                                         context->flag_time_ms };

    if (report->cases.count == 0 && !text_equal(context->of[RUN_SCOPE], "targeted"))
        return NULL;
    struct fact run =
        is_known(report->start_ms)
            ? fact_new("test_run", arena_printf(arena, "junit-%s", hash_label(arena, report->hash)))
            : undated_fact(arena, "test_run", "junit-", report->hash, known);

    fact_set_integer(&run, "time", report->start_ms);
    fact_set_list(&run, "tests", arena, junit_results(import, report, known.commit));
    put_with_context(import, &run, context, report->start_ms);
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
    member_set_integer(memo, "time", context->flag_time_ms);
    for (enum run_field field = 0; field < RUN_FIELD_COUNT; field++)
        member_set_text(memo, keys[field], context->of[field]);
    record->progress = value_canonical(arena, memo);
    record->facts = 1;
    json_decref(memo);
}

static bool differ(const struct run_context *a, const struct run_context *b, enum run_field field)
{
    return a->of[field] && b->of[field] && !text_equal(a->of[field], b->of[field]);
}

/* True if there was a gap. */
static bool fill_gaps(struct run_context *stored, const struct run_context *given)
{
    bool has_gap = !is_known(stored->flag_time_ms) && is_known(given->flag_time_ms);

    stored->flag_time_ms = known_or(stored->flag_time_ms, given->flag_time_ms);
    for (enum run_field field = 0; field < RUN_FIELD_COUNT; field++) {
        has_gap |= !stored->of[field] && given->of[field];
        stored->of[field] = text_or(stored->of[field], given->of[field]);
    }
    return has_gap;
}

bool run_revisit(struct import *import, struct run_context *context, int64_t mtime_ns, bool is_part)
{
    const struct file_record *previous = import->previous;

    if (!previous || !previous->progress || previous->content_hash != import->record->content_hash)
        return false;
    json_t *memo = json_loads(previous->progress, 0, NULL);
    const char *id = arena_strdup(import->arena, member_text(memo, "run"));
    const bool is_stored = id && json_integer_value(member(memo, "mtime_ns")) == mtime_ns &&
                           text_equal(member_text(memo, "project"), import->record->project);
    struct run_context stored = { .flag_time_ms = member_integer(memo, "time") };

    read_fields(&stored, memo, import->arena);
    json_decref(memo);
    if (!is_stored)
        return false;
    const bool is_left_over =
        differ(&stored, context, RUN_COMMIT) || differ(&stored, context, RUN_SCOPE);
    const bool has_gaps = !is_left_over && fill_gaps(&stored, context);
    const bool is_upgraded = !is_known(previous->signature);
    struct fact run = fact_new("test_run", id);

    undated_keep_flag_time(import, stored.flag_time_ms);
    if (is_left_over)
        import_remark(import, 0, "left from an earlier run, which keeps its commit and scope");
    /* Its ids must be derived again. A part is not read, as it could join the wrong run. */
    if ((has_gaps || is_upgraded) && previous->is_undated && !is_part) {
        *context = stored;
        return false;
    }
    if (has_gaps)
        put_with_context(import, &run, &stored, 0);
    import->record->is_undated = previous->is_undated;
    run_remember(import->record, import->record_arena, id, &stored, mtime_ns);
    return true;
}
