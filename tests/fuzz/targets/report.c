/* From events, or any other input, through every analyzer to every format. gnuplot is left out. */
#include "report/report.h"

#include "../fuzz.h"
#include "analyze/analyze.h"
#include "report/format.h"
#include "schema/event.h"
#include "schema/store.h"

static bool is_xml(const char *text)
{
    const char *after_declaration = strchr(text, '\n');

    return after_declaration && fuzz_is_xml_content(after_declaration);
}

static bool is_plain(const char *text)
{
    return fuzz_is_utf8(text) && !strchr(text, '\x1B');
}

static bool is_inert(const char *text)
{
    return is_plain(text) && !strstr(text, "<script");
}

static const struct {
    void (*render)(struct buf *out, const struct report *report);
    bool (*is_sound)(const char *text);
} formats[] = {
    { format_html, is_inert },
    { format_markdown, is_plain },
    { format_json, fuzz_is_json },
    { format_github_summary, is_plain },
    { format_github_annotations, is_plain },
    { format_sarif, fuzz_is_json },
    { format_junit, is_xml },
    { format_gitlab, fuzz_is_json },
};

static void print(const struct results *results)
{
    char *text = NULL;
    size_t length = 0;
    FILE *terminal = open_memstream(&text, &length);

    REQUIRE(terminal);
    report_print_text(terminal, results, &(struct terminal_style){ .width = 80 });
    fclose(terminal);
    REQUIRE(is_plain(text));
    free(text);
}

static void render(struct arena *arena, const struct results *results)
{
    const struct report report = { arena, results, outline_make(arena, results) };

    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        struct buf text = { 0 };

        formats[i].render(&text, &report);
        if (!formats[i].is_sound(buf_text(&text)))
            fuzz_fail(__FILE__, __LINE__, buf_text(&text));
        buf_free(&text);
    }
    print(results);
}

static void look_back(struct arena *arena, sqlite3 *db, const struct settings *settings)
{
    struct results *results = results_new(settings->now_ms);
    struct error no_epic;

    if (analyze_retro(db, settings, &(struct retro_request){ 0 }, results, &no_epic) == 0)
        render(arena, results);
    results_free(results);
}

static void read_back(void *arena, const struct fact *fact)
{
    struct field_reader reader = { .arena = arena };
    struct fact copy;
    struct error err;
    char *line = NULL;
    size_t length = 0;
    FILE *out = open_memstream(&line, &length);

    event_write(out, fact);
    fclose(out);
    json_t *event = json_loadb(line, length, JSON_ALLOW_NUL, NULL);

    free(line);
    REQUIRE(event);
    if (event_to_fact(&reader, fact->type, event, &copy, &err) < 0)
        fuzz_fail(__FILE__, __LINE__, arena_printf(arena, "%s: %s", fact->type->name, err.message));
    json_decref(event);
}

/* Whatever an importer has stored, another database must accept as an export. */
static void export(struct arena *arena, sqlite3 *db)
{
    const struct fact_filter all = { NULL, UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN };
    struct error err;

    for (size_t i = 0; i < fact_type_count; i++)
        REQUIRE_SUCCESS(store_each(db, &fact_types[i], &all, read_back, arena, &err), &err);
}

void fuzz_one(struct arena *arena, const char *text, size_t length)
{
    const struct settings settings = fuzz_settings(arena);
    sqlite3 *db = fuzz_import(arena, text, length);
    struct strings projects = { 0 };
    struct error err;

    REQUIRE_SUCCESS(analyze_projects(db, arena, &projects, &err), &err);
    if (projects.count == 0)
        return;
    struct results *results = results_new(settings.now_ms);

    REQUIRE_SUCCESS(analyze(db, &settings, &(struct strings){ 0 }, results, &err), &err);
    render(arena, results);
    results_free(results);
    look_back(arena, db, &settings);
    export(arena, db);
}
