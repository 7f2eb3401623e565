/* What the reviews in a story file leave open: the boxes that are unticked, and mean it. */
#include "ingest/formats/tasks/tasks.h"

#define APPROVALS "approve*|*outcome*approve*|*verdict*approve*|*review*approved*|*review*passed*"
#define FIX_NOTES "fixed|fixes|resolved|addressed|applied|✅"
#define CLOSINGS                                                                         \
    " fixed|[fixed|(fixed| resolved|[resolved| addressed|✅|dismiss|won't fix|wontfix|" \
    "false positive|accepted risk|by design|out of scope"
#define DEFERRALS \
    "defer|postpone|tech debt|tech-debt|backlog|future stor|moved to|tracked in|follow-up story"

enum {
    TELLING_LENGTH = 60, /* of a finding, which another list of the file may repeat */
    MOST_ROUNDS = 99
};

/* The worst first. Medium and low findings do not hold a story up, and have no rank. */
enum rank {
    RANK_CRITICAL,
    RANK_HIGH,
    RANK_UNGRADED,
    RANK_COUNT
};

struct box {
    const struct plain_line *line;
    const char *summary;
    const char *remarks; /* its heading, its own words and the lines under it, in lower case */
    enum rank rank;
    bool is_tagged; /* as a review's, in the way that tells the workflow to tick it */
};

struct reading {
    struct arena *arena;
    const char *heading;
    bool is_in_review;
    bool is_approved;
    ARRAY(struct box) unticked; /* since the last approval */
    struct map ticked;          /* by their first words */
    struct map seen;            /* the unticked ones that were counted */
    bool has_tags;
    bool is_kept_up[2]; /* some box is ticked; by is_tagged */
    bool tells_of_fixes;
    int64_t last_round; /* that a heading numbers */
    int64_t lists;      /* of follow-ups, of which each round adds one */
};

static const char *first_words(struct arena *arena, const struct box *box)
{
    return text_lower(arena, text_shorten(arena, box->summary, TELLING_LENGTH));
}

static void read_box(struct reading *reading, const struct plain_line *line, const char *remarks)
{
    struct arena *arena = reading->arena;
    const char *rest = line->text;

    while (*rest == '[' && strchr(rest, ']'))
        rest = text_skip_space(strchr(rest, ']') + 1);
    const char *tags = text_lower(arena, copy_to(arena, line->text, rest));
    struct box box = { line, rest, remarks, RANK_UNGRADED, holds_any(tags, "review]") };

    if (holds_any(tags, "[crit|[high"))
        box.rank = strstr(tags, "[crit") ? RANK_CRITICAL : RANK_HIGH;
    else if (holds_any(tags, "[med|[low|[minor|[nit|[info"))
        box.rank = RANK_COUNT;
    else if (!box.is_tagged)
        return;
    reading->has_tags |= box.is_tagged;
    reading->is_kept_up[box.is_tagged] |= line->ticked == 1;
    if (line->ticked == 1)
        map_add(arena, &reading->ticked, first_words(arena, &box));
    else if (!reading->is_approved && box.rank < RANK_COUNT)
        *ARRAY_PUSH(arena, &reading->unticked) = box;
}

static const char *remarks_at(struct arena *arena, struct passage file, size_t index,
                              const char *heading)
{
    struct buf text = { 0 };

    buf_printf(&text, "%s %s", heading, file.items[index].lower);
    while (++index < file.count && file.items[index].is_indented &&
           !is_known(file.items[index].ticked))
        buf_printf(&text, " %s", file.items[index].lower);
    return buf_finish(&text, arena);
}

/* The number in a heading such as "Review Follow-ups - Round 5"; else 0. */
static int64_t round_in(const char *heading)
{
    for (struct choice word = { "round |iteration |review #" }; choice_next(&word);) {
        const char *number = after_any(strstr(heading, word.word), word.word);
        const int64_t round = number ? strtoll(number, NULL, 10) : 0;

        if (round > 0 && round <= MOST_ROUNDS)
            return round;
    }
    return 0;
}

static void read_heading(struct reading *reading, struct passage file, size_t index)
{
    const struct plain_line *line = &file.items[index];
    const bool opens_list = index + 1 < file.count && is_known(line[1].ticked);

    reading->heading = line->lower;
    reading->is_in_review = reading->is_in_review && line->level > 2;
    if (line->level == 1 || !strstr(line->lower, "review"))
        return;
    reading->is_in_review = true;
    reading->is_approved = reading->is_approved && strstr(line->lower, "follow-ups");
    reading->last_round = larger(reading->last_round, round_in(line->lower));
    reading->lists += opens_list && text_starts_with(line->lower, "review follow-ups");
}

/* An approval settles the boxes before it, and those after it up to the next review. */
static void read_line(struct reading *reading, struct passage file, size_t index)
{
    const struct plain_line *line = &file.items[index];

    if (line->level > 0)
        read_heading(reading, file, index);
    const bool is_of_review = reading->is_in_review || strstr(line->lower, "review");

    if (is_known(line->ticked)) {
        if (is_of_review)
            read_box(reading, line, remarks_at(reading->arena, file, index, reading->heading));
    } else if (matches(line->lower, APPROVALS) && !strstr(line->lower, "not ")) {
        reading->is_approved = reading->is_in_review;
        reading->unticked.count = 0;
    } else if (is_of_review) {
        reading->tells_of_fixes |= holds_any(line->lower, FIX_NOTES);
    }
}

/* Where no box was ever ticked, an empty one may show only that nobody ticks them. */
static bool is_unmended(struct reading *reading, const struct box *box)
{
    const bool counts = box->is_tagged ? reading->is_kept_up[true] || !reading->tells_of_fixes
                                       : reading->is_kept_up[false] && !reading->has_tags;

    return counts && !holds_any(box->remarks, CLOSINGS) &&
           !map_get(&reading->ticked, first_words(reading->arena, box)) &&
           map_add(reading->arena, &reading->seen, box->summary);
}

void story_findings_read(struct import *import, struct fact *story, struct passage file)
{
    struct reading reading = { import->arena, "" };
    const struct box *worst = NULL;
    int64_t open[RANK_COUNT] = { 0 };
    int64_t deferred = 0;

    for (size_t i = 0; i < file.count; i++)
        read_line(&reading, file, i);
    for (size_t i = 0; i < reading.unticked.count; i++) {
        const struct box *box = &reading.unticked.items[i];

        if (!is_unmended(&reading, box))
            continue;
        if (holds_any(box->remarks, DEFERRALS)) {
            deferred += box->rank < RANK_UNGRADED;
            continue;
        }
        open[box->rank]++;
        worst = worst && worst->rank <= box->rank ? worst : box;
    }
    fact_set_integer(story, "open_critical", open[RANK_CRITICAL]);
    fact_set_integer(story, "open_high", open[RANK_HIGH]);
    fact_set_integer(story, "open_ungraded", open[RANK_UNGRADED]);
    fact_set_integer(story, "deferred_severe", deferred);
    if (worst) {
        fill_title(import, story, "worst_open", worst->summary);
        fact_set_integer(story, "worst_open_line", worst->line->number);
    }
    if (reading.last_round > 1 || reading.lists > 1)
        fact_set_integer(story, "review_iterations", larger(reading.last_round, reading.lists));
}
