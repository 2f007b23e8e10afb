/* Kohonen's self-organising map. */
#include "organise.c"

static void evm_predict(const evm_memory_t *m, const uint8_t *x, evm_result_t *result)
{
    evm_locate(m, x, result);
}

static void evm_observe(evm_memory_t *m, const uint8_t *x, evm_result_t *result)
{
    evm_organise(m, x, result);
}

static bool evm_is_sound(const evm_memory_t *m)
{
    return evm_map_is_sound(m);
}
