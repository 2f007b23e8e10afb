/* A map with an association layer, which links each unit to one class. The answer is the class of
 * the nearest unit that has a link, so a few lessons name a whole map. */
#include "organise.c"
#include "search.c"

#define EVM_STRONGEST 31 /* a link gives way after at most this many lessons against it */

static EVM_SHARED void evm_predict(const evm_memory_t *m, const uint8_t *x, evm_result_t *result)
{
    evm_match_t match;
    evm_search(m, x, EVM_ANY_DISTANCE, EVM_NO_LABEL, &match);
    evm_name_unit(m, match.row, match.distance, result);
    if (match.row != EVM_NO_ROW) {
        result->label = (int16_t)EVM_LABEL_OF(m, match.row);
    }
    if (result->status == EVM_KNOWN && match.contested) {
        result->status = EVM_UNCERTAIN;
    }
}

/* Strengthens a unit's link to a class, or weakens it if it leads elsewhere. */
static void evm_associate(evm_memory_t *m, evm_row_t unit, evm_label_t label)
{
    uint8_t *const link = &m->count[unit];
    if (m->label[unit] == label || *link == 0) {
        *link = (uint8_t)(*link < EVM_STRONGEST ? *link + 1 : EVM_STRONGEST);
    } else if (*link > 1) {
        --*link;
        return;
    }
    m->label[unit] = label;
}

static evm_outcome_t evm_learn(evm_memory_t *m, const uint8_t *x, int label)
{
    if (!evm_is_label(label)) {
        return EVM_BAD_LABEL;
    }
    evm_result_t winner;
    evm_adopt(m, x, (evm_label_t)label);
    evm_organise(m, x, &winner);
    evm_associate(m, (evm_row_t)(winner.label == EVM_NONE ? 0 : winner.label), (evm_label_t)label);
    return EVM_OK;
}

static void evm_observe(evm_memory_t *m, const uint8_t *x, evm_result_t *result)
{
    evm_result_t winner;
    evm_predict(m, x, result);
    evm_organise(m, x, &winner);
}

static bool evm_is_sound(const evm_memory_t *m)
{
    return evm_map_is_sound(m) && evm_classes_are_sound(m);
}
