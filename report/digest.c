#include "report/digest.h"

#include "base/member.h"
#include "base/text.h"
#include "report/outline.h"
#include "report/report.h"

enum {
    MAIL_WIDTH = 78,
    MOST_IN_FULL = 5, /* findings under one heading; further ones get a title each */
    MOST_LISTED = 25
};

/* The terminal's printer wraps the text and keeps it from steering a terminal or a CI runner. */
static void print_part(FILE *out, const struct results *part)
{
    report_print_text(out, part, &(struct terminal_style){ .width = MAIL_WIDTH });
}

static void print_line(FILE *out, const char *text)
{
    print_part(out, &(struct results){ .verdict = text });
}

static void print_item(FILE *out, struct arena *arena, const char *text)
{
    char *wrapped = NULL;
    size_t length = 0;
    FILE *memory = open_memstream(&wrapped, &length);

    print_line(memory ? memory : out, text);
    if (!memory)
        return;
    fclose(memory);
    const struct strings lines = text_split(arena, wrapped, '\n');

    fprintf(out, "- %s\n", strings_join(arena, &lines, "\n  "));
    free(wrapped);
}

static void print_list(FILE *out, struct arena *arena, const char *heading,
                       const struct strings *items)
{
    if (items->count == 0)
        return;
    fprintf(out, "\n%s\n", heading);
    for (size_t i = 0; i < at_most(items->count, MOST_LISTED); i++)
        print_item(out, arena, items->items[i]);
    if (items->count > MOST_LISTED)
        fprintf(out, "- and %zu more\n", items->count - MOST_LISTED);
}

static struct finding *shortened(struct arena *arena, const struct finding *finding)
{
    struct finding *copy = arena_alloc(arena, sizeof *copy);

    *copy = *finding;
    copy->evidence.count = at_most(copy->evidence.count, OPEN_EVIDENCE);
    if (finding->is_resolved)
        copy->cause = copy->caveat = NULL;
    return copy;
}

static void print_findings(FILE *out, struct arena *arena, const char *heading,
                           const struct digest_findings *findings)
{
    struct results part = { .verdict = heading };
    struct strings rest = { 0 };

    if (findings->count == 0)
        return;
    for (size_t i = 0; i < findings->count; i++) {
        const struct finding *finding = findings->items[i];

        if (i < MOST_IN_FULL)
            *ARRAY_PUSH(arena, &part.findings) = shortened(arena, finding);
        else
            strings_add(
                arena, &rest,
                arena_printf(arena, "%s: %s", outline_standing(arena, finding), finding->title));
    }
    fputc('\n', out);
    print_part(out, &part);
    print_list(out, arena, "Also:", &rest);
}

static void print_news(FILE *out, struct arena *arena, const struct digest *digest)
{
    if (digest->is_first)
        print_line(out, "This is the first night, so all that is open counts as new. From now on "
                        "only changes are told.");
    print_findings(out, arena, "NEW", &digest->added);
    print_findings(out, arena, "WORSE", &digest->worse);
    print_findings(out, arena, "RESOLVED", &digest->resolved);
    print_list(out, arena, "GONE QUIET", &digest->quiet);
    print_list(out, arena, "DELIVERING AGAIN", &digest->back);
    print_list(out, arena, "PROBLEMS WITH THE JOB (told once)", &digest->problems);
    fputc('\n', out);
    /* Never wrapped, as a path may hold spaces. */
    fprintf(out, "Report: %s\n", text_shorten(arena, digest->report_path, SIZE_MAX));
}

void digest_print(FILE *out, const struct digest *digest)
{
    struct arena arena = { 0 };
    const char *headline = digest_headline(&arena, digest);

    if (headline) {
        print_line(out, arena_printf(&arena, "debrief, %s, %s: %s.", digest->project, digest->date,
                                     headline));
        print_news(out, &arena, digest);
    }
    arena_free(&arena);
}

static void add_findings(json_t *list, const struct digest_findings *findings)
{
    for (size_t i = 0; i < findings->count; i++) {
        json_t *object = array_add_object(list);

        member_set_text(object, "id", findings->items[i]->id);
        member_set_text(object, "severity", severity_name(findings->items[i]->severity));
        member_set_text(object, "title", findings->items[i]->title);
    }
}

void digest_to_json(json_t *object, const struct digest *digest)
{
    struct arena arena = { 0 };

    member_set_text(object, "date", digest->date);
    member_set_text(object, "headline", digest_headline(&arena, digest));
    member_set_text(object, "report", digest->report_path);
    add_findings(member_add_array(object, "new"), &digest->added);
    add_findings(member_add_array(object, "worse"), &digest->worse);
    add_findings(member_add_array(object, "resolved"), &digest->resolved);
    member_set_texts(object, "quiet", &digest->quiet);
    member_set_texts(object, "back", &digest->back);
    member_set_texts(object, "problems", &digest->problems);
    arena_free(&arena);
}
