/* The evolutive matrix in bounded memory. A lesson near a border pulls its own row and pushes the
 * rival. During a run of lessons in one class the rivals cannot answer back, so pushing soon
 * is rare, and the class's rows become running means that take their fair share of the matrix. */
#include "codebook.c"

#define EVM_RUN 8        /* after this many repeats of one label, the class is being taught alone */
#define EVM_YOUNG 8      /* a row counts every lesson until it has had this many */
#define EVM_HEAD_START 6 /* added to a count, so that the first border lessons do not throw a row */
#define EVM_CLEAR 8      /* a row drifts only toward vectors this many levels outside the next class */
#define EVM_GENTLE 8     /* the share of the rate that an uncontested lesson gets, in 256ths */
#define EVM_SPLIT 4      /* a class taught alone takes a free row once its nearest has this count */

/* Counts a lesson, and says whether it continues a long run of one class. */
static EVM_SHARED bool evm_alone(evm_memory_t *m, evm_label_t label)
{
    if (m->last != label) {
        m->last = label;
        m->run = 0;
    } else if (m->run < EVM_RUN) {
        m->run++;
    }
    return m->run == EVM_RUN;
}

static evm_outcome_t evm_learn(evm_memory_t *m, const uint8_t *x, int asked)
{
    if (!evm_is_label(asked)) {
        return EVM_BAD_LABEL;
    }
    const evm_label_t label = (evm_label_t)asked;
    evm_adopt(m, x, label);
    const bool solo = evm_alone(m, label);
    evm_match_t own, rival;
    evm_search_class(m, x, label, EVM_NO_ROW, &own);
    evm_row_t row = evm_free_row(m);
    if (own.row == EVM_NO_ROW) {
        /* Classes never outnumber rows, so in a full matrix some class has a row to spare. */
        evm_found_row(m, row == EVM_NO_ROW ? evm_take_row(m, label, 0, 2) : row, x, label, m->usual);
        return EVM_OK;
    }

    const bool outside = evm_overshoot(m, x, &own) > 0;
    evm_calibrate(m, own.level, outside);
    evm_fit_region(m, own.row, x, own.level);
    /* A lesson is contested by a rival within 3/8 more than its own distance or, alone, a nearer. */
    evm_distance_t limit = own.distance + 1;
    if (!solo) {
        limit += own.distance / 4 + own.distance / 8;
    }
    evm_search(m, x, limit, label, &rival);
    const uint8_t count = m->count[own.row];
    bool contested = rival.row != EVM_NO_ROW;
    if (contested && solo && count == EVM_MAX_COUNT && m->count[rival.row] > 1) {
        /* Late in a run, a rival gives way only after as many contradictions as it had lessons. */
        m->count[rival.row]--;
        contested = false;
    }

    if (row == EVM_NO_ROW) {
        if (rival.distance <= own.distance || (solo && count <= EVM_YOUNG)) {
            row = evm_take_row(m, label, solo ? 1 : 3, solo ? 2 : 0);
        }
    } else if (!contested && !outside && !(solo && count >= EVM_SPLIT)) {
        row = EVM_NO_ROW;
    }
    if (row != EVM_NO_ROW) {
        evm_found_row(m, row, x, label, m->spread[own.row]);
        return EVM_OK;
    }

    const bool counts = contested || outside || count < (solo ? EVM_MAX_COUNT : EVM_YOUNG);
    if (counts) {
        evm_count_up(m, own.row);
    }
    uint8_t rate = evm_fraction(2, (uint8_t)(m->count[own.row] + (solo ? 2 : EVM_HEAD_START)));
    if (!counts) {
        rate = evm_step(rate, EVM_GENTLE, evm_random_byte(m));
    }
    if (rate != 0) {
        evm_pull(m, own.row, x, rate);
    }
    if (contested) {
        evm_push(m, rival.row, x, evm_fraction(2, (uint8_t)(m->count[rival.row] + EVM_HEAD_START)));
    }
    return EVM_OK;
}

/* Gives x an untaught class, if there is room at little cost to the taught ones. Of a full matrix,
 * untaught classes get a sixteenth, and leave each taught class two rows. */
static void evm_found_class(evm_memory_t *m, const uint8_t *x)
{
    const int added = evm_add_class(m, 0);
    if (added == EVM_NONE) {
        return;
    }
    const evm_label_t label = (evm_label_t)added;
    evm_row_t row = evm_free_row(m);
    if (row == EVM_NO_ROW) {
        evm_label_t untaught = 0;
        for (evm_label_t other = 0; other < EVM_CLASSES; other++) {
            untaught = (evm_label_t)(untaught + evm_is_untaught(m, other));
        }
        if (untaught < (EVM_ROWS + 15) / 16) {
            row = evm_take_row(m, label, 0, 3);
        }
    }
    if (row == EVM_NO_ROW) {
        evm_forget_untaught(m);
        row = evm_free_row(m);
    }
    if (row != EVM_NO_ROW) {
        evm_found_row(m, row, x, label, m->usual);
        evm_adopt(m, x, label);
        m->identity[label] |= EVM_UNTAUGHT;
    }
}

static void evm_observe(evm_memory_t *m, const uint8_t *x, evm_result_t *result)
{
    evm_match_t own, other;
    const int overshoot = evm_recognise(m, x, &own, result);
    if (evm_is_novel(m, result->label, overshoot)) {
        evm_found_class(m, x);
        return;
    }

    const evm_label_t label = (evm_label_t)result->label;
    uint8_t *const count = &m->count[own.row];
    evm_search(m, x, EVM_ANY_DISTANCE, label, &other);
    const int excess = evm_overshoot(m, x, &other);
    const bool other_taught = other.row != EVM_NO_ROW && !evm_is_untaught(m, m->label[other.row]);
    if (!evm_is_untaught(m, label)) {
        /* Drifting near a border would undo the lessons. A lone class does not drift at all: it
         * is a detector's "normal", and must not follow a creeping fault. */
        if (result->status == EVM_KNOWN && other_taught && excess > EVM_CLEAR) {
            evm_pull(m, own.row, x, EVM_DRIFT_RATE);
        }
    } else if (excess <= 0 && (other_taught || m->count[other.row] > *count)) {
        /* A class that a stray vector founded beside an older one goes before it eats into it. */
        if (other_taught || --*count == 0) {
            evm_forget(m, (int)label);
        }
    } else {
        /* An untaught region never outgrows the usual one, or it would swallow its neighbours. */
        evm_fit_region(m, own.row, x, own.level);
        if (m->spread[own.row] > m->usual) {
            m->spread[own.row] = m->usual;
        }
        evm_count_up(m, own.row);
        evm_pull(m, own.row, x, evm_fraction(1, *count));
    }
}

static bool evm_is_sound(const evm_memory_t *m)
{
    return evm_classes_are_sound(m) && evm_regions_are_sound(m) && m->run <= EVM_RUN;
}
