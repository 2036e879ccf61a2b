/* The most memory that this program has held. */
#pragma once

/* In MiB. */
double gz_peak_rss_mb(void);
