/* The distance matrix: LANES references are packed once, and every query passes by them. */

FUNCTION int dtw_matrix(const tsir_collection *queries, const tsir_collection *references,
                        int64_t radius, const int64_t *order, int64_t first, int64_t last,
                        double *out, int64_t query_stride, int64_t reference_stride,
                        const volatile int *stop)
{
    bool symmetric = queries == references;
    scratch memory = {0};
    batch b = new_batch(&memory, longest_in(queries), longest_in(references), queries->channels,
                        false, radius, stop);

    /* Going backward leaves any part-filled vector to the shortest rows of a triangle. */
    for (int64_t end = last; end > first && !memory.failed; end -= LANES) {
        int64_t count = MIN(LANES, end - first);
        const int64_t *columns = order + end - count;
        pack_indices(&b.c, references, columns, count);

        for (int64_t at = 0; at < (symmetric ? end : queries->count) && !*stop; at++) {
            int64_t i = symmetric ? order[at] : at;
            pack_copies(&b.q, series_at(queries, i), b.channels);
            set_bands(&b);
            vec distances = measure(&b);
            for (int lane = 0; lane < count; lane++) {
                int64_t j = columns[lane];
                out[i * query_stride + j * reference_stride] = LANE(distances, lane);
                if (symmetric)
                    out[j * query_stride + i * reference_stride] = LANE(distances, lane);
            }
        }
    }
    return release(&memory);
}
