/* Asking the six questions, and answering the three that take only counting. */
#include "analyze/epics/questions.h"

#include "base/text.h"

enum {
    MOST_NAMED = 3
};

/* Adds a sentence that names the stories, if there are any. */
static void name_stories(struct inquiry *inquiry, const char *before, const struct strings *ids,
                         const char *after)
{
    if (ids->count > 0)
        prose_add(&inquiry->text, "%s%s%s", before, phrase_list(inquiry->arena, ids, MOST_NAMED),
                  after);
}

/* Did micro-commits keep task tracking true? Chunks are held against commits and ticks. */

/* What a workflow commits around a story's chunks. */
static const char *const framing[] = {
    ": start implementation", ": fix test failures", ": fix - ",        ": fix review issues",
    ": address review",       ": story complete",    ": mark complete", NULL,
};

struct micro_commits {
    int64_t work;
    int64_t ticks;
};

static struct micro_commits count_commits(struct arena *arena, const struct story *story)
{
    struct micro_commits commits = { 0 };

    for (size_t i = 0; i < story->commits.count; i++) {
        const struct story_commit *commit = &story->commits.items[i];
        const char *subject = text_lower(arena, text_or(commit->subject, ""));

        if (strstr(subject, "mark ") && strstr(subject, "tasks complete"))
            commits.ticks++;
        else if (!commit->is_merge && !text_starts_with(subject, "merge "))
            commits.work += !text_holds_any(subject, framing);
    }
    return commits;
}

/* Gives the number of chunks that a commit ticks off. */
static int64_t check_commits(struct inquiry *inquiry)
{
    struct arena *arena = inquiry->arena;
    struct rate committed = { 0 };
    struct strings lacking = { 0 };
    int64_t marked = 0;
    const char *need = NULL;
    bool has_commits = false;

    for (size_t i = 0; i < inquiry->stories.count; i++) {
        const struct story *story = inquiry->stories.items[i];
        const struct epic *epic = story->epic;
        const int64_t from_ms = epic->commits_from_ms;

        has_commits |= epic->joined.of[JOINED_COMMIT] > 0;
        if (story->chunks_completed <= 0)
            continue;
        if (from_ms > 0 && known_or(epic->start_ms, 0) <= from_ms) {
            need = "the commits since the epic began (is the clone shallow?)";
        } else if (epic->joined.of[JOINED_COMMIT] == 0) {
            need = text_or(need, "story ids in commit subjects");
        } else {
            const struct micro_commits commits = count_commits(arena, story);

            committed.total += story->chunks_completed;
            committed.hits += smaller_known(commits.work, story->chunks_completed);
            marked += smaller_known(commits.ticks, story->chunks_completed);
            if (commits.work < story->chunks_completed)
                strings_add(arena, &lacking, story->place.id);
        }
    }
    member_set_integer(inquiry->counts, "chunks", committed.total ? committed.total : UNKNOWN);
    member_set_integer(inquiry->counts, "with_commit", committed.total ? committed.hits : UNKNOWN);
    member_set_integer(inquiry->counts, "with_tick_commit", committed.total ? marked : UNKNOWN);
    if (committed.total == 0)
        prose_add(&inquiry->needs, "%s", text_or(need, "each story's completed chunks"));
    else
        prose_add(&inquiry->text, "%s completed chunks have a commit of their own%s.",
                  phrase_of(arena, committed.hits, committed.total),
                  marked ? arena_printf(arena, ", and %" PRId64 " one that ticks them off", marked)
                         : "");
    if (!has_commits && !need)
        prose_add(&inquiry->needs, "story ids in commit subjects");
    name_stories(inquiry, "Commits are missing or squashed in ", &lacking, ".");
    return marked;
}

/* A plan and a checklist count subtasks differently, so only all or not all is compared. */
static void answer_tracking(struct inquiry *inquiry)
{
    struct arena *arena = inquiry->arena;
    const int64_t marked = check_commits(inquiry);
    struct strings too_much = { 0 };
    struct strings too_little = { 0 };
    struct rate ticked = { UNKNOWN, UNKNOWN };
    int64_t lists = 0;

    for (size_t i = 0; i < inquiry->stories.count; i++) {
        const struct story *story = inquiry->stories.items[i];
        const bool is_all_ticked = story->items_ticked == story->items;

        if (!is_known(story->chunks_completed) || story->items <= 0)
            continue;
        lists++;
        ticked.hits = sum_known(ticked.hits, story->items_ticked);
        ticked.total = sum_known(ticked.total, story->items);
        if (is_all_ticked && (story->chunks_failed > 0 || story->chunks_skipped > 0))
            strings_add(arena, &too_much, story->place.id);
        if (!is_all_ticked && story->progress == PROGRESS_DONE &&
            story->chunks_completed == story->chunks_planned)
            strings_add(arena, &too_little, story->place.id);
    }
    const int64_t untrue = (int64_t)(too_much.count + too_little.count);

    member_set_integer(inquiry->counts, "checklists", lists);
    member_set_integer(inquiry->counts, "checklists_untrue", lists ? untrue : UNKNOWN);
    member_set_integer(inquiry->counts, "items", ticked.total);
    member_set_integer(inquiry->counts, "items_ticked", ticked.hits);
    if (lists > 0)
        prose_add(&inquiry->text, "%s checklists agree with their story's chunks.",
                  phrase_of(arena, lists - untrue, lists));
    else if (marked == 0)
        prose_add(&inquiry->needs, "the stories' checklists");
    name_stories(inquiry, "Everything is ticked in ", &too_much,
                 ", though chunks failed or never ran.");
    name_stories(inquiry, "Items are still open in ", &too_little,
                 ", though every chunk was completed.");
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
    for (const struct chunk *chunk = story->chunks; chunk; chunk = chunk->next) {
        if (chunk->was_skipped)
            skips->items = sum_known(skips->items, chunk->items);
        else
            sample_add(arena, &skips->ran_ms, chunk->duration_ms);
    }
}

static void answer_skips(struct inquiry *inquiry)
{
    struct arena *arena = inquiry->arena;
    struct prose *text = &inquiry->text;
    struct skips skips = { UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN };

    for (size_t i = 0; i < inquiry->stories.count; i++)
        count_skips(arena, &skips, inquiry->stories.items[i]);
    const int64_t median_ms = sample_quantile(&skips.ran_ms, 0.5);
    const bool can_estimate =
        median_ms > 0 && skips.skipped >= 0 && skips.skipped <= INT64_MAX / median_ms;
    const int64_t saved_ms = can_estimate ? median_ms * skips.skipped : UNKNOWN;

    member_set_integer(inquiry->counts, "chunks", skips.planned);
    member_set_integer(inquiry->counts, "failed", skips.failed);
    member_set_integer(inquiry->counts, "skipped", skips.skipped);
    member_set_integer(inquiry->counts, "tasks_blocked", skips.items);
    member_set_integer(inquiry->counts, "estimated_saved_ms", saved_ms);
    if (skips.skipped == 0 && skips.planned > 0)
        prose_add(text, "Nothing: none of %s was skipped.",
                  phrase_count(arena, skips.planned, "chunk"));
    else if (skips.skipped <= 0)
        prose_add(&inquiry->needs,
                  "each story's chunks_skipped, or dependency_failed as a chunk's failure_reason");
    if (skips.skipped <= 0)
        return;
    prose_add(text, "%s in %s never ran, after one that %s needed had failed.",
              phrase_count(arena, skips.skipped, "chunk"),
              phrase_count(arena, skips.stories, "story"), skips.skipped == 1 ? "it" : "they");
    if (is_known(saved_ms))
        prose_add(text, "At the median time of a chunk, that saved an estimated %s.",
                  phrase_duration(arena, saved_ms));
    if (skips.items > 0)
        prose_add(text, "It left %s undone.", phrase_count(arena, skips.items, "task"));
    name_stories(inquiry, "", &skips.completed,
                 skips.completed.count == 1 ? " was marked completed all the same."
                                            : " were marked completed all the same.");
}

/* Did the test-fix attempts work? */

static void answer_test_fixes(struct inquiry *inquiry)
{
    struct arena *arena = inquiry->arena;
    struct rate first_try = { 0 };
    struct rate fixed = { 0 }; /* of the stories that tried again */
    struct strings unfixed = { 0 };
    int64_t fixes = 0;
    int64_t at_limit = 0;

    for (size_t i = 0; i < inquiry->stories.count; i++) {
        const struct story *story = inquiry->stories.items[i];
        const bool has_passed = story->tests_passed == 1;

        if (story->test_attempts < 1 || !is_known(story->tests_passed) ||
            (story->progress == PROGRESS_OPEN && !has_passed))
            continue;
        rate_count(&first_try, has_passed && story->test_attempts == 1);
        if (story->test_attempts == 1)
            continue;
        rate_count(&fixed, has_passed);
        fixes += story->test_attempts - 1;
        at_limit +=
            !has_passed && story->test_attempts >= inquiry->settings->workflow.max_test_attempts;
        if (!has_passed)
            strings_add(arena, &unfixed, story->place.id);
    }
    member_set_integer(inquiry->counts, "stories", first_try.total);
    if (first_try.total == 0) {
        prose_add(&inquiry->needs, "each story's test_attempts and tests_passed");
        return;
    }
    member_set_integer(inquiry->counts, "first_try", first_try.hits);
    member_set_integer(inquiry->counts, "tried_fixes", fixed.total);
    member_set_integer(inquiry->counts, "fixed", fixed.hits);
    member_set_integer(inquiry->counts, "fix_attempts", fixes);
    member_set_integer(inquiry->counts, "failing_at_limit", at_limit);
    prose_add(&inquiry->text, "Tests passed at once in %s of %s%s.",
              phrase_number(arena, first_try.hits), phrase_count(arena, first_try.total, "story"),
              fixed.total ? "" : ", and no fix was tried");
    if (fixed.total > 0)
        prose_add(&inquiry->text, "%s took %s, after which %s passed.",
                  phrase_count(arena, fixed.total, "story"),
                  phrase_count(arena, fixes, "fix attempt"),
                  fixed.hits ? phrase_number(arena, fixed.hits) : "none");
    name_stories(inquiry, "They still failed in ", &unfixed, ".");
}

static const struct question {
    const char *key;
    const char *text;
    void (*ask)(struct inquiry *);
} questions[] = {
    { "compactions", "Did chunking reduce compactions?", answer_compactions },
    { "planner", "Was the planner's overhead worth it?", answer_planner },
    { "tracking", "Did micro-commits keep task tracking true?", answer_tracking },
    { "chunk_size", "Which chunk size did best?", answer_chunk_size },
    { "dependency_skips", "What did dependency skips save or block?", answer_skips },
    { "test_fixes", "Did the test-fix attempts work?", answer_test_fixes },
};

static void ask(struct inquiry inquiry, const struct question *question, struct prose *answered,
                struct prose *open)
{
    question->ask(&inquiry);
    const char *text = prose_sentences(&inquiry.text);
    const char *need = prose_list(&inquiry.needs);
    const char *state = need ? "in-part" : "answered";

    member_set_text(inquiry.counts, "state", text ? state : "not-recorded");
    member_set_text(inquiry.counts, "answer", text);
    member_set_text(inquiry.counts, "needs", need);
    if (!text)
        prose_add(open, "%s Record %s.", question->text, need);
    else if (need)
        prose_add(answered, "%s %s To tell, record %s.", question->text, text, need);
    else
        prose_add(answered, "%s %s", question->text, text);
}

void epics_add_answers(const struct analysis *analysis, struct section *section, json_t *metrics,
                       const struct epics *asked, const struct epics *others)
{
    struct arena *arena = analysis->arena;
    struct inquiry inquiry = { arena,   analysis->settings, *asked,
                               *others, .text = { arena },  .needs = { arena } };
    json_t *answers = member_add_object(metrics, "questions");
    struct prose answered = { arena };
    struct prose open = { arena };
    bool has_metrics = false;

    for (size_t i = 0; i < asked->count; i++) {
        for (const struct story *story = asked->items[i]->stories; story; story = story->next) {
            *ARRAY_PUSH(arena, &inquiry.stories) = story;
            has_metrics |= story_has_metrics(story);
        }
    }
    for (size_t i = 0; i < COUNT_OF(questions); i++) {
        inquiry.counts = member_add_object(answers, questions[i].key);
        ask(inquiry, &questions[i], &answered, &open);
    }
    section_add_list(arena, section, "How the workflow did", answered.parts);
    /* They are about chunked workflows, and mean nothing to a team that has another. */
    if (has_metrics)
        section_add_list(arena, section, "Questions that the record cannot answer", open.parts);
}
