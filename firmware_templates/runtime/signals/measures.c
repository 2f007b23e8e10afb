/* Gathering a window's samples, and measuring its features.
 *
 * A reading is a sample that has been clamped and spread over 0 to 32,767. A lane gathers one
 * window, so overlapping windows each have their own. Only the FFT keeps the readings themselves.
 */
#include "../platform.c"
#include "../window.h"
#include "../arithmetic/roots.c"
#if EVM_HAS_BAND
#include "fourier.c"
#endif

#define EVM_TOP_READING 32767
#define EVM_TRACE_MEANS 16u /* what a channel's shape is drawn from */

/* A sum of up to 63 bits that is kept in two words, the low one first. */
static EVM_SHARED uint64_t evm_long_sum(const int32_t *words)
{
    return (uint64_t)(uint32_t)words[1] << 32 | (uint32_t)words[0];
}

static EVM_SHARED void evm_add_product(int32_t *words, uint16_t a, uint16_t b)
{
    const uint32_t product = (uint32_t)a * b, low = (uint32_t)words[0] + product;
    words[0] = (int32_t)low;
    if (low < product) {
        words[1]++;
    }
}

static void evm_keep_larger(int32_t *word, uint16_t value)
{
    if (value > (uint16_t)*word) {
        *word = value;
    }
}

/* Each mean in a trace that has reached this place is of 2^shift readings. */
static EVM_SHARED uint8_t evm_trace_shift(uint16_t place)
{
    uint8_t shift = 0;
    for (; place >= EVM_TRACE_MEANS; place >>= 1) {
        shift++;
    }
    return shift;
}

/* Adds a reading to the sum of the unfinished mean, and returns that. A full trace halves. */
static uint32_t evm_draw_trace(uint16_t *trace, uint32_t part, uint16_t reading, uint16_t place)
{
    const uint8_t shift = evm_trace_shift(place);
    const unsigned width = 1u << shift;
    if (shift != 0 && place == EVM_TRACE_MEANS / 2 * width) {
        for (uint8_t i = 0; i < EVM_TRACE_MEANS / 2; i++) {
            trace[i] = (uint16_t)(((unsigned)trace[2 * i] + trace[2 * i + 1]) >> 1);
        }
    }
    part += reading;
    if (((place + 1u) & (width - 1u)) != 0) {
        return part;
    }
    trace[place >> shift] = (uint16_t)(part >> shift);
    return 0;
}

/* The mean of one eighth of a window. Places are counted in eighths of a sample. */
static int16_t evm_shape_at(const uint16_t *trace, uint32_t part, unsigned point, uint16_t count)
{
    const unsigned width = 1u << evm_trace_shift((uint16_t)(count - 1u));
    const unsigned from = point * count, to = from + count;
    uint32_t total = 0;
    for (unsigned place = 0; place < count; place += width, trace++) {
        const unsigned rest = count - place, first = 8 * place, after = first + 8 * width;
        const unsigned start = first > from ? first : from, end = after < to ? after : to;
        if (end > start) {
            total += (rest >= width ? *trace : part / rest) * (end - start);
        }
    }
    return (int16_t)(total / count);
}

/* Steps Chamberlin's state-variable filter, with a Q of 2, and sums its band-pass's size. */
static void evm_resonate(int32_t *words, uint16_t reading, uint8_t octave, uint16_t place)
{
    const int32_t input = (int32_t)reading << 8;
    int32_t band = words[1];
    words[0] = place == 0 ? input : words[0] + (band >> octave);
    band += (input - words[0] - (band >> 1)) >> octave;
    words[1] = band;
    words[2] += (int32_t)(2 * (uint32_t)((band < 0 ? -band : band) + 64) >> 8);
}

#if EVM_WINDOW_WORDS
/* Takes a sample into the words that features have to themselves. */
static void evm_gather_own(evm_window_t *w, unsigned lane, const evm_input_t *x,
                           const uint16_t *readings, uint16_t place)
{
    int32_t *word = w->words[lane];
    const evm_feature_t *feature = evm_features;
#if !EVM_HAS_BIN
    (void)x;
#endif
    if (place == 0) {
        evm_clear(word, sizeof w->words[lane]);
    }
    for (; word != w->words[lane] + EVM_WINDOW_WORDS; feature++) {
        const uint8_t measure = EVM_FLASH_8(feature->measure);
        const uint8_t channel = EVM_FLASH_8(feature->channel);
#if EVM_HAS_BIN
        (void)readings;
        if (x[channel] > 0 && place >= EVM_FLASH_16(feature->a) && place < EVM_FLASH_16(feature->b)) {
            *word = x[channel] > INT32_MAX - *word ? INT32_MAX : *word + x[channel];
        }
#else
        const uint16_t reading = readings[channel];
#endif
#if EVM_HAS_HIGHEST || EVM_HAS_SWING
        if (measure == EVM_MEASURE_HIGHEST || measure == EVM_MEASURE_SWING) {
            evm_keep_larger(word, reading);
        }
#endif
#if EVM_HAS_LOWEST || EVM_HAS_SWING
        if (measure == EVM_MEASURE_LOWEST || measure == EVM_MEASURE_SWING) {
            evm_keep_larger(word + (measure == EVM_MEASURE_SWING), (uint16_t)(EVM_TOP_READING - reading));
        }
#endif
#if EVM_HAS_ROUGHNESS
        if (measure == EVM_MEASURE_ROUGHNESS && place != 0) {
            const uint16_t last = w->last[lane][channel];
            *word += (uint16_t)(reading > last ? reading - last : last - reading);
        }
#endif
#if EVM_HAS_CROSSINGS
        if (measure == EVM_MEASURE_CROSSINGS) {
            /* The count is odd while the signal is above its mean so far. */
            *word += ((uint32_t)reading * place > w->sums[lane][channel]) != ((*word & 1) != 0);
        }
#endif
#if EVM_HAS_CORRELATION
        if (measure == EVM_MEASURE_CORRELATION) {
            evm_add_product(word, reading, readings[EVM_FLASH_16(feature->a)]);
        }
#endif
#if EVM_HAS_OCTAVE
        if (measure == EVM_MEASURE_OCTAVE) {
            evm_resonate(word, reading, (uint8_t)EVM_FLASH_16(feature->a), place);
        }
#endif
        word += EVM_FLASH_8(evm_words_of[measure]);
    }
}
#endif

/* Takes in the sample at one place of a window. */
static void evm_gather(evm_window_t *w, unsigned lane, const evm_input_t *x,
                       const uint16_t *readings, uint16_t place)
{
    if (place == 0) {
        evm_clear(w->sums[lane], sizeof w->sums[lane]);
#if EVM_HAS_SPREAD || EVM_HAS_CORRELATION
        evm_clear(w->squares[lane], sizeof w->squares[lane]);
#endif
#if EVM_HAS_SHAPE
        evm_clear(w->parts[lane], sizeof w->parts[lane]);
#endif
    }
#if EVM_WINDOW_WORDS
    evm_gather_own(w, lane, x, readings, place);
#else
    (void)x;
#endif
    for (unsigned channel = 0; channel < EVM_WINDOW_CHANNELS; channel++) {
        const uint16_t reading = readings[channel];
        w->sums[lane][channel] += reading;
#if EVM_HAS_SPREAD || EVM_HAS_CORRELATION
        evm_add_product(&w->squares[lane][2 * channel], reading, reading);
#endif
#if EVM_HAS_SHAPE
        uint32_t *const part = &w->parts[lane][channel];
        *part = evm_draw_trace(w->trace[lane][channel], *part, reading, place);
#endif
#if EVM_HAS_BAND
        w->points[lane][channel][place] = (int16_t)reading;
#endif
#if EVM_HAS_ROUGHNESS
        w->last[lane][channel] = reading;
#endif
    }
}

static EVM_SHARED int16_t evm_level_of(uint32_t sum, uint16_t count)
{
    return (int16_t)((sum + count / 2u) / count);
}

/* The count times the sum of products, less the product of the sums: count^2 covariances. */
static EVM_SHARED int64_t evm_joint(const int32_t *products, uint32_t a, uint32_t b, uint16_t count)
{
    return (int64_t)(evm_long_sum(products) * count - (uint64_t)a * b);
}

/* The standard deviation times the count. */
static EVM_SHARED uint32_t evm_deviation(const evm_window_t *w, unsigned lane, unsigned channel,
                                         uint16_t count)
{
    const uint32_t sum = w->sums[lane][channel];
    return evm_square_root((uint64_t)evm_joint(&w->squares[lane][2 * channel], sum, sum, count));
}

/* The logarithm of a mean, plus a quarter so that a still signal stays on the scale. */
static EVM_SHARED int16_t evm_log_mean(uint32_t total, uint16_t count)
{
    return (int16_t)(evm_logarithm(total + count / 4u) - evm_logarithm(count));
}

static EVM_SHARED int16_t evm_correlation(const evm_window_t *w, unsigned lane, unsigned a,
                                          unsigned b, const int32_t *products, uint16_t count)
{
    const uint32_t of_a = evm_deviation(w, lane, a, count), of_b = evm_deviation(w, lane, b, count);
    const int64_t joint = evm_joint(products, w->sums[lane][a], w->sums[lane][b], count);
    const int16_t size = evm_ratio((uint64_t)(joint < 0 ? -joint : joint), (uint64_t)of_a * of_b);
    return (int16_t)(joint < 0 ? -size : size);
}

/* The root of a bin's share of the whole spectrum. */
static int16_t evm_root_share(const int32_t *bins, int32_t bin)
{
    uint64_t total = 0;
    for (unsigned i = 0; i < EVM_WINDOW_WORDS; i++) {
        total += (uint32_t)bins[i];
    }
    return evm_ratio(evm_square_root((uint64_t)bin << 16), evm_square_root(total << 16));
}

/* One feature of a finished window. Its own words start at `at`. */
static int16_t evm_measure_feature(const evm_window_t *w, unsigned lane,
                                   const evm_feature_t *feature, unsigned at, uint16_t count)
{
    const uint8_t channel = EVM_FLASH_8(feature->channel);
#if EVM_WINDOW_WORDS
    const int32_t *const word = w->words[lane] + at;
#else
    (void)at;
#endif
    (void)channel; /* not every measure needs these */
    (void)count;
    switch (EVM_FLASH_8(feature->measure)) {
#if EVM_HAS_HIGHEST
    case EVM_MEASURE_HIGHEST:
        return (int16_t)word[0];
#endif
#if EVM_HAS_LOWEST
    case EVM_MEASURE_LOWEST:
        return (int16_t)(EVM_TOP_READING - word[0]);
#endif
#if EVM_HAS_SWING
    case EVM_MEASURE_SWING:
        return evm_logarithm((uint32_t)(word[0] + word[1] - EVM_TOP_READING));
#endif
#if EVM_HAS_ROUGHNESS
    case EVM_MEASURE_ROUGHNESS:
        return evm_log_mean((uint32_t)word[0], count);
#endif
#if EVM_HAS_CROSSINGS
    case EVM_MEASURE_CROSSINGS:
        return evm_ratio((uint32_t)word[0], count);
#endif
#if EVM_HAS_CORRELATION
    case EVM_MEASURE_CORRELATION:
        return evm_correlation(w, lane, channel, EVM_FLASH_16(feature->a), word, count);
#endif
#if EVM_HAS_OCTAVE
    case EVM_MEASURE_OCTAVE:
        return evm_log_mean((uint32_t)word[2], count);
#endif
#if EVM_HAS_BIN
    case EVM_MEASURE_BIN:
        return evm_root_share(w->words[lane], word[0]);
#endif
#if EVM_HAS_LEVEL
    case EVM_MEASURE_LEVEL:
        return evm_level_of(w->sums[lane][channel], count);
#endif
#if EVM_HAS_SPREAD
    case EVM_MEASURE_SPREAD:
        return evm_log_mean(evm_deviation(w, lane, channel, count), count);
#endif
#if EVM_HAS_SHAPE
    case EVM_MEASURE_SHAPE:
        return (int16_t)(evm_shape_at(w->trace[lane][channel], w->parts[lane][channel],
                                      EVM_FLASH_16(feature->a), count)
                         - evm_level_of(w->sums[lane][channel], count));
#endif
#if EVM_HAS_BAND
    case EVM_MEASURE_BAND:
        return evm_band_energy(w->points[lane][channel], w->gains[channel],
                               EVM_FLASH_16(feature->a), EVM_FLASH_16(feature->b));
#endif
    default:
        return 0;
    }
}
