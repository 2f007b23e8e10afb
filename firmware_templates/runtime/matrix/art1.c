/* Adaptive resonance over bits, with fast learning. A category's template is the bits that all its
 * vectors have shared, packed eight to a byte. */
#include "growing.c"

#define EVM_WHOLE 1000u /* the vigilance counts thousandths */

#if EVM_INPUTS < 128
typedef uint8_t evm_bits_t;
typedef uint16_t evm_choice_t;
#define EVM_SIZE_OF(m, row) EVM_READ_8((m)->size[row])
#else
typedef uint16_t evm_bits_t;
typedef uint32_t evm_choice_t;
#define EVM_SIZE_OF(m, row) EVM_READ_16((m)->size[row])
#endif

static EVM_INLINE uint8_t evm_bits_in(uint8_t byte)
{
    byte = (uint8_t)(byte - ((uint8_t)(byte >> 1) & 0x55));
    byte = (uint8_t)((byte & 0x33) + ((uint8_t)(byte >> 2) & 0x33));
    return (uint8_t)(byte + (uint8_t)(byte >> 4)) & 0x0F;
}

/* Packs the inputs, with the first in the lowest bit. Returns how many bits their coding sets. */
static EVM_SHARED evm_bits_t evm_pack(const uint8_t *x, uint8_t *bits)
{
    evm_bits_t total = 0;
    uint8_t byte = 0;
    for (unsigned i = EVM_INPUTS; i-- != 0;) {
        byte = (uint8_t)(byte + byte + x[i]);
        if (i % 8 == 0) {
            bits[i / 8] = byte;
            total = (evm_bits_t)(total + evm_bits_in(byte));
            byte = 0;
        }
    }
    return EVM_COMPLEMENT ? EVM_INPUTS : total;
}

/* How many bits a template shares with the coded inputs. */
static EVM_INLINE evm_bits_t evm_overlap(const evm_memory_t *m, evm_row_t row, const uint8_t *bits)
{
    evm_bits_t shared = 0;
    for (unsigned i = 0; i < EVM_BYTES; i++) {
        uint8_t byte = (uint8_t)(EVM_READ_8(m->ones[row][i]) & bits[i]);
#if EVM_COMPLEMENT
        byte = (uint8_t)(byte | (EVM_READ_8(m->zeros[row][i]) & ~bits[i]));
#endif
        shared = (evm_bits_t)(shared + evm_bits_in(byte));
    }
    return shared;
}

/* Of the categories that pass the vigilance, finds the one with most overlap / (1 + size). That is
 * where the paper's search by resets ends. Failing any, it finds the one with most overlap. */
static EVM_SHARED void evm_categorise(const evm_memory_t *m, const uint8_t *bits, evm_bits_t total,
                                      evm_result_t *result)
{
    const uint32_t asked = (uint32_t)EVM_READ_16(m->vigilance) * total;
    const evm_bits_t needed = (evm_bits_t)(asked == 0 ? 1 : (asked + EVM_WHOLE - 1) / EVM_WHOLE);
    evm_row_t best = EVM_NO_ROW;
    evm_bits_t most = 0;
    bool tied = false;
    for (evm_row_t row = 0; row < EVM_ROWS; row++) {
        if (EVM_READ_8(m->count[row]) == 0) {
            continue;
        }
        const evm_bits_t shared = evm_overlap(m, row, bits);
        if (shared < most && shared < needed) {
            continue; /* as most rows do */
        }
        evm_choice_t own = shared, leader = most;
        if (shared >= needed && most >= needed && best != EVM_NO_ROW) {
            own = (evm_choice_t)(own * EVM_SIZE_OF(m, best) + own);
            leader = (evm_choice_t)(leader * EVM_SIZE_OF(m, row) + leader);
        }
        if (own > leader || (own == leader && shared > most) || best == EVM_NO_ROW) {
            best = row;
            most = shared;
            tied = false;
        } else if (own == leader && shared == most) {
            tied = true;
        }
    }
    result->status = most < needed ? EVM_UNKNOWN : tied ? EVM_UNCERTAIN : EVM_KNOWN;
    result->label = best == EVM_NO_ROW ? EVM_NONE : (int16_t)best;
    result->distance = best == EVM_NO_ROW ? EVM_FAR : total - most;
}

static void evm_predict(const evm_memory_t *m, const uint8_t *x, evm_result_t *result)
{
    uint8_t bits[EVM_BYTES];
    evm_categorise(m, bits, evm_pack(x, bits), result);
}

static void evm_take_in(evm_memory_t *m, const uint8_t *bits, evm_bits_t total,
                        evm_result_t *result)
{
    evm_categorise(m, bits, total, result);
    evm_row_t row = (evm_row_t)result->label;
    if (result->status == EVM_UNKNOWN) {
        row = evm_free_row(m);
        if (row == EVM_NO_ROW || total == 0) {
            result->label = EVM_NONE;
            return;
        }
        result->label = (int16_t)row;
        for (unsigned i = 0; i < EVM_BYTES; i++) {
            m->ones[row][i] = 0xFF;
#if EVM_COMPLEMENT
            m->zeros[row][i] = i + 1 < EVM_BYTES ? 0xFF : 0xFF >> (8 * EVM_BYTES - EVM_INPUTS);
#endif
        }
        /* A complement-coded newcomer keeps the weak pull of an uncommitted node for one vector. */
        m->size[row] = EVM_COMPLEMENT ? 2 * EVM_INPUTS : total;
    } else {
        m->size[row] = (evm_bits_t)(total - result->distance);
    }
    for (unsigned i = 0; i < EVM_BYTES; i++) {
        m->ones[row][i] &= bits[i];
#if EVM_COMPLEMENT
        m->zeros[row][i] &= (uint8_t)~bits[i];
#endif
    }
    evm_count_up(m, row);
}

static void evm_observe(evm_memory_t *m, const uint8_t *x, evm_result_t *result)
{
    uint8_t bits[EVM_BYTES];
    evm_take_in(m, bits, evm_pack(x, bits), result);
}

/* No template has more bits than the inputs give. */
static bool evm_is_sound(const evm_memory_t *m)
{
    for (evm_row_t row = 0; row < EVM_ROWS; row++) {
        if (m->size[row] > 2 * EVM_INPUTS) {
            return false;
        }
#if EVM_COMPLEMENT && EVM_INPUTS % 8 != 0
        if (m->zeros[row][EVM_BYTES - 1] >> EVM_INPUTS % 8 != 0) {
            return false;
        }
#endif
    }
    return m->vigilance <= EVM_WHOLE && evm_counts_are_sound(m);
}
