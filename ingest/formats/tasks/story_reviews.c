/* The rounds of review that a story file tells of, in sections and in notes. */
#include "ingest/formats/tasks/tasks.h"

#define REVIEW_HEADINGS                                                                           \
    "senior dev*review*|code review*|adversarial*review*|ai code review*|qa results*|re-review*|" \
    "follow-up review*|review round*|review [#0-9]*|second review*|review findings*"
#define REVIEW_PARTS \
    "*review fix*|*follow-ups*|*summary*|*metadata*|*checklist*|*resolution*|*guid*"
#define NOTE_OPENINGS                                                          \
    "code review*|senior*code review*|second code review*|third code review*|" \
    "adversarial code review*|fixed [0-9]* code review*"

enum {
    NOTE_LEAD_BYTES = 40 /* say what a note is about */
};

struct story {
    struct import *import;
    const char *task;
    struct passage follow_ups; /* until a round takes them */
    struct map ids;            /* how often each was given out, as int64_t */
    bool is_noted[10];         /* by its number: whether a note has told of the round */
    ARRAY(struct fact) rounds;
};

static bool is_follow_ups(const struct plain_line *line)
{
    return line->level > 1 && strstr(line->lower, "review follow-ups");
}

static bool opens_review(const struct plain_line *line)
{
    return line->level > 1 && matches(line->lower, REVIEW_HEADINGS) &&
           !matches(line->lower, REVIEW_PARTS);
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
    static const struct meaning openings[] = {
        { "approve*/ changes*|approve*/changes*|pass*/*fail*|approve*/ block*", NULL },
        { "approve*[?]*|approved: no*|approver*", NULL },
        { "approve*|pass|pass[!ei]*|passed*|lgtm*|conditional* approv*", "approved" },
        { "changes?requ*|request?changes*|needs?changes*|needs?work*", "changes_requested" },
        { "rejected*|fail|fail[!su]*", "changes_requested" },
        { "blocked*", "blocked_by_review" },
        { 0 },
    };
    char *text = text_lower(arena, after_signs(value, " _*"));

    for (char *bar = text; (bar = strchr(bar, '|'));)
        *bar = '/';
    const char *verdict = meaning_of(text, openings);

    if (!verdict || text_equal(verdict, "approved"))
        return verdict;
    if (matches(text, "*→*approved*|*->*approved*"))
        return "approved_after_changes";
    if (matches(text, "*fixed*|*resolved*|*applied*|*addressed*|*autofixes") &&
        !holds_any(text, " be |not |unresolved|until |once |previous"))
        return "changes_made";
    return verdict;
}

/* The best label comes first: a review also gives a "Verdict" on each criterion. */
static const char *read_verdict(struct arena *arena, struct passage section)
{
    static const char *const labels[] = {
        "outcome|review outcome|final outcome",
        "final verdict|overall verdict|review verdict|review result|review status",
        "verdict|decision|gate|recommendation|final recommendation",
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

/* The first date in a text, or NULL. */
static const char *find_day(struct arena *arena, const char *text)
{
    while (*text && !text_has_shape(text, "0000-00-00"))
        text++;
    return *text ? arena_strndup(arena, text, strlen("0000-00-00")) : NULL;
}

static void read_signature(struct import *import, struct fact *review, struct passage section)
{
    struct arena *arena = import->arena;
    const char *date = passage_value(section, "date|review date|reviewed on|reviewed");
    char *name = arena_strdup(arena, text_or(passage_value(section, "reviewer|reviewed by"), ""));
    const char *places =
        arena_printf(arena, "%s %s %s", text_or(date, ""), section.items->text, name);

    fact_set_integer(review, "time",
                     timestamp_parse(text_or(find_day(arena, places), date), ZONE_UTC));
    name[strcspn(name, "|(,")] = '\0';
    for (char *at = name; *at; at++) {
        if (text_has_shape(at, " on 0000-") || text_starts_with(at, " — "))
            at[0] = at[1] = '\0';
    }
    fill_title(import, review, "reviewer", text_trim(arena, name));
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
    fact_set_integer(&review, "source_line", line);
    fact_set_integer(&review, "order", (int64_t)story->rounds.count + 1);
    *ARRAY_PUSH(arena, &story->rounds) = review;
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
    const char *text = first_letter(line->lower);
    char lead[NOTE_LEAD_BYTES];

    snprintf(lead, sizeof lead, "%s", text);
    if (line->level > 0 || line->is_indented || line->ticked == 0 || !matches(lead, NOTE_OPENINGS))
        return NULL;
    return holds_any(lead, "pending| will | to be | of story | from story ") ? NULL : text;
}

/* A round may have several notes, so only one that numbers itself tells of another. */
static int round_of_note(const char *note)
{
    const char *rest = strstr(note, "review") + strlen("review");
    const char *number = after_any(rest + strspn(rest, " ("), "#|round |pass ");

    if (number)
        return is_digit(*number) ? *number - '0' : 1;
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
            is_inside = matches(line->lower, heading);
        const char *note = is_inside ? note_in(line) : NULL;

        if (!note)
            continue;
        const char *counts = story_issues_count(arena, note);
        const char *day = find_day(arena, copy_to(arena, line->lower, note));
        const int64_t time_ms = timestamp_parse(day, ZONE_UTC);
        const bool tells_of_fixes =
            strstr(arena_printf(arena, "%.*s", NOTE_LEAD_BYTES, note), " fix");
        bool *is_noted = &story->is_noted[round_of_note(note)];
        struct fact review = fact_new("review", story->task);

        if ((!counts && !tells_of_fixes) || known_or(time_ms, INT64_MAX - 1) >= until_ms ||
            *is_noted)
            continue;
        *is_noted = true;
        fact_set_integer(&review, "time", time_ms);
        fact_set_text(&review, "reported_counts", counts);
        add_round(story, review, line->number);
    }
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
    int64_t until_ms = INT64_MAX;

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
    for (size_t i = 0; i < story.rounds.count; i++)
        until_ms = smaller_known(until_ms, larger(fact_integer(&story.rounds.items[i], "time"), 0));
    read_notes(&story, file, "change*log*", until_ms);
    read_notes(&story, file, "completion notes*", until_ms);
    for (size_t i = 0; i < story.rounds.count; i++) {
        replace_drafts(&story, &story.rounds.items[i]);
        import_put(import, &story.rounds.items[i], 0);
    }
}
