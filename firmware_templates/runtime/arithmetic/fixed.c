/* Fractions, logarithms and the random generator. */
#pragma once
#include "../platform.c"

#define EVM_DITHER_STEP 157 /* 256 over the golden ratio: one random byte serves a whole row */
#define EVM_MAX_LEVEL 231   /* a value of this level still fits 32 bits */

/* Steps Marsaglia's 32-bit xorshift (8, 9, 23), written so that most shifts are whole bytes. */
static EVM_INLINE uint8_t evm_draw(uint32_t *generator)
{
    uint32_t bits = *generator;
    bits ^= bits << 8;
    bits ^= (bits >> 8) >> 1;
    bits ^= (uint32_t)(uint16_t)((uint16_t)bits << 7) << 16;
    *generator = bits;
    return (uint8_t)(bits >> 24);
}

static EVM_SHARED uint8_t evm_random_byte(evm_memory_t *m)
{
    return evm_draw(&m->random);
}

/* part / whole in 256ths, rounded to nearest. The part is at most half of the whole. */
static EVM_SHARED uint8_t evm_fraction(uint8_t part, uint8_t whole)
{
    return (uint8_t)((uint16_t)(part * 256u + whole / 2u) / whole);
}

static EVM_INLINE uint8_t evm_gap(uint8_t a, uint8_t b)
{
    return (uint8_t)(a > b ? a - b : b - a);
}

/* rate 256ths of a gap. A random dither rounds without bias. */
static EVM_INLINE uint8_t evm_step(uint8_t gap, uint8_t rate, uint8_t dither)
{
    return (uint8_t)(((unsigned)gap * rate + dither) >> 8);
}

/* Moves a byte rate 256ths of the way to a goal. */
static EVM_SHARED uint8_t evm_toward(uint8_t value, uint8_t goal, uint8_t rate, uint8_t dither)
{
    const uint8_t step = evm_step(evm_gap(value, goal), rate, dither);
    return (uint8_t)(goal > value ? value + step : value - step);
}

/* A logarithm in one byte, with 8 levels for each doubling. */
static EVM_SHARED uint8_t evm_to_level(uint32_t value)
{
    uint8_t level = 0;
    for (; value >= 4096; value >>= 8) {
        level = (uint8_t)(level + 64);
    }
    uint16_t rest = (uint16_t)value;
    for (; rest >= 16; rest >>= 1) {
        level = (uint8_t)(level + 8);
    }
    return (uint8_t)(level + rest);
}

/* The least value that has this level, which is at most EVM_MAX_LEVEL. */
static EVM_SHARED uint32_t evm_from_level(uint8_t level)
{
    return level < 16 ? level : (uint32_t)(8u + level % 8u) << (level / 8u - 1u);
}
