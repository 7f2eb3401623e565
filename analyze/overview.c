#include "analyze/overview.h"

#include "base/phrase.h"
#include "base/text.h"
#include "base/timestamp.h"
#include "model/dataset.h"
#include "schema/files.h"

enum {
    MOST_PROJECTS_NAMED = 4
};

/* A title as the end of a sentence. One that opens with an id keeps its capital. */
static const char *as_clause(struct arena *arena, const char *title)
{
    const bool opens_with_word =
        title[0] && (title[1] == ' ' || (title[1] >= 'a' && title[1] <= 'z'));

    if (!opens_with_word)
        return title;
    return arena_printf(arena, "%s%s", text_lower(arena, arena_strndup(arena, title, 1)),
                        title + 1);
}

/* Among several projects a title opens with "shop: ", which no sentence can take up. */
static const char *describe_finding(struct arena *arena, const struct finding *finding)
{
    const char *prefix = arena_printf(arena, "%s: ", text_or(finding->project, ""));

    if (!finding->project || !text_starts_with(finding->title, prefix))
        return as_clause(arena, finding->title);
    return arena_printf(arena, "in %s, %s", finding->project,
                        as_clause(arena, finding->title + strlen(prefix)));
}

/* A failure that is no warning, as it may be over or was meant, still rules out an all-clear. */
static const struct finding *find_unsettled(const struct results *results)
{
    for (size_t i = 0; i < results->findings.count; i++) {
        const struct finding *finding = results->findings.items[i];

        if (finding->rule->is_failure && finding_is_pending(finding))
            return finding;
    }
    return NULL;
}

void overview_add_verdict(struct results *results)
{
    struct arena *arena = &results->arena;
    const size_t open = results_count_open(results, SEVERITY_WARNING);
    const struct finding *unsettled = find_unsettled(results);
    const struct finding *top = results->findings.count ? results->findings.items[0] : NULL;

    results->verdict_tone = TONE_GOOD;
    if (top && open > 0) {
        const char *opening =
            open == 1 ? "One problem needs attention:"
                      : arena_printf(arena, "%zu problems need attention; first,", open);

        results->verdict = arena_printf(arena, "%s %s.", opening, describe_finding(arena, top));
        results->verdict_tone = top->severity == SEVERITY_ERROR ? TONE_BAD : TONE_WARNING;
    } else if (top && top->severity > SEVERITY_INFO && top->accepted_reason) {
        results->verdict =
            arena_printf(arena, "Nothing needs attention beyond what is accepted: %s.",
                         describe_finding(arena, top));
    } else if (top && (top->severity > SEVERITY_INFO || top->is_history)) {
        results->verdict = arena_printf(arena, "Nothing needs attention now, but earlier %s.",
                                        describe_finding(arena, top));
    } else if (unsettled) {
        results->verdict = arena_printf(arena, "Nothing is known to need attention, but %s.",
                                        describe_finding(arena, unsettled));
        results->verdict_tone = TONE_MUTED;
    } else if (results->sections.count > 0) {
        results->verdict = "Nothing in what was recorded needs attention.";
    } else {
        results->verdict = "Nothing could be diagnosed: no analysis has the facts that it needs.";
        results->verdict_tone = TONE_MUTED;
    }
}

const char *overview_scope(const struct analysis *analysis)
{
    struct arena *arena = analysis->arena;
    const struct settings *settings = analysis->settings;
    struct buf scope = { 0 };

    buf_puts(&scope, text_or(analysis->project,
                             phrase_list(arena, &analysis->projects, MOST_PROJECTS_NAMED)));
    buf_puts(&scope, scope.length ? ", " : "");
    if (is_known(settings->since_ms))
        buf_printf(&scope, "from %s%s", timestamp_date(arena, settings->since_ms, ZONE_LOCAL),
                   is_known(settings->until_ms) ? " " : "");
    if (is_known(settings->until_ms))
        buf_printf(&scope, "to %s", timestamp_date(arena, settings->until_ms - 1, ZONE_LOCAL));
    if (!is_known(settings->since_ms) && !is_known(settings->until_ms))
        buf_puts(&scope, "all that is recorded");
    return buf_finish(&scope, arena);
}

struct format_total {
    const char *format;
    int64_t files;
    int64_t facts;
};

static void add_format_table(struct arena *arena, struct section *section,
                             const struct file_records *records)
{
    struct dataset *formats = dataset_new(arena, NULL);
    ARRAY(struct format_total) totals = { 0 };

    for (size_t i = 0; i < records->count; i++) {
        const struct file_record *record = &records->items[i];
        size_t at = 0;

        if (record->outcome != FILE_IMPORTED)
            continue;
        while (at < totals.count && !text_equal(totals.items[at].format, record->format))
            at++;
        if (at == totals.count)
            ARRAY_PUSH(arena, &totals)->format = record->format;
        totals.items[at].files++;
        totals.items[at].facts += record->facts;
    }
    for (size_t i = 0; i < totals.count; i++) {
        struct row *row = dataset_add_row(formats);

        row_text(row, NULL, "Format", totals.items[i].format);
        row_count(row, NULL, "Files", totals.items[i].files);
        row_count(row, NULL, "Records", totals.items[i].facts);
    }
    dataset_show(formats, section, "Formats");
}

/* Gives the number of files listed. */
static int64_t list_problems(struct arena *arena, struct dataset *table,
                             const struct file_records *records, enum file_outcome outcome)
{
    int64_t files = 0;

    for (size_t i = 0; i < records->count; i++) {
        const struct file_record *record = &records->items[i];

        if (record->outcome != outcome || (outcome == FILE_IMPORTED && record->warnings == 0))
            continue;
        files++;
        for (size_t j = 0; j < record->notes.count; j++) {
            if (!record->notes.items[j].is_warning)
                continue;
            struct row *row = dataset_add_row(table);

            row_text(row, NULL, "File", record->label);
            row_text(row, NULL, "Outcome",
                     outcome == FILE_IMPORTED ? "partly read" : file_outcome_name(outcome));
            row_tone(row, TONE_WARNING);
            row_text(row, NULL, "Cause", file_note_text(arena, &record->notes.items[j]));
        }
    }
    return files;
}

static void describe_files(struct arena *arena, struct section *section,
                           const struct file_records *records)
{
    add_format_table(arena, section, records);
    struct dataset *table = dataset_new(arena, NULL);
    const int64_t failed = list_problems(arena, table, records, FILE_FAILED);
    const int64_t damaged = list_problems(arena, table, records, FILE_IMPORTED);
    int64_t foreign = 0;
    struct buf text = { 0 };

    for (size_t i = 0; i < records->count; i++)
        foreign += records->items[i].outcome == FILE_UNRECOGNISED;
    dataset_show(table, section, "Not read");
    buf_printf(&text, "Read %s",
               phrase_count(arena, (int64_t)records->count - failed - foreign, "file"));
    if (damaged > 0)
        buf_printf(&text, ", %" PRId64 " of them with parts skipped", damaged);
    if (failed > 0)
        buf_printf(&text, "; %s could not be imported", phrase_count(arena, failed, "file"));
    if (foreign > 0)
        buf_printf(&text, "; passed over %s", phrase_count(arena, foreign, "unrecognised file"));
    buf_putc(&text, '.');
    section->conclusion = buf_finish(&text, arena);
}

int overview_add_sources(struct analysis *analysis, struct error *err)
{
    struct arena *arena = analysis->arena;
    struct file_records all = { 0 };
    struct file_records records = { 0 };

    if (files_load(analysis->db, arena, NULL, &all, err) < 0)
        return -1;
    for (size_t i = 0; i < all.count; i++) {
        if (all.items[i].outcome != FILE_ELSEWHERE &&
            !text_equal(all.items[i].format, FILE_OWN_FORMAT) &&
            (!analysis->project || text_equal(all.items[i].project, analysis->project)))
            *ARRAY_PUSH(arena, &records) = all.items[i];
    }
    if (records.count == 0)
        return 0;
    struct section *section = arena_alloc(arena, sizeof *section);

    *section = (struct section){ .name = "sources", .title = "What was read" };
    describe_files(arena, section, &records);
    analysis->results->sources = section;
    return 0;
}
