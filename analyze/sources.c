/* The report's last section: which files were read, and which were not. */
#include "analyze/analyzers.h"
#include "base/buf.h"
#include "base/phrase.h"
#include "model/dataset.h"
#include "schema/files.h"

#define OF_INTEREST "format IS NOT '" FILE_OWN_FORMAT "' AND " OF_PROJECT

static const char formats_sql[] =
    "SELECT format, count(*), sum(facts) FROM files WHERE outcome = 'imported' AND " OF_INTEREST
    " GROUP BY format ORDER BY min(label)";

static const char outcomes_sql[] =
    "SELECT sum(outcome = 'imported'), sum(outcome = 'imported' AND warnings > 0),"
    " sum(outcome = 'failed'), sum(outcome = 'unrecognised')"
    " FROM files WHERE outcome <> 'elsewhere' AND " OF_INTEREST;

static const char problems_sql[] =
    "SELECT label, iif(outcome = 'failed', outcome, 'partly read'), json_extract(value, '$.line'),"
    " json_extract(value, '$.message'), json_extract(value, '$.count')"
    " FROM files, json_each(notes)"
    " WHERE outcome IN ('failed', 'imported') AND json_extract(value, '$.is_warning') "
    "AND " OF_INTEREST " ORDER BY outcome, label, files.path, key";

static int add_formats(const struct analysis *analysis, struct section *section, struct error *err)
{
    struct dataset *table = dataset_new(analysis->arena, NULL);
    struct query query = analysis_query(analysis, formats_sql);

    while (query_next(&query)) {
        struct row *row = dataset_add_row(table);

        row_text(row, NULL, "Format", query_take_text(&query, analysis->arena));
        row_count(row, NULL, "Files", query_take_integer(&query));
        row_count(row, NULL, "Records", query_take_integer(&query));
    }
    dataset_show(table, section, "Formats");
    return query_close(&query, err);
}

static int add_problems(const struct analysis *analysis, struct section *section, struct error *err)
{
    struct arena *arena = analysis->arena;
    struct dataset *table = dataset_new(arena, NULL);
    struct query query = analysis_query(analysis, problems_sql);

    while (query_next(&query)) {
        struct row *row = dataset_add_row(table);

        row_text(row, NULL, "File", query_take_text(&query, arena));
        row_text(row, NULL, "Outcome", query_take_text(&query, arena));
        row_tone(row, TONE_WARNING);
        struct file_note note = { query_take_integer(&query) };

        note.message = query_take_text(&query, arena);
        note.count = query_take_integer(&query);
        row_text(row, NULL, "Cause", file_note_text(arena, &note));
    }
    dataset_show(table, section, "Not read");
    return query_close(&query, err);
}

/* NULL if no file is on record. */
static const char *describe_files(struct arena *arena, struct query *outcomes)
{
    const int64_t read = query_take_integer(outcomes);
    const int64_t damaged = query_take_integer(outcomes);
    const int64_t failed = query_take_integer(outcomes);
    const int64_t foreign = query_take_integer(outcomes);
    struct buf text = { 0 };

    if (!is_known(read))
        return NULL;
    buf_printf(&text, "Read %s", phrase_count(arena, read, "file"));
    if (damaged > 0)
        buf_printf(&text, ", %" PRId64 " of them with parts skipped", damaged);
    if (failed > 0)
        buf_printf(&text, "; %s could not be imported", phrase_count(arena, failed, "file"));
    if (foreign > 0)
        buf_printf(&text, "; passed over %s", phrase_count(arena, foreign, "unrecognised file"));
    buf_putc(&text, '.');
    return buf_finish(&text, arena);
}

int overview_add_sources(struct analysis *analysis, struct error *err)
{
    struct section *section = arena_alloc(analysis->arena, sizeof *section);
    struct query outcomes = analysis_query(analysis, outcomes_sql);

    *section = (struct section){ .name = "sources", .title = "What was read" };
    if (query_next(&outcomes))
        section->conclusion = describe_files(analysis->arena, &outcomes);
    analysis->results->sources = section;
    if (query_close(&outcomes, err) < 0 || add_formats(analysis, section, err) < 0)
        return -1;
    return add_problems(analysis, section, err);
}
