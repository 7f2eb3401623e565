/* Plain text in Markdown as GitHub reads it, with no more backslashes than it takes. */
#ifndef REPORT_MARKDOWN_ESCAPE_H
#define REPORT_MARKDOWN_ESCAPE_H

#include "base/buf.h"

/* One printable line that stays text anywhere: in a heading, a list or a cell. NULL gives "". */
const char *markdown_text(struct arena *arena, const char *text);

/* Plain text with an invisible character in each @mention, #123, address and :emoji:. */
const char *markdown_without_autolinks(struct arena *arena, const char *text);

/* A code span. Not for the cells of a table. */
const char *markdown_code(struct arena *arena, const char *text);

/* A fenced block that none of the printable lines can end. */
void markdown_add_block(struct buf *out, struct arena *arena, const struct strings *lines);

#endif
