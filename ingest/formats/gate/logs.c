/* A gate's two logs: the audit log in JSON lines, and the override log in text. */
#include "base/pasted.h"
#include "ingest/formats/gate/gate.h"

#define OVERRIDE_EVENT "emergency_override"
#define BYPASS_MARK " - ZEN_REVIEW_OVERRIDE="
#define BYPASS_END " - bypassing"

enum {
    FIRST_LINES = 5 /* a cut or a title may come before the first bypass */
};

/* The variable that lifts the gates is mostly a mere switch, but it can give a reason. */
static void put_bypass(struct import *import, struct fact *override, const char *variable,
                       int64_t line)
{
    const bool is_reason =
        variable && !is_known(text_to_flag(variable)) && !is_known(text_to_integer(variable));

    fact_set_text(override, "kind", "gates");
    fill_title(import, override, "justification", is_reason ? variable : NULL);
    import_observed_at(import, fact_integer(override, "time"));
    import_put(import, override, line);
}

static bool is_review_line(const json_t *record)
{
    const char *event = member_text(record, "event_type");

    return member_exists(record, "continuation_id") && (!event || text_same_word(event, "review"));
}

/* Other logs have continuation ids too, but among further members. */
static bool is_audit_line(const json_t *record)
{
    const bool is_bare = json_object_size(record) == 2 || member(record, "event_type");

    return member(record, "timestamp") &&
           (member_is(record, "event_type", OVERRIDE_EVENT) || (is_review_line(record) && is_bare));
}

static bool recognises_audit(struct source *source)
{
    return source_has_record(source, is_audit_line);
}

static void read_audit_line(struct import *import, json_t *record, int64_t line, void *context)
{
    (void)context;
    if (!is_known(member_time(record, "timestamp", ZONE_UTC))) {
        import_warn(import, line, "'timestamp' %s",
                    timestamp_problem(import->arena, member_text(record, "timestamp")));
    } else if (member_is(record, "event_type", OVERRIDE_EVENT)) {
        struct fact override = gate_dated_fact(import, "override", record, "gates", ZONE_UTC);

        put_bypass(import, &override, member_text(record, "env_var"), line);
    } else if (is_review_line(record)) {
        const char *detail = member_text(record, "continuation_id");
        struct fact review = gate_dated_fact(import, "review", record, detail, ZONE_UTC);

        gate_fill_review(import, &review, "audit", record);
        import_observed_at(import, fact_integer(&review, "time"));
        import_put(import, &review, line);
    } else {
        import_remark(import, line, "neither a review nor an override");
    }
}

static int load_audit(struct import *import, struct error *err)
{
    return import_each_record(import, read_audit_line, NULL, err);
}

/* The local time that a line of the override log starts with, or UNKNOWN. */
static int64_t logged_time(struct arena *arena, const char *line)
{
    const char *end = strstr(line, " - ");

    return end ? timestamp_parse(copy_to(arena, line, end), ZONE_LOCAL) : UNKNOWN;
}

/* Where the mark stands if it follows the line's time, else NULL. */
static const char *bypass_mark(struct arena *arena, const char *line)
{
    const char *end = strstr(line, " - ");

    return text_starts_with(end, BYPASS_MARK) && is_known(logged_time(arena, line)) ? end : NULL;
}

static const char *bare_line(struct arena *arena, const char *line)
{
    const char *text = pasted_after_stamp(copy_until(arena, line, "\n"));
    struct buf bare = { 0 };

    pasted_add_colourless(&bare, text, strlen(text));
    return text_skip_space(pasted_plain(arena, buf_finish(&bare, arena)));
}

static bool recognises_overrides(struct source *source)
{
    const char *line = text_skip_space(source_head(source));
    struct arena arena = { 0 };
    bool has_bypass = false;

    if (!strstr(line, BYPASS_MARK))
        return false;
    for (int i = 0; *line && i < FIRST_LINES && !has_bypass; i++) {
        has_bypass = bypass_mark(&arena, bare_line(&arena, line)) != NULL;
        line = text_skip_space(line + strcspn(line, "\n"));
    }
    arena_free(&arena);
    return has_bypass;
}

static void read_override_line(struct import *import, const struct line *line)
{
    const char *text = bare_line(import->arena, line->text);
    const char *mark = bypass_mark(import->arena, text);

    /* The message that follows a bypass is that of the commit before, so it is passed over. */
    if (!mark) {
        if (*text && !pasted_is_fence(text) && !is_known(logged_time(import->arena, text)))
            import_warn(import, line->number, "not a line of the override log");
        return;
    }
    const char *value = mark + strlen(BYPASS_MARK);
    const char *end = strstr(value, BYPASS_END);
    const char *id = arena_printf(import->arena, "gate/%.*s", (int)(mark - text), text);
    struct fact override = fact_new("override", id);

    fact_set_integer(&override, "time", logged_time(import->arena, text));
    put_bypass(import, &override, end ? copy_to(import->arena, value, end) : NULL, line->number);
}

static int load_overrides(struct import *import, struct error *err)
{
    struct line line;
    int status = 0;

    while ((status = input_line(import->source->input, &line, err)) > 0)
        read_override_line(import, &line);
    return status;
}

const struct importer gate_audit_importer = {
    .name = "gate-audit",
    .recognises = recognises_audit,
    .load = load_audit,
    .upkeep = UPKEEP_APPENDED,
    .usual_names = NAMES("workflow-audit.log"),
    .wants_commits = true,
};

const struct importer gate_overrides_importer = {
    .name = "gate-overrides",
    .recognises = recognises_overrides,
    .load = load_overrides,
    .upkeep = UPKEEP_APPENDED,
    .usual_names = NAMES("workflow-overrides.log"),
    .wants_commits = true,
};
