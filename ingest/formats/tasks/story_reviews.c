#include "ingest/formats/tasks/story_reviews.h"

#include <fnmatch.h>
#include <stdio.h>

#include "base/map.h"
#include "base/text.h"
#include "base/timestamp.h"
#include "ingest/formats/prose.h"
#include "ingest/formats/tasks/story_issues.h"

enum {
    NOTE_LEAD_BYTES = 40 /* say what a note is about */
};

struct story {
    struct import *import;
    const char *task;
    struct passage follow_ups; /* until a round takes them */
    struct map ids;            /* how often each was given out, as int64_t */
    struct map noted;          /* the numbers of the rounds that notes told of */
    ARRAY(struct fact) rounds;
    ARRAY(int64_t) lines;
};

static bool matches(const char *text, const char *const *patterns)
{
    for (; *patterns; patterns++) {
        if (fnmatch(*patterns, text, 0) == 0)
            return true;
    }
    return false;
}

static bool is_follow_ups(const struct plain_line *line)
{
    return line->level > 1 && strstr(line->lower, "review follow-ups");
}

static bool opens_review(const struct plain_line *line)
{
    static const char *const names[] = {
        "senior dev*review*", "code review*",   "adversarial*review*", "ai code review*",
        "qa results*",        "re-review*",     "follow-up review*",   "review round*",
        "review [#0-9]*",     "second review*", "review findings*",    NULL
    };
    static const char *const parts[] = { "*review fix*", "*follow-ups*", "*summary*", "*metadata*",
                                         "*checklist*",  "*resolution*", "*guid*",    NULL };

    return line->level > 1 && matches(line->lower, names) && !matches(line->lower, parts);
}

/* The lines of the heading at `start`, up to the next that is as high or opens another round. */
static struct passage section_at(struct passage file, size_t start)
{
    const struct plain_line *heading = &file.items[start];
    size_t count = 1;

    for (; start + count < file.count; count++) {
        const struct plain_line *line = &heading[count];

        if ((line->level > 0 && line->level <= heading->level) ||
            (opens_review(line) && !text_starts_with(line->lower, "review findings")))
            break;
    }
    return (struct passage){ heading, count };
}

/* The lists of action items that stand together under the story's tasks. */
static struct passage find_follow_ups(struct passage file)
{
    size_t start = 0;

    while (start < file.count && !is_follow_ups(&file.items[start]))
        start++;
    size_t end = start;

    while (end < file.count && is_follow_ups(&file.items[end]))
        end += section_at(file, end).count;
    return (struct passage){ file.items + start, end - start };
}

/* Only the opening words decide. NULL for any others, and for a template's choice of verdicts. */
static const char *verdict_in(struct arena *arena, const char *value)
{
    static const char *const choices[] = { "approve*[/|] changes*", "approve*[/|]changes*",
                                           "pass*[/|]*fail*", "approve*[/|] block*", NULL };
    static const char *const approvals[] = { "approve*", "pass",  "pass[!ei]*",
                                             "passed*",  "lgtm*", "conditional* approv*",
                                             NULL };
    static const char *const refusals[] = { "changes?requ*",  "request?changes*",
                                            "needs?changes*", "needs?work*",
                                            "rejected*",      "fail",
                                            "fail[!su]*",     NULL };
    static const char *const approved_after[] = { "*→*approved*", "*->*approved*", NULL };
    static const char *const mended[] = { "*fixed*",     "*resolved*", "*applied*",
                                          "*addressed*", "*autofixes", NULL };
    static const char *const unmended[] = { "* be *",   "*not *",  "*unresolved*",
                                            "*until *", "*once *", "*previous*",
                                            NULL };
    static const char *const withheld[] = { "approve*[?]*", "approved: no*", "approver*", NULL };
    const char *text = after_signs(text_lower(arena, text_or(value, "")), " _*");
    const bool is_blocked = text_starts_with(text, "blocked");

    if (matches(text, choices) || matches(text, withheld))
        return NULL;
    if (matches(text, approvals))
        return "approved";
    if (!is_blocked && !matches(text, refusals))
        return NULL;
    if (matches(text, approved_after))
        return "approved_after_changes";
    if (matches(text, mended) && !matches(text, unmended))
        return "changes_made";
    return is_blocked ? "blocked_by_review" : "changes_requested";
}

/* The best label comes first: a review also gives a "Verdict" on each criterion. */
static const char *read_verdict(struct arena *arena, struct passage section)
{
    static const char *const labels[][6] = {
        { "outcome", "review outcome", "final outcome" },
        { "final verdict", "overall verdict", "review verdict", "review result", "review status" },
        { "verdict", "decision", "gate", "recommendation", "final recommendation" },
    };

    for (size_t rank = 0; rank < COUNT_OF(labels); rank++) {
        for (size_t i = 0; i < section.count; i++) {
            const char *value = passage_value_at(section, i, labels[rank]);
            const char *verdict = value ? verdict_in(arena, value) : NULL;
            const bool is_of_a_part = rank == COUNT_OF(labels) - 1 && value &&
                                      text_starts_with(after_signs(value, " "), "PASS (");

            if (verdict && !is_of_a_part)
                return verdict;
        }
    }
    return NULL;
}

static const char *find_day(const char *text)
{
    while (text && *text && !text_has_shape(text, "0000-00-00"))
        text++;
    return text && *text ? text : NULL;
}

static void read_signature(struct import *import, struct fact *review, struct passage section)
{
    static const char *const dates[] = { "date", "review date", "reviewed", "reviewed on", NULL };
    static const char *const names[] = { "reviewer", "reviewed by", NULL };
    struct arena *arena = import->arena;
    const char *date = passage_value(section, dates);
    char *name = arena_strdup(arena, text_or(passage_value(section, names), ""));
    const char *day =
        text_or(find_day(date), text_or(find_day(section.items->text), find_day(name)));

    if (day || date)
        fact_set_integer(
            review, "time",
            timestamp_parse(day ? arena_strndup(arena, day, strlen("0000-00-00")) : date,
                            ZONE_UTC));
    name[strcspn(name, "|(,")] = '\0';
    for (char *at = name; *at; at++) {
        if (text_has_shape(at, " on 0000-") || text_starts_with(at, " — "))
            at[0] = at[1] = '\0';
    }
    fact_set_text(review, "reviewer", import_title(import, text_trim(arena, name)));
}

/*
 * A round is known by its day and by whether it approved. So one that is overwritten with another
 * result stays, and one that is only marked as fixed or moved in its file is the same.
 */
static const char *stem_of(const struct story *story, int64_t time_ms, const char *verdict)
{
    const char *result = text_equal(verdict, "approved") ? "approved" : "changes";

    return arena_printf(story->import->arena, "%s/review-%" PRId64 "-%s", story->task,
                        larger(time_ms, 0) / 1000, verdict ? result : "open");
}

static void add_round(struct story *story, struct fact review, int64_t line)
{
    struct arena *arena = story->import->arena;
    const char *stem = stem_of(story, fact_integer(&review, "time"), fact_text(&review, "verdict"));

    fact_set_text(&review, "id",
                  arena_printf(arena, "%s-%" PRId64, stem, map_count(arena, &story->ids, stem)));
    fact_set_text(&review, "task", story->task);
    fact_set_text(&review, "record", "section");
    fact_set_integer(&review, "order", (int64_t)story->rounds.count + 1);
    *ARRAY_PUSH(arena, &story->rounds) = review;
    *ARRAY_PUSH(arena, &story->lines) = line;
}

static void read_round(struct story *story, struct passage section)
{
    struct import *import = story->import;
    struct arena *arena = import->arena;
    const char *verdict = read_verdict(arena, section);
    struct fact review = fact_new("review", story->task);

    fact_set_text(&review, "verdict", verdict);
    if (!verdict && !story_issues_read(import, &review, section, (struct passage){ 0 }))
        return;
    story_issues_read(import, &review, section, story->follow_ups);
    story->follow_ups = (struct passage){ 0 };
    read_signature(import, &review, section);
    add_round(story, review, section.items->number);
}

/* The words of a list item or table row after its date, if they open by telling of a review. */
static const char *note_in(const struct plain_line *line)
{
    static const char *const openings[] = { "code review*",
                                            "senior*code review*",
                                            "second code review*",
                                            "third code review*",
                                            "adversarial code review*",
                                            "fixed [0-9]* code review*",
                                            NULL };
    static const char *const plans[] = { "*pending*",    "* will *",       "* to be *",
                                         "* of story *", "* from story *", NULL };
    const char *text = line->lower;
    char lead[NOTE_LEAD_BYTES];

    while (*text && !is_letter(*text))
        text++;
    snprintf(lead, sizeof lead, "%s", text);
    return line->level == 0 && !line->is_indented && line->ticked != 0 && matches(lead, openings) &&
                   !matches(lead, plans)
               ? text
               : NULL;
}

/* A round may have several notes, so only one that numbers itself tells of another. */
static int64_t round_of_note(const char *note)
{
    const char *rest = strstr(note, "review") + strlen("review");

    rest += strspn(rest, " (");
    if (*rest == '#' || text_starts_with(rest, "round ") || text_starts_with(rest, "pass ")) {
        rest += strcspn(rest, "# ") + 1;
        return is_digit(*rest) ? *rest - '0' : 1;
    }
    if (text_starts_with(note, "third"))
        return 3;
    return text_starts_with(note, "second") ? 2 : 1;
}

/* Reads the notes under such headings. One from `until_ms` on, or undated, may repeat a section. */
static void read_notes(struct story *story, struct passage file, const char *heading,
                       int64_t until_ms)
{
    struct arena *arena = story->import->arena;
    bool is_inside = false;

    for (size_t i = 0; i < file.count; i++) {
        const struct plain_line *line = &file.items[i];

        if (line->level > 0)
            is_inside = fnmatch(heading, line->lower, 0) == 0;
        const char *note = is_inside ? note_in(line) : NULL;

        if (!note)
            continue;
        const char *counts = story_issues_count(arena, note);
        const char *day = find_day(arena_strndup(arena, line->lower, (size_t)(note - line->lower)));
        const int64_t time_ms =
            day ? timestamp_parse(arena_strndup(arena, day, strlen("0000-00-00")), ZONE_UTC)
                : UNKNOWN;
        struct fact review = fact_new("review", story->task);

        if ((!counts &&
             !strstr(arena_strndup(arena, note, strnlen(note, NOTE_LEAD_BYTES)), " fix")) ||
            known_or(time_ms, INT64_MAX - 1) >= until_ms ||
            !map_add(arena, &story->noted, arena_printf(arena, "%" PRId64, round_of_note(note))))
            continue;
        fact_set_integer(&review, "time", time_ms);
        fact_set_text(&review, "reported_counts", counts);
        add_round(story, review, line->number);
    }
}

static void read_noted_rounds(struct story *story, struct passage file)
{
    int64_t until_ms = INT64_MAX;

    for (size_t i = 0; i < story->rounds.count; i++)
        until_ms =
            smaller_known(until_ms, larger(fact_integer(&story->rounds.items[i], "time"), 0));
    read_notes(story, file, "change*log*", until_ms);
    read_notes(story, file, "completion notes*", until_ms);
}

/* An earlier version of the file may have held the round before it had its verdict or its day. */
static void replace_drafts(const struct story *story, struct fact *review)
{
    struct arena *arena = story->import->arena;
    const char *drafts[] = { stem_of(story, fact_integer(review, "time"), NULL),
                             stem_of(story, UNKNOWN, fact_text(review, "verdict")),
                             stem_of(story, UNKNOWN, NULL) };
    json_t *ids = json_array();

    for (size_t i = 0; i < COUNT_OF(drafts); i++) {
        if (!map_get(&story->ids, drafts[i]))
            json_array_append_new(ids, json_string(arena_printf(arena, "%s-1", drafts[i])));
    }
    fact_set_list(review, "replaces", arena, ids);
}

void story_reviews_put(struct import *import, struct passage file, const char *task)
{
    struct story story = { import, task, find_follow_ups(file) };

    for (size_t i = 0; i < file.count; i++) {
        if (!opens_review(&file.items[i]))
            continue;
        const struct passage section = section_at(file, i);

        read_round(&story, section);
        i += section.count - 1;
    }
    /* Some reviews leave nothing but their action items. */
    if (story.follow_ups.count > 0)
        read_round(&story, story.follow_ups);
    read_noted_rounds(&story, file);
    for (size_t i = 0; i < story.rounds.count; i++) {
        replace_drafts(&story, &story.rounds.items[i]);
        import_put(import, &story.rounds.items[i], story.lines.items[i]);
    }
}
