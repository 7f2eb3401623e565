#include "cli/settle.h"

#include <unistd.h>

#include "base/file.h"
#include "base/path.h"
#include "base/repo.h"
#include "base/text.h"
#include "base/timestamp.h"
#include "cli/config.h"
#include "cli/option_values.h"
#include "report/report.h"

#define DEFAULT_DATABASE ".debrief/debrief.db"

enum {
    MOST_DEFAULT_THREADS = 16, /* one thread writes; more readers than this only wait for it */
    MOST_THREADS = 256
};

static const struct option_value *given(const struct invocation *invocation, enum option_id id)
{
    return &invocation->arguments.values[id];
}

static const char *absolute(struct invocation *invocation, const char *path)
{
    struct arena *arena = &invocation->arena;

    return text_or(path_resolve(arena, path), path_join(arena, invocation->current_folder, path));
}

static const char *path_option(struct invocation *invocation, enum option_id id,
                               const char *from_top)
{
    const char *text = given(invocation, id)->text;

    return text ? absolute(invocation, text)
                : path_join(&invocation->arena, invocation->settings.top, from_top);
}

/* A scheduler's current folder means little, so there the config's comes first. */
static const char *default_start(struct invocation *invocation)
{
    struct arena *arena = &invocation->arena;
    const char *config = given(invocation, OPTION_CONFIG)->text;

    if (!invocation->is_unattended || !config)
        return ".";
    const char *folder = path_folder(arena, absolute(invocation, config));

    if (!repo_find_top(arena, folder) && repo_find_top(arena, invocation->current_folder))
        return ".";
    return folder;
}

static int settle_top(struct invocation *invocation, struct error *err)
{
    struct settings *settings = &invocation->settings;
    const struct option_value *repo = given(invocation, OPTION_REPO);

    invocation->current_folder = path_resolve(&invocation->arena, ".");
    if (!invocation->current_folder)
        return error_system(err, "cannot tell the current folder");
    if (repo->text && !folder_exists(repo->text))
        return option_reject(repo, "a folder", err);
    const char *start = absolute(invocation, repo->text ? repo->text : default_start(invocation));

    settings->repo_top = repo_find_top(&invocation->arena, start);
    settings->top = text_or(settings->repo_top, start);
    settings->is_repo_named = repo->text != NULL;
    return 0;
}

static int settle_config(struct invocation *invocation, struct error *err)
{
    const char *path = path_option(invocation, OPTION_CONFIG, "debrief.yml");

    if (!given(invocation, OPTION_CONFIG)->text && !file_exists(path))
        return 0;
    /* Only a config that is named may be a pipe: nobody would write to another. */
    if (!given(invocation, OPTION_CONFIG)->text && !file_is_regular(path))
        return error_usage(err, "bad config '%s': not a regular file",
                           invocation_show_path(invocation, path));
    invocation->settings.config_path = path;
    return config_read(&invocation->settings, &invocation->arguments, &invocation->arena,
                       invocation_show_path(invocation, path), err);
}

static int settle_times(struct invocation *invocation, struct error *err)
{
    struct settings *settings = &invocation->settings;
    const struct option_value *until = given(invocation, OPTION_UNTIL);

    settings->now_ms = timestamp_now();
    if (option_time(given(invocation, OPTION_NOW), settings->now_ms, &settings->now_ms, err) < 0)
        return -1;
    const int64_t now_ms = settings->now_ms;

    if (option_time(given(invocation, OPTION_SINCE), now_ms, &settings->since_ms, err) < 0 ||
        option_end_time(until, now_ms, &settings->until_ms, err) < 0 ||
        option_time(given(invocation, OPTION_TIME), now_ms, &settings->import.time_ms, err) < 0)
        return -1;
    if (until->text && settings->since_ms >= settings->until_ms)
        return error_usage(err, "--since must come before --until");
    return 0;
}

static int settle_fail_level(struct invocation *invocation, struct error *err)
{
    static const char *const off[] = { "never", "none", NULL };
    const struct option_value *value = given(invocation, OPTION_FAIL_ON);

    if (option_switch(given(invocation, OPTION_NEW_ONLY), &invocation->fails_on_new_only, err) < 0)
        return -1;
    if (!value->text || text_is_one_of(value->text, off))
        return 0;
    for (enum severity level = SEVERITY_INFO; level <= SEVERITY_ERROR; level++) {
        if (text_equal(text_lower(&invocation->arena, value->text), severity_name(level))) {
            invocation->has_fail_level = true;
            invocation->fail_level = level;
            return 0;
        }
    }
    return option_reject(value, "info, warning, error or never", err);
}

static int settle_formats(struct invocation *invocation, struct error *err)
{
    struct arena *arena = &invocation->arena;
    const struct option_value *value = given(invocation, OPTION_FORMAT);
    const struct strings known = report_format_names(arena);
    const struct strings formats =
        text_split(arena, text_lower(arena, text_or(value->text, "html,markdown,json")), ',');

    if (formats.count == 0)
        return option_reject(value, "a list of formats", err);
    for (size_t i = 0; i < formats.count; i++) {
        if (!strings_contain(&known, formats.items[i]))
            return error_usage(err, "%s: unknown format '%s' (there are %s)%s", value->where,
                               formats.items[i], strings_join(arena, &known, ", "),
                               text_suggest(arena, formats.items[i], &known));
    }
    invocation->settings.formats = formats;
    return 0;
}

static int settle_import(struct invocation *invocation, struct error *err)
{
    static const char *const scopes[] = { "full", "targeted", NULL };
    struct settings *settings = &invocation->settings;
    const struct option_value *scope = given(invocation, OPTION_SCOPE);

    settings->import.commit = given(invocation, OPTION_COMMIT)->text;
    settings->import.branch = given(invocation, OPTION_BRANCH)->text;
    settings->import.scope = text_lower(&invocation->arena, scope->text);
    if (option_switch(given(invocation, OPTION_TRANSCRIPTS), &settings->reads_transcripts, err) < 0)
        return -1;
    if (scope->text && !text_is_one_of(scope->text, scopes))
        return option_reject(scope, "full or targeted", err);
    settings->threads =
        smaller_known(larger(sysconf(_SC_NPROCESSORS_ONLN), 1), MOST_DEFAULT_THREADS);
    if (option_positive(given(invocation, OPTION_THREADS), &settings->threads, err) < 0)
        return -1;
    settings->threads = smaller_known(settings->threads, MOST_THREADS);
    return option_positive(given(invocation, OPTION_TURN_LIMIT), &settings->import.turn_limit, err);
}

static int settle_limits(struct invocation *invocation, struct error *err)
{
    struct limit_settings *limits = &invocation->settings.limits;
    const struct option_value *range = given(invocation, OPTION_RANGE);

    if (limits->keys.count == 0)
        limits->keys = text_split(&invocation->arena, "max_turns,maxSessionTurns,step_limit", ',');
    limits->range = range->text;
    if (range->text && !strstr(range->text, ".."))
        return option_reject(range, "two revisions, as in main..HEAD", err);
    return option_switch(given(invocation, OPTION_ALL_REFS), &limits->searches_all_refs, err);
}

static int settle_delegation(struct invocation *invocation, struct error *err)
{
    struct delegation_settings *delegation = &invocation->settings.delegation;

    if (option_tokens(given(invocation, OPTION_CONTEXT), &delegation->context, err) < 0 ||
        option_tokens(given(invocation, OPTION_SPENT), &delegation->spent, err) < 0)
        return -1;
    return option_positive(given(invocation, OPTION_WINDOW), &delegation->window, err);
}

int settle_invocation(struct invocation *invocation, bool reads_config, struct error *err)
{
    struct settings *settings = &invocation->settings;
    const struct option_value *project = given(invocation, OPTION_PROJECT);

    *settings = default_settings;
    if (settle_top(invocation, err) < 0 || (reads_config && settle_config(invocation, err) < 0))
        return -1;
    settings->db_path = path_option(invocation, OPTION_DB, DEFAULT_DATABASE);
    settings->out_path = path_option(invocation, OPTION_OUT, "debrief-report");
    settings->justification = given(invocation, OPTION_OVERRIDE)->text;
    settings->project = project->text;
    settings->narrows_to_project = project->text && !project->is_from_config;
    settings->is_project_of_repo =
        project->is_from_config &&
        text_equal(settings->config_path,
                   path_join(&invocation->arena, settings->top, "debrief.yml"));
    if (option_switch(given(invocation, OPTION_JSON), &invocation->wants_json, err) < 0 ||
        option_switch(given(invocation, OPTION_QUIET), &invocation->is_quiet, err) < 0 ||
        option_switch(given(invocation, OPTION_STRICT), &invocation->is_strict, err) < 0)
        return -1;
    if (option_switch(given(invocation, OPTION_RECOMMENDED), &settings->wants_recommended, err) < 0)
        return -1;
    if (settle_times(invocation, err) < 0 || settle_fail_level(invocation, err) < 0 ||
        settle_limits(invocation, err) < 0 || settle_delegation(invocation, err) < 0)
        return -1;
    if (option_days(given(invocation, OPTION_KEEP_DAYS), &settings->keep_days, err) < 0)
        return -1;
    return settle_formats(invocation, err) < 0 ? -1 : settle_import(invocation, err);
}
