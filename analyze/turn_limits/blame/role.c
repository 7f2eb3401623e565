#include "analyze/turn_limits/blame/role.h"

#include "analyze/turn_limits/source/names.h"
#include "base/path.h"

/* Each row holds the words for one job. */
static const char *const jobs[][8] = {
    { "implement", "coder", "player", "worker", "developer" },
    { "review", "coach", "critic", "judge", "verifier" },
    { "planner", "planning", "architect" },
    { "triage" },
    { "tester" },
    { "summar" },
    { "research", "explorer" },
};

/* One bit for each job that the text names. */
static unsigned jobs_in(const char *text)
{
    unsigned found = 0;

    for (size_t job = 0; job < COUNT_OF(jobs); job++) {
        for (const char *const *word = jobs[job]; *word; word++) {
            if (name_contains(text, *word))
                found |= 1U << job;
        }
    }
    return found;
}

enum role_fit blame_role_fit(const struct blame_question *question, const struct edit *edit)
{
    const struct mention *mention = edit_subject(edit);
    /* The nearest name decides. */
    const char *const names[] = { mention->key, mention->scope, path_base(edit->file) };
    const unsigned own = question->role ? jobs_in(question->role) : 0;

    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const unsigned named = jobs_in(names[i]);

        if ((named & own) || (question->role && name_contains(names[i], question->role)))
            return ROLE_OWN;
        if (named && own)
            return ROLE_OTHER;
        if (question->path && name_contains(names[i], question->path))
            return ROLE_OWN;
        if (named)
            return ROLE_DOUBTFUL;
    }
    return ROLE_UNNAMED;
}
