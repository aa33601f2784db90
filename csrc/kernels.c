/* The one kernel source. Each file in isa/ defines its vector operations and includes this. */
#define real double
#define EPSILON DBL_EPSILON

#include "tsir.h"
#include "vector.h"

#include "scratch.c"
#include "batch.c"
#include "dtw.c"
#include "matrix.c"
#include "path.c"
#include "pairs.c"
#include "views.c"
#include "bounds.c"
#include "ranking.c"
#include "search.c"
#include "nearest.c"
#include "entropy.c"
#include "estimates.c"
#include "shapelet.c"
#include "split.c"

const tsir_kernels KERNELS = {
    .lanes = LANES,
    .dtw_matrix = dtw_matrix,
    .dtw_pair = dtw_pair,
    .dtw_pairs = dtw_pairs,
    .views = views,
    .nearest = nearest,
    .difference_entropies = difference_entropies,
    .lowest = lowest,
    .running_sums = running_sums,
    .shapelet_distances = shapelet_distances,
    .best_thresholds = best_thresholds,
#ifdef SCREEN
    .new_index = SCREEN(new_index),
    .free_index = SCREEN(free_index),
    .sure_nearest = SCREEN(sure_nearest),
#endif
};
