/* What debrief itself wrote. Teams commit their reports, and a walk must make nothing of them. */

#include "base/path.h"
#include "ingest/formats/fields.h"

enum {
    OPENING_BYTES = 600
};

/* Each format's first characters, and something that stands soon after them. */
static bool has_own_opening(const char *head)
{
    static const char openings[] =
        "<!DOCTYPE html>*<meta name=\"generator\" content=\"debrief*|<!-- Written by debrief*<svg*|"
        "<\\?xml*<testsuites name=\"debrief findings\"*|# Workflow debrief* UTC*|"
        "::*title=debrief*|debrief nightly prunes*folder*|\\[//]: # (debrief checksum*)*";
    char opening[OPENING_BYTES];

    snprintf(opening, sizeof opening, "%.*s", OPENING_BYTES - 1, head);
    return matches(opening, openings) ||
           (*head == '#' && strstr(head, "\n<sub>Written by debrief "));
}

static bool is_own_json(const json_t *record)
{
    const json_t *sarif_run = json_array_get(member(record, "runs"), 0);
    const bool is_results = has_keys(record, "version|metrics|verdict|findings");
    const char *rule = member_text(record, "check_name");

    /* In GitLab's report a finding's id, which begins with its rule, is the fingerprint. */
    return is_results || member_is(sarif_run, "tool.driver.name", "debrief") ||
           (rule && text_starts_with(member_text(record, "fingerprint"), rule));
}

static bool is_report(struct source *source)
{
    return has_own_opening(source_head(source)) || is_own_json(source_first_record(source));
}

static bool is_beside_report(const struct source *source)
{
    struct arena arena = { 0 };
    bool is_found = false;

    for (struct choice name = { "findings.json|index.html|report.md|summary.md" };
         !is_found && choice_next(&name);) {
        const char *path = path_join(&arena, path_folder(&arena, source->path), name.word);
        struct source neighbour = { 0 };
        struct error ignored;

        is_found =
            input_open_regular(&neighbour.input, path, &ignored) == 0 && is_report(&neighbour);
        source_close(&neighbour);
    }
    arena_free(&arena);
    return is_found;
}

/* Proposed settings look just like real ones, and a list of annotations may be empty. */
static bool recognises(struct source *source)
{
    const char *name = source->path ? path_base(source->path) : "";

    return is_report(source) ||
           (matches(name, "*workflow-config*.json|annotations.txt") && is_beside_report(source));
}

static int load(struct import *import, struct error *err)
{
    (void)import;
    (void)err;
    return 0;
}

const struct importer own_output_importer = {
    .name = FILE_OWN_FORMAT,
    .recognises = recognises,
    .load = load,
    .upkeep = UPKEEP_APPENDED,
};
