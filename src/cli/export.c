#include "base/text.h"
#include "cli/commands.h"
#include "schema/event.h"
#include "schema/store.h"

static void print_fact(void *out, const struct fact *fact)
{
    event_write(out, fact);
}

static int unknown_type(struct arena *arena, const char *name, struct error *err)
{
    struct strings names = { 0 };

    for (size_t i = 0; i < fact_type_count; i++)
        strings_add(arena, &names, fact_types[i].name);
    return error_usage(err, "unknown type '%s' (there are %s)%s", name,
                       strings_join(arena, &names, ", "), text_suggest(arena, name, &names));
}

int command_export(struct invocation *invocation, struct error *err)
{
    const struct settings *settings = &invocation->settings;
    const struct option_value *values = invocation->arguments.values;
    const char *wanted = values[OPTION_TYPE].text;
    const struct fact_filter filter = {
        .project = settings->narrows_to_project ? settings->project : NULL,
        /* The config's window is for reports. An export is whole unless it is told otherwise. */
        .since_ms = values[OPTION_SINCE].is_from_config ? UNKNOWN : settings->since_ms,
        .until_ms = settings->until_ms,
    };

    if (wanted && !fact_type_find(wanted))
        return unknown_type(&invocation->arena, wanted, err);
    /* One transaction, so that an import meanwhile cannot show in some types and not in others. */
    if (invocation_open_database(invocation, false, err) < 0 ||
        sql_execute(invocation->db, "BEGIN", err) < 0)
        return -1;
    for (size_t i = 0; i < fact_type_count; i++) {
        if ((!wanted || strcmp(wanted, fact_types[i].name) == 0) &&
            store_each(invocation->db, &fact_types[i], &filter, print_fact, stdout, err) < 0)
            return error_wrap(err, "cannot read the database");
    }
    return sql_execute(invocation->db, "COMMIT", err);
}
