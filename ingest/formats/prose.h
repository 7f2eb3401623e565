/* Looking for words in what people and models write. */
#ifndef INGEST_FORMATS_PROSE_H
#define INGEST_FORMATS_PROSE_H

#include "base/text.h"

#define DIGITS "0123456789"

/* A choice is short words parted by bars, as in "done|not needed". This goes through one. */
struct choice {
    const char *rest;
    char word[64];
};

bool choice_next(struct choice *choice);

/* A text that is NULL fits no choice. Only is_any ignores letter case. */
bool is_any(const char *text, const char *words);
bool holds_any(const char *text, const char *words);
bool ends_with_any(const char *text, const char *words);
bool matches(const char *text, const char *globs);

/*
 * What follows the first word that opens the text, so "estimated" must come before "estimate".
 * If none does, one gives NULL and the other the text itself.
 */
const char *after_any(const char *text, const char *words);
const char *skip_any(const char *text, const char *words);

/* A table of these ends with a row without globs, whose word stands for all other texts. */
struct meaning {
    const char *globs;
    const char *word;
};

const char *meaning_of(const char *text, const struct meaning *table);

/* Copies of the text up to a place in it, and up to the first of some characters. */
char *copy_to(struct arena *arena, const char *text, const char *end);
char *copy_until(struct arena *arena, const char *text, const char *stops);

/* What follows "- " or "3. ", or NULL if the line is no item of a list. */
const char *after_bullet(const char *line);

/* Past the given punctuation, and past dashes and emoji. */
const char *after_signs(const char *text, const char *punctuation);

/* The first letter of the text, or its end. */
const char *first_letter(const char *text);

#endif
