/* Checking the options of a call and turning them into settings. */
#include <unistd.h>

#include "base/repo.h"
#include "base/timestamp.h"
#include "cli/cli.h"

enum {
    MOST_DEFAULT_THREADS = 16, /* one thread writes; more readers than this only wait for it */
    MOST_THREADS = 256,
    MOST_DAYS = 100 * 366
};

/* It keeps its first failure. An option that was not given yields the fallback. */
struct reader {
    const struct option_value *values;
    struct error *err;
    int result;
};

static void require(struct reader *reader, enum option_id id, bool holds, const char *expected)
{
    const struct option_value *value = &reader->values[id];

    if (value->text && !holds && reader->result == 0)
        reader->result = error_usage(reader->err, "%s must be %s, not '%s'", value->where, expected,
                                     value->text);
}

static bool read_switch(struct reader *reader, enum option_id id)
{
    const int64_t flag = text_to_flag(text_or(reader->values[id].text, "false"));

    require(reader, id, is_known(flag), "true or false");
    return flag == 1;
}

static int64_t read_positive(struct reader *reader, enum option_id id, int64_t fallback)
{
    const char *text = reader->values[id].text;
    const int64_t number = text ? text_to_integer(text) : fallback;

    require(reader, id, number >= 1,
            id == OPTION_KEEP_DAYS ? "a number of days, 1 or more, or forever"
                                   : "a whole number, 1 or more");
    return number;
}

static int64_t read_tokens(struct reader *reader, enum option_id id, int64_t fallback)
{
    const char *text = reader->values[id].text;
    const int64_t tokens = text ? text_to_integer(text) : fallback;

    require(reader, id, tokens >= 0 && tokens <= INT32_MAX, "a number of tokens");
    return tokens;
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

/* As the end of the window, a date takes in all of that day. */
static int64_t read_time(struct reader *reader, enum option_id id, int64_t now_ms)
{
    const char *text = reader->values[id].text;

    if (!text)
        return UNKNOWN;
    if (is_known(parse_age(text)))
        return now_ms - parse_age(text);
    const int64_t time_ms = timestamp_parse(text, ZONE_LOCAL);
    const bool ends_with_day = id == OPTION_UNTIL && is_known(time_ms) && !strpbrk(text, ":T");

    require(reader, id, is_known(time_ms), "like 2026-03-09, 2026-03-09T14:00Z or 7d");
    return ends_with_day ? timestamp_next_midnight(time_ms) : time_ms;
}

static void settle_times(struct reader *reader, struct settings *settings)
{
    const int64_t now_ms = timestamp_now();

    settings->now_ms = known_or(read_time(reader, OPTION_NOW, now_ms), now_ms);
    settings->since_ms = read_time(reader, OPTION_SINCE, settings->now_ms);
    settings->until_ms = read_time(reader, OPTION_UNTIL, settings->now_ms);
    settings->import.time_ms = read_time(reader, OPTION_TIME, settings->now_ms);
    if (is_known(settings->until_ms) && settings->since_ms >= settings->until_ms)
        reader->result = error_usage(reader->err, "--since must come before --until");
}

static void settle_conduct(struct reader *reader, struct invocation *invocation)
{
    static const char *const off[] = { "never", "none", NULL };
    const char *wanted = text_lower(&invocation->arena, reader->values[OPTION_FAIL_ON].text);

    invocation->wants_json = read_switch(reader, OPTION_JSON);
    invocation->is_quiet = read_switch(reader, OPTION_QUIET);
    invocation->is_strict = read_switch(reader, OPTION_STRICT);
    invocation->fails_on_new_only = read_switch(reader, OPTION_NEW_ONLY);
    for (enum severity level = SEVERITY_INFO; level <= SEVERITY_ERROR; level++) {
        if (text_equal(wanted, severity_name(level))) {
            invocation->has_fail_level = true;
            invocation->fail_level = level;
        }
    }
    require(reader, OPTION_FAIL_ON, invocation->has_fail_level || text_is_one_of(wanted, off),
            "info, warning, error or never");
}

static void settle_output(struct reader *reader, struct arena *arena, struct settings *settings)
{
    const struct option_value *value = &reader->values[OPTION_FORMAT];
    const struct strings known = report_format_names(arena);
    const struct strings formats =
        text_split(arena, text_lower(arena, text_or(value->text, "html,markdown,json")), ',');

    if (text_equal(reader->values[OPTION_KEEP_DAYS].text, "forever"))
        settings->keep_days = UNKNOWN;
    else
        settings->keep_days =
            smaller_known(read_positive(reader, OPTION_KEEP_DAYS, settings->keep_days), MOST_DAYS);
    settings->formats = formats;
    require(reader, OPTION_FORMAT, formats.count > 0, "a list of formats");
    for (size_t i = 0; i < formats.count && reader->result == 0; i++) {
        if (!strings_contain(&known, formats.items[i])) {
            reject_name(arena, "format", formats.items[i], known, reader->err);
            reader->result = error_wrap(reader->err, "%s", value->where);
        }
    }
}

static void settle_import(struct reader *reader, struct arena *arena, struct settings *settings)
{
    static const char *const scopes[] = { "full", "targeted", NULL };
    const struct option_value *project = &reader->values[OPTION_PROJECT];
    const int64_t cores = larger(sysconf(_SC_NPROCESSORS_ONLN), 1);
    const int64_t threads =
        read_positive(reader, OPTION_THREADS, smaller_known(cores, MOST_DEFAULT_THREADS));

    settings->threads = smaller_known(threads, MOST_THREADS);
    settings->reads_transcripts = read_switch(reader, OPTION_TRANSCRIPTS);
    settings->project = project->text;
    settings->narrows_to_project = project->text && !project->is_from_config;
    settings->is_project_of_repo =
        project->is_from_config &&
        text_equal(settings->config_path, path_join(arena, settings->top, "debrief.yml"));
    settings->import.commit = reader->values[OPTION_COMMIT].text;
    settings->import.branch = reader->values[OPTION_BRANCH].text;
    settings->import.turn_limit = read_positive(reader, OPTION_TURN_LIMIT, UNKNOWN);
    settings->import.scope = text_lower(arena, reader->values[OPTION_SCOPE].text);
    require(reader, OPTION_SCOPE, text_is_one_of(settings->import.scope, scopes),
            "full or targeted");
}

static void settle_analysis(struct reader *reader, struct arena *arena, struct settings *settings)
{
    struct limit_settings *limits = &settings->limits;
    struct delegation_settings *delegation = &settings->delegation;

    if (limits->keys.count == 0)
        limits->keys = text_split(arena, "max_turns,maxSessionTurns,step_limit", ',');
    limits->range = reader->values[OPTION_RANGE].text;
    require(reader, OPTION_RANGE, limits->range && strstr(limits->range, ".."),
            "two revisions, as in main..HEAD");
    limits->searches_all_refs = read_switch(reader, OPTION_ALL_REFS);
    delegation->context = read_tokens(reader, OPTION_CONTEXT, UNKNOWN);
    delegation->spent = read_tokens(reader, OPTION_SPENT, 0);
    delegation->window = read_positive(reader, OPTION_WINDOW, 0);
    settings->justification = reader->values[OPTION_OVERRIDE].text;
    settings->wants_recommended = read_switch(reader, OPTION_RECOMMENDED);
}

static const char *absolute(struct invocation *invocation, const char *path)
{
    struct arena *arena = &invocation->arena;

    return text_or(path_resolve(arena, path), path_join(arena, invocation->current_folder, path));
}

static const char *path_option(struct invocation *invocation, enum option_id id,
                               const char *from_top)
{
    const char *text = invocation->arguments.values[id].text;

    return text ? absolute(invocation, text)
                : path_join(&invocation->arena, invocation->settings.top, from_top);
}

/* A scheduler's current folder means little, so there the config's comes first. */
static const char *default_start(struct invocation *invocation)
{
    struct arena *arena = &invocation->arena;
    const char *config = invocation->arguments.values[OPTION_CONFIG].text;

    if (!invocation->is_unattended || !config)
        return ".";
    const char *folder = path_folder(arena, absolute(invocation, config));

    if (!repo_find_top(arena, folder) && repo_find_top(arena, invocation->current_folder))
        return ".";
    return folder;
}

static int settle_top(struct reader *reader, struct invocation *invocation)
{
    struct settings *settings = &invocation->settings;
    const char *repo = reader->values[OPTION_REPO].text;

    invocation->current_folder = path_resolve(&invocation->arena, ".");
    if (!invocation->current_folder)
        return error_system(reader->err, "cannot tell the current folder");
    require(reader, OPTION_REPO, repo && folder_exists(repo), "a folder");
    const char *start = absolute(invocation, repo ? repo : default_start(invocation));

    settings->repo_top = repo_find_top(&invocation->arena, start);
    settings->top = text_or(settings->repo_top, start);
    settings->is_repo_named = repo != NULL;
    return reader->result;
}

static int settle_config(struct invocation *invocation, struct error *err)
{
    const bool is_named = invocation->arguments.values[OPTION_CONFIG].text;
    const char *path = path_option(invocation, OPTION_CONFIG, "debrief.yml");

    if (!is_named && !file_exists(path))
        return 0;
    /* Only a config that is named may be a pipe: nobody would write to another. */
    if (!is_named && !file_is_regular(path))
        return error_usage(err, "bad config '%s': not a regular file",
                           invocation_show_path(invocation, path));
    invocation->settings.config_path = path;
    return config_read(invocation, err);
}

int settle_invocation(struct invocation *invocation, bool reads_config, struct error *err)
{
    struct settings *settings = &invocation->settings;
    struct reader reader = { invocation->arguments.values, err };

    *settings = default_settings;
    if (settle_top(&reader, invocation) < 0 || (reads_config && settle_config(invocation, err) < 0))
        return -1;
    settings->db_path = path_option(invocation, OPTION_DB, ".debrief/debrief.db");
    settings->out_path = path_option(invocation, OPTION_OUT, "debrief-report");
    settle_conduct(&reader, invocation);
    settle_times(&reader, settings);
    settle_analysis(&reader, &invocation->arena, settings);
    settle_output(&reader, &invocation->arena, settings);
    settle_import(&reader, &invocation->arena, settings);
    return reader.result;
}
