#include "cli/invocation.h"

#include <unistd.h>

#include "base/file.h"
#include "base/path.h"
#include "base/repo.h"
#include "base/text.h"
#include "base/timestamp.h"
#include "cli/config.h"
#include "report/report.h"
#include "schema/database.h"

#define DEFAULT_DATABASE ".debrief/debrief.db"

enum {
    MOST_DEFAULT_THREADS = 16, /* one thread writes; more readers than this only wait for it */
    MOST_THREADS = 256,
    MOST_DAYS_KEPT = 100 * 366
};

static const struct option_value *given(const struct invocation *invocation, enum option_id id)
{
    return &invocation->arguments.values[id];
}

static int reject(const struct option_value *value, const char *expected, struct error *err)
{
    return error_usage(err, "%s must be %s, not '%s'", value->where, expected, value->text);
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
        return reject(repo, "a folder", err);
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

static int settle_switch(const struct option_value *value, bool *is_on, struct error *err)
{
    const int64_t flag = value->text ? text_to_flag(value->text) : 0;

    *is_on = flag == 1;
    return is_known(flag) ? 0 : reject(value, "true or false", err);
}

static int settle_positive(const struct option_value *value, int64_t *number, struct error *err)
{
    if (!value->text)
        return 0;
    *number = text_to_integer(value->text);
    return *number >= 1 ? 0 : reject(value, "a whole number, 1 or more", err);
}

/* "36h", "7d" or "2w" in milliseconds, or UNKNOWN. */
static int64_t parse_age(const char *text)
{
    static const int64_t unit_ms[] = { HOUR_MS, DAY_MS, 7 * DAY_MS };
    static const char units[] = "hdw";
    const size_t digits = strspn(text, "0123456789");
    const char *unit = text[digits] ? strchr(units, text[digits]) : NULL;

    if (digits == 0 || digits > 6 || !unit || text[digits + 1])
        return UNKNOWN;
    return strtol(text, NULL, 10) * unit_ms[unit - units];
}

static int settle_time(const struct option_value *value, int64_t now_ms, int64_t *time_ms,
                       struct error *err)
{
    if (!value->text)
        return 0;
    const int64_t age_ms = parse_age(value->text);

    *time_ms = is_known(age_ms) ? now_ms - age_ms : timestamp_parse(value->text, ZONE_LOCAL);
    return is_known(*time_ms) ? 0 : reject(value, "like 2026-03-09, 2026-03-09T14:00Z or 7d", err);
}

static int settle_times(struct invocation *invocation, struct error *err)
{
    struct settings *settings = &invocation->settings;
    const struct option_value *until = given(invocation, OPTION_UNTIL);

    settings->now_ms = timestamp_now();
    if (settle_time(given(invocation, OPTION_NOW), settings->now_ms, &settings->now_ms, err) < 0)
        return -1;
    const int64_t now_ms = settings->now_ms;

    if (settle_time(given(invocation, OPTION_SINCE), now_ms, &settings->since_ms, err) < 0 ||
        settle_time(until, now_ms, &settings->until_ms, err) < 0 ||
        settle_time(given(invocation, OPTION_TIME), now_ms, &settings->import.time_ms, err) < 0)
        return -1;
    if (until->text && !is_known(parse_age(until->text)) && !strpbrk(until->text, ":T"))
        settings->until_ms = timestamp_next_midnight(settings->until_ms); /* all of that day */
    if (until->text && settings->since_ms >= settings->until_ms)
        return error_usage(err, "--since must come before --until");
    return 0;
}

static int settle_fail_level(struct invocation *invocation, struct error *err)
{
    static const char *const off[] = { "never", "none", NULL };
    const struct option_value *value = given(invocation, OPTION_FAIL_ON);

    if (settle_switch(given(invocation, OPTION_NEW_ONLY), &invocation->fails_on_new_only, err) < 0)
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
    return reject(value, "info, warning, error or never", err);
}

static int settle_formats(struct invocation *invocation, struct error *err)
{
    struct arena *arena = &invocation->arena;
    const struct option_value *value = given(invocation, OPTION_FORMAT);
    const struct strings known = report_format_names(arena);
    const struct strings formats =
        text_split(arena, text_lower(arena, text_or(value->text, "html,markdown,json")), ',');

    if (formats.count == 0)
        return reject(value, "a list of formats", err);
    for (size_t i = 0; i < formats.count; i++) {
        if (!strings_contain(&known, formats.items[i]))
            return error_usage(err, "%s: unknown format '%s' (there are %s)%s", value->where,
                               formats.items[i], strings_join(arena, &known, ", "),
                               text_suggest(arena, formats.items[i], &known));
    }
    invocation->settings.formats = formats;
    return 0;
}

static int settle_keep_days(const struct option_value *value, int64_t *days, struct error *err)
{
    if (text_equal(value->text, "forever")) {
        *days = UNKNOWN;
        return 0;
    }
    if (settle_positive(value, days, err) < 0)
        return reject(value, "a number of days, 1 or more, or forever", err);
    *days = smaller_known(*days, MOST_DAYS_KEPT);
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
    if (settle_switch(given(invocation, OPTION_TRANSCRIPTS), &settings->reads_transcripts, err) < 0)
        return -1;
    if (scope->text && !text_is_one_of(scope->text, scopes))
        return reject(scope, "full or targeted", err);
    settings->threads =
        smaller_known(larger(sysconf(_SC_NPROCESSORS_ONLN), 1), MOST_DEFAULT_THREADS);
    if (settle_positive(given(invocation, OPTION_THREADS), &settings->threads, err) < 0)
        return -1;
    settings->threads = smaller_known(settings->threads, MOST_THREADS);
    return settle_positive(given(invocation, OPTION_TURN_LIMIT), &settings->import.turn_limit, err);
}

static int settle_limits(struct invocation *invocation, struct error *err)
{
    struct limit_settings *limits = &invocation->settings.limits;
    const struct option_value *range = given(invocation, OPTION_RANGE);

    if (limits->keys.count == 0)
        limits->keys = text_split(&invocation->arena, "max_turns,maxSessionTurns,step_limit", ',');
    limits->range = range->text;
    if (range->text && !strstr(range->text, ".."))
        return reject(range, "two revisions, as in main..HEAD", err);
    return settle_switch(given(invocation, OPTION_ALL_REFS), &limits->searches_all_refs, err);
}

static int settle_tokens(const struct option_value *value, int64_t *tokens, struct error *err)
{
    if (!value->text)
        return 0;
    *tokens = text_to_integer(value->text);
    return *tokens >= 0 && *tokens <= INT32_MAX ? 0 : reject(value, "a number of tokens", err);
}

static int settle_delegation(struct invocation *invocation, struct error *err)
{
    struct delegation_settings *delegation = &invocation->settings.delegation;

    if (settle_tokens(given(invocation, OPTION_CONTEXT), &delegation->context, err) < 0 ||
        settle_tokens(given(invocation, OPTION_SPENT), &delegation->spent, err) < 0)
        return -1;
    return settle_positive(given(invocation, OPTION_WINDOW), &delegation->window, err);
}

int invocation_settle(struct invocation *invocation, bool reads_config, struct error *err)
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
    if (settle_switch(given(invocation, OPTION_JSON), &invocation->wants_json, err) < 0 ||
        settle_switch(given(invocation, OPTION_QUIET), &invocation->is_quiet, err) < 0 ||
        settle_switch(given(invocation, OPTION_STRICT), &invocation->is_strict, err) < 0)
        return -1;
    if (settle_switch(given(invocation, OPTION_RECOMMENDED), &settings->wants_recommended, err) < 0)
        return -1;
    if (settle_times(invocation, err) < 0 || settle_fail_level(invocation, err) < 0 ||
        settle_limits(invocation, err) < 0 || settle_delegation(invocation, err) < 0)
        return -1;
    if (settle_keep_days(given(invocation, OPTION_KEEP_DAYS), &settings->keep_days, err) < 0)
        return -1;
    return settle_formats(invocation, err) < 0 ? -1 : settle_import(invocation, err);
}

int invocation_create_database_folder(struct invocation *invocation, struct error *err)
{
    const char *path = invocation->settings.db_path;
    const char *folder = path_folder(&invocation->arena, path);
    const char *ignore_file = path_join(&invocation->arena, folder, ".gitignore");

    if (folder_create(folder, err) < 0)
        return -1;
    /* Any other folder is the user's, and may hold files that git should see. */
    if (strcmp(path_base(folder), ".debrief") != 0 || file_exists(ignore_file))
        return 0;
    return file_replace(ignore_file, "*\n", err);
}

int invocation_open_database(struct invocation *invocation, bool may_create, struct error *err)
{
    const char *path = invocation->settings.db_path;

    if (!may_create && !file_exists(path))
        return error_set(err, "no database at '%s'; 'debrief run' or 'debrief ingest' makes one",
                         invocation_show_path(invocation, path));
    if (may_create && invocation_create_database_folder(invocation, err) < 0)
        return -1;
    const char *shown = invocation_show_path(invocation, path);

    return invocation->must_be_quick ? database_open(shown, &invocation->db, err)
                                     : database_open_checked(shown, &invocation->db, err);
}

void invocation_worsen(struct invocation *invocation, enum exit_code code)
{
    if (code > invocation->exit_code)
        invocation->exit_code = code;
}

const char *invocation_show_path(struct invocation *invocation, const char *path)
{
    const char *inside = path_inside(path, invocation->current_folder);

    return inside && *inside ? inside : path;
}

void invocation_free(struct invocation *invocation)
{
    sqlite3_close(invocation->db);
    config_release(&invocation->settings);
    arena_free(&invocation->arena);
}
