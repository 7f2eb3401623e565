#include "analyze/debug_loops/describe.h"

#include "base/member.h"
#include "base/phrase.h"
#include "base/text.h"

enum {
    MOST_LETTERS = 10
};

const char *loop_test_name(const struct streak *loop)
{
    return text_or(loop->first->trial.test, "an unnamed test");
}

const char *loop_headline(struct arena *arena, const struct streak *loop)
{
    const int64_t duration_ms = time_between(loop->first->trial.time_ms, loop->last->trial.time_ms);

    return arena_printf(arena, "%s failed %s running%s%s%s", loop_test_name(loop),
                        phrase_count(arena, (int64_t)loop->failures.count, "time"),
                        is_known(duration_ms) ? " in " : "",
                        is_known(duration_ms) ? phrase_duration(arena, duration_ms) : "",
                        loop->has_cycled ? ", cycling back to an earlier error" : "");
}

static const char *letter_for(struct arena *arena, struct strings *seen, const char *signature)
{
    size_t index = 0;

    if (!signature)
        return "?";
    strings_add_once(arena, seen, signature);
    while (!text_equal(seen->items[index], signature))
        index++;
    return arena_printf(arena, "%c", (int)('A' + index));
}

const char *loop_error_pattern(struct arena *arena, const struct streak *loop)
{
    struct strings seen = { 0 };
    struct strings letters = { 0 };

    for (size_t i = 0; i < loop->failures.count && i < MOST_LETTERS; i++)
        strings_add(arena, &letters,
                    letter_for(arena, &seen, loop->failures.items[i]->trial.signature));
    if (loop->failures.count > MOST_LETTERS)
        strings_add(arena, &letters, "…");
    return seen.count > 0 ? strings_join(arena, &letters, ", ") : NULL;
}

const char *loop_cause(struct arena *arena, const struct streak *loop)
{
    struct map errors = { 0 };
    int64_t recorded = 0;

    if (loop->has_cycled)
        return arena_printf(arena,
                            "The errors went %s, so one fix probably undid another: two "
                            "expectations may contradict each other.",
                            text_or(loop_error_pattern(arena, loop), "back and forth"));
    for (size_t i = 0; i < loop->failures.count; i++) {
        const char *signature = loop->failures.items[i]->trial.signature;

        if (signature) {
            map_add(arena, &errors, signature);
            recorded++;
        }
    }
    if (recorded < 2)
        return NULL;
    if (errors.count == 1)
        return arena_printf(arena,
                            "The error was the same in all %s that recorded one, so the changes "
                            "between them probably missed its cause.",
                            phrase_count(arena, recorded, "attempt"));
    return arena_printf(arena,
                        "It failed with %s and did not go back and forth, so this may be slow "
                        "progress through several faults.",
                        phrase_count(arena, (int64_t)errors.count, "different error"));
}

void loop_cite(const struct analysis *analysis, struct finding *finding, const struct streak *loop)
{
    analysis_cite(analysis, finding, &loop->first->place,
                  arena_printf(analysis->arena, "%s: the first failure", loop_test_name(loop)));
    analysis_cite(analysis, finding, &loop->stuck->place,
                  arena_printf(analysis->arena, "%s: stuck from here", loop_test_name(loop)));
}

void loop_to_json(struct arena *arena, const struct streak *loop, json_t *object)
{
    member_set_text(object, "project", loop->first->place.project);
    member_set_text(object, "test", loop->first->trial.test);
    member_set_text(object, "task", loop->first->task);
    member_set_text(object, "thread", loop->thread);
    member_set_text(object, "source", attempt_source_key(loop->first->source));
    member_set_integer(object, "failures", (int64_t)loop->failures.count);
    member_set_text(object, "errors", loop_error_pattern(arena, loop));
    member_set_flag(object, "cycled", loop->has_cycled);
    member_set_time(object, "first_failure", loop->first->trial.time_ms);
    member_set_time(object, "stuck_at", loop->stuck->trial.time_ms);
    member_set_flag(object, "passed", loop->pass != NULL);
    member_set_time(object, "passed_at", loop->pass ? loop->pass->trial.time_ms : UNKNOWN);
    member_set_integer(object, "lost_ms", streak_duration_ms(loop));
}
