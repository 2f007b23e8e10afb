/* The spectrum of a window, by a 16-bit FFT in place.
 *
 * A real signal of N points is transformed as N/2 complex ones. It is first made as loud as is
 * safe, and every stage halves it, so that nothing overflows and quiet signals keep their detail.
 */
#include "../platform.c"
#include "../window.h"
#include "product.c"
#include "../arithmetic/roots.c"

typedef struct {
    int16_t re, im;
} evm_complex_t;

/* a * b + c * d over 65,536, rounded. */
static EVM_INLINE int16_t evm_two_products(int16_t a, int16_t b, int16_t c, int16_t d)
{
    return (int16_t)(evm_plus_product(evm_plus_product(32768, a, b), c, d) >> 16);
}

/* Centres, amplifies and tapers by Welch's parabola, and pads. Returns the gain in doublings. */
static uint8_t evm_taper(int16_t *z, int16_t level)
{
    uint16_t peak = 0;
    for (unsigned i = 0; i < EVM_WINDOW_LENGTH; i++) {
        const uint16_t gap = (uint16_t)(z[i] > level ? z[i] - level : level - z[i]);
        if (gap > peak) {
            peak = gap;
        }
    }
    uint8_t gain = 0;
    for (; gain < 14 && peak < 16384; peak = (uint16_t)(peak << 1)) {
        gain++;
    }
    const uint32_t step = (UINT32_C(1) << 23) / EVM_WINDOW_LENGTH;
    const int16_t factor = (int16_t)(1 << gain);
    for (uint32_t along = step; along < 2 * step * EVM_WINDOW_LENGTH; along += 2 * step, z++) {
        const uint16_t place = (uint16_t)(along >> 8);
        const int16_t weight = (int16_t)((uint32_t)place * (uint16_t)(65535u - place) >> 16);
        const int16_t loud = (int16_t)((*z - level) * factor);
        *z = (int16_t)(evm_plus_product(32768, loud, (int16_t)(2 * weight)) >> 16);
    }
    evm_clear(z, (EVM_WINDOW_POINTS - EVM_WINDOW_LENGTH) * sizeof *z);
    return gain;
}

/* Half of a complex number, turned clockwise by an angle of less than half a turn. */
static EVM_SHARED evm_complex_t evm_half_turned(int16_t re, int16_t im, unsigned angle)
{
    const unsigned quarter = EVM_WINDOW_POINTS / 4;
    const bool acute = angle <= quarter;
    const unsigned place = acute ? angle : 2 * quarter - angle;
    const int16_t sine = (int16_t)EVM_FLASH_16(evm_sines[place]);
    const int16_t size = (int16_t)EVM_FLASH_16(evm_sines[quarter - place]);
    const int16_t cosine = (int16_t)(acute ? size : -size);
    evm_complex_t turned;
    turned.re = evm_two_products(re, cosine, im, sine);
    turned.im = evm_two_products(im, cosine, re, (int16_t)-sine);
    return turned;
}

/* The radix-2 FFT of pairs of a real and an imaginary part, over their number. */
static void evm_transform(int16_t *z)
{
    unsigned mirror = 0;
    for (unsigned i = 0; i < EVM_WINDOW_POINTS; i += 2) {
        if (i < mirror) {
            const int16_t re = z[i], im = z[i + 1];
            z[i] = z[mirror];
            z[i + 1] = z[mirror + 1];
            z[mirror] = re;
            z[mirror + 1] = im;
        }
        unsigned bit = EVM_WINDOW_POINTS / 2;
        for (; (mirror & bit) != 0; bit >>= 1) {
            mirror ^= bit;
        }
        mirror |= bit;
    }
    unsigned step = EVM_WINDOW_POINTS / 2;
    for (unsigned reach = 2; reach < EVM_WINDOW_POINTS; reach *= 2, step /= 2) {
        for (unsigned first = 0, angle = 0; first < reach; first += 2, angle += step) {
            for (unsigned i = first; i < EVM_WINDOW_POINTS; i += 2 * reach) {
                int16_t *const a = z + i, *const b = a + reach;
                const evm_complex_t turned = evm_half_turned(b[0], b[1], angle);
                const int half_re = a[0] >> 1, half_im = a[1] >> 1;
                a[0] = (int16_t)(half_re + turned.re);
                a[1] = (int16_t)(half_im + turned.im);
                b[0] = (int16_t)(half_re - turned.re);
                b[1] = (int16_t)(half_im - turned.im);
            }
        }
    }
}

/* The logarithm of the root of the energy in the real signal's bins from `low` up to `high`. */
static int16_t evm_band_energy(const int16_t *z, uint8_t gain, unsigned low, unsigned high)
{
    uint32_t energy = 1;
    for (unsigned k = low; k < high; k++) {
        const int16_t *const a = z + 2 * k, *const b = z + (EVM_WINDOW_POINTS - 2 * k);
        const int a_re = a[0] >> 1, a_im = a[1] >> 1, b_re = b[0] >> 1, b_im = b[1] >> 1;
        const evm_complex_t odd = evm_half_turned((int16_t)(a_im + b_im), (int16_t)(b_re - a_re), k);
        const int16_t re = (int16_t)(odd.re + ((a_re + b_re) >> 1));
        const int16_t im = (int16_t)(odd.im + ((a_im - b_im) >> 1));
        energy += (uint32_t)evm_plus_product(evm_plus_product(0, re, re), im, im);
    }
    return (int16_t)(evm_logarithm(energy) / 2 - gain * 256);
}
