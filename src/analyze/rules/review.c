#include "analyze/rules/review.h"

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
