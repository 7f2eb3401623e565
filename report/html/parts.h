/* The parts of index.html. */
#ifndef REPORT_HTML_PARTS_H
#define REPORT_HTML_PARTS_H

#include "report/format.h"

/* Nothing if there are no findings. */
void html_findings(struct buf *out, const struct report *report);
void html_section(struct buf *out, const struct report *report, const struct section *section);

/* The chart with its title and legend, or its description if it was not drawn. */
void html_chart(struct buf *out, const struct report *report, const struct chart *chart);

/* Opens a <section> that links can lead to, and writes its heading. */
void html_open_section(struct buf *out, const char *anchor, const char *title);

#endif
