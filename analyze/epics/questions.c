/* Asking the six questions, and answering the three that take only counting. */
#include "analyze/epics/questions.h"

#include "base/member.h"
#include "base/phrase.h"
#include "base/phrase_search.h"
#include "base/text.h"

enum {
    MOST_NAMED = 3
};

/* Did micro-commits keep task tracking true? Chunks are held against commits and ticks. */

struct tracking {
    int64_t chunks; /* completed, in epics that have commits */
    int64_t committed;
    int64_t marked; /* by a commit that ticks them off */
    int64_t items;
    int64_t items_ticked;
    int64_t checklists;
    struct strings short_of_commits;
    struct strings ticked_too_much;
    struct strings ticked_too_little;
};

static bool is_tick(const char *subject)
{
    return strstr(subject, "mark ") && strstr(subject, "tasks complete");
}

/* What a workflow commits around a story's chunks. */
static bool is_no_chunk(const char *subject)
{
    static const char *const phrases[] = {
        ": start implementation", ": fix test failures", ": fix - ",        ": fix review issues",
        ": address review",       ": story complete",    ": mark complete", NULL,
    };

    return text_starts_with(subject, "merge ") || text_holds_any(subject, phrases);
}

static void check_commits(struct arena *arena, struct tracking *tracking, const struct story *story)
{
    int64_t work = 0;
    int64_t ticks = 0;

    for (size_t i = 0; i < story->commits.count; i++) {
        const struct story_commit *commit = &story->commits.items[i];
        const char *subject = text_lower(arena, text_or(commit->subject, ""));

        ticks += is_tick(subject);
        work += !commit->is_merge && !is_tick(subject) && !is_no_chunk(subject);
    }
    tracking->chunks += story->chunks_completed;
    tracking->committed += smaller_known(work, story->chunks_completed);
    tracking->marked += smaller_known(ticks, story->chunks_completed);
    if (work < story->chunks_completed)
        strings_add(arena, &tracking->short_of_commits, story->place.id);
}

/* A plan and a checklist count subtasks differently, so only all or not all is compared. */
static void check_ticks(struct arena *arena, struct tracking *tracking, const struct story *story)
{
    const bool has_chunks_left = story->chunks_failed > 0 || story->chunks_skipped > 0;
    const bool is_all_ticked = story->items_ticked == story->items;

    tracking->checklists++;
    tracking->items += story->items;
    tracking->items_ticked += story->items_ticked;
    if (has_chunks_left && is_all_ticked)
        strings_add(arena, &tracking->ticked_too_much, story->place.id);
    if (!is_all_ticked && story->progress == PROGRESS_DONE &&
        story->chunks_completed == story->chunks_planned)
        strings_add(arena, &tracking->ticked_too_little, story->place.id);
}

static bool may_lack_early_commits(const struct epic *epic)
{
    return epic->commits_from_ms > 0 && known_or(epic->start_ms, 0) <= epic->commits_from_ms;
}

static void check_epic(struct arena *arena, struct tracking *tracking, const struct epic *epic)
{
    for (size_t i = 0; i < epic->stories.count; i++) {
        const struct story *story = epic->stories.items[i];

        if (!is_known(story->chunks_completed))
            continue;
        if (epic->joined.of[JOINED_COMMIT] > 0 && !may_lack_early_commits(epic))
            check_commits(arena, tracking, story);
        if (story->items > 0)
            check_ticks(arena, tracking, story);
    }
}

static void describe_commits(struct arena *arena, struct buf *text, const struct tracking *tracking)
{
    buf_printf(text, " %s completed chunks have a commit of their own",
               phrase_of(arena, tracking->committed, tracking->chunks));
    if (tracking->marked > 0)
        buf_printf(text, ", and %s one that ticks them off",
                   phrase_number(arena, tracking->marked));
    buf_putc(text, '.');
    if (tracking->short_of_commits.count > 0)
        buf_printf(text, " Commits are missing or squashed in %s.",
                   phrase_list(arena, &tracking->short_of_commits, MOST_NAMED));
}

static void describe_ticks(struct arena *arena, struct buf *text, const struct tracking *tracking)
{
    const size_t untrue = tracking->ticked_too_much.count + tracking->ticked_too_little.count;

    buf_printf(text, " %s checklists agree with their story's chunks.",
               phrase_of(arena, tracking->checklists - (int64_t)untrue, tracking->checklists));
    if (tracking->ticked_too_much.count > 0)
        buf_printf(text, " Everything is ticked in %s, though chunks failed or never ran.",
                   phrase_list(arena, &tracking->ticked_too_much, MOST_NAMED));
    if (tracking->ticked_too_little.count > 0)
        buf_printf(text, " Items are still open in %s, though every chunk was completed.",
                   phrase_list(arena, &tracking->ticked_too_little, MOST_NAMED));
}

static void set_counts(json_t *counts, const struct tracking *tracking)
{
    const bool has_commits = tracking->chunks > 0;
    const bool has_ticks = tracking->checklists > 0;
    const size_t untrue = tracking->ticked_too_much.count + tracking->ticked_too_little.count;

    member_set_integer(counts, "chunks", has_commits ? tracking->chunks : UNKNOWN);
    member_set_integer(counts, "with_commit", has_commits ? tracking->committed : UNKNOWN);
    member_set_integer(counts, "with_tick_commit", has_commits ? tracking->marked : UNKNOWN);
    member_set_integer(counts, "checklists", tracking->checklists);
    member_set_integer(counts, "checklists_untrue", has_ticks ? (int64_t)untrue : UNKNOWN);
    member_set_integer(counts, "items", has_ticks ? tracking->items : UNKNOWN);
    member_set_integer(counts, "items_ticked", has_ticks ? tracking->items_ticked : UNKNOWN);
}

static void answer_tracking(const struct inquiry *inquiry, struct answer *answer)
{
    struct arena *arena = inquiry->arena;
    struct tracking tracking = { 0 };
    struct strings needs = { 0 };
    struct buf text = { 0 };
    bool has_chunks = false;
    bool has_commits = false;
    bool is_cut = false;

    for (size_t i = 0; i < inquiry->epics.count; i++) {
        const struct epic *epic = inquiry->epics.items[i];

        check_epic(arena, &tracking, epic);
        has_chunks = has_chunks || epic->totals.chunks_completed > 0;
        has_commits = has_commits || epic->joined.of[JOINED_COMMIT] > 0;
        is_cut = is_cut || may_lack_early_commits(epic);
    }
    set_counts(answer->counts, &tracking);
    if (!has_chunks)
        strings_add(arena, &needs, "each story's completed chunks");
    if (tracking.chunks > 0)
        describe_commits(arena, &text, &tracking);
    else if (has_chunks && is_cut)
        strings_add(arena, &needs, "the commits since the epic began (is the clone shallow?)");
    else if (has_chunks || !has_commits)
        strings_add(arena, &needs, "story ids in commit subjects");
    if (tracking.checklists > 0)
        describe_ticks(arena, &text, &tracking);
    else if (tracking.marked == 0)
        strings_add(arena, &needs, "the stories' checklists");
    const char *sentences = text_trim(arena, buf_finish(&text, arena));

    answer->text = *sentences ? sentences : NULL;
    answer->need = needs.count ? phrase_list(arena, &needs, needs.count) : NULL;
}

/* What did dependency skips save or block? */

struct skips {
    int64_t planned;
    int64_t failed;
    int64_t skipped;
    int64_t items; /* that the skipped chunks held */
    int64_t stories;
    struct strings completed; /* all the same */
    struct sample ran_ms;
};

static void count_skips(struct arena *arena, struct skips *skips, const struct story *story)
{
    if (!is_known(story->chunks_skipped))
        return;
    skips->planned = sum_known(skips->planned, story->chunks_planned);
    skips->failed = sum_known(skips->failed, story->chunks_failed);
    skips->skipped = sum_known(skips->skipped, story->chunks_skipped);
    skips->stories += story->chunks_skipped > 0;
    if (story->chunks_skipped > 0 && story->progress == PROGRESS_DONE)
        strings_add(arena, &skips->completed, story->place.id);
    for (size_t i = 0; i < story->chunks.count; i++) {
        const struct chunk *chunk = &story->chunks.items[i];

        if (chunk_was_skipped(chunk))
            skips->items = sum_known(skips->items, chunk->items);
        else
            sample_add(arena, &skips->ran_ms, chunk->duration_ms);
    }
}

static const char *describe_skips(struct arena *arena, const struct skips *skips, int64_t saved_ms)
{
    struct buf text = { 0 };

    buf_printf(&text, "%s in %s never ran, after one that %s needed had failed.",
               phrase_count(arena, skips->skipped, "chunk"),
               phrase_count(arena, skips->stories, "story"), skips->skipped == 1 ? "it" : "they");
    if (is_known(saved_ms))
        buf_printf(&text, " At the median time of a chunk, that saved an estimated %s.",
                   phrase_duration(arena, saved_ms));
    if (skips->items > 0)
        buf_printf(&text, " It left %s undone.", phrase_count(arena, skips->items, "task"));
    if (skips->completed.count > 0)
        buf_printf(&text, " %s %s marked completed all the same.",
                   phrase_list(arena, &skips->completed, MOST_NAMED),
                   skips->completed.count == 1 ? "was" : "were");
    return buf_finish(&text, arena);
}

static void answer_skips(const struct inquiry *inquiry, struct answer *answer)
{
    struct arena *arena = inquiry->arena;
    struct skips skips = { UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN };

    for (size_t i = 0; i < inquiry->stories.count; i++)
        count_skips(arena, &skips, inquiry->stories.items[i]);
    const int64_t median_ms = sample_quantile(&skips.ran_ms, 0.5);
    const bool can_estimate =
        median_ms > 0 && skips.skipped >= 0 && skips.skipped <= INT64_MAX / median_ms;
    const int64_t saved_ms = can_estimate ? median_ms * skips.skipped : UNKNOWN;

    member_set_integer(answer->counts, "chunks", skips.planned);
    member_set_integer(answer->counts, "failed", skips.failed);
    member_set_integer(answer->counts, "skipped", skips.skipped);
    member_set_integer(answer->counts, "tasks_blocked", skips.items);
    member_set_integer(answer->counts, "estimated_saved_ms", saved_ms);
    if (!is_known(skips.skipped) || (skips.skipped == 0 && skips.planned <= 0))
        answer->need =
            "each story's chunks_skipped, or dependency_failed as a chunk's failure_reason";
    else if (skips.skipped == 0)
        answer->text = arena_printf(arena, "Nothing: none of %s was skipped.",
                                    phrase_count(arena, skips.planned, "chunk"));
    else
        answer->text = describe_skips(arena, &skips, saved_ms);
}

/* Did the test-fix attempts work? */

struct fixes {
    struct rate first_try;
    struct rate fixed; /* of the stories that tried again */
    int64_t attempts;  /* after the first */
    int64_t fixed_at_second;
    int64_t at_limit; /* and still failing */
    struct strings unfixed;
};

static void count_fixes(const struct inquiry *inquiry, struct fixes *fixes,
                        const struct story *story)
{
    const bool has_passed = story->tests_passed == 1;

    if (story->test_attempts < 1 || !is_known(story->tests_passed) ||
        (story->progress == PROGRESS_OPEN && !has_passed))
        return;
    rate_count(&fixes->first_try, has_passed && story->test_attempts == 1);
    if (story->test_attempts == 1)
        return;
    rate_count(&fixes->fixed, has_passed);
    fixes->attempts += story->test_attempts - 1;
    fixes->fixed_at_second += has_passed && story->test_attempts == 2;
    if (has_passed)
        return;
    fixes->at_limit += story->test_attempts >= inquiry->settings->workflow.max_test_attempts;
    strings_add(inquiry->arena, &fixes->unfixed, story->place.id);
}

static const char *describe_fixes(struct arena *arena, const struct fixes *fixes)
{
    struct buf text = { 0 };

    buf_printf(&text, "Tests passed at once in %s of %s",
               phrase_number(arena, fixes->first_try.hits),
               phrase_count(arena, fixes->first_try.total, "story"));
    if (fixes->fixed.total == 0) {
        buf_puts(&text, ", and no fix was tried.");
        return buf_finish(&text, arena);
    }
    if (fixes->fixed.total == 1)
        buf_printf(&text, ". One story took %s, %s",
                   phrase_count(arena, fixes->attempts, "fix attempt"),
                   fixes->fixed.hits ? "and then passed" : "in vain");
    else
        buf_printf(&text, ". %s took %s, after which %s passed",
                   phrase_count(arena, fixes->fixed.total, "story"),
                   phrase_count(arena, fixes->attempts, "fix attempt"),
                   fixes->fixed.hits ? phrase_number(arena, fixes->fixed.hits) : "none");
    if (fixes->fixed.hits > 0 && fixes->fixed.total > 1)
        buf_printf(&text, " (%s with the first fix)", phrase_number(arena, fixes->fixed_at_second));
    buf_putc(&text, '.');
    if (fixes->unfixed.count > 0)
        buf_printf(&text, " They still failed in %s.",
                   phrase_list(arena, &fixes->unfixed, MOST_NAMED));
    return buf_finish(&text, arena);
}

static void answer_test_fixes(const struct inquiry *inquiry, struct answer *answer)
{
    struct fixes fixes = { 0 };

    for (size_t i = 0; i < inquiry->stories.count; i++)
        count_fixes(inquiry, &fixes, inquiry->stories.items[i]);
    member_set_integer(answer->counts, "stories", fixes.first_try.total);
    if (fixes.first_try.total == 0) {
        answer->need = "each story's test_attempts and tests_passed";
        return;
    }
    member_set_integer(answer->counts, "first_try", fixes.first_try.hits);
    member_set_integer(answer->counts, "tried_fixes", fixes.fixed.total);
    member_set_integer(answer->counts, "fixed", fixes.fixed.hits);
    member_set_integer(answer->counts, "fix_attempts", fixes.attempts);
    member_set_integer(answer->counts, "failing_at_limit", fixes.at_limit);
    answer->text = describe_fixes(inquiry->arena, &fixes);
}

static const struct question {
    const char *key;
    const char *text;
    void (*ask)(const struct inquiry *, struct answer *);
} questions[] = {
    { "compactions", "Did chunking reduce compactions?", answer_compactions },
    { "planner", "Was the planner's overhead worth it?", answer_planner },
    { "tracking", "Did micro-commits keep task tracking true?", answer_tracking },
    { "chunk_size", "Which chunk size did best?", answer_chunk_size },
    { "dependency_skips", "What did dependency skips save or block?", answer_skips },
    { "test_fixes", "Did the test-fix attempts work?", answer_test_fixes },
};

static const char *state_of(const struct answer *answer)
{
    if (!answer->text)
        return "not-recorded";
    return answer->need ? "in-part" : "answered";
}

static const char *word_answer(struct arena *arena, const struct question *question,
                               const struct answer *answer)
{
    if (!answer->text)
        return arena_printf(arena, "%s Record %s.", question->text, answer->need);
    if (!answer->need)
        return arena_printf(arena, "%s %s", question->text, answer->text);
    return arena_printf(arena, "%s %s To tell, record %s.", question->text, answer->text,
                        answer->need);
}

void epics_add_answers(const struct analysis *analysis, struct section *section, json_t *metrics,
                       const struct epics *asked, const struct epics *others)
{
    struct arena *arena = analysis->arena;
    struct inquiry inquiry = { arena, analysis->settings, *asked, *others };
    json_t *answers = member_add_object(metrics, "questions");
    struct strings answered = { 0 };
    struct strings open = { 0 };

    for (size_t i = 0; i < asked->count; i++) {
        for (size_t j = 0; j < asked->items[i]->stories.count; j++)
            *ARRAY_PUSH(arena, &inquiry.stories) = asked->items[i]->stories.items[j];
    }
    for (size_t i = 0; i < COUNT_OF(questions); i++) {
        const struct question *question = &questions[i];
        struct answer answer = { .counts = member_add_object(answers, question->key) };

        question->ask(&inquiry, &answer);
        member_set_text(answer.counts, "state", state_of(&answer));
        member_set_text(answer.counts, "answer", answer.text);
        member_set_text(answer.counts, "needs", answer.need);
        strings_add(arena, answer.text ? &answered : &open, word_answer(arena, question, &answer));
    }
    section_add_list(arena, section, "How the workflow did", answered);
    section_add_list(arena, section, "Questions that the record cannot answer", open);
}
