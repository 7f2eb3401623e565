#include "report/report.h"

#include "base/file.h"
#include "base/path.h"
#include "base/redact.h"
#include "base/text.h"
#include "base/timestamp.h"
#include "report/ci/summary.h"
#include "report/format.h"
#include "report/markdown/chart_files.h"
#include "report/ownership.h"

#define GNUPLOT_TIMEOUT_MS (20 * SECOND_MS)

struct format {
    const char *name;
    const char *alias; /* may be NULL */
    const char *file_name;
    bool has_charts;
    void (*render)(struct buf *out, const struct report *report);
    /* Adds the files that the main one refers to; may be NULL. */
    int (*plan_assets)(const struct report *report, struct file_set *set, struct error *err);
};

/* The one to open first comes first. */
static const struct format known_formats[] = {
    { "html", NULL, "index.html", true, format_html, NULL },
    { "markdown", "md", "report.md", true, format_markdown, chart_files_plan },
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

static void plan_text(const struct format *format, const struct report *report,
                      struct file_set *set)
{
    struct buf text = { 0 };

    format->render(&text, report);
    file_set_add(set, path_join(set->arena, set->folder, format->file_name),
                 buf_finish(&text, set->arena));
}

static int plan_format(const struct format *format, const struct report *report,
                       struct file_set *set, struct error *err)
{
    if (format->plan_assets) {
        /* While its charts are replaced, a version without any stands in: none is ever wrong. */
        const struct report in_words = { report->arena, report->results, report->outline };

        plan_text(format, &in_words, set);
        if (format->plan_assets(report, set, err) < 0)
            return -1;
    }
    plan_text(format, report, set);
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
                       const struct strings *formats, const char *annotations, struct error *err)
{
    struct file_set set = { report->arena, folder };

    for (size_t i = 0; i < COUNT_OF(known_formats); i++) {
        if (is_wanted(&known_formats[i], formats) &&
            plan_format(&known_formats[i], report, &set, err) < 0)
            return -1;
    }
    for (size_t i = 0; i < report->results->attachments.count; i++)
        plan_attachment(&report->results->attachments.items[i], &set);
    if (annotations)
        file_set_add(&set, path_join(set.arena, folder, "annotations.txt"), annotations);
    return ownership_check(&set, err) < 0 ? -1 : file_set_write(&set, err);
}

static const char *main_path(struct arena *arena, const char *folder, const struct strings *formats)
{
    for (size_t i = 0; i < COUNT_OF(known_formats); i++) {
        if (is_wanted(&known_formats[i], formats))
            return path_join(arena, folder, known_formats[i].file_name);
    }
    return NULL;
}

int report_write(struct results *results, const char *folder, const struct strings *formats,
                 struct report_outcome *outcome, struct error *err)
{
    *outcome = (struct report_outcome){ main_path(&results->arena, folder, formats) };
    if (folder_create(folder, err) < 0)
        return -1;
    struct arena scratch = { 0 };
    struct report report = { &scratch, results, outline_make(&scratch, results) };
    const char *step_summary = getenv("GITHUB_STEP_SUMMARY");
    const bool is_for_github = strings_contain(formats, "github");

    if (wants_charts(formats))
        draw_charts(&report);
    outcome->chart_problem = arena_strdup(&results->arena, report.gallery.problem);
    if (is_for_github) {
        struct buf annotations = { 0 };

        format_github_annotations(&annotations, &report);
        outcome->annotations = buf_finish(&annotations, &results->arena);
    }
    int result = write_files(&report, folder, formats, outcome->annotations, err);

    if (result == 0 && is_for_github && step_summary && *step_summary)
        result = summary_append(&report, step_summary, err);
    arena_free(&scratch);
    return result;
}
