/* A map's rate and radius are levels that fall in equal stages, so their decay is exponential. */
#include "../arithmetic/fixed.c"

#define EVM_STAGES 64u
#define EVM_ORDERING 48u /* the stages in which the radius shrinks */

/* A level that goes from `first` to `last` in so many stages. */
static EVM_INLINE uint8_t evm_decayed(uint8_t first, uint8_t last, uint8_t stage, unsigned stages)
{
    const unsigned gone = stage < stages ? stage : stages;
    return (uint8_t)((first * (stages - gone) + last * gone + stages / 2) / stages);
}

/* The level of the winner's rate in 65536ths. */
static uint8_t evm_rate_level(const evm_memory_t *m)
{
    return evm_decayed(EVM_FIRST_RATE, EVM_LAST_RATE, m->stage, EVM_STAGES);
}

/* The squared radius, in 256ths. */
static uint32_t evm_spread_now(const evm_memory_t *m)
{
    const uint8_t stage = EVM_READ_8(m->stage);
    return evm_from_level(evm_decayed(EVM_FIRST_RADIUS, EVM_LAST_RADIUS, stage, EVM_ORDERING));
}

static void evm_count_step(evm_memory_t *m)
{
    if (++m->tick == EVM_PACE) {
        m->tick = 0;
        if (m->stage < EVM_STAGES) {
            m->stage++;
        }
    }
}

static bool evm_schedule_is_sound(const evm_memory_t *m)
{
    return m->stage <= EVM_STAGES && m->tick < EVM_PACE;
}
