#include "analyze/epics/findings.h"

#include "base/member.h"

struct finding *epic_begin_finding(struct analysis *analysis, const char *rule,
                                   const struct epic *epic, const struct story *story)
{
    struct arena *arena = analysis->arena;
    const char *project = epic->place.project;
    const char *subject = story ? story->place.id : epic_label(arena, epic);
    struct finding *finding =
        analysis_add_finding(analysis, rule, project, project_key(arena, epic->place.id, subject));

    finding->subject = analysis_name(analysis, project, subject);
    member_set_text(finding->data, "epic", epic->place.id);
    return finding;
}

const char *story_metrics_file(const struct story *story)
{
    if (story->chunks.count > 0)
        return story->chunks.items[0].place.file;
    return story->review && is_known(story->chunks_planned) ? story->review->place.file : NULL;
}

void epic_check_stories(struct analysis *analysis, const struct epic *epic)
{
    epic_find_in_name_only(analysis, epic);
    epic_find_failures(analysis, epic);
    epic_check_bookkeeping(analysis, epic);
}

void epic_find_problems(struct analysis *analysis, const struct epic *epic)
{
    epic_check_stories(analysis, epic);
    epics_check_trust(analysis, epic, 1);
}
