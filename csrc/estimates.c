/* Estimate a shapelet's distance to every window of a series, from dot products and running sums,
 * LANES windows to a vector. Such sums cancel badly near a match or on a large offset, so each
 * estimate comes with a bound on its error.
 *
 * The bound. Let a centred channel have n points whose squares sum to S, and let e be DBL_EPSILON.
 * Adding n terms errs by at most n e / 2 times the sum of their sizes. So, for a window of l:
 *
 *   its sum of squares, a difference of two running sums, errs by at most   n e S
 *   its sum likewise by n e sqrt(n S), since the sizes add to at most sqrt(n S) (Cauchy-Schwarz)
 *   so sum * mean, where |mean| <= sqrt(S / l), errs by at most             2 n sqrt(n / l) e S
 *   twice its dot product with the shapelet z errs by at most               l e sqrt(S |z|^2)
 *
 * Centring the channel, and z not summing to exactly 0, each add less than these.
 *
 * For a raw shapelet, let size be S plus its own squares about the channel's mean. Each error is
 * within a small multiple of n sqrt(n) e size. `slack` is 8 times that, and bounds the estimate's.
 *
 * For a scaled shapelet, size is S, and `slack` bounds the error of a window's energy E. The
 * estimate is 2 l (1 - correlation), and the correlation divides by sqrt(E). So an error of slack
 * in E moves it by about l slack / E, and the dot product's error by less. The bound is 8 times
 * that. Where E is below slack it is 8 l, more than any scaled distance, so the window is measured.
 */

/* The running sums' layout. Each channel of n points has four runs of n + 1 values: the channel
 * less its mean; then the running sums of that, of its square, and of the changes of value. The
 * sums have a leading zero, so a window's is one subtraction. The last vectors read past a run. */
#define OVERREAD (4 * 8)

FUNCTION int64_t running_size(int64_t channels, int64_t length)
{
    return 4 * channels * (length + 1);
}

typedef struct {
    double *centred, *sums, *squares, *changes;
} running;

INLINE running running_at(double *all, int64_t start, int64_t channel, int64_t length)
{
    double *base = all + start + running_size(channel, length);
    return (running){base, base + (length + 1), base + 2 * (length + 1), base + 3 * (length + 1)};
}

FUNCTION int64_t running_sums(const tsir_collection *x, int64_t *starts, double *all)
{
    int64_t size = 0;
    for (int64_t i = 0; i < x->count; size += running_size(x->channels, x->lengths[i++]))
        starts[i] = size;
    for (int64_t i = 0; all && i < x->count; i++)
        for (int64_t channel = 0, n = x->lengths[i]; channel < x->channels; channel++) {
            const double *values = series_at(x, i).values + channel * n;
            running r = running_at(all, starts[i], channel, n);
            double total = 0, sum = 0, square = 0;
            for (int64_t t = 0; t < n; t++)
                total += values[t];
            r.sums[0] = r.squares[0] = r.changes[0] = r.centred[n] = 0;
            for (int64_t t = 0; t < n; t++) {
                double value = r.centred[t] = values[t] - total / (double)n;
                r.sums[t + 1] = sum += value;
                r.squares[t + 1] = square += value * value;
                r.changes[t + 1] = r.changes[t] + (t == 0 || values[t] != values[t - 1]);
            }
        }
    return size + OVERREAD;
}

typedef struct {
    series raw;
    bool scaled;
    double *z;           /* less its mean, and divided by its deviation if scaled */
    double mean, energy; /* the mean less the first point; the sum of squares of z */

    vec *floors;    /* for each window of one series, the least that its squared distance can be */
    double *padded; /* room for a series, and for reading past it */
    const volatile int *stop;
} shapelet;

FUNCTION void set_shapelet(shapelet *s, series raw, bool scaled)
{
    double sum = 0, energy = 0, length = (double)raw.length, *z = s->z;
    for (int64_t t = 0; t < raw.length; t++)
        sum += raw.values[t] - raw.values[0];
    for (int64_t t = 0; t < raw.length; t++) {
        z[t] = raw.values[t] - raw.values[0] - sum / length;
        energy += z[t] * z[t];
    }
    if (scaled && energy > 0) {
        double factor = sqrt(length) / sqrt(energy);
        for (int64_t t = 0; t < raw.length; t++)
            z[t] *= factor;
        energy = length;
    }
    s->raw = raw, s->scaled = scaled, s->mean = sum / length, s->energy = energy;
}

/* LANES neighbouring windows, each less some origin. */
typedef struct {
    vec dot, sum, squares;
    vec offset; /* the shapelet's mean, less that origin */
    vec slack;  /* more than rounding can put into any of the sums of squares */
} moments;

INLINE vec slack_of(const shapelet *s, int64_t points, vec size, vec offset)
{
    double n = (double)points;
    if (!s->scaled)
        size += s->energy + (double)s->raw.length * offset * offset;
    return 8 * n * sqrt(n) * DBL_EPSILON * size + 1e-290;
}

/* Note the least that each window's squared distance can be, and return the most. */
INLINE vec bracket(shapelet *s, moments w, int64_t at, int64_t windows)
{
    double l = (double)s->raw.length;
    vec mean = w.sum * (1 / l), energy = w.squares - w.sum * mean, guess, error = w.slack;
    if (s->scaled) {
        vec inverse = l / greater(energy, error);
        guess = s->energy + l - 2 * w.dot * root(inverse);
        error *= 8 * inverse;
    } else {
        guess = s->energy + energy - 2 * w.dot + l * (w.offset - mean) * (w.offset - mean);
    }
    s->floors[at / LANES] = guess - error;

    /* Lanes past the last window have read whatever follows, and must not count. */
    vec lane_numbers;
    UNROLLED for (int lane = 0; lane < LANES; lane++)
        LANE(lane_numbers, lane) = lane;
    vec past = greater(lane_numbers + (double)(at + 1 - windows), splat(0));
    return greater(guess + error, splat(0)) + past * DBL_MAX;
}

/* Bracket `vectors` vectors of windows from `first` on, by the running sums. */
INLINE vec estimate(shapelet *s, running r, moments w, int64_t first, int64_t windows,
                    const int vectors)
{
    int64_t length = s->raw.length;
    vec dots[8] = {0}, ceiling = splat(INFINITY);
    for (int64_t t = 0; t < length; t++) {
        UNROLLED for (int k = 0; k < vectors; k++)
            dots[k] = add_product(dots[k], splat(s->z[t]), load(r.centred + first + k * LANES + t));
    }
    UNROLLED for (int k = 0; k < vectors; k++) {
        int64_t at = first + k * LANES;
        w.dot = dots[k];
        w.sum = load(r.sums + at + length) - load(r.sums + at);
        w.squares = load(r.squares + at + length) - load(r.squares + at);
        ceiling = lesser(bracket(s, w, at, windows), ceiling);
    }
    return ceiling;
}

/* Fill in the floors. The best window is no further than any lane of the result. */
INLINE vec estimate_all(shapelet *s, series x, running r, int64_t windows)
{
    moments w = {.offset = splat(s->raw.values[0] - x.values[0] + r.centred[0] + s->mean)};
    w.slack = slack_of(s, x.length, splat(r.squares[x.length]), w.offset);
    vec ceiling = splat(INFINITY);
    for (int64_t first = 0; first < windows && !*s->stop;) {
        int64_t left = (windows - first + LANES - 1) / LANES;
        int vectors = left > 6 ? 8 : left > 4 ? 6 : left > 2 ? 4 : 2;
        ceiling = lesser(ceiling, vectors == 8   ? estimate(s, r, w, first, windows, 8)
                                  : vectors == 6 ? estimate(s, r, w, first, windows, 6)
                                  : vectors == 4 ? estimate(s, r, w, first, windows, 4)
                                                 : estimate(s, r, w, first, windows, 2));
        first += vectors * LANES;
    }
    return ceiling;
}

/* The same, with each window as a channel of its own, centred on its first point. That is slower,
 * but a huge value outside the window can no longer swamp it. */
FUNCTION vec estimate_locally(shapelet *s, series x, int64_t windows)
{
    memcpy(s->padded, x.values, (size_t)x.length * sizeof(double));
    memset(s->padded + x.length, 0, OVERREAD * sizeof(double));
    vec ceiling = splat(INFINITY);
    for (int64_t first = 0; first < windows && !*s->stop; first += 4 * LANES) {
        const double *values = s->padded + first;
        moments w[4] = {0};
        for (int64_t t = 0; t < s->raw.length; t++) {
            UNROLLED for (int k = 0; k < 4; k++) {
                vec point = load(values + k * LANES + t) - load(values + k * LANES);
                w[k].dot = add_product(w[k].dot, splat(s->z[t]), point);
                w[k].sum += point;
                w[k].squares = add_square(w[k].squares, point);
            }
        }
        UNROLLED for (int k = 0; k < 4; k++) {
            w[k].offset = s->raw.values[0] - load(values + k * LANES) + s->mean;
            w[k].slack = slack_of(s, s->raw.length, w[k].squares, w[k].offset);
            ceiling = lesser(bracket(s, w[k], first + k * LANES, windows), ceiling);
        }
    }
    return ceiling;
}
