#include "report/ownership.h"

#include <fnmatch.h>

#include "base/hash.h"
#include "base/input.h"
#include "base/path.h"
#include "base/text.h"

#define CHECKSUM_START "[//]: # (debrief checksum "
#define FOOTER_START "<sub>Written by debrief "

/* Patterns for a file's name, and for the text that debrief gives a file of that name. */
static const struct {
    const char *name;
    const char *text;
} marks[] = {
    { "index.html", "<!DOCTYPE html>*<meta name=\"generator\" content=\"debrief\">*" },
    { "*.svg", CHART_MARK "*" },
    { "findings.json", "{\n  \"version\": 1,\n  \"verdict\":*\n  \"metrics\":*\n  \"gaps\":*" },
    { "summary.md", "#*\n" FOOTER_START "*</sub>\n" },
    { "annotations.txt", "::*title=debrief*" },
    { "debrief.sarif", "{*\"driver\":*\"name\": \"debrief\"*" },
    { "junit.xml", "<?xml*<testsuites name=\"debrief findings\"*" },
    { "gl-code-quality-report.json", "\\[]\n" },
    { "gl-code-quality-report.json",
      "\\[\n  {\"description\": *, \"check_name\": *, \"fingerprint\": \"*-????????????\", *" },
    { ".*.debrief", "\\" CHECKSUM_START "*" },
};

/* NULL for a link, a folder, and what cannot be read. Line ends that git changed are undone. */
static const char *read_text(struct arena *arena, const char *path)
{
    struct input *input = NULL;
    struct stat status;
    struct error ignored;
    const char *text = NULL;
    size_t length = 0;
    const bool is_read = lstat(path, &status) == 0 && S_ISREG(status.st_mode) &&
                         input_open_regular(&input, path, &ignored) == 0 &&
                         input_rest(input, &text, &length, &ignored) == 0 &&
                         !memchr(text, 0, length);
    const char *copy = is_read ? arena_strndup(arena, text, length) : NULL;

    input_close(input);
    return copy ? text_replace(arena, copy, "\r", "") : NULL;
}

/* Markdown shows nothing of such a line. */
static const char *checksum_line(struct arena *arena, const char *text, size_t length)
{
    return arena_printf(arena, CHECKSUM_START "%s)\n\n",
                        hash_label(arena, hash_bytes(0, text, length)));
}

static const char *receipt_path(struct arena *arena, const char *path)
{
    return arena_printf(arena, "%s/.%s.debrief", path_folder(arena, path), path_base(path));
}

/* The first release wrote no checksum, so there the footer alone must tell. */
static bool is_our_markdown(struct arena *arena, const char *text)
{
    const char *footer = strstr(text, "\n" FOOTER_START);
    const char *checksum = strstr(text, "\n" CHECKSUM_START);

    if (!footer || !text_equal(strchr(footer + 1, '\n'), "\n"))
        return false;
    if (!checksum)
        return true;
    const size_t length = (size_t)(checksum + 1 - text);

    return text_equal(text + length,
                      arena_printf(arena, "%s%s", checksum_line(arena, text, length), footer + 1));
}

/* It left no receipts either: its proposed settings are known by the report beside them. */
static bool is_proposal_of_first_release(struct arena *arena, const char *path)
{
    const char *folder = path_folder(arena, path);
    const char *report = read_text(arena, path_join(arena, folder, "report.md"));

    return fnmatch("*workflow-config*.json", path_base(path), 0) == 0 && report &&
           strstr(report, FOOTER_START) && !strstr(report, CHECKSUM_START) &&
           !file_exists(arena_printf(arena, "%s/proposed-%s", folder, path_base(path)));
}

static bool is_our_text(struct arena *arena, const char *path, const char *text)
{
    const char *name = path_base(path);
    const char *receipt = read_text(arena, receipt_path(arena, path));

    if (receipt)
        return text_equal(receipt, checksum_line(arena, text, strlen(text)));
    if (text_equal(name, "report.md"))
        return is_our_markdown(arena, text);
    if (text_equal(name, "annotations.txt") && !*text)
        return true;
    for (size_t i = 0; i < COUNT_OF(marks); i++) {
        if (fnmatch(marks[i].name, name, 0) == 0 && fnmatch(marks[i].text, text, 0) == 0)
            return true;
    }
    return is_proposal_of_first_release(arena, path);
}

bool ownership_is_ours(const char *path)
{
    struct arena arena = { 0 };
    const char *text = read_text(&arena, path);
    const bool is_ours = text && is_our_text(&arena, path, text);

    arena_free(&arena);
    return is_ours;
}

bool ownership_allows_writing(const char *path)
{
    struct stat status;

    return lstat(path, &status) < 0 || (S_ISREG(status.st_mode) && status.st_size == 0) ||
           ownership_is_ours(path);
}

int ownership_check(const struct file_set *set, struct error *err)
{
    for (size_t i = 0; i < set->files.count; i++) {
        const char *path = set->files.items[i].path;

        if (!ownership_allows_writing(path))
            return error_set(err,
                             "cannot write '%s': it is not debrief's, or was edited by hand; move "
                             "it away, or name another folder with --out",
                             path);
    }
    return 0;
}

void ownership_sign_markdown(struct buf *out, struct arena *arena)
{
    buf_puts(out, checksum_line(arena, buf_text(out), out->length));
    buf_puts(out, FOOTER_START DEBRIEF_VERSION "</sub>\n");
}

void ownership_add_with_receipt(struct file_set *set, const char *path, const char *text)
{
    file_set_add(set, path, text);
    file_set_add(set, receipt_path(set->arena, path),
                 checksum_line(set->arena, text, strlen(text)));
}
