/* Writing HTML, SVG and XML. Tags are the program's own; text and attributes are escaped. */
#ifndef REPORT_MARKUP_H
#define REPORT_MARKUP_H

#include "base/buf.h"
#include "model/chart.h"

/* Knows only %s, which becomes one printable line, safe between tags and in a quoted attribute. */
void markup(struct buf *out, const char *format, ...) PRINTF_LIKE(2, 3);

/* The same with one %s, but nothing at all for NULL. */
void markup_if(struct buf *out, const char *format, const char *text);

/* Lines that are printable already; their breaks and tabs are kept. */
void markup_lines(struct buf *out, const char *lines);

/* The class that gives an element the tone's colour. */
const char *markup_tone(enum tone tone);

#endif
