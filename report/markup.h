/* Writing HTML, SVG and XML. Tags are the program's own; text and attributes are escaped. */
#ifndef REPORT_MARKUP_H
#define REPORT_MARKUP_H

#include "base/buf.h"
#include "model/chart.h"

/* One printable line, safe between tags and in a quoted attribute. NULL writes nothing. */
void markup_text(struct buf *out, const char *text);

/* Lines that are printable already; their breaks and tabs are kept. */
void markup_lines(struct buf *out, const char *lines);

/* Writes ` name="value"`, or nothing for NULL. */
void markup_attribute(struct buf *out, const char *name, const char *value);

/* The classes may be NULL. */
void markup_open(struct buf *out, const char *tag, const char *classes);
void markup_close(struct buf *out, const char *tag);

/* A whole element around text, or nothing for NULL. */
void markup_element(struct buf *out, const char *tag, const char *classes, const char *text);

/* The class that gives an element the tone's colour. */
const char *markup_tone(enum tone tone);

#endif
