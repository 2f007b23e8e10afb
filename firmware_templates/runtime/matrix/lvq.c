/* Kohonen's learning vector quantisation. Classes share the rows evenly. A row starts at an example
 * and is the mean of its next few, since pushing rows that are mostly wrong drives them out of the
 * data. Its rate then falls as it is moved. */
#include "codebook.c"
#include "winner.c"

#define EVM_PLACED 16    /* a row is the mean of its first so many examples */
#define EVM_HEAD_START 4 /* added to a count in the rate, 2 / count */
#define EVM_EPSILON 32   /* in 256ths: how often LVQ3 moves two rows that are both right */

/* Pulls a row of the lesson's class, or pushes one of another. */
static EVM_SHARED void evm_amend(evm_memory_t *m, evm_row_t row, const uint8_t *x,
                                 evm_label_t label)
{
    evm_count_up(m, row);
    const uint8_t rate = evm_fraction(2, (uint8_t)(m->count[row] + EVM_HEAD_START));
    evm_move(m, row, x, rate, m->label[row] != label);
}

/* LVQ1 corrects the nearest row. The others correct two, if x is near a border between them. */
static void evm_compete(evm_memory_t *m, const uint8_t *x, evm_label_t label)
{
    evm_distance_t found;
    const evm_row_t winner = evm_nearest(m, m->count, x, EVM_NO_ROW, &found);
#if EVM_VARIANT == 0
    evm_amend(m, winner, x, label);
#else
    evm_distance_t further;
    const evm_row_t second = evm_nearest(m, m->count, x, winner, &further);
    if (second == EVM_NO_ROW) {
        return;
    }
    const bool right = m->label[winner] == label;
    bool moves = false;
    if (right != (m->label[second] == label)) {
        moves = further < 2 * found;
#if EVM_VARIANT == 2
    } else if (right) {
        moves = evm_random_byte(m) < EVM_EPSILON;
#endif
    }
    if (moves) {
        evm_amend(m, winner, x, label);
        evm_amend(m, second, x, label);
    }
#endif
}

static evm_outcome_t evm_learn(evm_memory_t *m, const uint8_t *x, int asked)
{
    if (!evm_is_label(asked)) {
        return EVM_BAD_LABEL;
    }
    const evm_label_t label = (evm_label_t)asked;
    evm_adopt(m, x, label);
    evm_match_t own;
    evm_search_class(m, x, label, EVM_NO_ROW, &own);
    if (own.row != EVM_NO_ROW) {
        const bool outside = evm_overshoot(m, x, &own) > 0;
        evm_calibrate(m, own.level, outside);
        evm_fit_region(m, own.row, x, own.level);
    }
    /* Classes never outnumber rows, so a class that has none always gets one. */
    evm_row_t row = evm_free_row(m);
    if (row == EVM_NO_ROW) {
        row = evm_take_row(m, label, 1, 2);
    }
    if (row != EVM_NO_ROW) {
        evm_found_row(m, row, x, label, m->usual);
    } else if (m->count[own.row] < EVM_PLACED) {
        evm_count_up(m, own.row);
        evm_pull(m, own.row, x, evm_fraction(1, m->count[own.row]));
    } else {
        evm_compete(m, x, label);
    }
    return EVM_OK;
}

static bool evm_is_sound(const evm_memory_t *m)
{
    return evm_classes_are_sound(m) && evm_regions_are_sound(m);
}
