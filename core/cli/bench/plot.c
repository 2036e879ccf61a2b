/* A dot plot, as on a logarithmic axis the length of a bar would mean nothing. */
#include "cli/bench/plot.h"

#include "output/output.h"

#include <math.h>

enum {
    WIDTH = 760,
    LEFT = 240,
    RIGHT = 90,
    TOP = 56,
    ROW = 26,
    BOTTOM = 52,
};

typedef struct plot {
    gz_output out;
    int first_decade, decades, floor_y;
} plot;

static double decade_of(double ms) {
    return log10(fmax(ms, 1e-6));
}

static int x_of(const plot *self, double decade) {
    return LEFT + (int)((decade - self->first_decade) / self->decades * (WIDTH - LEFT - RIGHT));
}

static void draw_axis(plot *self) {
    for (int i = 0; i <= self->decades; i++) {
        const int x = x_of(self, self->first_decade + i);
        gz_output_format(&self->out,
                         "<path d=\"M%d %dV%d\" stroke=\"#ddd\"/>\n"
                         "<text x=\"%d\" y=\"%d\" text-anchor=\"middle\" fill=\"#555\">%g</text>\n",
                         x, TOP - ROW / 2, self->floor_y, x, self->floor_y + 16,
                         pow(10, self->first_decade + i));
    }
    gz_output_format(&self->out,
                     "<text x=\"%d\" y=\"%d\" text-anchor=\"middle\" fill=\"#555\">"
                     "median ms a frame (logarithmic; left is faster)</text>\n",
                     (LEFT + WIDTH - RIGHT) / 2, self->floor_y + 38);
}

static void draw_row(plot *self, const gz_timing *timing, int y) {
    const int x = x_of(self, decade_of(timing->median_ms));
    gz_output_format(&self->out, "<text x=\"%d\" y=\"%d\" text-anchor=\"end\">", LEFT - 12, y + 4);
    gz_output_xml(&self->out, timing->name);
    gz_output_format(&self->out,
                     "</text>\n<path d=\"M%d %dH%d\" stroke=\"#aaa\" stroke-dasharray=\"1 3\"/>\n"
                     "<circle cx=\"%d\" cy=\"%d\" r=\"5\" fill=\"#1f6fb2\"/>\n"
                     "<text x=\"%d\" y=\"%d\">%.3g ms</text>\n",
                     LEFT, y, x, x, y, x + 10, y + 4, timing->median_ms);
}

graze_status gz_plot_ranking(gz_report *report, const char *path, const char *trace,
                             const gz_timing *timings, size_t count) {
    plot self = {.first_decade = (int)floor(decade_of(timings[0].median_ms)),
                 .floor_y = TOP + ROW * (int)count - ROW / 2};
    self.decades = (int)floor(decade_of(timings[count - 1].median_ms)) + 1 - self.first_decade;
    const graze_status status = gz_output_open(&self.out, report, path);
    gz_output_format(&self.out,
                     "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" "
                     "font-family=\"sans-serif\" font-size=\"13\">\n"
                     "<rect width=\"100%%\" height=\"100%%\" fill=\"white\"/>\n"
                     "<text x=\"16\" y=\"26\" font-size=\"16\">Broad phases on ",
                     WIDTH, self.floor_y + BOTTOM);
    gz_output_xml(&self.out, trace);
    gz_output_text(&self.out, "</text>\n");
    draw_axis(&self);
    for (size_t i = 0; i < count; i++) {
        draw_row(&self, &timings[i], TOP + ROW * (int)i);
    }
    gz_output_text(&self.out, "</svg>\n");
    return gz_output_close(&self.out, status);
}
