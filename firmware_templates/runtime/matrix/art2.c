/* Adaptive resonance over real values, in the form ART 2-A. Vectors and templates are brought to
 * one length. The nearest template is then the one with the largest cosine, so the matrix loop's
 * search serves, and the vigilance is a distance. */
#include "../arithmetic/roots.c"
#include "growing.c"
#include "winner.c"

#define EVM_LENGTH UINT32_C(255)

/* Brings a vector to EVM_LENGTH, unless it is all zeros. Says whether it has a direction. */
static EVM_SHARED bool evm_normalise(uint8_t *vector)
{
    uint32_t squares = 0;
    for (unsigned i = 0; i < EVM_INPUTS; i++) {
        squares += (unsigned)vector[i] * vector[i];
    }
    if (squares == 0) {
        return false;
    }
    const uint32_t gain = (EVM_LENGTH << 24) / evm_square_root((uint64_t)squares << 16);
    for (unsigned i = 0; i < EVM_INPUTS; i++) {
        vector[i] = (uint8_t)((vector[i] * gain + 0x8000u) >> 16);
    }
    return true;
}

/* Normalises x, silences its faint cells, and normalises again. */
static EVM_SHARED void evm_contrast(const uint8_t *x, uint8_t *pattern)
{
    for (unsigned i = 0; i < EVM_INPUTS; i++) {
        pattern[i] = x[i];
    }
    evm_normalise(pattern);
    bool silenced = false;
    for (unsigned i = 0; i < EVM_INPUTS; i++) {
        if (pattern[i] != 0 && pattern[i] <= EVM_FAINT) {
            pattern[i] = 0;
            silenced = true;
        }
    }
    if (silenced) {
        evm_normalise(pattern);
    }
}

static EVM_SHARED void evm_categorise(const evm_memory_t *m, const uint8_t *pattern,
                                      evm_result_t *result)
{
    evm_distance_t found;
    const evm_row_t row = evm_nearest(m, m->count, pattern, EVM_NO_ROW, &found);
    const bool empty = row == EVM_NO_ROW;
    result->label = (int16_t)(empty ? EVM_NONE : (int)row);
    result->status = empty || found > EVM_READ_32(m->tolerance) ? EVM_UNKNOWN : EVM_KNOWN;
    result->distance = empty ? EVM_FAR : (int32_t)found;
}

static void evm_predict(const evm_memory_t *m, const uint8_t *x, evm_result_t *result)
{
    uint8_t pattern[EVM_INPUTS];
    evm_contrast(x, pattern);
    evm_categorise(m, pattern, result);
}

/* Moves a template toward the part of a pattern that it has itself. */
static void evm_adapt(evm_memory_t *m, evm_row_t row, uint8_t *pattern)
{
    for (unsigned i = 0; i < EVM_INPUTS; i++) {
        if (m->cells[row][i] <= EVM_FAINT) {
            pattern[i] = 0;
        }
    }
    if (evm_normalise(pattern)) {
        evm_pull(m, row, pattern, EVM_RATE);
        evm_normalise(m->cells[row]);
    }
    evm_count_up(m, row);
}

static void evm_observe(evm_memory_t *m, const uint8_t *x, evm_result_t *result)
{
    uint8_t pattern[EVM_INPUTS];
    evm_contrast(x, pattern);
    evm_categorise(m, pattern, result);
    if (result->status == EVM_UNKNOWN) {
        const evm_row_t fresh = evm_free_row(m);
        result->label = (int16_t)(fresh == EVM_NO_ROW ? EVM_NONE : (int)fresh);
        if (fresh != EVM_NO_ROW) {
            evm_found_unit(m, fresh, pattern, 1);
        }
        return;
    }
    evm_adapt(m, (evm_row_t)result->label, pattern);
}

static bool evm_is_sound(const evm_memory_t *m)
{
    return evm_counts_are_sound(m) && m->random != 0 && m->tolerance <= 2 * EVM_LENGTH * EVM_LENGTH;
}
