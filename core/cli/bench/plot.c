/* Times are on logarithmic axes. A series keeps its colour, dashes and marker in every panel. */
#include "cli/bench/plot.h"

#include <math.h>

enum {
    LEFT = 72,
    TOP = 48,
    BOTTOM = 56,
    PANEL_WIDTH = 460,
    LEAST_HEIGHT = 340,
    RANKING_WIDTH = 220,
    GAP = 28,
    ROW = 22,
    KEY_WIDTH = 36,
    LETTER_WIDTH = 8,   /* Wider than most, so that a label is not cut off. */
    MOST_POINTS = 2000, /* Of a line. With more frames, each point is the slowest of several. */
};

#define SHORTEST_MS 1e-6

/* Okabe and Ito's colours, which the colour-blind can tell apart, less their yellow. */
static const char *const colours[] = {"#0072b2", "#d55e00", "#009e73", "#cc79a7",
                                      "#e69f00", "#56b4e9", "#000000"};
static const char *const dashes[] = {"none", "6 3", "2 3"};
/* Paths from the centre: a disc, a square, a triangle, a diamond and a triangle on its tip. */
static const char *const markers[] = {"m-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0", "m-3.5-3.5h7v7h-7z",
                                      "m0-5l4.5 8h-9z", "m0-5l5 5l-5 5l-5-5z", "m0 5l4.5-8h-9z"};

typedef struct axis {
    double low, high; /* Of the logarithms, if it is logarithmic. */
    int from, to;     /* In the picture. */
    bool logarithmic, vertical;
} axis;

typedef struct plot {
    gz_output out;
    const gz_study *study;
    int height; /* Of a panel. */
} plot;

static const char *colour_of(const gz_bench_run *run) {
    return colours[run->series % GZ_COUNT(colours)];
}

static axis log_axis(int from, int to, bool vertical) {
    return (axis){INFINITY, -INFINITY, from, to, true, vertical};
}

/* Leaves a little room around the value. */
static void cover(axis *line, double value) {
    const double decade = log10(fmax(value, SHORTEST_MS)), room = 0.1;
    line->low = fmin(line->low, decade - room);
    line->high = fmax(line->high, decade + room);
}

/* Any 0.7 of a decade has two of the labels 1, 2 and 5, and so shows its scale. */
static void widen(axis *line) {
    const double more = fmax(0.7 - (line->high - line->low), 0) / 2;
    line->low -= more;
    line->high += more;
}

static double place_on(const axis *line, double value) {
    const double along = line->logarithmic ? log10(fmax(value, SHORTEST_MS)) : value;
    return line->from + (along - line->low) / (line->high - line->low) * (line->to - line->from);
}

static void draw_text(plot *self, double x, double y, const char *style, const char *text) {
    gz_output_format(&self->out, "<text x=\"%.1f\" y=\"%.1f\" %s>", x, y, style);
    gz_output_xml(&self->out, text);
    gz_output_text(&self->out, "</text>\n");
}

static void draw_tick(plot *self, const axis *line, const axis *across, double value,
                      bool labelled) {
    const double at = place_on(line, value);
    if (at < fmin(line->from, line->to) || at > fmax(line->from, line->to)) {
        return;
    }
    gz_output_format(&self->out, "<path d=\"M%.1f %.1f%c%d\" stroke=\"%s\"/>\n",
                     line->vertical ? across->from : at, line->vertical ? at : across->from,
                     line->vertical ? 'H' : 'V', across->to, labelled ? "#d0d0d0" : "#f0f0f0");
    char text[32];
    snprintf(text, sizeof text, value >= 1 ? "%.0f" : "%g", value);
    if (labelled && line->vertical) {
        draw_text(self, across->from - 6, at + 4, "text-anchor=\"end\"", text);
    } else if (labelled) {
        draw_text(self, at, across->from + 18, "text-anchor=\"middle\"", text);
    }
}

static void draw_axis(plot *self, const axis *line, const axis *across, const char *title) {
    const double span = line->high - line->low;
    const double pixels = fabs((double)line->to - line->from) / span; /* To a unit or a decade. */
    const double needed = line->vertical ? 30 : 50;                   /* Between two labels. */
    if (line->logarithmic) {
        const int stride = (int)ceil(needed / pixels);
        for (int decade = (int)floor(line->low); decade <= line->high; decade++) {
            for (int digit = 1; digit < 10; digit++) {
                const bool round = digit == 2 || digit == 5;
                draw_tick(self, line, across, digit * pow(10, decade),
                          digit == 1 ? decade % stride == 0
                                     : pixels > (round ? 2.4 : 18) * needed && span < 2.5);
            }
        }
    } else {
        double step = 1;
        for (int i = 0; step * pixels < needed; i++) {
            step *= i % 3 == 1 ? 2.5 : 2;
        }
        for (int i = 0; i * step <= line->high; i++) {
            draw_tick(self, line, across, i * step, true);
        }
    }
    const int middle = (line->from + line->to) / 2;
    if (line->vertical) {
        draw_text(self, -middle, 18, "text-anchor=\"middle\" transform=\"rotate(-90)\"", title);
    } else {
        draw_text(self, middle, across->from + 40, "text-anchor=\"middle\"", title);
    }
}

static void draw_frame(plot *self, const axis *x) {
    gz_output_format(&self->out, "<path d=\"M%d %dH%dv%dH%dz\" fill=\"none\" stroke=\"#333\"/>\n",
                     x->from, TOP, x->to, self->height, x->from);
}

static void draw_marker(plot *self, const gz_bench_run *run, double x, double y) {
    gz_output_format(&self->out, "<path d=\"M%.1f %.1f%s\" fill=\"%s\"/>\n", x, y,
                     markers[run->series % GZ_COUNT(markers)], colour_of(run));
}

static void draw_whisker(plot *self, const gz_bench_run *run, double x0, double y0, double x1,
                         double y1) {
    gz_output_format(&self->out, "<path d=\"M%.1f %.1fL%.1f %.1f\" stroke=\"%s\"/>\n", x0, y0, x1,
                     y1, colour_of(run));
}

static void open_line(plot *self, const gz_bench_run *run) {
    gz_output_format(&self->out,
                     "<polyline fill=\"none\" stroke=\"%s\" stroke-width=\"1.6\" "
                     "stroke-dasharray=\"%s\" points=\"",
                     colour_of(run), dashes[run->series / GZ_COUNT(colours) % GZ_COUNT(dashes)]);
}

static void add_point(plot *self, double x, double y) {
    gz_output_format(&self->out, "%.1f,%.1f ", x, y);
}

static void close_line(plot *self) {
    gz_output_text(&self->out, "\"/>\n");
}

static void draw_key(plot *self, const gz_bench_run *run, int x, double y) {
    open_line(self, run);
    add_point(self, x, y);
    add_point(self, x + KEY_WIDTH - 8, y);
    close_line(self);
    draw_marker(self, run, x + 0.5 * (KEY_WIDTH - 8), y);
    draw_text(self, x + KEY_WIDTH, y + 4, "", run->label);
}

static bool is_last_of_series(const gz_study *study, size_t index) {
    for (size_t i = index + 1; i < study->runs.count; i++) {
        if (study->runs.items[i].series == study->runs.items[index].series) {
            return false;
        }
    }
    return true;
}

static void draw_against_boxes(plot *self) {
    const gz_bench_run *runs = self->study->runs.items, *end = runs + self->study->runs.count;
    axis x = log_axis(LEFT, LEFT + PANEL_WIDTH, false), y = log_axis(TOP + self->height, TOP, true);
    for (const gz_bench_run *run = runs; run < end; run++) {
        cover(&x, (double)run->boxes);
        cover(&y, run->mean_ms.least);
        cover(&y, run->mean_ms.most);
    }
    widen(&x);
    widen(&y);
    draw_axis(self, &x, &y, "Boxes");
    draw_axis(self, &y, &x, "Mean time of a frame (ms)");
    draw_frame(self, &x);
    int key_y = TOP + ROW / 2;
    /* The slowest first, so that the key has about the order of the lines' ends. */
    for (size_t i = self->study->runs.count; i-- > 0;) {
        if (is_last_of_series(self->study, i)) {
            open_line(self, &runs[i]);
            for (const gz_bench_run *run = runs; run < end; run++) {
                if (run->series == runs[i].series) {
                    add_point(self, place_on(&x, (double)run->boxes),
                              place_on(&y, run->mean_ms.median));
                }
            }
            close_line(self);
            draw_key(self, &runs[i], x.to + GAP, key_y);
            key_y += ROW;
        }
        const double at = place_on(&x, (double)runs[i].boxes);
        draw_whisker(self, &runs[i], at, place_on(&y, runs[i].mean_ms.least), at,
                     place_on(&y, runs[i].mean_ms.most));
        draw_marker(self, &runs[i], at, place_on(&y, runs[i].mean_ms.median));
    }
}

static void draw_frames(plot *self) {
    const gz_bench_run *runs = self->study->runs.items, *end = runs + self->study->runs.count;
    axis x = {0, 2, LEFT, LEFT + PANEL_WIDTH, false, false};
    axis y = log_axis(TOP + self->height, TOP, true);
    for (const gz_bench_run *run = runs; run < end; run++) {
        x.high = fmax(x.high, (double)run->replays->frames.count);
        for (size_t i = 0; i < run->replays->frames.count; i++) {
            cover(&y, run->replays->frames.items[i].exact_ms);
        }
    }
    widen(&y);
    draw_axis(self, &x, &y, "Frame");
    draw_axis(self, &y, &x, "Time (ms)");
    draw_frame(self, &x);
    for (const gz_bench_run *run = end; run-- > runs;) {
        const size_t count = run->replays->frames.count, stride = count / MOST_POINTS + 1;
        double slowest = 0;
        open_line(self, run);
        for (size_t i = 0; i < count; i++) {
            slowest = fmax(i % stride ? slowest : 0, run->replays->frames.items[i].exact_ms);
            if ((i + 1) % stride == 0 || i + 1 == count) {
                add_point(self, place_on(&x, (double)i + 1), place_on(&y, slowest));
            }
        }
        close_line(self);
        draw_marker(self, run, place_on(&x, (double)count), place_on(&y, slowest));
    }
}

/* A dot plot, as on a logarithmic axis the length of a bar would mean nothing. */
static void draw_ranking(plot *self) {
    const gz_bench_run *runs = self->study->runs.items;
    const size_t count = self->study->runs.count;
    const int left = LEFT + PANEL_WIDTH + GAP;
    const axis rows = {(double)count, 0, TOP + self->height, TOP, false, true};
    axis x = log_axis(left, left + RANKING_WIDTH, false);
    for (size_t i = 0; i < count; i++) {
        cover(&x, runs[i].median_ms.least);
        cover(&x, runs[i].median_ms.most);
    }
    widen(&x);
    draw_axis(self, &x, &rows, "Median time (ms)");
    draw_frame(self, &x);
    for (size_t i = 0; i < count; i++) {
        const gz_spread ms = runs[i].median_ms;
        const double y = place_on(&rows, (double)i + 0.5);
        char text[32];
        snprintf(text, sizeof text, ms.median < 1000 ? "%.3g" : "%.0f", ms.median);
        draw_whisker(self, &runs[i], place_on(&x, ms.least), y, place_on(&x, ms.most), y);
        draw_marker(self, &runs[i], place_on(&x, ms.median), y);
        draw_text(self, x.to + 2 * GAP + 4, y + 4, "text-anchor=\"end\"", text);
        draw_key(self, &runs[i], x.to + 2 * GAP + 14, y);
    }
}

graze_status gz_plot_study(const gz_study *study, const char *path) {
    plot self = {.study = study,
                 .height = (int)fmax(LEAST_HEIGHT, ROW * (double)study->series_count)};
    size_t letters = 0;
    for (size_t i = 0; i < study->runs.count; i++) {
        const size_t length = strlen(study->runs.items[i].label);
        letters = length > letters ? length : letters;
    }
    const int width = LEFT + PANEL_WIDTH + GAP + KEY_WIDTH + LETTER_WIDTH * (int)letters + 8 +
                      (study->size_count > 1 ? 0 : RANKING_WIDTH + 2 * GAP + 14);
    const int height = TOP + self.height + BOTTOM;
    const graze_status status = gz_output_open(&self.out, &study->call->report, path);
    gz_output_format(&self.out,
                     "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" "
                     "viewBox=\"0 0 %d %d\" font-family=\"Helvetica, Arial, sans-serif\" "
                     "font-size=\"13\">\n<rect width=\"100%%\" height=\"100%%\" fill=\"white\"/>\n"
                     "<text x=\"%d\" y=\"30\" font-size=\"15\">Broad phases on ",
                     width, height, width, height, LEFT);
    gz_output_xml(&self.out, study->name);
    if (study->size_count == 1) {
        gz_output_format(&self.out, ", %zu boxes", study->runs.items->boxes);
    }
    gz_output_text(&self.out, "</text>\n");
    if (study->size_count > 1) {
        draw_against_boxes(&self);
    } else {
        draw_frames(&self);
        draw_ranking(&self);
    }
    gz_output_text(&self.out, "</svg>\n");
    return gz_output_close(&self.out, status);
}
