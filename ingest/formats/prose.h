/* The start of a line of Markdown, for the formats that people and models write. */
#ifndef INGEST_FORMATS_PROSE_H
#define INGEST_FORMATS_PROSE_H

/* What follows "- " or "3. ", or NULL if the line is no item of a list. */
const char *after_bullet(const char *line);

/* Past the given punctuation, and past dashes and emoji. */
const char *after_signs(const char *text, const char *punctuation);

#endif
