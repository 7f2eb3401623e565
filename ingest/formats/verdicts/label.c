#include "ingest/formats/verdicts/label.h"

#include <strings.h>

#include "base/text.h"
#include "ingest/formats/review/comment.h"
#include "ingest/formats/severities.h"

static const struct {
    const char *word;
    int64_t priority;
} labels[] = {
    { "p0", 0 },    { "critical", 0 }, { "blocker", 0 }, { "p1", 1 },    { "high", 1 },
    { "major", 1 }, { "p2", 2 },       { "medium", 2 },  { "med", 2 },   { "moderate", 2 },
    { "p3", 3 },    { "p4", 3 },       { "low", 3 },     { "minor", 3 }, { "informational", 3 },
    { "info", 3 },  { "nit", 3 },
};

static const char *const improvements[] = { "imp", "improvement", "improvements", NULL };

static bool is_first_word(const char *text, const char *word)
{
    const size_t length = strlen(word);

    return strncasecmp(text, word, length) == 0 && !is_letter(text[length]) &&
           !is_digit(text[length]);
}

const char *label_at(const char *text)
{
    for (size_t i = 0; i < COUNT_OF(labels); i++) {
        if (is_first_word(text, labels[i].word))
            return labels[i].word;
    }
    for (const char *const *word = improvements; *word; word++) {
        if (is_first_word(text, *word))
            return *word;
    }
    return NULL;
}

int64_t label_priority(const char *label)
{
    for (size_t i = 0; i < COUNT_OF(labels); i++) {
        if (text_equal(label, labels[i].word))
            return labels[i].priority;
    }
    return UNKNOWN;
}

const char *label_severity(const char *label)
{
    const int64_t priority = label_priority(label);

    return is_known(priority) ? issue_severities[priority] : review_severity(label);
}

bool label_is_improvement(const char *label)
{
    return text_is_one_of(label, improvements);
}
