/* Charts for a job summary, which shows no SVG. */
#ifndef REPORT_CI_CHARTS_H
#define REPORT_CI_CHARTS_H

#include "report/markdown/writer.h"

/* A plot as a Mermaid block and its legend. Nothing if none of its series can be drawn. */
void mermaid_add_plot(const struct writer *writer, const struct chart *chart);

/* Bars or a timeline in block characters: Mermaid has no place for a text at a bar's end. */
void text_bars_add(const struct writer *writer, const struct chart *chart);

#endif
