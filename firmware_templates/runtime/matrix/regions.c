/* How far a row reaches, which decides what is unknown. A row's spread is the mean level of its
 * examples, and its region reaches one slack beyond that. The slack rises when a lesson falls
 * outside and sinks when one falls inside, so it settles at the stated rate of false alarms. */
#include "search.c"

#define EVM_SLACK_RISE 128u /* half a level */
#define EVM_MAX_SLACK (64u * 256u)
#define EVM_SPREAD_MEMORY 16 /* a spread is the mean over about this many examples */
#define EVM_USUAL_RATE 8 /* how fast the usual spread follows, in 256ths */
#define EVM_NOWHERE 255 /* the overshoot when there is no row */
#define EVM_LEAN 3 /* levels that a spread leans toward the usual one */
#define EVM_NOISE (EVM_INPUTS + EVM_LEAN) /* added to a distance: one step in each cell */

/* The level of x in the region of the row that it matched. */
static uint8_t evm_level_in(const evm_memory_t *m, const uint8_t *x, const evm_match_t *match)
{
#if EVM_ELLIPSOID
    const uint8_t *const widths = m->widths[match->row];
    uint32_t sum = 0;
    for (unsigned i = 0; i < EVM_INPUTS; i++) {
        sum += EVM_READ_8(widths[i]);
    }
    const unsigned mean = (unsigned)(sum / EVM_INPUTS) + 1;
    sum = 0;
    for (unsigned i = 0; i < EVM_INPUTS; i++) {
        const uint8_t gap = evm_gap(x[i], EVM_READ_8(m->cells[match->row][i]));
        const unsigned ratio = gap * mean / (EVM_READ_8(widths[i]) + mean / 4 + 1);
        const uint32_t stretched = ratio < 511 ? ratio : 511;
        sum += stretched * stretched;
    }
    return evm_to_level(sum + EVM_NOISE);
#else
    (void)m;
    (void)x;
    return evm_to_level((uint32_t)match->distance + EVM_NOISE);
#endif
}

/* By how many levels x is outside the region of the row that it matched: 0 or less when it is
 * inside. Also sets the match's level. */
static EVM_SHARED int evm_overshoot(const evm_memory_t *m, const uint8_t *x, evm_match_t *match)
{
    if (match->row == EVM_NO_ROW) {
        return EVM_NOWHERE;
    }
    match->level = evm_level_in(m, x, match);
    return match->level - EVM_READ_8(m->spread[match->row]) - (int)(EVM_READ_16(m->slack) / 256u);
}

/* Gives the verdict, and returns the overshoot. */
static EVM_INLINE int evm_verdict(const evm_memory_t *m, const uint8_t *x, evm_match_t *match,
                                  evm_result_t *result)
{
    const int excess = evm_overshoot(m, x, match);
    result->status = excess > 0 ? EVM_UNKNOWN : match->contested ? EVM_UNCERTAIN : EVM_KNOWN;
    const bool empty = match->row == EVM_NO_ROW;
    result->label = (int16_t)(empty ? EVM_NONE : (int)EVM_LABEL_OF(m, match->row));
    result->distance = empty ? EVM_FAR : (int32_t)match->distance;
    return excess;
}

/* Whether a vector deserves a class. Beside a taught one, it must be no mere false alarm. */
static bool evm_is_novel(const evm_memory_t *m, int label, int excess)
{
    const uint8_t slack = (uint8_t)(m->slack / 256u);
    return excess > slack || (excess > slack / 4 && evm_is_untaught(m, (evm_label_t)label));
}

/* Takes a lesson into what all regions share. */
static void evm_calibrate(evm_memory_t *m, uint8_t level, bool outside)
{
    const uint8_t dither = evm_random_byte(m);
    m->usual = evm_toward(m->usual, level, EVM_USUAL_RATE, dither);
    const uint8_t leak = (uint8_t)(((unsigned)EVM_LEAK + dither) >> 8);
    const uint16_t slack = (uint16_t)(m->slack + (outside ? EVM_SLACK_RISE : 0u - leak));
    if (slack <= EVM_MAX_SLACK) { /* below 0, it has wrapped to more */
        m->slack = slack;
    }
}

/* Takes one more example into a row's region. */
static EVM_SHARED void evm_fit_region(evm_memory_t *m, evm_row_t row, const uint8_t *x,
                                      uint8_t level)
{
    const uint8_t count = (uint8_t)(m->count[row] + 1);
    const uint8_t rate =
        count < EVM_SPREAD_MEMORY ? evm_fraction(1, count) : (uint8_t)(256 / EVM_SPREAD_MEMORY);
    const uint8_t dither = evm_random_byte(m);
    const int goal = m->spread[row] < m->usual ? level + EVM_LEAN : level - EVM_LEAN;
    m->spread[row] = evm_toward(m->spread[row], (uint8_t)goal, rate, dither);
#if EVM_ELLIPSOID
    for (unsigned i = 0; i < EVM_INPUTS; i++) {
        const uint8_t gap = evm_gap(x[i], m->cells[row][i]);
        m->widths[row][i] = evm_toward(m->widths[row][i], (uint8_t)(gap < 128 ? 2 * gap : 255),
                                       rate / 2, (uint8_t)(dither + (i + 1) * EVM_DITHER_STEP));
    }
#else
    (void)x;
#endif
}

/* Makes x a new row, with a round region. */
static EVM_SHARED void evm_found_row(evm_memory_t *m, evm_row_t row, const uint8_t *x,
                                     evm_label_t label, uint8_t spread)
{
    m->count[row] = 1;
    m->label[row] = label;
    m->spread[row] = spread;
    for (unsigned i = 0; i < EVM_INPUTS; i++) {
        m->cells[row][i] = x[i];
    }
#if EVM_ELLIPSOID
    /* Halving a level takes the square root. */
    const uint32_t mean = evm_from_level(spread) / EVM_INPUTS;
    const uint32_t width = evm_from_level((uint8_t)(evm_to_level(mean) / 2 + 13));
    for (unsigned i = 0; i < EVM_INPUTS; i++) {
        m->widths[row][i] = (uint8_t)(width < 255 ? width : 255);
    }
#endif
}

/* Widens a region for the examples of a row `gap` away that is `share` 256ths of the pair. */
static void evm_merge_regions(evm_memory_t *m, evm_row_t row, uint8_t share, evm_distance_t gap)
{
    const uint8_t level = evm_to_level(gap / 2);
    uint8_t *const spread = &m->spread[row];
    if ((uint8_t)(level + 16) > *spread) { /* a row much nearer than that adds nothing */
        const uint8_t grown = (uint8_t)(*spread + share / 32);
        *spread = grown > level ? grown : level;
    }
}

static bool evm_regions_are_sound(const evm_memory_t *m)
{
    uint8_t widest = m->usual;
    for (evm_row_t row = 0; row < EVM_ROWS; row++) {
        widest = m->spread[row] > widest ? m->spread[row] : widest;
    }
    return widest <= EVM_MAX_LEVEL && m->slack <= EVM_MAX_SLACK && m->random != 0;
}
