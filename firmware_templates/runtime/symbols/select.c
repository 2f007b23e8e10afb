/* Keeping the strings that differ enough from the last. */
#include "distances.c"
#include "landmarks.c"

/* From the string that is remembered to x. */
static int32_t evm_change(const uint8_t *last, const uint8_t *x, int length)
{
#if EVM_HAMMING
    (void)length;
    return evm_hamming(last, x);
#else
#if EVM_EVEN
    const int last_length = EVM_INPUTS;
#else
    const int last_length = evm_length_of(last);
#endif
#endif
#if EVM_LEVENSHTEIN
    return evm_levenshtein(last, last_length, x, length, EVM_INPUTS + 1);
#endif
#if EVM_RESEMBLANCE
    return evm_landmarks(x, 0, length) - evm_landmarks(last, 0, last_length);
#endif
#if EVM_BARYCENTRE
    return evm_barycentre_shift(last, last_length, x, length);
#endif
}

/* The label is 1 to keep a string and 0 to drop it. The first is always kept. */
static void evm_predict(const evm_memory_t *m, evm_live_t *live, const uint8_t *x,
                        evm_result_t *result)
{
    const int length = evm_length_of(x);
    result->distance = EVM_FAR;
    if (length == EVM_NONE) {
        result->label = EVM_NONE;
        result->status = EVM_UNKNOWN;
        return;
    }
    bool keep = true;
    if (live->started != 0) {
        result->distance = evm_change(live->last, x, length);
#if EVM_RESEMBLANCE
        keep = result->distance < (int32_t)EVM_READ_32(m->threshold);
#else
        keep = result->distance > (int32_t)EVM_READ_32(m->threshold);
#endif
    }
    result->label = keep;
    result->status = EVM_KNOWN;
#if !EVM_PREVIOUS
    if (!keep) {
        return;
    }
#endif
    live->started = 1;
    for (int i = 0; i < EVM_INPUTS; i++) {
        live->last[i] = i < length ? x[i] : (uint8_t)0;
    }
}

/* The string that is remembered is one that the model takes. */
static bool evm_is_sound(const evm_live_t *live)
{
    for (int i = 0; i < EVM_INPUTS; i++) {
        if (live->last[i] > EVM_SYMBOLS) {
            return false;
        }
    }
    return live->started == 0 || evm_length_of(live->last) != EVM_NONE;
}
