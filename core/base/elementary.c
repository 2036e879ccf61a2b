#include "base/elementary.h"

#include <math.h>

/* 1 - x^2/(n(n+1)) (1 - x^2/((n+2)(n+3)) (...)): the cosine from n = 1, sin(x)/x from n = 2. */
static double alternating_series(double x, int first) {
    double sum = 1;
#pragma GCC unroll 9
    for (int n = first + 16; n >= first; n -= 2) {
        sum = 1 - x * x * (1.0 / (n * (n + 1))) * sum;
    }
    return sum;
}

static double sine_after_quarter_turns(double angle, int turns) {
    if (!isfinite(angle)) {
        return NAN;
    }
    if (fabs(angle) > 1e6) {
        angle = fmod(angle, 2 * GZ_PI);
    }
    /* Cody and Waite: the first part of pi/2 is short, so that its multiples are exact. */
    const double quarters = floor(angle * (2 / GZ_PI) + 0.5);
    const double x = (angle - quarters * 0x1.921fb544p+0) - quarters * 0x1.0b4611a626331p-34;
    const int quadrant = ((int)quarters + turns) & 3;
    const double value = quadrant & 1 ? alternating_series(x, 1) : x * alternating_series(x, 2);
    return quadrant & 2 ? -value : value;
}

double gz_sin(double angle) {
    return sine_after_quarter_turns(angle, 0);
}

double gz_cos(double angle) {
    return sine_after_quarter_turns(angle, 1);
}

double gz_exp(double x) {
    if (!(fabs(x) < 1000)) {
        return x < 0 ? 0 : x * INFINITY;
    }
    const double doublings = floor(x * 0x1.71547652b82fep+0 + 0.5);
    const double rest = (x - doublings * 0x1.62e42feep-1) - doublings * 0x1.a39ef35793c76p-33;
    double sum = 1;
    for (int n = 14; n > 0; n--) {
        sum = 1 + rest / n * sum;
    }
    return ldexp(sum, (int)doublings);
}

/* By the series of 2 atanh((m - 1) / (m + 1)), for a mantissa m near 1. */
double gz_log(double x) {
    if (!(x > 0)) {
        return NAN;
    }
    int exponent;
    frexp(x * M_SQRT1_2, &exponent);
    const double mantissa = ldexp(x, -exponent), t = (mantissa - 1) / (mantissa + 1);
    double sum = 0;
    for (int power = 21; power > 0; power -= 2) {
        sum = sum * t * t + 1.0 / power;
    }
    return 2 * t * sum + exponent * M_LN2;
}

/* For t in [0, 1]. Halving the angle twice leaves a series that ends quickly. */
static double arctangent(double t) {
    for (int halving = 0; halving < 2; halving++) {
        t /= 1 + sqrt(1 + t * t);
    }
    double sum = 0;
#pragma GCC unroll 12
    for (int n = 23; n > 0; n -= 2) {
        sum = 1.0 / n - t * t * sum;
    }
    return 4 * t * sum;
}

double gz_atan2(double y, double x) {
    const double across = fabs(x), up = fabs(y);
    double angle = up == 0       ? 0
                   : up > across ? GZ_PI / 2 - arctangent(across / up)
                                 : arctangent(up / across);
    angle = signbit(x) ? GZ_PI - angle : angle;
    return copysign(angle, y);
}
