/* Banded DTW of LANES pairs at once. Every distance, neighbour and path comes from this file.
 *
 * For one pair it is the recurrence of measures/dtw.py:
 *
 *     for (i = 0; i < n; i++)
 *         for (j = i - radius; j <= i + radius; j++)
 *             gamma[i][j] = square(q[i] - c[j])
 *                         + min(gamma[i - 1][j - 1], gamma[i][j - 1], gamma[i - 1][j]);
 *
 * There each cell waits for the one on its left. Here a strip of ROWS rows moves along together,
 * so that ROWS vectors are in flight, and only the strip's last row goes through memory.
 * Each lane does the same arithmetic as the loop above, so the bits are the same too.
 */
#define ROWS 6

/* Where a cell's path came from: a bit for each lane. With neither bit set, the diagonal. */
typedef struct {
    uint8_t left, up; /* `up` overrules `left` */
} move;

typedef struct {
    packed q, c; /* If c is weighted, each of its points has its weights after its values. */
    int64_t channels, radius;
    const volatile int *stop;

    vec *row;  /* row[j] is gamma in the last finished row, for j from -1 */
    vec *wall; /* wall[j - i] is 0 inside each lane's band and infinite outside it */
    int64_t radii[LANES], reach; /* each lane's widened radius, and the largest of them */

    /* To prune: cell (i, j) is alive while gamma + rest_q[i] + rest_c[j] is below the limit. */
    vec limit, *rest_q, *rest_c;

    move *moves; /* To trace paths: see moves_in_row. */
} batch;

typedef enum { MEASURE, PRUNE, TRACE } purpose;

/* The columns [from, to) of a row. */
typedef struct {
    int64_t from, to;
} span;

/* Room for queries of up to n points and references of up to m. */
FUNCTION batch new_batch(scratch *memory, int64_t n, int64_t m, int64_t channels, bool weighted,
                         int64_t radius, const volatile int *stop)
{
    int64_t widest = MAX(n, m) + ROWS;
    batch b = {.channels = channels, .radius = radius, .stop = stop, .radii = {-1}};
    b.q.points = reserve(memory, n * channels, sizeof(vec));
    b.c.points = reserve(memory, m * channels * (1 + weighted), sizeof(vec));
    b.row = reserve(memory, m + 1, sizeof(vec));
    b.wall = reserve(memory, 2 * widest + 1, sizeof(vec));
    if (!memory->failed) {
        b.row += 1;
        b.wall += widest;
    }
    return b;
}

/* Widen each lane's band by its difference in length. Equal lengths reuse the last wall. */
FUNCTION void set_bands(batch *b)
{
    bool changed = false;
    b->reach = 0;
    for (int lane = 0; lane < LANES; lane++) {
        int64_t n = b->q.lengths[lane], m = b->c.lengths[lane];
        int64_t radius = MIN(b->radius + llabs(n - m), MAX(n, m));
        changed |= radius != b->radii[lane];
        b->radii[lane] = radius;
        b->reach = MAX(b->reach, radius);
    }
    if (!changed)
        return;
    vec wall = splat(0);
    for (int64_t offset = 0; offset < b->reach + ROWS; offset++) {
        b->wall[offset] = b->wall[-offset] = wall;
        for (int lane = 0; lane < LANES; lane++)
            if (offset == b->radii[lane])
                LANE(wall, lane) = INFINITY;
    }
}

/* Only the band's moves are stored, with room for the corners that a strip adds to it. */
INLINE int64_t moves_per_row(const batch *b)
{
    return MIN(b->c.longest, 2 * (b->reach + ROWS));
}

INLINE move *moves_in_row(const batch *b, int64_t i)
{
    return b->moves + (i * moves_per_row(b) - MAX(0, i - b->reach - ROWS));
}

INLINE bool alive(const batch *b, vec gamma, int64_t i, int64_t j)
{
    return lanes_below(gamma + b->rest_q[i] + b->rest_c[j], b->limit);
}

/* Advance b->row by `height` rows from row i, over `columns`. When pruning, stop at the first
 * dead column from `may_stop` on. Returns the end of the columns that it computed. */
INLINE int64_t strip(const batch *b, int64_t i, const int height, span columns, int64_t may_stop,
                     const int64_t channels, const bool weighted, const purpose purpose)
{
    const vec *restrict q = b->q.points + i * channels, *restrict wall = b->wall;
    vec *restrict row = b->row;
    vec left[ROWS], first_channel[ROWS];
    move *moves[ROWS];
    UNROLLED for (int k = 0; k < height; k++) {
        left[k] = splat(INFINITY);
        first_channel[k] = q[k * channels];
        moves[k] = purpose == TRACE ? moves_in_row(b, i + k) : NULL;
    }
    vec corner = row[columns.from - 1];
    row[columns.from - 1] = splat(INFINITY);

    for (int64_t j = columns.from; j < columns.to; j++) {
        const vec *restrict c = b->c.points + j * channels * (1 + weighted), *w = c + channels;
        vec cost[ROWS];
        UNROLLED for (int k = 0; k < height; k++) {
            /* Adding 0 is exact, so the wall costs nothing and fusing it changes no bit. */
            vec difference = first_channel[k] - c[0];
            cost[k] =
                add_product(wall[j - i - k], weighted ? w[0] * difference : difference, difference);
        }
        for (int64_t channel = 1; channel < channels; channel++) {
            UNROLLED for (int k = 0; k < height; k++) {
                vec difference = q[k * channels + channel] - c[channel];
                cost[k] += (weighted ? w[channel] * difference : difference) * difference;
            }
        }

        vec diagonal = corner, up = corner = row[j];
        UNROLLED for (int k = 0; k < height; k++) {
            vec behind = lesser_cost(diagonal, left[k]);
            if (purpose == TRACE)
                moves[k][j] = (move){lanes_below(left[k], diagonal), lanes_below(up, behind)};
            diagonal = left[k];
            up = left[k] = cost[k] + lesser(behind, up);
        }
        row[j] = up;

        if (purpose == PRUNE && j >= may_stop) {
            UNROLLED for (int k = 0; k < height - 1; k++)
                up = lesser(up, left[k]);
            if (!alive(b, up, i + height - 1, j))
                return j + 1;
        }
    }
    return columns.to;
}

/* Drop the columns at both ends of row i that are dead in every lane. */
INLINE span still_alive(const batch *b, int64_t i, span columns)
{
    while (columns.from < columns.to && !alive(b, b->row[columns.from], i, columns.from))
        columns.from++;
    while (columns.from < columns.to && !alive(b, b->row[columns.to - 1], i, columns.to - 1))
        columns.to--;
    return columns;
}

/* Collect the distance of each lane whose query has `rows` points. Returns the next length. */
INLINE int64_t finish_lanes(batch *b, int64_t rows, span columns, vec *distances)
{
    int64_t next = INT64_MAX;
    for (int lane = 0; lane < LANES; lane++) {
        int64_t n = b->q.lengths[lane], m = b->c.lengths[lane];
        if (n == rows && columns.from < m && m <= columns.to) {
            LANE(*distances, lane) = LANE(b->row[m - 1], lane);
            LANE(b->limit, lane) = 0; /* so that it keeps no column alive */
        }
        if (n > rows)
            next = MIN(next, n);
    }
    return next;
}

INLINE vec warp_channels(batch *b, const int64_t channels, const bool weighted,
                         const purpose purpose)
{
    vec distances = splat(INFINITY);
    int64_t n = b->q.longest, m = b->c.longest, next_finish = b->q.shortest;
    int64_t written = 0; /* b->row is out of date from this column on */
    span live = {0, 0};
    /* Channels keep the CPU busy by themselves, and tall strips overhang a narrow band. */
    int tallest = channels > 2 && b->reach < (weighted ? 1 : 3) * ROWS ? 2 : ROWS;
    b->row[-1] = splat(0);

    for (int64_t i = 0; i < n && !*b->stop;) {
        int height = next_finish - i >= tallest ? tallest : next_finish - i >= 2 ? 2 : 1;
        span columns = {MAX(live.from, i - b->reach), MIN(m, i + height + b->reach)};
        for (int64_t j = written; j < columns.to; j++)
            b->row[j] = splat(INFINITY);
        int64_t may_stop = live.to + height;
        columns.to = height == ROWS
                         ? strip(b, i, ROWS, columns, may_stop, channels, weighted, purpose)
                     : height == 2 ? strip(b, i, 2, columns, may_stop, channels, weighted, purpose)
                                   : strip(b, i, 1, columns, may_stop, channels, weighted, purpose);
        written = columns.to;
        i += height;
        if (i == next_finish)
            next_finish = finish_lanes(b, i, columns, &distances);
        if (purpose == PRUNE) {
            live = still_alive(b, i - 1, columns);
            if (live.from == live.to)
                break;
        }
    }
    return distances;
}

/* Each lane's distance. When pruning, one that is not below the limit may come out too large. */
INLINE vec warp(batch *b, const purpose purpose)
{
    return b->channels == 1 ? warp_channels(b, 1, false, purpose)
                            : warp_channels(b, b->channels, false, purpose);
}

FUNCTION vec measure(batch *b)
{
    return warp(b, MEASURE);
}
