/* story-failed: the stories of an epic that failed, with no later success. */
#include "analyze/epics/findings.h"
#include "base/member.h"
#include "base/phrase.h"
#include "base/text.h"

const char *story_describe_failure(struct arena *arena, const struct story *story)
{
    const struct attempt *attempt = story->deciding;

    if (attempt && status_is_out_of_rounds(story->status))
        return arena_printf(arena, "ran out of rounds (%s)",
                            phrase_number(arena, known_or(attempt->round_limit, attempt->rounds)));
    if (strstr(story->status, "timeout"))
        return "ran out of time";
    if (strstr(story->status, "stall"))
        return "stalled";
    if (story->reason)
        return arena_printf(arena, "failed (“%s”)", story->reason);
    return text_equal(story->status, "failed")
               ? "failed"
               : arena_printf(arena, "ended with %s", story->status);
}

/* If every call was cut off, the rounds ran out for the inner limit's sake: one cause, one finding.
 */
static bool is_turn_limit_victim(const struct story *story)
{
    const struct attempt *attempt = story->deciding;

    return attempt && status_is_out_of_rounds(attempt->status) && attempt->limit_hits >= 3 &&
           attempt->limit_hits == attempt->finished_runs;
}

static const char *advise_on_failure(const struct story *story)
{
    if (status_is_out_of_rounds(story->status) || strstr(story->status, "stall"))
        return "Read the feedback of the last rounds before you allow more of them: the same "
               "complaint each time means that the task, or the check on it, has to change.";
    if (strstr(story->status, "timeout"))
        return "Split the task, or allow it more time if the log shows that it was making headway.";
    return "Mend the cause that the evidence shows, and run what failed again.";
}

void epic_find_failures(struct analysis *analysis, const struct epic *epic)
{
    struct arena *arena = analysis->arena;
    struct finding *finding = NULL;
    struct strings fates = { 0 };
    int64_t lost_ms = UNKNOWN;

    for (size_t i = 0; i < epic->stories.count; i++) {
        const struct story *story = epic->stories.items[i];

        if (story->progress != PROGRESS_FAILED || is_turn_limit_victim(story))
            continue;
        const char *fate =
            arena_printf(arena, "%s %s", story->place.id, story_describe_failure(arena, story));

        if (!finding) {
            finding = epic_begin_finding(analysis, "story-failed", epic, NULL);
            finding->fix = advise_on_failure(story);
            member_add_array(finding->data, "stories");
        }
        json_array_append_new(member(finding->data, "stories"), value_from_text(story->place.id));
        analysis_cite(analysis, finding, story->deciding ? &story->deciding->place : &story->place,
                      fate);
        strings_add(arena, &fates, fate);
        lost_ms = sum_known(lost_ms, story->duration_ms);
    }
    if (!finding)
        return;
    finding->severity = SEVERITY_WARNING;
    finding->weight = (double)fates.count;
    finding->title =
        arena_printf(arena, "%s of %s failed", phrase_count(arena, (int64_t)fates.count, "story"),
                     epic_full_label(arena, epic));
    finding->summary = arena_printf(arena, "%s. No later success is recorded.",
                                    phrase_list(arena, &fates, MOST_STORIES_IN_FINDING));
    if (lost_ms > 0)
        finding->cost =
            arena_printf(arena, "At least %s of agent time.", phrase_duration(arena, lost_ms));
}
