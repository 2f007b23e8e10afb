/* The Boltzmann and Cauchy machines. Signals are 0 or 1: first one that is always on, then the
 * inputs, a unit for each class, and the hidden units. Weights are symmetric, so each unit keeps
 * only those to the signals before it. */
#include "../matrix/classes.c"
#include "dense.c"

#define EVM_MIDDLE 128 /* a cell above this is on */
#define EVM_DREAM 3    /* sweeps that the net runs free in a lesson */
#define EVM_QUENCH 8   /* the most sweeps without noise at the end of a recall */
#define EVM_FIRST_CLASS (1 + EVM_INPUTS)

#if EVM_CAUCHY
/* The upper half of the Cauchy distribution: 256 tan(pi (p - 1/2)) for p = (128.5 + i) / 256. */
static const uint16_t evm_noise[128] EVM_FLASH = {
    2, 5, 8, 11, 14, 17, 20, 24, 27, 30, 33, 36, 40, 43, 46, 49, 53, 56, 59, 62, 66, 69, 73, 76, 79,
    83, 86, 90, 93, 97, 101, 104, 108, 112, 115, 119, 123, 127, 131, 135, 139, 143, 147, 151, 156,
    160, 164, 169, 173, 178, 183, 187, 192, 197, 202, 207, 213, 218, 224, 229, 235, 241, 247, 253,
    259, 266, 272, 279, 286, 293, 300, 308, 316, 324, 332, 341, 350, 359, 368, 378, 388, 399, 410,
    421, 433, 446, 458, 472, 486, 501, 516, 533, 550, 568, 587, 607, 629, 652, 676, 702, 730, 759,
    791, 826, 863, 903, 948, 996, 1049, 1108, 1174, 1247, 1330, 1423, 1531, 1656, 1802, 1976, 2186,
    2445, 2774, 3203, 3787, 4631, 5957, 8342, 13906, 41721,
};
#else
/* The upper half of the logistic distribution: 256 ln(p / (1 - p)) for p = (128.5 + i) / 256. */
static const uint16_t evm_noise[128] EVM_FLASH = {
    2, 6, 10, 14, 18, 22, 26, 30, 34, 38, 42, 46, 50, 54, 58, 62, 66, 70, 75, 79, 83, 87, 91, 95,
    99, 103, 108, 112, 116, 120, 124, 129, 133, 137, 141, 146, 150, 155, 159, 163, 168, 172, 177,
    181, 186, 190, 195, 200, 204, 209, 214, 218, 223, 228, 233, 238, 243, 248, 253, 258, 263, 268,
    273, 279, 284, 289, 295, 300, 306, 311, 317, 323, 329, 335, 341, 347, 353, 359, 366, 372, 379,
    385, 392, 399, 406, 413, 421, 428, 436, 443, 451, 459, 468, 476, 485, 494, 503, 512, 522, 532,
    542, 553, 564, 575, 587, 599, 612, 625, 639, 653, 669, 685, 702, 720, 739, 760, 783, 807, 834,
    863, 896, 934, 978, 1030, 1095, 1182, 1314, 1597,
};
#endif

/* How many of the signals before a unit are joined to it. */
static EVM_INLINE uint8_t evm_reach(uint8_t unit)
{
    return EVM_LATERAL || unit > EVM_INPUTS ? unit : 1;
}

/* Where a unit's weights begin. */
static EVM_INLINE unsigned evm_start_of(uint8_t unit)
{
    const unsigned pairs = (unsigned)unit * (uint8_t)(unit - 1u) / 2u;
#if EVM_LATERAL
    return pairs;
#else
    return unit <= EVM_INPUTS ? unit - 1u : pairs - EVM_INPUTS * (EVM_INPUTS - 1u) / 2u;
#endif
}

static EVM_SHARED int evm_net_of(const evm_memory_t *m, const int8_t *signals, uint8_t unit)
{
    const int8_t *const weights = m->weights + evm_start_of(unit);
    const uint8_t joined = evm_reach(unit);
    int net = joined == 1 ? (int8_t)EVM_READ_8(*weights)
                          : (int)evm_dot(0, weights, signals, joined, EVM_IN_MEMORY);
    uint8_t later = (uint8_t)(EVM_LATERAL || unit > EVM_INPUTS ? unit + 1 : EVM_FIRST_CLASS);
    for (signals += later; later < EVM_SIGNALS; later++) {
        if (*signals++ != 0) {
            net += (int8_t)EVM_READ_8(m->weights[evm_start_of(later) + unit]);
        }
    }
    return net;
}

/* Updates the units from the last down to `first`, and says whether none changed. */
static EVM_SHARED bool evm_update(const evm_memory_t *m, uint32_t *generator, int8_t *signals,
                                  uint8_t first, uint16_t heat, const uint8_t *x, int hold)
{
    bool still = true;
    for (uint8_t unit = EVM_SIGNALS - 1; unit >= first; unit--) {
        int held = 0;
        if (unit <= EVM_INPUTS) {
            held = x[unit - 1] > EVM_MIDDLE ? hold : -hold;
        } else if (unit < EVM_FIRST_CLASS + EVM_CLASSES
                   && EVM_READ_8(m->count[unit - EVM_FIRST_CLASS]) == 0) {
            continue;
        }
        int32_t net = evm_net_of(m, signals, unit) + held;
        if (heat != 0) {
            const uint8_t byte = evm_draw(generator);
            const int32_t noise = (int32_t)((uint32_t)heat * EVM_FLASH_16(evm_noise[byte & 127]));
            net = 256 * net + (byte >= 128 ? noise : -noise);
        }
        if (net != 0 && (net > 0) != (signals[unit] != 0)) {
            signals[unit] = net > 0;
            still = false;
        }
    }
    return still;
}

static EVM_SHARED void evm_clamp(const uint8_t *x, int8_t *signals)
{
    evm_clear(signals, EVM_SIGNALS);
    signals[0] = 1;
    for (uint8_t i = 0; i < EVM_INPUTS; i++) {
        signals[1 + i] = x[i] > EVM_MIDDLE;
    }
}

/* heat / (1 + time) for a Cauchy machine, and heat / log2(2 + time) for a Boltzmann. */
static uint16_t evm_temperature(unsigned time)
{
#if !EVM_COOLS
    (void)time;
    return EVM_HEAT;
#else
#if EVM_CAUCHY
    return (uint16_t)(EVM_HEAT / (1u + time));
#else
    return (uint16_t)(8u * EVM_HEAT / (evm_to_level(8u * time + 16u) - 8u));
#endif
#endif
}

/* Anneals while the cue holds the inputs loosely, then lets go and settles without noise. */
static EVM_SHARED void evm_predict(const evm_memory_t *m, evm_live_t *live, const uint8_t *x,
                                   evm_result_t *result)
{
    int8_t signals[EVM_SIGNALS];
    evm_clamp(x, signals);
    for (unsigned time = 0; time < EVM_SWEEPS; time++) {
        evm_update(m, &live->noise, signals, 1, evm_temperature(time), x, EVM_HOLD);
    }
    bool settled = false;
    for (uint8_t left = EVM_QUENCH * EVM_COOLS; left != 0 && !settled; left--) {
        settled = evm_update(m, &live->noise, signals, 1, 0, x, 0);
    }

    int most = 0, firing = 0, distance = 0;
    result->label = EVM_NONE;
    for (uint8_t label = 0; label < EVM_CLASSES; label++) {
        if (EVM_READ_8(m->count[label]) != 0) {
            const int net = evm_net_of(m, signals, (uint8_t)(EVM_FIRST_CLASS + label));
            firing += signals[EVM_FIRST_CLASS + label];
            if (result->label == EVM_NONE || net > most) {
                result->label = label;
                most = net;
            }
        }
    }
    for (uint8_t i = 0; i < EVM_INPUTS; i++) {
        live->outputs[i] = signals[1 + i];
        distance += (x[i] > EVM_MIDDLE) != (signals[1 + i] != 0);
    }
    result->status = EVM_UNKNOWN;
    result->distance = distance;
    if (result->label == EVM_NONE) {
        result->distance = EVM_FAR;
    } else if (!settled) {
        result->status = EVM_UNCERTAIN;
    } else if (firing == 1 && 4 * distance <= EVM_INPUTS) {
        result->status = EVM_KNOWN;
    }
}

/* Strengthens what is on together with the data clamped, and weakens what is so running free. */
static EVM_SHARED void evm_contrast(evm_memory_t *m, const uint8_t *x, int label)
{
    int8_t awake[EVM_SIGNALS], dreamt[EVM_SIGNALS], change[EVM_SIGNALS];
    uint8_t first = EVM_FIRST_CLASS;
    evm_clamp(x, awake);
    if (label != EVM_NONE) {
        awake[first + label] = 1;
        first = EVM_FIRST_CLASS + EVM_CLASSES;
    }
    for (uint8_t time = 0; time < EVM_DREAM; time++) {
        evm_update(m, &m->random, awake, first, EVM_WARMTH, x, 0);
    }
    for (uint8_t unit = 0; unit < EVM_SIGNALS; unit++) {
        dreamt[unit] = awake[unit];
    }
    for (uint8_t time = 0; time < EVM_DREAM; time++) {
        evm_update(m, &m->random, dreamt, 1, EVM_WARMTH, x, 0);
    }
    for (uint8_t unit = 1; unit < EVM_SIGNALS; unit++) {
        if (awake[unit] != 0 || dreamt[unit] != 0) {
            const uint8_t joined = evm_reach(unit);
            for (uint8_t other = 0; other < joined; other++) {
                change[other] =
                    (int8_t)(64 * ((awake[unit] & awake[other]) - (dreamt[unit] & dreamt[other])));
            }
            evm_nudge(m->weights + evm_start_of(unit), change, joined, 64 * EVM_RATE,
                      evm_random_byte(m));
        }
    }
}

static evm_outcome_t evm_learn(evm_memory_t *m, const evm_live_t *live, const uint8_t *x, int label)
{
    (void)live;
    if (!evm_is_label(label)) {
        return EVM_BAD_LABEL;
    }
    evm_adopt(m, x, (evm_label_t)label);
    if (m->count[label] == 0) {
        const uint8_t unit = (uint8_t)(EVM_FIRST_CLASS + label);
        evm_clear(m->weights + evm_start_of(unit), unit);
        for (uint8_t later = (uint8_t)(unit + 1); later < EVM_SIGNALS; later++) {
            m->weights[evm_start_of(later) + unit] = 0;
        }
        m->label[label] = (evm_label_t)label;
    }
    evm_count_up(m, (evm_row_t)label);
    evm_contrast(m, x, label);
    return EVM_OK;
}

static void evm_observe(evm_memory_t *m, evm_live_t *live, const uint8_t *x, evm_result_t *result)
{
    evm_predict(m, live, x, result);
    evm_contrast(m, x, EVM_NONE);
}

static bool evm_is_sound(const evm_memory_t *m)
{
    return evm_rows_are_classes(m);
}
