/* One agent's verdict: the JSON of lib-verdict.sh, or the text block of a dispatched agent. */
#include "base/hash.h"
#include "base/text.h"
#include "ingest/formats/formats.h"
#include "ingest/formats/verdicts/view.h"

#define BLOCK_START "--- VERDICT ---"
#define DIGITS "0123456789"

/* The writers put 0 for whatever they were not told. */
static int64_t unless_zero(int64_t count)
{
    return count > 0 ? count : UNKNOWN;
}

static int64_t number_at(struct arena *arena, const char *text)
{
    return text_to_integer(arena_strndup(arena, text, strspn(text, DIGITS)));
}

/* Reads counts such as "P0x1 P1x2", or with another separator "P0: 1, P1: 2". */
static void read_counts(struct arena *arena, const char *text, const char *separator,
                        struct view *view)
{
    int64_t counts[PRIORITY_COUNT];
    bool has_any = false;

    for (size_t i = 0; i < PRIORITY_COUNT; i++) {
        const char *key = arena_printf(arena, "P%zu%s", i, separator);
        const char *found = strstr(text, key);

        counts[i] = found ? number_at(arena, text_skip_space(found + strlen(key))) : UNKNOWN;
        has_any = has_any || counts[i] > 0;
    }
    if (has_any)
        memcpy(view->declared, counts, sizeof counts);
}

static bool is_verdict(const json_t *record)
{
    const int own_members =
        member_exists(record, "findings_count") + member_exists(record, "tokens_spent") +
        member_exists(record, "detail_path") + member_is(record, "type", "verdict");

    return member_text(record, "status") && own_members >= 2;
}

static void read_json(struct arena *arena, const json_t *record, struct view *view)
{
    static const char *const other_work[] = { "implementation", "research", NULL };

    view->hash = hash_text(0, value_canonical(arena, record));
    view->verdict = view_verdict_word(arena, member_text(record, "status"));
    view->time_ms = member_time(record, "timestamp", ZONE_UTC);
    view->tokens = unless_zero(member_integer(record, "tokens_spent"));
    view->declared_total = unless_zero(member_integer(record, "findings_count"));
    view->detail_path = arena_strdup(arena, member_text(record, "detail_path"));
    read_counts(arena, text_or(member_text(record, "summary"), ""), "x", view);
    if (!view->agent && view->detail_path)
        view->agent = view_agent_of(arena, view->detail_path);
    if (member(record, "timestamp") && !is_known(view->time_ms))
        *ARRAY_PUSH(arena, &view->problems) = (struct view_problem){
            1, arena_printf(arena, "'timestamp' %s",
                            timestamp_problem(arena, member_text(record, "timestamp")))
        };
    if (text_is_one_of(member_text(record, "type"), other_work))
        view->passed_over = "an agent's report on work other than a review";
}

static bool read_block(struct arena *arena, const char *text, struct view *view)
{
    const struct strings lines = text_split(arena, text, '\n');

    for (size_t i = 1; i < lines.count && !text_equal(lines.items[i], "---"); i++) {
        const char *line = lines.items[i];
        const char *value = text_skip_space(line + strcspn(line, " \t"));

        view->hash = hash_text(view->hash, line);
        if (text_starts_with(line, "STATUS:"))
            view->verdict = view_verdict_word(arena, line + strlen("STATUS:"));
        if (text_starts_with(line, "FINDINGS:")) {
            view->declared_total = unless_zero(number_at(arena, value));
            read_counts(arena, value, ":", view);
        }
    }
    return view->verdict != NULL;
}

bool view_read_verdict(struct arena *arena, struct source *source, struct view *view)
{
    const char *text = text_skip_space(source_head(source));

    view->kind = VIEW_VERDICT;
    if (text_starts_with(text, BLOCK_START))
        return read_block(arena, text, view);
    if (!is_verdict(source_first_record(source)))
        return false;
    read_json(arena, source_first_record(source), view);
    view_expect_one_record(arena, source, view);
    return true;
}

static bool recognises(struct source *source)
{
    return view_recognises(source, view_read_verdict);
}

static int load(struct import *import, struct error *err)
{
    (void)err;
    return view_load(import, view_read_verdict);
}

const struct importer agent_verdict_importer = {
    .name = "agent-verdict",
    .recognises = recognises,
    .load = load,
    .upkeep = UPKEEP_NEIGHBOURS,
    .wants_commits = true,
};
