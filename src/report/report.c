#include "report/report.h"

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "base/timestamp.h"
#include "report/ci/summary.h"
#include "report/format.h"
#include "report/markdown/chart_files.h"

#define GNUPLOT_TIMEOUT_MS (20 * SECOND_MS)

struct format {
    const char *name;
    const char *alias; /* may be NULL */
    const char *file_name;
    bool has_charts;
    void (*render)(struct buf *out, const struct report *report);
    /* Writes the files that the main one refers to; may be NULL. */
    int (*write_assets)(const struct report *report, const char *folder, struct error *err);
};

/* The one to open first comes first. */
static const struct format known_formats[] = {
    { "html", NULL, "index.html", true, format_html, NULL },
    { "markdown", "md", "report.md", true, format_markdown, chart_files_write },
    { "json", NULL, "findings.json", false, format_json, NULL },
    { "github", NULL, "summary.md", false, format_github_summary, NULL },
    { "sarif", NULL, "debrief.sarif", false, format_sarif, NULL },
    { "junit", NULL, "junit.xml", false, format_junit, NULL },
    { "gitlab", NULL, "gl-code-quality-report.json", false, format_gitlab, NULL },
};

struct strings report_format_names(struct arena *arena)
{
    struct strings names = { 0 };

    for (size_t i = 0; i < COUNT_OF(known_formats); i++) {
        strings_add(arena, &names, known_formats[i].name);
        if (known_formats[i].alias)
            strings_add(arena, &names, known_formats[i].alias);
    }
    return names;
}

static int check_names(struct arena *arena, const struct strings *names, struct error *err)
{
    const struct strings known = report_format_names(arena);

    for (size_t i = 0; i < names->count; i++) {
        if (!strings_contain(&known, names->items[i])) {
            return error_usage(err, "unknown format '%s'%s", names->items[i],
                               text_suggest(arena, names->items[i], &known));
        }
    }
    return 0;
}

static bool is_wanted(const struct format *format, const struct strings *names)
{
    return strings_contain(names, format->name) ||
           (format->alias && strings_contain(names, format->alias));
}

static bool wants_charts(const struct strings *names)
{
    for (size_t i = 0; i < COUNT_OF(known_formats); i++) {
        if (known_formats[i].has_charts && is_wanted(&known_formats[i], names))
            return true;
    }
    return false;
}

static void draw_charts(struct report *report)
{
    gallery_add(report->arena, &report->gallery, outline_lead_chart(report->results));
    for (size_t i = 0; i < report->outline.sections.count; i++) {
        const struct section *section = &report->outline.sections.items[i];

        for (size_t j = 0; j < section->blocks.count; j++)
            gallery_add(report->arena, &report->gallery, section->blocks.items[j].chart);
    }
    gallery_draw(report->arena, &report->gallery, GNUPLOT_TIMEOUT_MS);
}

static int write_format(const struct format *format, const struct report *report,
                        const char *folder, struct error *err)
{
    struct buf text = { 0 };

    if (format->write_assets && format->write_assets(report, folder, err) < 0)
        return -1;
    format->render(&text, report);
    const int result =
        file_replace(path_join(report->arena, folder, format->file_name), buf_text(&text), err);

    buf_free(&text);
    return result;
}

static int write_attachment(struct arena *arena, const struct attachment *attachment,
                            const char *folder, struct error *err)
{
    const char *path = path_join(arena, folder, attachment->name);
    const char *original = attachment->original ? path_resolve(arena, attachment->original) : NULL;

    if (original && text_equal(original, path_resolve(arena, path)))
        path = path_join(arena, folder, arena_printf(arena, "proposed-%s", attachment->name));
    return file_replace(path, attachment->text, err);
}

static int publish_to_github(const struct report *report, const char *folder,
                             const char *annotations, struct error *err)
{
    const char *step_summary = getenv("GITHUB_STEP_SUMMARY");

    if (file_replace(path_join(report->arena, folder, "annotations.txt"), annotations, err) < 0)
        return -1;
    return step_summary && *step_summary ? summary_append(report, step_summary, err) : 0;
}

int report_write(struct results *results, const char *folder, const struct strings *formats,
                 struct report_outcome *outcome, struct error *err)
{
    *outcome = (struct report_outcome){ 0 };
    if (check_names(&results->arena, formats, err) < 0 || folder_create(folder, err) < 0)
        return -1;
    struct arena scratch = { 0 };
    struct report report = { &scratch, results, outline_make(&scratch, results) };
    int result = 0;

    if (wants_charts(formats))
        draw_charts(&report);
    outcome->chart_problem = arena_strdup(&results->arena, report.gallery.problem);
    for (size_t i = 0; i < COUNT_OF(known_formats) && result == 0; i++) {
        const struct format *format = &known_formats[i];

        if (!is_wanted(format, formats))
            continue;
        result = write_format(format, &report, folder, err);
        if (!outcome->main_path)
            outcome->main_path = path_join(&results->arena, folder, format->file_name);
    }
    for (size_t i = 0; i < results->attachments.count && result == 0; i++)
        result = write_attachment(&scratch, &results->attachments.items[i], folder, err);
    if (result == 0 && strings_contain(formats, "github")) {
        struct buf annotations = { 0 };

        format_github_annotations(&annotations, &report);
        outcome->annotations = buf_finish(&annotations, &results->arena);
        result = publish_to_github(&report, folder, outcome->annotations, err);
    }
    arena_free(&scratch);
    return result;
}
