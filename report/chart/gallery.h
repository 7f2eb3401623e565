/* All the charts of a report, drawn by one run of gnuplot. */
#ifndef REPORT_CHART_GALLERY_H
#define REPORT_CHART_GALLERY_H

#include "model/chart.h"

struct picture {
    double width;
    double height;
    const char *shapes; /* the content of an <svg> element; it has no ids */
};

enum {
    SWATCH_WIDTH = 18,
    SWATCH_HEIGHT = 12
};

struct legend_entry {
    const char *name;
    const char *swatch; /* shapes, drawn from the origin */
};

struct drawing {
    const struct chart *chart;
    const char *file_name; /* unique in the gallery */
    ARRAY(struct legend_entry) legend;
    struct picture wide;
    struct picture narrow; /* for phones */
};

/* A zeroed gallery is empty and ready. */
struct gallery {
    ARRAY(struct drawing) drawings;
    struct strings file_names;
    const char *problem; /* why there are no drawings; NULL if all is well */
};

/* The colours of both themes, and the styles of the shapes. */
extern const unsigned char chart_style[];

/* The chart must have a point that can be drawn. Does nothing for NULL or a chart it has. */
void gallery_add(struct arena *arena, struct gallery *gallery, const struct chart *chart);

/* Draws all charts or none. Starts gnuplot only if there is one to draw. */
void gallery_draw(struct arena *arena, struct gallery *gallery, int64_t timeout_ms);

/* NULL if the chart was not drawn. */
const struct drawing *gallery_find(const struct gallery *gallery, const struct chart *chart);

/* What stands for the chart where it cannot be seen. */
const char *gallery_alternative(const struct chart *chart);

/* What to tell the reader about missing charts, or NULL. */
const char *gallery_note(struct arena *arena, const struct gallery *gallery);

#endif
