/* Threshold neurons name a short list of rows, and the nearest of those gives the class. */
#include "../signals/scaling.c"
#include "../unrolled.h"
#if EVM_TREES
#include "forest.c"
#endif

#if EVM_FEATURES

#define EVM_HORIZON 0x9800u /* no row is seen this far off, so that sums fit 16 bits */

#if EVM_ROWS < 256 && EVM_CLASSES < 256
typedef uint8_t evm_index_t;
#define EVM_INDEX(place) EVM_READ_8(place)
#else
typedef uint16_t evm_index_t;
#define EVM_INDEX(place) EVM_READ_16(place)
#endif

static EVM_INLINE const uint8_t *evm_row(const evm_memory_t *m, evm_index_t row)
{
#if EVM_ROWS < 256 && EVM_CLASSES < 256
    return (const uint8_t *)m->cells + evm_excite(0, row, EVM_FEATURES);
#else
    return m->cells[row];
#endif
}

/* The squared distance from a row, which may stop at the horizon. */
static EVM_INLINE unsigned evm_first_distance(const uint8_t *cells, const uint8_t *z)
{
#if EVM_FEATURES == 4 && EVM_ENTRIES == 0
#if defined(EVM_AVR_KERNELS)
#define EVM_ASM_SQUARE(feature) \
    "lpm %[gap], Z+\n\t" \
    "sub %[gap], %[" feature "]\n\t" \
    "muls %[gap], %[gap]\n\t" \
    "add %A[sum], r0\n\t" \
    "adc %B[sum], r1\n\t"
    /* Four squares fit 16 bits, and four features stay in registers. */
    uint16_t sum = 0;
    uint8_t gap;
    __asm__(EVM_ASM_SQUARE("a") EVM_ASM_SQUARE("b") EVM_ASM_SQUARE("c") EVM_ASM_SQUARE("d")
            "clr r1"
            : [sum] "+&r"(sum), [gap] "=&d"(gap), "+&z"(cells)
            : [a] "r"(z[0]), [b] "r"(z[1]), [c] "r"(z[2]), [d] "r"(z[3]));
    return sum;
#endif
#endif
    return evm_distance_within(cells, z, EVM_HORIZON);
}

#if EVM_DENSE
#include "dense.c"

static EVM_INLINE void evm_project(const evm_memory_t *m, const evm_input_t *x, uint8_t *z)
{
    uint8_t cells[EVM_WIDTH];
    evm_cells(x, cells);
    for (unsigned i = EVM_INPUTS; i != EVM_WIDTH; i++) {
        cells[i] = 0;
    }
    for (uint8_t feature = 0; feature < EVM_FEATURES; feature++) {
        const int32_t start = (int32_t)EVM_READ_32(m->offsets[feature]);
        const int32_t sum = evm_dot(start, m->table[feature], (const int8_t *)cells, EVM_WIDTH,
                                    EVM_IN_FLASH_UNSIGNED);
        z[feature] = (uint8_t)(sum < 0 ? 0 : sum >= EVM_TOP << 7 ? EVM_TOP : (uint16_t)sum >> 7);
    }
}

#endif

static EVM_INLINE void evm_find(const evm_memory_t *m, const evm_input_t *x, uint8_t *z,
                                evm_result_t *result)
{
#if EVM_DENSE
    evm_project(m, x, z);
#else
    evm_project(x, z);
#endif
#if EVM_ENTRIES
    const evm_index_t *entry = &m->lists[evm_route(x, z)];
    evm_index_t left = EVM_INDEX(entry[0]), best = EVM_INDEX(entry[1]);
    evm_index_t label = EVM_INDEX(m->label[best]);
#else
    const evm_index_t best = (evm_index_t)evm_route(x, z), label = EVM_INDEX(m->label[best]);
#endif
    unsigned nearest = evm_first_distance(evm_row(m, best), z);
    result->status = EVM_KNOWN;
    if (nearest > EVM_HORIZON) {
        nearest = EVM_HORIZON;
    }
#if EVM_ENTRIES
    if (--left != 0) {
        /* Only a row within a quarter more than the nearest can win or contest. */
        unsigned limit = nearest + nearest / 4 + 1, rival = 0xFFFFu;
        entry += 2;
        do {
            const evm_index_t row = EVM_INDEX(*entry);
            const unsigned found = evm_distance_within(evm_row(m, row), z, limit);
            entry++;
            if (found < limit) {
                const evm_index_t owner = EVM_INDEX(m->label[row]);
                if (found < nearest) {
                    if (owner != label) {
                        rival = nearest;
                    }
                    best = row;
                    label = owner;
                    nearest = found;
                    limit = found + found / 4 + 1;
                } else if (owner != label && found < rival) {
                    rival = found;
                }
            }
        } while (--left != 0);
        if (rival < limit) {
            result->status = EVM_UNCERTAIN;
        }
    }
#endif
#if EVM_DOUBTFUL
    if (best < EVM_DOUBTFUL) {
        result->status = EVM_UNCERTAIN;
    }
#endif
    result->label = (int16_t)label;
    result->distance = (int32_t)nearest;
    if (nearest > EVM_READ_16(m->reach[best])) {
        result->status = EVM_UNKNOWN;
    }
}

#endif

static EVM_INLINE void evm_predict(const evm_memory_t *m, const evm_input_t *x,
                                   evm_result_t *result)
{
#if EVM_FEATURES
    struct {
        uint8_t z[EVM_FEATURES]; /* first, because an AVR reaches only 63 bytes into a frame */
        evm_input_t clamped[EVM_INPUTS];
    } work;
    bool far_out = false;
    /* Only a vector that is out of range pays for being clamped. */
    if (!evm_inside(x)) {
        far_out = evm_scale(x, work.clamped);
        x = work.clamped;
    }
    evm_find(m, x, work.z, result);
#else
    /* Thresholds lie within the ranges, so clamping would change no label. */
    const bool far_out = evm_far_out(x);
    (void)evm_scales;
    (void)m;
    result->label = (int16_t)evm_route(x, NULL);
    result->distance = 0;
    result->status = EVM_KNOWN;
#endif
#if EVM_TREES
    evm_vote(m, x, result);
#endif
    if (far_out) {
        result->status = EVM_UNKNOWN;
    }
}
