/* What one review in a story file found. */
#include "ingest/formats/tasks/tasks.h"

enum {
    MOST_DIGITS = 6,
    FIRST_COUNT_WITHIN = 64, /* bytes */
    NEXT_COUNT_WITHIN = 24
};

struct finding {
    const char *severity;
    const char *summary;
    int64_t resolved;
};

typedef ARRAY(struct finding) finding_list;

static const struct meaning severities[] = {
    { "c*", "critical" }, { "h*", "high" }, { "m*", "medium" }, { NULL, "low" }
};

/* The severity that the text starts with, or NULL. Moves past it. */
static const char *take_severity(const char **text)
{
    const char *start = *text;
    const char *rest = after_any(start, "critical|high|medium-high|medium|med|low");

    if (!rest || is_letter(*rest))
        return NULL;
    *text = rest;
    return meaning_of(start, severities);
}

/* "HIGH Severity:" or "Medium (2)" over a list of issues. */
static const char *group_severity(const struct plain_line *line)
{
    const char *rest = line->lower;
    const char *severity = take_severity(&rest);

    if (!severity || (line->is_item && !text_ends_with(rest, ":")))
        return NULL;
    for (struct choice noun = { "severity|priority|issues|findings" }; choice_next(&noun);)
        rest = skip_any(rest + strspn(rest, " -"), noun.word);
    rest = text_skip_space(rest);
    return *rest == '(' || !*after_signs(rest, ": ") ? severity : NULL;
}

/* "| H1 | High | No index | Fixed |" */
static struct finding issue_in_row(struct arena *arena, const struct plain_line *line)
{
    const struct strings cells = text_split(arena, line->text, '|');

    for (size_t i = 0; i < 2 && i + 1 < cells.count; i++) {
        const char *rest = after_signs(text_lower(arena, cells.items[i]), " ");
        const char *severity = take_severity(&rest);
        const char *last = after_signs(text_lower(arena, cells.items[cells.count - 1]), " ");
        const int64_t resolved = after_any(last, "fixed|resolved") ? 1 : UNKNOWN;

        if (severity && !is_letter(*text_skip_space(rest)) && *rest != '-' &&
            !is_known(text_to_integer(cells.items[i + 1])))
            return (struct finding){ severity, cells.items[i + 1], resolved };
    }
    return (struct finding){ 0 };
}

/* "[AI-Review][High] No index", "HIGH-1: No index" or "Low: No index". */
static struct finding issue_in_line(const struct plain_line *line)
{
    struct finding issue = { .resolved = line->ticked };
    const char *at = line->lower + strspn(line->lower, "0123456789. ");

    while (*at == '[' && strchr(at, ']')) {
        const char *tag = at + 1;

        /* An audit is of the plan, before there is any code. */
        if (text_starts_with(tag, "ai-audit]"))
            return (struct finding){ .summary = "" };
        issue.resolved = text_starts_with(tag, "fixed]") ? 1 : issue.resolved;
        issue.severity = text_or(issue.severity, take_severity(&tag));
        at = text_skip_space(strchr(at, ']') + 1);
    }
    if (!issue.severity) {
        const char *rest = line->lower;
        const char *severity = take_severity(&rest);

        rest += strspn(rest, "-0123456789");
        if (severity && *rest == ':' && !is_digit(*text_skip_space(rest + 1))) {
            issue.severity = severity;
            at = rest;
        }
    }
    issue.summary = after_signs(line->text + (at - line->lower), ":- ");
    return issue;
}

static bool says_nothing(struct arena *arena, const char *summary)
{
    const char *lower = text_lower(arena, summary + strspn(summary, "_*("));

    return matches(lower, "|none*|n/a*|no issues*|no findings*|no * issues*|no * findings*") ||
           is_any(after_signs(lower, " "), "resolved|fixed|open");
}

/* An item such as "Location: x" tells more of the issue above it. */
static bool is_detail(const struct plain_line *line)
{
    const size_t length = strspn(line->lower, "abcdefghijklmnopqrstuvwxyz ");

    return line->lower[length] == ':' && length < strlen("recommended action");
}

static void gather(struct arena *arena, struct passage passage, finding_list *findings,
                   finding_list *actions)
{
    const char *group = NULL;

    for (size_t i = 0; i < passage.count; i++) {
        const struct plain_line *line = &passage.items[i];
        const char *heading = group_severity(line);
        struct finding issue = *line->text == '|' ? issue_in_row(arena, line) : issue_in_line(line);

        /* The items under an issue that has its own tag or heading are its details. */
        if (heading || (!line->is_item && !line->is_indented))
            group = heading;
        if (heading || (line->is_indented && !is_known(line->ticked)))
            continue;
        if (!issue.severity && line->is_item && !line->is_indented && !is_detail(line))
            issue.severity = group;
        if (issue.severity && !says_nothing(arena, issue.summary))
            *ARRAY_PUSH(arena, is_known(line->ticked) ? actions : findings) = issue;
    }
}

/* Whether the actions of this severity are all ticked; UNKNOWN if there are none. */
static int64_t all_ticked(const finding_list *actions, const char *severity)
{
    int64_t ticked = UNKNOWN;

    for (size_t i = 0; i < actions->count && ticked != 0; i++) {
        if (text_equal(actions->items[i].severity, severity))
            ticked = actions->items[i].resolved;
    }
    return ticked;
}

/* Action items repeat the findings, so the longer list stands for both. */
static json_t *list_issues(struct import *import, const finding_list *findings,
                           const finding_list *actions)
{
    const finding_list *issues = actions->count >= findings->count ? actions : findings;
    json_t *list = NULL;
    struct map places = { 0 };
    bool is_kept_up = false; /* else an empty box shows only that nobody ticks them */

    for (size_t i = 0; i < actions->count; i++)
        is_kept_up = is_kept_up || actions->items[i].resolved == 1;
    for (size_t i = 0; i < issues->count; i++) {
        const struct finding *issue = &issues->items[i];
        /* By its place, since later versions of the file reword it. */
        const char *id = arena_printf(import->arena, "%s-%" PRId64, issue->severity,
                                      map_count(import->arena, &places, issue->severity));
        json_t *item = issue_add(
            import, &list, (struct issue){ issue->severity, .summary = issue->summary, .id = id });

        if (issue->resolved == 1 || all_ticked(actions, issue->severity) == 1)
            member_set_flag(item, "resolved", 1);
        else if (issue->resolved == 0 && is_kept_up && !import->version)
            member_set_flag(item, "resolved", 0);
    }
    return list;
}

/* The number that starts at this place in the line, or UNKNOWN. Moves past it and its space. */
static int64_t take_number(const char *line, const char **at)
{
    const size_t digits = strspn(*at, DIGITS);
    const bool is_part = *at > line && (is_alphanumeric((*at)[-1]) || strchr(".,#-/", (*at)[-1]));
    const int64_t number =
        digits == 0 || digits > MOST_DIGITS || is_part ? UNKNOWN : strtoll(*at, NULL, 10);

    *at = text_skip_space(*at + digits);
    return number;
}

/* From "Issues Found: 2 High, 4 Medium". Gives their sum, or UNKNOWN. */
static int64_t read_counts(struct arena *arena, struct fact *review, struct passage section)
{
    const char *given = passage_value(section, "issues found|findings|total issues");
    const char *line = text_lower(arena, text_or(given, ""));
    struct buf counts = { 0 };
    int64_t sum = UNKNOWN;

    for (const char *at = line; (at = strpbrk(at, DIGITS));) {
        const int64_t count = take_number(line, &at);
        const char *severity = take_severity(&at);

        if (!is_known(count) || !severity)
            continue;
        buf_printf(&counts, "%s%s=%" PRId64, is_known(sum) ? "," : "", severity, count);
        sum = larger(sum, 0) + count;
    }
    fact_set_text(review, "reported_counts", buf_finish(&counts, arena));
    return sum;
}

/* As take_severity, and also the letter of "3H, 2M". */
static const char *take_counted_severity(const char **at)
{
    if (is_digit((*at)[-1]) && matches(*at, "[chml][,/)]*"))
        return meaning_of((*at)++, severities);
    const char *severity = take_severity(at);

    return **at == '-' ? NULL : severity;
}

/* Only the first run of counts is read: what follows describes the issues, or counts them again. */
const char *story_issues_count(struct arena *arena, const char *note)
{
    struct map seen = { 0 };
    struct buf counts = { 0 };
    int64_t total = UNKNOWN;
    int64_t graded = 0;
    const char *reach = note + strnlen(note, FIRST_COUNT_WITHIN);

    for (const char *at = note; (at = strpbrk(at, DIGITS)) && at < reach;) {
        const int64_t count = take_number(note, &at);
        const char *severity = is_known(count) ? take_counted_severity(&at) : NULL;

        if (severity && map_add(arena, &seen, severity)) {
            buf_printf(&counts, "%s%s=%" PRId64, seen.count > 1 ? "," : "", severity, count);
            graded += count;
        } else if (is_known(total) || seen.count > 0) {
            break;
        } else if (after_any(skip_any(at, "code review "), "issue|finding")) {
            total = count;
        } else {
            continue;
        }
        reach = at + smaller_known((int64_t)strcspn(at, ".;)"), NEXT_COUNT_WITHIN);
    }
    if (total > graded)
        buf_printf(&counts, "%sunknown=%" PRId64, seen.count > 0 ? "," : "", total - graded);
    const char *text = buf_finish(&counts, arena);

    return *text && (!is_known(total) || graded <= total) ? text : NULL;
}

/* Whether the line says "31 of 128 tests fail" or "31 tests are failing" of the present. */
static bool read_failing_tests(struct fact *review, const char *line)
{
    if (holds_any(line, "previous|fixed|resolved|were |now "))
        return false;
    for (const char *at = line; (at = strpbrk(at, DIGITS));) {
        const int64_t failed = take_number(line, &at);
        int64_t run = UNKNOWN;

        if (after_any(at, "/|of |out of ")) {
            at += strspn(at, "/outf ~");
            run = take_number(at, &at);
        }
        if (is_known(failed) && known_or(run, failed) >= failed &&
            after_any(at, "tests fail|tests are failing|failing tests")) {
            fact_set_integer(review, "tests_failed", failed);
            fact_set_integer(review, "tests_run", run);
            return true;
        }
    }
    return false;
}

bool story_issues_read(struct import *import, struct fact *review, struct passage section,
                       struct passage follow_ups)
{
    struct arena *arena = import->arena;
    const int64_t reported = read_counts(arena, review, section);
    finding_list findings = { 0 };
    finding_list actions = { 0 };

    gather(arena, section, &findings, &actions);
    if (actions.count == 0)
        gather(arena, follow_ups, &(finding_list){ 0 }, &actions);
    const int64_t count = larger((int64_t)findings.count, (int64_t)actions.count);

    /* A list that falls short of the review's own count would understate it. */
    if (count > 0 && count >= reported)
        fact_set_list(review, "issues", arena, list_issues(import, &findings, &actions));
    /* An approval that speaks of failing tests recalls an earlier round. */
    bool is_settled = text_equal(fact_text(review, "verdict"), "approved");

    for (size_t i = 0; i < section.count && !is_settled; i++)
        is_settled = read_failing_tests(review, section.items[i].lower);
    return count > 0 || is_known(reported);
}
