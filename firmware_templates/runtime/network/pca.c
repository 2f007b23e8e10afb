/* Principal components by Oja's and Sanger's rules. A component is a linear neuron whose weights,
 * in 128ths, grow by y times what the components leave of x. Its rate is 1 over its recent sum of
 * y^2, so no rate has to suit the data's spread. */
#include "dense.c"

#define EVM_WARM 64 /* vectors, before which every answer is uncertain */
#define EVM_MAX_POWER (UINT32_C(1) << 31)
#define EVM_MAX_ERROR (UINT32_C(1) << 25) /* above 2,048 squares of a signal */

typedef struct {
    int16_t scores[EVM_COMPONENTS]; /* in 16ths of a cell */
    int16_t rest[EVM_INPUTS];       /* what is not yet explained, in 8ths */
    int8_t left[EVM_INPUTS];        /* the same in whole cells */
} evm_analysis_t;

static EVM_INLINE int evm_bounded(int value, int limit)
{
    return value < -limit ? -limit : value > limit ? limit : value;
}

/* Centres x, and projects it. */
static EVM_SHARED void evm_analyse(const evm_memory_t *m, evm_live_t *live, const uint8_t *x,
                                   evm_analysis_t *a)
{
    for (unsigned i = 0; i < EVM_INPUTS; i++) {
        a->left[i] = (int8_t)evm_bounded(x[i] - 128 - (int8_t)EVM_READ_8(m->mean[i]), 127);
        a->rest[i] = (int16_t)(8 * a->left[i]);
    }
    for (uint8_t k = 0; k < EVM_COMPONENTS; k++) {
        const int32_t sum = evm_dot(4, m->weights[k], a->left, EVM_INPUTS, EVM_IN_MEMORY);
        const int32_t score = evm_within(sum >> 3, 32767);
        a->scores[k] = (int16_t)score;
        live->outputs[k] = (int16_t)((score + 8) >> 4);
    }
}

/* Takes a component's part out of the rest. */
static EVM_SHARED void evm_explain(const evm_memory_t *m, uint8_t k, evm_analysis_t *a)
{
    const int16_t score = a->scores[k];
    const int8_t *weight = m->weights[k];
    int8_t *left = a->left;
    for (int16_t *rest = a->rest; rest != a->rest + EVM_INPUTS; rest++, weight++) {
        const int16_t part = evm_times(score, (int8_t)EVM_READ_8(*weight));
        *rest = (int16_t)evm_bounded(*rest - part, 8 * 127);
        *left++ = (int8_t)((*rest + 4) >> 3);
    }
}

static EVM_INLINE uint16_t evm_size(int16_t score)
{
    return (uint16_t)(score < 0 ? -score : score);
}

/* The label is the strongest component, and the distance the square of what none explains. */
static EVM_SHARED void evm_judge(const evm_memory_t *m, evm_live_t *live, const uint8_t *x,
                                 evm_analysis_t *a, evm_result_t *result)
{
    uint8_t best = 0;
    evm_analyse(m, live, x, a);
    for (uint8_t k = 0; k < EVM_COMPONENTS; k++) {
        evm_explain(m, k, a);
        if (evm_size(a->scores[k]) > evm_size(a->scores[best])) {
            best = k;
        }
    }
    result->label = best;
    result->distance = evm_dot(0, a->left, a->left, EVM_INPUTS, EVM_IN_RAM);
    if (EVM_READ_16(m->seen) < EVM_WARM) {
        result->status = EVM_UNCERTAIN;
    } else if ((uint32_t)result->distance <= EVM_READ_32(m->usual) / 16 + EVM_INPUTS) {
        result->status = EVM_KNOWN;
    } else {
        result->status = EVM_UNKNOWN;
    }
}

static EVM_SHARED void evm_predict(const evm_memory_t *m, evm_live_t *live, const uint8_t *x,
                                   evm_result_t *result)
{
    evm_analysis_t a;
    evm_judge(m, live, x, &a, result);
}

/* Sums lose 1 / 2^fade a step, and so span the last eighth to quarter of the vectors. */
static uint8_t evm_fade_at(unsigned seen)
{
    uint8_t fade = 1;
    for (seen /= 16u; seen != 0; seen >>= 1) {
        fade++;
    }
    return fade;
}

static void evm_grow(evm_memory_t *m, uint8_t k, const evm_analysis_t *a, uint8_t fade)
{
    const uint32_t quarters = evm_size(a->scores[k]) >> 2;
    const uint32_t power = m->power[k] - (m->power[k] >> fade) + quarters * quarters;
    m->power[k] = power < EVM_MAX_POWER ? power : EVM_MAX_POWER;
    const int32_t step = evm_within((int32_t)((quarters << 17) / ((m->power[k] >> 8) + 1)), 32767);
    evm_nudge_finely(m->weights[k], m->fine[k], a->left, EVM_INPUTS,
                     (int16_t)(a->scores[k] > 0 ? step : -step));
}

static EVM_SHARED void evm_observe(evm_memory_t *m, evm_live_t *live, const uint8_t *x,
                                   evm_result_t *result)
{
    evm_analysis_t a;
    if (m->seen == 0) {
        evm_centre(x, m->mean, EVM_INPUTS);
    }
    evm_judge(m, live, x, &a, result);
    m->seen = (uint16_t)(m->seen < 4u << EVM_MEMORY ? m->seen + 1u : 4u << EVM_MEMORY);
    const uint8_t fade = evm_fade_at(m->seen);
    const uint8_t brief = fade < 6 ? fade : (uint8_t)6;
    m->usual = m->usual - (m->usual >> brief) + ((uint32_t)result->distance << (6 - brief));

    evm_analyse(m, live, x, &a);
    const unsigned rate = 32767u / (m->seen / 2u + 1u);
    evm_nudge_finely(m->mean, m->fine_mean, a.left, EVM_INPUTS, (int16_t)(rate > 64 ? rate : 64));
    for (uint8_t k = 0; k < EVM_COMPONENTS; k++) {
        evm_explain(m, k, &a);
#if EVM_SANGER
        evm_grow(m, k, &a, fade);
#endif
    }
#if !EVM_SANGER
    for (uint8_t k = 0; k < EVM_COMPONENTS; k++) {
        evm_grow(m, k, &a, fade);
    }
#endif
}

static bool evm_is_sound(const evm_memory_t *m)
{
    for (uint8_t k = 0; k < EVM_COMPONENTS; k++) {
        if (m->power[k] > EVM_MAX_POWER) {
            return false;
        }
    }
    return m->usual <= 64 * EVM_MAX_ERROR;
}
