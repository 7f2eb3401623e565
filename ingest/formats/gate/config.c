/* A gate's settings, as generation D and the design keep them. */
#include "ingest/formats/fields.h"

/* Only these are read: the file also maps reviewers to user names. */
static const char *const keys[] = {
    "delegation.warn",           "delegation.critical",        "delegation.comment_threshold",
    "delegation.file_threshold", "reviewers.enabled",          "reviewers.available",
    "reviewers.min_required",    "ci.wait_timeout_seconds",    "ci.poll_interval_seconds",
    "ci.retry_on_flaky",         "git.push_retry_count",       "git.default_base_branch",
    "delegation.costs",          "delegation.thresholds_only",
};

static bool recognises(struct source *source)
{
    const json_t *config = source_first_record(source);
    const bool has_thresholds = is_known(member_integer(config, "delegation.warn")) ||
                                is_known(member_integer(config, "delegation.critical"));
    const bool has_reviewers = json_is_array(member(config, "reviewers.enabled")) &&
                               any_member(config, "reviewers.min_required|reviewers.available");

    return has_thresholds || has_reviewers;
}

static void put_setting(struct import *import, const json_t *config, const char *key)
{
    struct arena *arena = import->arena;
    const json_t *given = member(config, key);
    const json_t *section = member(config, copy_until(arena, key, "."));
    const int64_t number = value_integer(given);

    if (!given)
        return;
    const char *value =
        is_known(number) ? arena_printf(arena, "%" PRId64, number) : value_canonical(arena, given);
    const char *shown = is_known(number) ? value : text_or(json_string_value(given), value);
    struct fact setting = fact_new("setting", arena_printf(arena, "%s=%s", key, shown));

    fact_set_text(&setting, "key", key);
    fact_set_text(&setting, "value", value);
    put_from(import, &setting, section);
}

static int load(struct import *import, struct error *err)
{
    const json_t *config = source_json(import->source, err);

    if (!config)
        return -1;
    if (!json_is_object(config))
        return error_set(err, "more than one set of settings");
    import_observed_at(import, UNKNOWN);
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        put_setting(import, config, keys[i]);
    return 0;
}

const struct importer gate_config_importer =
    WORKFLOW_IMPORTER("gate-config", recognises, load, "workflow-config.json");
