/* A gate's two logs: the audit log in JSON lines, and the override log in text. */
#include "base/pasted.h"
#include "base/text.h"
#include "ingest/formats/formats.h"
#include "ingest/formats/gate/gate.h"

#define BYPASS_MARK " - ZEN_REVIEW_OVERRIDE="
#define BYPASS_END " - bypassing"

enum {
    LONGEST_TIME = 40,
    FIRST_LINES = 5 /* a cut or a title may come before the first bypass */
};

/* The variable that lifts the gates is mostly a mere switch, but it can give a reason. */
static void put_bypass(struct import *import, struct fact *override, const char *variable,
                       int64_t line)
{
    const bool is_reason =
        variable && !is_known(text_to_flag(variable)) && !is_known(text_to_integer(variable));

    fact_set_text(override, "kind", "gates");
    fact_set_text(override, "justification", is_reason ? import_title(import, variable) : NULL);
    import_observed_at(import, fact_integer(override, "time"));
    import_put(import, override, line);
}

static bool is_review_line(const json_t *record)
{
    const char *event = member_text(record, "event_type");

    return member_exists(record, "continuation_id") && (!event || text_same_word(event, "review"));
}

static bool is_override_line(const json_t *record)
{
    return member_is(record, "event_type", "emergency_override");
}

/* Other logs have continuation ids too, but among further members. */
static bool is_audit_line(const json_t *record)
{
    const bool is_bare = json_object_size(record) == 2 || member(record, "event_type");

    return member(record, "timestamp") &&
           (is_override_line(record) || (is_review_line(record) && is_bare));
}

static bool recognises_audit(struct source *source)
{
    return source_has_record(source, is_audit_line);
}

static void put_audited_review(struct import *import, const json_t *record, int64_t line)
{
    const char *detail = member_text(record, "continuation_id");
    const struct fact dated = gate_dated_fact(import, "review", record, detail, ZONE_UTC);
    struct fact review = gate_review(import, fact_text(&dated, "id"), "audit", record);

    fact_set_integer(&review, "time", fact_integer(&dated, "time"));
    import_observed_at(import, fact_integer(&review, "time"));
    import_put(import, &review, line);
}

static void read_audit_line(struct import *import, json_t *record, int64_t line, void *context)
{
    (void)context;
    if (!is_known(member_time(record, "timestamp", ZONE_UTC))) {
        import_warn(import, line, "'timestamp' %s",
                    timestamp_problem(import->arena, member_text(record, "timestamp")));
    } else if (is_override_line(record)) {
        struct fact override = gate_dated_fact(import, "override", record, "gates", ZONE_UTC);

        put_bypass(import, &override, member_text(record, "env_var"), line);
    } else if (is_review_line(record)) {
        put_audited_review(import, record, line);
    } else {
        import_remark(import, line, "neither a review nor an override");
    }
}

static int load_audit(struct import *import, struct error *err)
{
    return import_each_record(import, read_audit_line, NULL, err);
}

/* The local time that a line of the override log starts with, or UNKNOWN. */
static int64_t logged_time(const char *line)
{
    const char *end = strstr(line, " - ");
    char written[LONGEST_TIME] = "";

    if (!end || end - line >= LONGEST_TIME)
        return UNKNOWN;
    memcpy(written, line, (size_t)(end - line));

    return timestamp_parse(written, ZONE_LOCAL);
}

/* Where the mark stands if it follows the line's time, else NULL. */
static const char *bypass_mark(const char *line)
{
    const char *end_of_time = strstr(line, " - ");

    return text_starts_with(end_of_time, BYPASS_MARK) && is_known(logged_time(line)) ? end_of_time
                                                                                     : NULL;
}

static const char *bare_line(struct arena *arena, const char *line)
{
    const char *text = pasted_after_stamp(arena_strndup(arena, line, strcspn(line, "\n")));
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
        has_bypass = bypass_mark(bare_line(&arena, line)) != NULL;
        line = text_skip_space(line + strcspn(line, "\n"));
    }
    arena_free(&arena);
    return has_bypass;
}

static void read_override_line(struct import *import, const struct line *line)
{
    const char *text = bare_line(import->arena, line->text);
    const char *mark = bypass_mark(text);

    /* The message that follows a bypass is that of the commit before, so it is passed over. */
    if (!mark) {
        if (*text && !pasted_is_fence(text) && !is_known(logged_time(text)))
            import_warn(import, line->number, "not a line of the override log");
        return;
    }
    const char *value = mark + strlen(BYPASS_MARK);
    const char *end = strstr(value, BYPASS_END);
    const char *id = arena_printf(import->arena, "gate/%.*s", (int)(mark - text), text);
    struct fact override = fact_new("override", id);

    fact_set_integer(&override, "time", logged_time(text));
    put_bypass(import, &override,
               end ? arena_strndup(import->arena, value, (size_t)(end - value)) : NULL,
               line->number);
}

static int load_overrides(struct import *import, struct error *err)
{
    struct line line;
    int status = 0;

    while ((status = input_line(import->source->input, &line, err)) > 0)
        read_override_line(import, &line);
    return status;
}

static const char *const audit_names[] = { "workflow-audit.log", NULL };
static const char *const override_names[] = { "workflow-overrides.log", NULL };

const struct importer gate_audit_importer = {
    .name = "gate-audit",
    .recognises = recognises_audit,
    .load = load_audit,
    .upkeep = UPKEEP_APPENDED,
    .usual_names = audit_names,
    .wants_commits = true,
};

const struct importer gate_overrides_importer = {
    .name = "gate-overrides",
    .recognises = recognises_overrides,
    .load = load_overrides,
    .upkeep = UPKEEP_APPENDED,
    .usual_names = override_names,
    .wants_commits = true,
};
