/* Feedback through stored patterns. Hebb's weights are a sum of outer products, so a unit's net
 * input is the sum of each pattern's bit times that pattern's overlap with the signals. The
 * patterns, a bit a unit, thus stand in for the whole weight matrix, exactly. */
#pragma once
#include "../matrix/classes.c"

#define EVM_MIDDLE 128  /* a cell above this is on */
#define EVM_WHOLE 32767 /* a perfect overlap, as evm_pull takes it */

#if EVM_SWING > 1 && EVM_INPUTS > 256
typedef int32_t evm_overlap_t;
#else
typedef int evm_overlap_t;
#endif

static EVM_INLINE uint8_t evm_mask(unsigned unit)
{
    return (uint8_t)(1u << (unit & 7u));
}

static EVM_INLINE bool evm_bit(const evm_memory_t *m, evm_row_t row, unsigned unit)
{
    return (EVM_READ_8(m->bits[row][unit >> 3]) & evm_mask(unit)) != 0;
}

/* The dot product of a pattern and the signals, over some of the units. */
static EVM_SHARED evm_overlap_t evm_overlap(const uint8_t *pattern, const int8_t *signals,
                                            unsigned first, unsigned end)
{
    evm_overlap_t sum = 0;
    uint8_t skipped = first & 7u;
    pattern += first >> 3;
    signals += first;
    for (unsigned left = end - first; left != 0; pattern++, skipped = 0) {
        uint8_t bits = (uint8_t)(EVM_READ_8(*pattern) >> skipped);
        uint8_t turns = (uint8_t)(left < 8u - skipped ? left : 8u - skipped);
        left -= turns;
        do {
            const int8_t signal = *signals++;
            sum += (int8_t)((bits & 1u) != 0 ? signal : -signal);
            bits = (uint8_t)(bits >> 1);
        } while (--turns != 0);
    }
    return sum;
}

/* How hard a pattern pulls: its share of a whole overlap, to the power of the order. */
static int16_t evm_pull(int16_t share)
{
#if EVM_ORDER > 1
    if (share < 0) {
        return 0;
    }
    for (uint8_t power = EVM_ORDER; power > 1; power = (uint8_t)(power / 2)) {
        share = (int16_t)((uint32_t)(uint16_t)share * (uint16_t)((uint16_t)share * 2u) >> 16);
    }
#endif
    return share;
}

/* A unit's net input: the pulls of the patterns that have it on, less those of the rest. */
static EVM_SHARED int32_t evm_net_input(const evm_memory_t *m, unsigned unit, const int16_t *if_on,
                                        const int16_t *if_off)
{
    const uint8_t mask = evm_mask(unit);
    const uint8_t *const bits = (const uint8_t *)m->bits;
    unsigned at = unit >> 3;
    int32_t net = 0;
    for (evm_row_t row = EVM_ROWS; row != 0; row--, at += EVM_OCTETS, if_on++, if_off++) {
        net += (EVM_READ_8(bits[at]) & mask) != 0 ? *if_on : (int16_t)-*if_off;
    }
    return net;
}

static void evm_cue(const uint8_t *x, int8_t *signals)
{
    for (unsigned unit = 0; unit < EVM_INPUTS; unit++) {
        signals[unit] = x[unit] > EVM_MIDDLE ? 1 : -1;
    }
}

/* Names the pattern nearest the signals. The distance is the cue's, over the units it gave. */
static void evm_verdict(const evm_memory_t *m, const int8_t *signals, const uint8_t *x,
                        unsigned first, unsigned end, bool settled, evm_result_t *result)
{
    evm_row_t best = EVM_NO_ROW;
    evm_overlap_t most = 0;
    for (evm_row_t row = 0; row < EVM_ROWS; row++) {
        if (EVM_READ_8(m->count[row]) != 0) {
            const evm_overlap_t found = evm_overlap(m->bits[row], signals, 0, EVM_INPUTS);
            if (best == EVM_NO_ROW || found > most) {
                best = row;
                most = found;
            }
        }
    }
    result->label = EVM_NONE;
    result->status = EVM_UNKNOWN;
    result->distance = EVM_FAR;
    if (best == EVM_NO_ROW) {
        return;
    }
    unsigned distance = 0;
    for (unsigned unit = first; unit < end; unit++) {
        distance += (x[unit] > EVM_MIDDLE) != evm_bit(m, best, unit);
    }
    result->label = (int16_t)best;
    result->distance = (int32_t)distance;
    if (!settled) {
        result->status = EVM_UNCERTAIN;
    } else if (most == (evm_overlap_t)EVM_INPUTS * EVM_SWING && 4 * distance <= end - first) {
        result->status = EVM_KNOWN;
    }
}

static void evm_as_bits(int8_t *signals)
{
    for (unsigned unit = 0; unit < EVM_INPUTS; unit++) {
        signals[unit] = signals[unit] > 0;
    }
}

/* Lets a lesson vote on each bit of its class's pattern. A bit can be three votes ahead. */
static evm_outcome_t evm_learn(evm_memory_t *m, const evm_live_t *live, const uint8_t *x, int label)
{
    (void)live;
    if (!evm_is_label(label)) {
        return EVM_BAD_LABEL;
    }
    evm_adopt(m, x, (evm_label_t)label);
    for (unsigned place = 0, unit = 0; place < EVM_OCTETS; place++) {
        uint8_t seen = 0;
        for (uint8_t mask = 1; mask != 0 && unit < EVM_INPUTS; mask = (uint8_t)(mask << 1)) {
            if (x[unit++] > EVM_MIDDLE) {
                seen |= mask;
            }
        }
        unsigned bits = seen, ones = 0, twos = 0;
        if (m->count[label] != 0) {
            bits = m->bits[label][place];
            ones = m->ones[label][place];
            twos = m->twos[label][place];
            const unsigned against = bits ^ seen;
            const unsigned up = ~against & ~(ones & twos), down = against & (ones | twos);
            bits ^= against & ~down;
            twos ^= (up & ones) | (down & ~ones);
            ones ^= up | down;
        }
        m->bits[label][place] = (uint8_t)bits;
        m->ones[label][place] = (uint8_t)ones;
        m->twos[label][place] = (uint8_t)twos;
    }
    m->label[label] = (evm_label_t)label;
    m->count[label] = 1;
    return EVM_OK;
}

static bool evm_is_sound(const evm_memory_t *m)
{
    return evm_rows_are_classes(m);
}
