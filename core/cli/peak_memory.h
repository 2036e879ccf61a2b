/* The most memory that this program has held. */
#pragma once

/* In MiB; 0 where there is no /proc. */
double gz_peak_rss_mb(void);
