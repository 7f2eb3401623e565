#include "cli/cli.h"
#include "schema/event.h"
#include "schema/store.h"

static void print_event(void *out, const struct fact *fact)
{
    event_write(out, fact);
}

static int print_events(sqlite3 *db, const char *type, const struct fact_filter *filter,
                        struct error *err)
{
    if (type)
        return event_table_write(stdout, db, fact_type_find(type), filter, err);
    for (size_t i = 0; i < fact_type_count; i++) {
        if (store_each(db, &fact_types[i], filter, print_event, stdout, err) < 0)
            return -1;
    }
    return 0;
}

/* Widens --since to all that an export made at that time would lack, and records this one. */
static int follow_last_export(const struct invocation *invocation, struct fact_filter *filter,
                              struct error *err)
{
    struct error cause;

    if (exports_find(invocation->db, filter->since_ms, &filter->changed_after_export, err) < 0)
        return error_wrap(err, "cannot read the database");
    filter->observed_since_ms = filter->since_ms;
    const bool is_first = !is_known(filter->changed_after_export);

    /* Without a later record the next export only repeats more, so a read-only copy will do. */
    if (exports_record(invocation->db, invocation->settings.now_ms, &cause) < 0 && is_first)
        terminal_say("cannot record this export (%s), so a later --since will miss old facts "
                     "that are imported meanwhile",
                     cause.message);
    if (is_first && is_known(filter->since_ms) && !invocation->is_quiet)
        terminal_say("this database has not been exported before; facts from before --since "
                     "need one export without it");
    return 0;
}

int command_export(struct invocation *invocation, struct error *err)
{
    struct arena *arena = &invocation->arena;
    const struct settings *settings = &invocation->settings;
    const struct option_value *values = invocation->arguments.values;
    const char *wanted = values[OPTION_TYPE].text;
    struct fact_filter filter = {
        .project = settings->narrows_to_project ? settings->project : NULL,
        /* The config's window is for reports. An export is whole unless it is told otherwise. */
        .since_ms = values[OPTION_SINCE].is_from_config ? UNKNOWN : settings->since_ms,
        .until_ms = settings->until_ms,
        .observed_since_ms = UNKNOWN,
        .changed_after_export = UNKNOWN,
    };

    if (wanted && !fact_type_find(wanted))
        return reject_name(arena, "type", wanted, event_table_names(arena), err);
    if (invocation_open_database(invocation, false, err) < 0 ||
        (!is_known(filter.until_ms) && follow_last_export(invocation, &filter, err) < 0))
        return -1;
    /* One transaction, so that an import meanwhile cannot show in some types and not in others. */
    if (sql_execute(invocation->db, "BEGIN", err) < 0)
        return -1;
    if (print_events(invocation->db, wanted, &filter, err) < 0)
        return error_wrap(err, "cannot read the database");
    return sql_execute(invocation->db, "COMMIT", err);
}
