/* Asking the six questions, and showing their answers. */
#include "analyze/epics/questions.h"

#include "analyze/epics/epics.h"
#include "base/member.h"
#include "base/text.h"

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

static bool came_after(const struct epic *epic, const struct epic *other)
{
    return is_known(other->start_ms) && epic->start_ms > larger(other->start_ms, other->end_ms);
}

static struct inquiry begin_inquiry(const struct analysis *analysis, const struct epics *all,
                                    const struct epic *only)
{
    struct arena *arena = analysis->arena;
    struct inquiry inquiry = { arena, analysis->settings };

    if (only)
        *ARRAY_PUSH(arena, &inquiry.epics) = only;
    for (size_t i = 0; i < all->count; i++) {
        const struct epic *epic = &all->items[i];

        if (!only)
            *ARRAY_PUSH(arena, &inquiry.epics) = epic;
        else if (text_equal(epic->place.project, only->place.project) &&
                 !text_equal(epic->place.id, only->place.id) && !came_after(epic, only))
            *ARRAY_PUSH(arena, &inquiry.others) = epic;
    }
    for (size_t i = 0; i < inquiry.epics.count; i++) {
        const struct epic *epic = inquiry.epics.items[i];

        for (size_t j = 0; j < epic->stories.count; j++)
            *ARRAY_PUSH(arena, &inquiry.stories) = epic->stories.items[j];
    }
    return inquiry;
}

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

/* A retrospective asks under another analyzer's name. */
static json_t *metrics_of_epics(const struct analysis *analysis)
{
    json_t *metrics = json_object_get(analysis->results->metrics, "epics");

    return metrics ? metrics : member_add_object(analysis->results->metrics, "epics");
}

void epics_add_answers(struct analysis *analysis, struct section *section, const struct epics *all,
                       const struct epic *only)
{
    struct arena *arena = analysis->arena;
    const struct inquiry inquiry = begin_inquiry(analysis, all, only);
    json_t *metrics = member_add_object(metrics_of_epics(analysis), "questions");
    struct strings answered = { 0 };
    struct strings open = { 0 };

    for (size_t i = 0; i < COUNT_OF(questions); i++) {
        const struct question *question = &questions[i];
        struct answer answer = { .counts = member_add_object(metrics, question->key) };

        question->ask(&inquiry, &answer);
        member_set_text(answer.counts, "state", state_of(&answer));
        member_set_text(answer.counts, "answer", answer.text);
        member_set_text(answer.counts, "needs", answer.need);
        strings_add(arena, answer.text ? &answered : &open, word_answer(arena, question, &answer));
    }
    section_add_list(arena, section, "How the workflow did", answered);
    section_add_list(arena, section, "Questions that the record cannot answer", open);
}
