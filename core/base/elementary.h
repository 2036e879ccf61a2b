/* Elementary functions from + - * / and sqrt alone. The bits of libm's depend on the processor, so
 * nothing that reaches a result may call those. These are good to a few units in the last place. */
#pragma once

#define GZ_PI 3.14159265358979323846

/* Accuracy falls off past a million radians. */
double gz_sin(double angle);
double gz_cos(double angle);
double gz_exp(double x);
/* NaN unless `x` is above zero. */
double gz_log(double x);
double gz_atan2(double y, double x);
/* `x` is clamped to [-1, 1]. */
