/* The section on what was read, and what could not be. */
#include "analyze/overview.h"
#include "base/phrase.h"
#include "base/text.h"
#include "schema/files.h"

struct format_total {
    const char *format;
    int64_t files;
    int64_t facts;
};

static void add_format_table(struct arena *arena, struct section *section,
                             const struct file_records *records)
{
    struct table *table = section_add_table(arena, section, "Formats", "Format|>Files|>Records");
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
        table_add(arena, table, totals.items[i].format);
        table_add(arena, table, phrase_number(arena, totals.items[i].files));
        table_add(arena, table, phrase_number(arena, totals.items[i].facts));
    }
}

/* Gives the number of files listed. */
static int64_t list_problems(struct arena *arena, struct table *table,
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
            table_add(arena, table, record->label);
            table_add_toned(arena, table,
                            outcome == FILE_IMPORTED ? "partly read" : file_outcome_name(outcome),
                            outcome == FILE_UNRECOGNISED ? TONE_MUTED : TONE_WARNING);
            table_add(arena, table, file_note_text(arena, &record->notes.items[j]));
        }
    }
    return files;
}

static void describe_files(struct arena *arena, struct section *section,
                           const struct file_records *records)
{
    add_format_table(arena, section, records);
    struct table *table = section_add_table(arena, section, "Not read", "File|Outcome|Cause");
    const int64_t failed = list_problems(arena, table, records, FILE_FAILED);
    const int64_t damaged = list_problems(arena, table, records, FILE_IMPORTED);
    const int64_t foreign = list_problems(arena, table, records, FILE_UNRECOGNISED);
    struct buf text = { 0 };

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
