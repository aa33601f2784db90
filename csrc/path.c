/* Warping paths: record each cell's move on the way forward, then follow the moves back. */

_Static_assert(LANES <= 8, "a move holds a bit for each lane in a byte");

FUNCTION vec trace(batch *b)
{
    return warp(b, TRACE);
}

/* Move (i, j) one step toward (0, 0) along a lane's path. */
INLINE void step_back(const batch *b, int lane, int64_t *i, int64_t *j)
{
    move from = moves_in_row(b, *i)[*j];
    bool up = from.up >> lane & 1, left = !up && (from.left >> lane & 1);
    *i -= !left;
    *j -= !up;
}

FUNCTION int dtw_pair(const double *q, int64_t n, const double *c, int64_t m, int64_t channels,
                      int64_t radius, double *distance, int64_t *path, int64_t *steps,
                      const volatile int *stop)
{
    scratch memory = {0};
    batch b = new_batch(&memory, n, m, channels, false, radius, stop);
    if (memory.failed)
        return release(&memory);
    pack_copies(&b.q, (series){q, n}, channels);
    pack_copies(&b.c, (series){c, m}, channels);
    set_bands(&b);
    if (path)
        b.moves = reserve(&memory, n * moves_per_row(&b), sizeof(move));
    if (memory.failed)
        return release(&memory);

    vec distances = path ? trace(&b) : measure(&b);
    *distance = LANE(distances, 0);
    if (path && !*stop) {
        int64_t row = n + m;
        for (int64_t i = n - 1, j = m - 1; i >= 0 && j >= 0; step_back(&b, 0, &i, &j)) {
            row--;
            path[2 * row] = i;
            path[2 * row + 1] = j;
        }
        *steps = n + m - row;
    }
    return release(&memory);
}
