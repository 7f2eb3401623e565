#include "analyze/policy/review.h"

#include "base/text.h"

const char *grade_name(enum grade grade)
{
    static const char *const names[GRADE_COUNT] = { "critical", "high", "medium", "low",
                                                    "unknown" };

    return names[grade];
}

enum grade grade_of(const char *severity)
{
    static const char *const priorities[GRADE_UNKNOWN] = { "p0", "p1", "p2", "p3" };
    enum grade grade = GRADE_CRITICAL;

    while (grade < GRADE_UNKNOWN && !text_equal(severity, grade_name(grade)) &&
           !text_equal(severity, priorities[grade]))
        grade++;
    return grade;
}

bool grade_is_severe(enum grade grade)
{
    return grade <= GRADE_HIGH;
}

void grades_add(struct grades *sum, const struct grades *more)
{
    for (size_t i = 0; i < GRADE_COUNT; i++)
        sum->of[i] += more->of[i];
}

int64_t grades_severe(const struct grades *grades)
{
    return grades->of[GRADE_CRITICAL] + grades->of[GRADE_HIGH];
}

int64_t grades_above_low(const struct grades *grades)
{
    return grades_severe(grades) + grades->of[GRADE_MEDIUM];
}

int64_t grades_total(const struct grades *grades)
{
    int64_t total = 0;

    for (size_t i = 0; i < GRADE_COUNT; i++)
        total += grades->of[i];
    return total;
}

bool review_passes_story(const struct grades *open)
{
    return grades_severe(open) == 0;
}

bool review_is_out_of_rounds(int64_t rounds, const struct workflow_settings *limits)
{
    return rounds >= limits->max_review_rounds;
}

int64_t review_answers_needed(const struct review_round *round,
                              const struct workflow_settings *limits)
{
    const int64_t asked = round->is_pull_request && !round->is_joint ? limits->reviewers : 1;

    return larger(asked, round->answers + round->breakdowns);
}

enum review_decision review_decide(const struct review_round *round,
                                   const struct workflow_settings *limits)
{
    const bool is_clean = round->is_pull_request ? grades_total(&round->open) == 0
                                                 : review_passes_story(&round->open);

    if (round->is_refused || !is_clean)
        return review_is_out_of_rounds(round->number, limits) ? REVIEW_ESCALATES
                                                              : REVIEW_NEEDS_FIXES;
    return round->answers < review_answers_needed(round, limits) ? REVIEW_INCOMPLETE
                                                                 : REVIEW_PASSES;
}

bool override_is_justified(const char *justification)
{
    return justification && *text_skip_space(justification);
}

enum override_decision override_decide(const struct grades *open, const char *justification)
{
    if (open && grades_above_low(open) > 0)
        return OVERRIDE_BLOCKED;
    if (!override_is_justified(justification))
        return OVERRIDE_UNJUSTIFIED;
    return open && open->of[GRADE_UNKNOWN] == 0 ? OVERRIDE_ALLOWED : OVERRIDE_UNPROVEN;
}

bool rework_streak_is_too_long(int64_t failed_reviews, const struct workflow_settings *limits)
{
    return failed_reviews >= limits->max_reworks;
}

bool rework_context_is_full(int64_t tasks_done, const struct workflow_settings *limits)
{
    return tasks_done >= limits->max_tasks_per_context;
}
