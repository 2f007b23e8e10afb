/* Roots, logarithms and ratios of whole numbers. */
#pragma once
#include "../platform.c"

/* Rounded down, and to 16 significant bits. */
static EVM_SHARED uint32_t evm_square_root(uint64_t value)
{
    uint8_t shift = 0;
    for (; value > UINT32_MAX; value >>= 2) {
        shift++;
    }
    uint32_t rest = (uint32_t)value, root = 0;
    for (uint32_t bit = UINT32_C(1) << 30; bit != 0; bit >>= 2) {
        if (rest >= root + bit) {
            rest -= root + bit;
            root += 2 * bit;
        }
        root >>= 1;
    }
    return root << shift;
}

/* 256 log2(value), within 4. That of 0 is that of 1. */
static EVM_SHARED int16_t evm_logarithm(uint32_t value)
{
    uint8_t octaves = 31;
    for (value += value == 0; value < UINT32_C(1) << 31; value <<= 1) {
        octaves--;
    }
    const unsigned part = (uint8_t)((uint16_t)(value >> 16) >> 7);
    const unsigned bend = ((part * (256u - part) >> 8) * 89u + 128u) >> 8;
    return (int16_t)(octaves * 256u + part + bend);
}

/* part / whole in 16,384ths, and at most one. Nothing of nothing is 0. */
static EVM_SHARED int16_t evm_ratio(uint64_t part, uint64_t whole)
{
    if (part > whole) {
        part = whole;
    }
    for (; whole >= UINT32_C(1) << 18; whole >>= 1) {
        part >>= 1;
    }
    const uint32_t divisor = (uint32_t)whole;
    return (int16_t)(divisor == 0 ? 0 : (uint32_t)part * 16384u / divisor);
}
