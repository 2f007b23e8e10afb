/* A sparse net whose links are written out as code. The output with the largest sum wins. */
#include "../signals/scaling.c"
#include "../unrolled.h"

/* Only a vector that is out of range pays for being clamped. */
#if EVM_REPORTED
static EVM_INLINE void evm_predict(const evm_memory_t *m, evm_live_t *live, const evm_input_t *x,
                                   evm_result_t *result)
#else
static EVM_INLINE void evm_predict(const evm_memory_t *m, const evm_input_t *x,
                                   evm_result_t *result)
#endif
{
    evm_input_t clamped[EVM_INPUTS];
    result->status = EVM_KNOWN;
    if (!evm_inside(x)) {
        if (evm_scale(x, clamped)) {
            result->status = EVM_UNKNOWN;
        }
        x = clamped;
    }
#if EVM_REPORTED
    const evm_vote_t vote = evm_update(live, x);
#else
    const evm_vote_t vote = evm_update(x);
#endif
    const uint16_t lead = (uint16_t)((uint16_t)vote.best - (uint16_t)vote.second);
    if (lead < EVM_READ_8(m->margin) && result->status == EVM_KNOWN) {
        result->status = EVM_UNCERTAIN;
    }
    result->label = (int16_t)vote.label;
    result->distance = (int16_t)-vote.best;
}

/* Any byte is a signal. */
static bool evm_is_sound(const evm_live_t *live)
{
    (void)live;
    return true;
}
