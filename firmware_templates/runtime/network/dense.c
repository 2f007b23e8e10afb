/* The network loop's dense kernels, on signed bytes: the dot product and the weight update.
 * A weight is one byte, or with a second array of `fine` bytes it is weight + fine / 256.
 * Each chip's own code stands beside the plain C that it equals. */
#pragma once
#include "../arithmetic/fixed.c"

/* Where a dot product's weights are, and what its signals are. Always a constant. */
typedef enum { EVM_IN_RAM, EVM_IN_FLASH, EVM_IN_FLASH_UNSIGNED } evm_operands_t;

#if EVM_FROZEN
#define EVM_IN_MEMORY EVM_IN_FLASH
#else
#define EVM_IN_MEMORY EVM_IN_RAM
#endif

#if defined(EVM_AVR_KERNELS)
/* A signed multiply leaves its sign in the carry. 10 cycles from RAM and 11 from flash. */
#define EVM_ASM_TERM(load, multiply) \
    load " %[weight], Z+\n\t" \
    "ld %[signal], X+\n\t" \
    multiply " %[weight], %[signal]\n\t" \
    "sbc %C[sum], %[zero]\n\t" \
    "add %A[sum], r0\n\t" \
    "adc %B[sum], r1\n\t" \
    "adc %C[sum], %[zero]\n\t"
#define EVM_ASM_TERMS(code) \
    __asm__(code "clr r1" \
            : [sum] "+&r"(part), [weight] "=&a"(weight), [signal] "=&a"(signal), \
              [turns] "+&r"(turns), "+&z"(weights), "+&x"(signals) \
            : [zero] "r"((uint8_t)0) \
            : "memory")
#define EVM_ASM_4(term) term term term term
#define EVM_ASM_RUN(term) \
    if (turns != 0) { \
        EVM_ASM_TERMS("1:\n\t" EVM_ASM_4(EVM_ASM_4(term)) "dec %[turns]\n\tbreq .+2\n\trjmp 1b\n\t"); \
    } \
    if ((turns = rest / 4) != 0) { \
        EVM_ASM_TERMS("1:\n\t" EVM_ASM_4(term) "dec %[turns]\n\tbrne 1b\n\t"); \
    } \
    if ((turns = rest % 4) != 0) { \
        EVM_ASM_TERMS("1:\n\t" term "dec %[turns]\n\tbrne 1b\n\t"); \
    }
#endif

#if defined(EVM_ARM_KERNELS)
#define EVM_ASM_FOUR(extend) \
    __asm__("sxtb16 %[weight], %[weights]\n\t" \
            extend " %[signal], %[signals]\n\t" \
            "smlad %[sum], %[weight], %[signal], %[sum]\n\t" \
            "sxtb16 %[weight], %[weights], ror #8\n\t" \
            extend " %[signal], %[signals], ror #8\n\t" \
            "smlad %[sum], %[weight], %[signal], %[sum]" \
            : [sum] "+r"(sum), [weight] "=&r"(weight), [signal] "=&r"(signal) \
            : [weights] "r"(evm_four_bytes(weights)), [signals] "r"(evm_four_bytes(signals)))
#endif

/* Adds a dot product to a sum. */
static EVM_INLINE int32_t evm_dot(int32_t sum, const int8_t *weights, const int8_t *signals,
                                  unsigned count, evm_operands_t operands)
{
#if defined(EVM_AVR_KERNELS)
    do {
        const uint8_t run = (uint8_t)(count < 255 ? count : 255); /* so that 24 bits are enough */
        /* Unsigned signals are a routed model's, which has better uses for the flash. */
        const uint8_t rest = (uint8_t)(operands == EVM_IN_FLASH_UNSIGNED ? run : run % 16);
        uint8_t weight, signal, turns = (uint8_t)((unsigned)(run - rest) / 16u);
        /* Its sums are known to fit 24 bits too, if they are short. */
        const bool narrow = operands == EVM_IN_FLASH_UNSIGNED && run <= 128 && run == count;
        __int24 part = (__int24)(narrow ? sum : 0);
        if (operands == EVM_IN_RAM) {
            EVM_ASM_RUN(EVM_ASM_TERM("ld", "muls"))
        } else if (operands == EVM_IN_FLASH) {
            EVM_ASM_RUN(EVM_ASM_TERM("lpm", "muls"))
        } else {
            EVM_ASM_RUN(EVM_ASM_TERM("lpm", "mulsu"))
        }
        sum = narrow ? part : sum + part;
        count -= run;
    } while (count != 0);
#else
#if defined(EVM_ARM_KERNELS)
    for (; count >= 4; count -= 4, weights += 4, signals += 4) {
        uint32_t weight, signal;
        if (operands == EVM_IN_FLASH_UNSIGNED) {
            EVM_ASM_FOUR("uxtb16");
        } else {
            EVM_ASM_FOUR("sxtb16");
        }
    }
#endif
    for (const int8_t *const end = weights + count; weights != end; weights++, signals++) {
        const int8_t weight = operands == EVM_IN_RAM ? *weights : (int8_t)EVM_FLASH_8(*weights);
        sum += weight * (operands == EVM_IN_FLASH_UNSIGNED ? (uint8_t)*signals : *signals);
    }
#endif
    return sum;
}

#if defined(EVM_AVR_KERNELS)
#define EVM_ASM_TIMES \
    "muls %B[step], %[signal]\n\t" \
    "movw %A[product], r0\n\t" \
    "mulsu %[signal], %A[step]\n\t" \
    "sbci %B[product], 0\n\t" \
    "lsl r0\n\t" \
    "adc %A[product], r1\n\t" \
    "clr r1\n\t" \
    "adc %B[product], r1\n\t"
#endif

/* step * signal / 256, rounded to nearest. */
static EVM_INLINE int16_t evm_times(int16_t step, int8_t signal)
{
#if defined(EVM_AVR_KERNELS)
    int16_t product;
    __asm__(EVM_ASM_TIMES : [product] "=&d"(product) : [step] "a"(step), [signal] "a"(signal));
    return product;
#else
    return (int16_t)(((int32_t)step * signal + 128) >> 8);
#endif
}

/* A weight's two bytes after step * signal / 256 is added to them. They saturate. */
static EVM_INLINE int16_t evm_nudged(int8_t weight, uint8_t low, int16_t step, int8_t signal)
{
#if defined(EVM_AVR_KERNELS)
    int16_t product;
    __asm__(EVM_ASM_TIMES
            "add %A[product], %[low]\n\t"
            "adc %B[product], %[weight]\n\t"
            "brvc 1f\n\t" /* after an overflow, the carry says which end it was */
            "ldi %A[product], 0xFF\n\t"
            "ldi %B[product], 0x7F\n\t"
            "adc %A[product], r1\n\t"
            "adc %B[product], r1\n"
            "1:"
            : [product] "=&d"(product)
            : [step] "a"(step), [signal] "a"(signal), [weight] "r"(weight), [low] "r"(low));
    return product;
#else
    const int32_t sum = (int32_t)weight * 256 + low + evm_times(step, signal);
    return (int16_t)(sum < INT16_MIN ? INT16_MIN : sum > INT16_MAX ? INT16_MAX : sum);
#endif
}

/* Adds step * signal / 65536 to each of one or more weights. A random dither stands in for the
 * missing low byte, so the step is exact on average however small it is. */
static EVM_SHARED void evm_nudge(int8_t *weights, const int8_t *signals, unsigned count,
                                 int16_t step, uint8_t dither)
{
    const int8_t *const end = signals + count;
    do {
        const int8_t signal = *signals++;
        if (signal != 0) {
            *weights = (int8_t)(evm_nudged(*weights, dither, step, signal) >> 8);
        }
        weights++;
        dither = (uint8_t)(dither + EVM_DITHER_STEP);
    } while (signals != end);
}

/* The same for weights that have fine bytes, and so need no dither. */
static EVM_SHARED void evm_nudge_finely(int8_t *weights, int8_t *fine, const int8_t *signals,
                                        unsigned count, int16_t step)
{
    const int8_t *const end = signals + count;
    do {
        const int16_t both = evm_nudged(*weights, (uint8_t)(*fine + 128), step, *signals++);
        *weights++ = (int8_t)(both >> 8);
        *fine++ = (int8_t)((uint8_t)both - 128);
    } while (signals != end);
}

static EVM_INLINE int32_t evm_within(int32_t value, int32_t limit)
{
    return value < -limit ? -limit : value > limit ? limit : value;
}

/* sum >> shift, clamped to a signed byte, or if `rectified` to its upper half. The shift is a
 * constant, and is done mostly in whole bytes because an AVR shifts one bit at a time. */
static EVM_INLINE int8_t evm_squash(int32_t sum, uint8_t shift, bool rectified)
{
    if (sum < (rectified ? 0 : -(INT32_C(128) << shift))) {
        return rectified ? 0 : INT8_MIN;
    }
    if (sum >= INT32_C(128) << shift) {
        return INT8_MAX;
    }
    const uint16_t word = (uint16_t)((uint32_t)sum >> (shift & ~7));
    return (int8_t)(shift % 8 == 0 ? word : (uint16_t)(word << (8 - shift % 8)) >> 8);
}

/* Cells, whose middle is 128, as signals whose middle is 0. */
static EVM_SHARED void evm_centre(const uint8_t *cells, int8_t *signals, unsigned count)
{
    do {
        *signals++ = (int8_t)(*cells++ - 128);
    } while (--count != 0);
}
