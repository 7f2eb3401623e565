#include "report/report.h"

#include "base/redact.h"
#include "base/timestamp.h"
#include "report/format.h"
#include "report/ownership.h"

#define GNUPLOT_TIMEOUT_MS (20 * SECOND_MS)

/* The one to open first comes first. */
static const struct format {
    const char *name;
    const char *file_name;
    void (*render)(struct buf *out, const struct report *report);
} known_formats[] = {
    { "html", "index.html", format_html },
    { "markdown", "report.md", format_markdown },
    { "md", "report.md", format_markdown },
    { "json", "findings.json", format_json },
    { "github", "summary.md", format_github_summary },
    { "sarif", "debrief.sarif", format_sarif },
    { "junit", "junit.xml", format_junit },
    { "gitlab", "gl-code-quality-report.json", format_gitlab },
};

struct strings report_format_names(struct arena *arena)
{
    struct strings names = { 0 };

    for (size_t i = 0; i < COUNT_OF(known_formats); i++)
        strings_add(arena, &names, known_formats[i].name);
    return names;
}

static void draw_charts(struct report *report)
{
    gallery_add(report->arena, &report->gallery, report->outline.lead_chart);
    for (size_t i = 0; i < report->outline.sections.count; i++) {
        const struct section *section = &report->outline.sections.items[i];

        for (size_t j = 0; j < section->blocks.count; j++)
            gallery_add(report->arena, &report->gallery, section->blocks.items[j].chart);
    }
    gallery_draw(report->arena, &report->gallery, GNUPLOT_TIMEOUT_MS);
}

static const char *render(const struct report *report,
                          void (*format)(struct buf *out, const struct report *report))
{
    struct buf text = { 0 };

    format(&text, report);
    return buf_finish(&text, report->arena);
}

static int plan_format(const struct format *format, const struct report *report,
                       struct file_set *set, struct error *err)
{
    const char *path = path_join(set->arena, set->folder, format->file_name);
    const struct report in_words = { report->arena, report->results, report->outline };

    /* While its charts are replaced, a version without any stands in: none is ever wrong. */
    if (format->render == format_markdown) {
        file_set_add(set, path, render(&in_words, format_markdown));
        if (chart_files_plan(report, set, err) < 0)
            return -1;
    }
    file_set_add(set, path, render(report, format->render));
    return 0;
}

/* It is made from a file of the team's that was never stored, and the folder may be published. */
static void plan_attachment(const struct attachment *attachment, struct file_set *set)
{
    struct arena *arena = set->arena;
    const char *path = path_join(arena, set->folder, attachment->name);
    const char *original = attachment->original ? path_resolve(arena, attachment->original) : NULL;

    if ((original && text_equal(original, path_resolve(arena, path))) ||
        !ownership_allows_writing(path))
        path = path_join(arena, set->folder, arena_printf(arena, "proposed-%s", attachment->name));
    ownership_add_with_receipt(set, path, redact(arena, attachment->text));
}

static int write_files(const struct report *report, const char *folder,
                       const struct strings *formats, struct report_outcome *outcome,
                       struct error *err)
{
    struct file_set set = { report->arena, folder };
    struct strings names = { 0 };

    for (const struct format *format = known_formats;
         format < known_formats + COUNT_OF(known_formats); format++) {
        if (!strings_contain(formats, format->name) || strings_contain(&names, format->file_name))
            continue;
        strings_add(set.arena, &names, format->file_name);
        outcome->main_path = path_join(set.arena, folder, names.items[0]);
        if (plan_format(format, report, &set, err) < 0)
            return -1;
    }
    for (size_t i = 0; i < report->results->attachments.count; i++)
        plan_attachment(&report->results->attachments.items[i], &set);
    if (strings_contain(formats, "github")) {
        outcome->annotations = render(report, format_github_annotations);
        file_set_add(&set, path_join(set.arena, folder, "annotations.txt"), outcome->annotations);
    }
    return ownership_check(&set, err) < 0 ? -1 : file_set_write(&set, err);
}

int report_write(struct results *results, const char *folder, const struct strings *formats,
                 struct report_outcome *outcome, struct error *err)
{
    struct report report = { &results->arena, results, outline_make(&results->arena, results) };
    const char *step_summary = text_or(getenv("GITHUB_STEP_SUMMARY"), "");

    if (folder_create(folder, err) < 0)
        return -1;
    if (strings_contain(formats, "html") || strings_contain(formats, "markdown") ||
        strings_contain(formats, "md"))
        draw_charts(&report);
    *outcome = (struct report_outcome){ .chart_problem = report.gallery.problem };
    if (write_files(&report, folder, formats, outcome, err) < 0)
        return -1;
    return outcome->annotations && *step_summary ? summary_append(&report, step_summary, err) : 0;
}
