/* Findings as CI services take them: one place in the repository and one message, in four forms. */
#include "base/map.h"
#include "report/format.h"

enum {
    MOST_ALERTS = 1000, /* with the next, keeps every file within what its service accepts */
    ALERT_MESSAGE_BYTES = 4000,
    ALERT_TITLE_CHARACTERS = 240,
    LONGEST_PATH = 1024,
    MOST_OF_A_LEVEL = 10 /* GitHub shows no more annotations for one step */
};

#define ELLIPSIS "…"

/* The path from the repository's top, or NULL if the file does not lie there. */
static const char *alert_path(struct arena *arena, const char *file)
{
    while (text_starts_with(file, "./"))
        file += strlen("./");
    if (!file || !*file || !text_equal(file, text_shorten(arena, file, LONGEST_PATH)))
        return NULL;
    const bool has_drive = is_letter(file[0]) && file[1] == ':';
    const bool is_outside = file[0] == '/' || has_drive || text_starts_with(file, "~/") ||
                            text_starts_with(file, "../") || strstr(file, "/../");
    const bool is_no_file = text_equal(file, "standard input") ||
                            text_starts_with(file, "commit ") || strstr(file, "://") ||
                            text_starts_with(file, ".git/") || text_ends_with(file, "/");

    return is_outside || is_no_file ? NULL : file;
}

/* A record of what happened, which nobody edits. */
static bool is_log(const char *path)
{
    static const char *const endings[] = { ".jsonl", ".ndjson", ".log", ".xml", ".gz", NULL };

    return text_is_one_of(strrchr(path, '.'), endings);
}

/* Where the reader should look first. Its file is NULL if there is no such place. */
static struct evidence alert_place(struct arena *arena, const struct finding *finding)
{
    struct evidence best = { alert_path(arena, finding->culprit.file), finding->culprit.line };

    if (best.file)
        return best;
    for (size_t i = 0; i < finding->evidence.count; i++) {
        const struct evidence *evidence = &finding->evidence.items[i];
        const char *path = alert_path(arena, evidence->file);

        if (path && (!best.file || (is_log(best.file) && !is_log(path))))
            best = (struct evidence){ path, evidence->line };
    }
    return best;
}

/* For a format that needs a file and a line. Any finding can be accepted in the config. */
static struct evidence alert_anchor(struct arena *arena, const struct finding *finding)
{
    const struct evidence place = alert_place(arena, finding);

    return place.file ? (struct evidence){ place.file, larger(place.line, 1) }
                      : (struct evidence){ "debrief.yml", 1 };
}

static const char *alert_title(struct arena *arena, const struct finding *finding)
{
    const char *title = arena_printf(arena, "%s%s", finding->is_suspected ? "Suspected: " : "",
                                     text_or(finding->title, finding->rule->id));

    return text_shorten(arena, title, ALERT_TITLE_CHARACTERS);
}

static void add_line(struct buf *out, const char *before, const char *text)
{
    if (!text || !*text)
        return;
    buf_puts(out, before);
    text_add_printable(out, text);
}

/* The title and the diagnosis, in printable lines. */
static const char *alert_message(struct arena *arena, const struct finding *finding)
{
    const struct strings snippet = outline_snippet_lines(arena, finding->snippet);
    const int64_t more_places = (int64_t)finding->evidence.count - OPEN_EVIDENCE;
    size_t cut = ALERT_MESSAGE_BYTES - strlen(ELLIPSIS);
    struct buf out = { 0 };

    buf_printf(&out, "%s.", alert_title(arena, finding));
    add_line(&out, "\n\n", finding->summary);
    add_line(&out, "\n\nCost: ", finding->cost);
    add_line(&out, finding->knows_cause ? "\n\nCause: " : "\n\nLikely cause: ", finding->cause);
    add_line(&out, "\n\nFix: ", finding->fix);
    for (size_t i = 0; i < snippet.count; i++)
        buf_printf(&out, "%s    %s", i == 0 ? "\n\n" : "\n", snippet.items[i]);
    for (size_t i = 0; i < at_most(finding->evidence.count, OPEN_EVIDENCE); i++) {
        const struct evidence *evidence = &finding->evidence.items[i];

        add_line(&out, i == 0 ? "\n\nEvidence:\n- " : "\n- ", outline_place(arena, evidence));
        add_line(&out, ": ", evidence->note);
    }
    if (more_places > 0)
        add_line(&out, "\n- and ", phrase_count(arena, more_places, "more place"));
    add_line(&out, "\n\n", finding->caveat);
    const char *message = buf_finish(&out, arena);

    if (strlen(message) <= ALERT_MESSAGE_BYTES)
        return message;
    while (utf8_length(message + cut) == 0)
        cut--;
    return arena_printf(arena, "%.*s" ELLIPSIS, (int)cut, message);
}

/* What `describe` makes of each finding that is neither resolved nor accepted. */
static json_t *list_pending(const struct report *report,
                            json_t *(*describe)(struct arena *arena, const struct finding *finding))
{
    const struct results *results = report->results;
    json_t *list = json_array();

    for (size_t i = 0; i < results->findings.count && json_array_size(list) < MOST_ALERTS; i++) {
        if (finding_is_pending(results->findings.items[i]))
            json_array_append_new(list, describe(report->arena, results->findings.items[i]));
    }
    return list;
}

static const char *encoded(struct arena *arena, const char *text, const char *special)
{
    const char *disarmed =
        text_replace(arena, text_replace(arena, text, "##[", "# #["), "##vso[", "# #vso[");
    struct buf out = { 0 };

    for (const char *c = disarmed; *c; c++)
        buf_printf(&out, strchr(special, *c) ? "%%%02X" : "%c", *c);
    return buf_finish(&out, arena);
}

/* A workflow command, which makes GitHub Actions mark a line. */
static void add_annotation(struct buf *out, struct arena *arena, const struct finding *finding)
{
    const struct evidence place = alert_place(arena, finding);

    buf_printf(out, "::%s ",
               finding->severity == SEVERITY_INFO ? "notice" : severity_name(finding->severity));
    if (place.file)
        buf_printf(out, "file=%s,", encoded(arena, place.file, "%\r\n:,"));
    if (place.file && place.line > 0)
        buf_printf(out, "line=%" PRId64 ",", place.line);
    buf_printf(out, "title=debrief%%3A %s::%s\n", finding->rule->id,
               encoded(arena, alert_message(arena, finding), "%\r\n"));
}

void format_github_annotations(struct buf *out, const struct report *report)
{
    size_t counts[SEVERITY_ERROR + 1] = { 0 };

    for (size_t i = 0; i < report->results->findings.count; i++) {
        const struct finding *finding = report->results->findings.items[i];

        if (finding_is_pending(finding) && counts[finding->severity]++ < MOST_OF_A_LEVEL)
            add_annotation(out, report->arena, finding);
    }
}

static json_t *describe_issue(struct arena *arena, const struct finding *finding)
{
    static const char *const severities[] = { "info", "major", "critical" };
    const struct evidence anchor = alert_anchor(arena, finding);

    return json_pack("{ss ss ss ss s{ss s{sI}}}", "description", alert_title(arena, finding),
                     "check_name", finding->rule->id, "fingerprint", finding->id, "severity",
                     severities[finding->severity], "location", "path", anchor.file, "lines",
                     "begin", (json_int_t)anchor.line);
}

void format_gitlab(struct buf *out, const struct report *report)
{
    format_add_json(out, list_pending(report, describe_issue));
}

/* In a message, "{0}" is a placeholder and "[a](b)" a link. */
static const char *literal(struct arena *arena, const char *text)
{
    text = text_replace(arena, text, "](", "] (");
    return text_replace(arena, text_replace(arena, text, "{", "{{"), "}", "}}");
}

/* All alerts of a rule share this text, so it says nothing of any one finding. */
static json_t *describe_rule(struct arena *arena, const struct rule *rule)
{
    static const char help[] = "The message says what happened and what to change. To live with a "
                               "finding, accept it in debrief.yml with a reason and an expiry.";
    const struct strings words = text_split(arena, rule->id, '-');
    const char *name = phrase_capitalised(arena, strings_join(arena, &words, " "));

    return json_pack("{ss s{ss} s{ss?} s{ss}}", "id", rule->id, "shortDescription", "text", name,
                     "fullDescription", "text", rule->help, "help", "text", help);
}

static json_t *describe_result(struct arena *arena, const struct finding *finding)
{
    const struct evidence place = alert_anchor(arena, finding);
    const json_int_t line = place.line;
    const char *level =
        finding->severity == SEVERITY_INFO ? "note" : severity_name(finding->severity);
    /* Evidence has no columns, so this is the start of the line. */
    json_t *region = json_pack("{sI si sI si}", "startLine", line, "startColumn", 1, "endLine",
                               line, "endColumn", 1);
    json_t *location = json_pack("{s{s{ss} so}}", "physicalLocation", "artifactLocation", "uri",
                                 path_as_uri(arena, place.file), "region", region);
    /* The only fingerprint that GitHub reads. A hash of the line would change as a log grows. */
    json_t *fingerprints = json_pack("{ss}", "primaryLocationLineHash", finding->id);

    return json_pack("{ss ss s{ss} s[o] so}", "ruleId", finding->rule->id, "level", level,
                     "message", "text", literal(arena, alert_message(arena, finding)), "locations",
                     location, "partialFingerprints", fingerprints);
}

/* SARIF 2.1.0, with all that GitHub requires. */
void format_sarif(struct buf *out, const struct report *report)
{
    static const char schema[] = "https://json.schemastore.org/sarif-2.1.0.json";
    struct map described = { 0 };
    json_t *rules = json_array();

    for (size_t i = 0; i < report->results->findings.count; i++) {
        const struct finding *finding = report->results->findings.items[i];

        if (finding_is_pending(finding) && map_add(report->arena, &described, finding->rule->id))
            json_array_append_new(rules, describe_rule(report->arena, finding->rule));
    }
    json_t *run = json_pack("{s{s{ss ss so}} so}", "tool", "driver", "name", "debrief", "version",
                            DEBRIEF_VERSION, "rules", rules, "results",
                            list_pending(report, describe_result));

    format_add_json(out,
                    json_pack("{ss ss s[o]}", "$schema", schema, "version", "2.1.0", "runs", run));
}

/* GitLab shows the element's text, and other readers its message, which may be NULL. */
static void close_case(struct buf *out, struct arena *arena, const char *tag, const char *message,
                       const char *text)
{
    buf_printf(out, " time=\"0\">\n      <%s", tag);
    markup_if(out, " message=\"%s\"", message);
    buf_putc(out, '>');
    markup_lines(out, text_replace(arena, text, "[[ATTACHMENT", "[ [ATTACHMENT"));
    buf_printf(out, "</%s>\n    </testcase>\n", tag);
}

static bool is_skipped(const struct finding *finding)
{
    return finding->accepted_reason && !finding->is_resolved;
}

static void add_case(struct buf *out, struct arena *arena, const struct finding *finding)
{
    const char *title = alert_title(arena, finding);

    markup(out, "    <testcase classname=\"debrief.%s\" name=\"%s\"", finding->rule->analyzer,
           finding->id);
    markup_if(out, " file=\"%s\"", alert_place(arena, finding).file);
    if (finding_needs_action(finding)) {
        close_case(out, arena, "failure", title, alert_message(arena, finding));
    } else if (is_skipped(finding)) {
        const char *why =
            text_shorten(arena, outline_small_print(arena, finding), ALERT_TITLE_CHARACTERS);

        close_case(out, arena, "skipped", why, arena_printf(arena, "%s.\n%s", title, why));
    } else {
        close_case(out, arena, "system-out", NULL,
                   finding->is_resolved ? arena_printf(arena, "Resolved: %s.", title)
                                        : alert_message(arena, finding));
    }
}

void format_junit(struct buf *out, const struct report *report)
{
    struct arena *arena = report->arena;
    const struct results *results = report->results;
    const size_t count = at_most(results->findings.count, MOST_ALERTS);
    const char *verdict = text_shorten(arena, text_or(results->verdict, ""), ALERT_MESSAGE_BYTES);
    size_t failures = 0;
    size_t skipped = 0;

    for (size_t i = 0; i < count; i++) {
        failures += finding_needs_action(results->findings.items[i]);
        skipped += is_skipped(results->findings.items[i]);
    }
    if (count < results->findings.count)
        verdict = arena_printf(arena, "%s\nThe first %s findings follow.", verdict,
                               phrase_of(arena, MOST_ALERTS, (int64_t)results->findings.count));
    /* The JUnit importer knows our own file by the name, as the root's first attribute. */
    const char *totals = arena_printf(
        arena, "name=\"debrief findings\" tests=\"%zu\" failures=\"%zu\" errors=\"0\" time=\"0\"",
        count + 1, failures);

    buf_printf(out, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites %s>\n", totals);
    buf_printf(out, "  <testsuite %s skipped=\"%zu\">\n", totals, skipped);
    /* This case always passes. Some readers take a file without any for a broken build. */
    buf_puts(out, "    <testcase classname=\"debrief\" name=\"report written\"");
    close_case(out, arena, "system-out", NULL, verdict);
    for (size_t i = 0; i < count; i++)
        add_case(out, arena, results->findings.items[i]);
    buf_puts(out, "  </testsuite>\n</testsuites>\n");
}
