#include "ingest/formats/junit/context.h"

#include "base/file.h"
#include "base/path.h"
#include "base/repo_branch.h"
#include "base/text.h"
#include "ingest/formats/undated.h"
#include "schema/list.h"

static const char side_name[] = "debrief-run.json";

struct ci_variables {
    const char *marker;
    const char *commit;
    const char *request_branch;
    const char *branch;
    const char *request; /* starts with its number, as in "12/merge" */
};

static const struct ci_variables ci_services[] = {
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

/* The report's own side file, else that of its folder, else NULL. */
static const char *find_side_file(struct import *import)
{
    const char *path = import->source->path;

    if (!path)
        return NULL;
    const char *own = arena_printf(import->arena, "%s.%s", path, side_name);
    const char *shared = path_join(import->arena, path_folder(import->arena, path), side_name);

    if (file_exists(own))
        return own;
    return file_exists(shared) ? shared : NULL;
}

static bool is_list_of_text(const json_t *list)
{
    for (size_t i = 0; i < json_array_size(list); i++) {
        if (!json_is_string(json_array_get(list, i)))
            return false;
    }
    return json_is_array(list);
}

static const char *list_paths(struct import *import, const json_t *paths)
{
    json_t *list = json_array();

    for (size_t i = 0; i < json_array_size(paths); i++) {
        const char *path = json_string_value(json_array_get(paths, i));

        json_array_append_new(list, value_from_text(import_path(import, path)));
    }
    const char *text = list_canonical(import->arena, list);

    json_decref(list);
    return text;
}

static int read_side(struct run_context *context, struct import *import, const json_t *side,
                     struct error *err)
{
    static const char *const scopes[] = { "full", "targeted", NULL };
    const json_t *changed = member(side, "changed_files");
    const char *scope = member_text(side, "scope");

    if (!json_is_object(side))
        return error_set(err, "not a JSON object");
    if (scope && !text_is_one_of(scope, scopes))
        return error_set(err, "'scope' is neither full nor targeted");
    if (changed && !is_list_of_text(changed))
        return error_set(err, "'changed_files' is not a list of paths");
    context->commit = arena_strdup(import->arena, member_text(side, "commit"));
    context->branch = arena_strdup(import->arena, member_text(side, "branch"));
    context->scope = scope ? text_lower(import->arena, scope) : NULL;
    context->changed_files = changed ? list_paths(import, changed) : NULL;
    return 0;
}

int context_read(struct run_context *context, struct import *import, struct error *err)
{
    const struct import_settings *flags = import->settings;
    const char *side_path = find_side_file(import);

    *context = (struct run_context){ .flag_time_ms = undated_flag_time(import) };
    if (side_path) {
        json_t *side = source_read_neighbour(import->source, side_path);
        const int result = read_side(context, import, side, err);

        json_decref(side);
        if (result < 0)
            return error_wrap(err, "cannot use '%s'", path_base(side_path));
    }
    context->commit = full_hash(import, text_or(flags->commit, context->commit));
    context->branch = text_or(flags->branch, context->branch);
    context->scope = text_or(flags->scope, context->scope);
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
    if (!context->commit) {
        context->commit = commit;
        import_remark(import, 0, "the commit is taken from %s", ci->commit);
    }
    /* A report of another commit need not be of this job's branch. */
    if (!text_equal(context->commit, commit))
        return;
    if (!context->branch)
        context->branch = text_or(variable(ci->request_branch), variable(ci->branch));
    if (variable(ci->request_branch) && variable(ci->request))
        context->pull_request =
            text_to_integer(text_split(import->arena, variable(ci->request), '/').items[0]);
}

void context_complete(struct run_context *context, struct import *import, const char *property)
{
    if (!context->commit)
        context->commit = full_hash(import, import_title(import, property));
    for (size_t i = 0; i < COUNT_OF(ci_services); i++)
        ask_ci(context, import, &ci_services[i]);
    if (!context->commit)
        import_remark(import, 0, "the commit is not recorded; give --commit");
    if (!context->scope)
        import_remark(import, 0, "the scope is not recorded; give --scope");
}

const char *context_patch(const struct run_context *context, struct import *import)
{
    if (!context->commit || !context->scope)
        return NULL;
    const struct repo *repo = origins_lock_repo(import->origins, import->provenance.origin);
    const struct repo_trunk trunk = repo_find_trunk(repo, import->arena);
    const char *patch = repo_branch_patch(repo, import->arena, &trunk, context->commit);

    origins_unlock(import->origins);
    return patch;
}

void context_apply(const struct run_context *context, struct fact *run)
{
    fact_set_text(run, "commit", context->commit);
    fact_set_text(run, "branch", context->branch);
    fact_set_text(run, "scope", context->scope);
    fact_set_text(run, "changed_files", context->changed_files);
    if (context->pull_request > 0)
        fact_set_integer(run, "pull_request", context->pull_request);
}
