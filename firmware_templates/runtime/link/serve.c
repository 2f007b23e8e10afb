/* Answering the PC. Each request is carried out once, and in order. */
#include "watch.c"

#define EVM_PROTOCOL 1
#define EVM_HOLD_MS 1000u    /* a hold ends after this much silence */
#define EVM_FORSAKEN_MS 4000u /* a request is dropped if its model is not polled for so long */

/* What a request asks. The numbers below these are steps. */
enum {
    EVM_OP_OPEN = 16,
    EVM_OP_HOLD,
    EVM_OP_RELEASE,
    EVM_OP_STATUS,
    EVM_OP_SAVE,
    EVM_OP_WATCH,
    EVM_OP_READ,
    EVM_OP_LOAD,
    EVM_OP_TRIAL,
    EVM_OP_WRITE,
    EVM_OP_KEEP
};

/* What a reply says of its request. */
enum { EVM_IS_DONE = 0x80, EVM_IS_REFUSED, EVM_IS_SKIPPED, EVM_IS_DAMAGED, EVM_IS_CLOSED };

/* Flags beside the mode in a status. */
enum { EVM_SAVING = 4, EVM_SAVE_FAILED = 8, EVM_NO_STORE = 16 };

/* A reply is built over its request, whose tag so stays in place. */
#define EVM_REQUEST_DATA (evm_line.frame + EVM_REQUEST_HEAD)
#define EVM_REPLY_DATA (evm_line.frame + EVM_REPLY_HEAD)

static EVM_SHARED void evm_reply(uint8_t code, uint8_t size, const void *body, size_t body_size)
{
    evm_line.frame[0] = code;
    evm_line.frame[2] = evm_line.expected;
    evm_line.waiting = 0;
    evm_send(evm_line.frame, (size_t)EVM_REPLY_HEAD + size, body, body_size);
}

static EVM_SHARED void evm_reply_only(uint8_t code)
{
    evm_reply(code, 0, evm_line.frame, 0);
}

/* Puts the model in the state that was saved last, or else in the one it was exported in. */
static EVM_SHARED void evm_restore(void)
{
    evm_link.mode = EVM_ON_TRIAL; /* none of this is a change to save */
    evm_link.rewritten = false;
    evm_start_afresh(evm_link.model);
#if EVM_STORED
    if (!evm_store_restore(&evm_link.model->memory, evm_port_millis())
        || !evm_state_is_sound(evm_link.model)) {
        evm_start_afresh(evm_link.model);
    }
#endif
    evm_link.mode = EVM_FREE;
}

static EVM_SHARED void evm_release(void)
{
    if (evm_link.mode == EVM_ON_TRIAL) {
        evm_restore();
    }
    evm_link.mode = EVM_FREE;
}

static void evm_begin(evm_model_t *model)
{
    if (evm_link.slot == 0) {
        evm_link.slot = ++evm_line.models;
    }
    evm_link.model = model;
    evm_port_begin();
    evm_restore();
}

static EVM_SHARED uint32_t evm_state_crc(void)
{
    return evm_crc(0, evm_link.model, EVM_LINKED_BYTES);
}

static EVM_SHARED bool evm_request_holds(uint32_t value)
{
    uint32_t given;
    evm_copy_bytes(&given, EVM_REQUEST_DATA, sizeof given);
    return evm_line.waiting == EVM_REQUEST_HEAD + sizeof given && given == value;
}

/* The size of a piece of something. It is 0 beyond the end. */
static EVM_SHARED uint8_t evm_piece_size(uint16_t piece, size_t whole)
{
    const size_t full = whole / EVM_PIECE;
    return (uint8_t)(piece < full ? EVM_PIECE : piece == full ? whole % EVM_PIECE : 0);
}

/* Copies the request's data into its place, if it is exactly that piece. */
static EVM_SHARED bool evm_take_piece(uint16_t piece, void *to, size_t whole)
{
    const uint8_t size = evm_piece_size(piece, whole);
    if (size == 0 || evm_line.waiting != EVM_REQUEST_HEAD + size) {
        return false;
    }
    evm_copy_bytes((uint8_t *)to + (size_t)piece * EVM_PIECE, EVM_REQUEST_DATA, size);
    return true;
}

static void evm_answer_open(void)
{
    evm_release();
    evm_link.wanted = 0;
    EVM_REPLY_DATA[0] = EVM_PROTOCOL;
    EVM_REPLY_DATA[1] = evm_line.models;
    evm_copy_from_flash(EVM_REPLY_DATA + 2, &evm_description, EVM_DESCRIPTION_SIZE);
    evm_reply(EVM_IS_DONE, 2 + EVM_DESCRIPTION_SIZE, evm_line.frame, 0);
}

static void evm_answer_status(void)
{
    const uint32_t crc = evm_state_crc();
    uint8_t flags = evm_link.mode;
#if EVM_STORED
    if (evm_store_busy()) {
        flags |= EVM_SAVING;
    }
    if (evm_store_failed()) {
        flags |= EVM_SAVE_FAILED;
    }
#else
    flags |= EVM_NO_STORE;
#endif
    EVM_REPLY_DATA[0] = flags;
    evm_copy_bytes(EVM_REPLY_DATA + 1, &evm_link.steps, 2);
    evm_copy_bytes(EVM_REPLY_DATA + 3, &evm_link.digest, 4);
    evm_reply(EVM_IS_DONE, 7, &crc, sizeof crc);
}

/* A step's request brings the last piece of its vector. */
static bool evm_answer_step(uint8_t verb, int16_t argument)
{
    evm_result_t result = {0, argument, EVM_OK};
    if (!evm_take_piece((sizeof evm_link.x - 1) / EVM_PIECE, evm_link.x, sizeof evm_link.x)
        || !evm_carry_out(evm_link.model, verb, evm_link.x, &result)) {
        return false;
    }
    evm_link.steps++;
    evm_link.digest = evm_crc(evm_crc(evm_link.digest, &result, EVM_RESULT_SIZE),
                              EVM_OUTPUTS_OF(evm_link.model), EVM_OUTPUT_BYTES);
    evm_copy_bytes(EVM_REPLY_DATA, &result, EVM_RESULT_SIZE);
    evm_reply(EVM_IS_DONE, EVM_RESULT_SIZE, EVM_OUTPUTS_OF(evm_link.model), EVM_OUTPUT_BYTES);
    return true;
}

/* Carries out a request that needs a hold, and says whether it did. */
static bool evm_answer_held(uint8_t op, uint16_t argument)
{
    uint8_t *const state = (uint8_t *)evm_link.model;
    const bool on_trial = evm_link.mode == EVM_ON_TRIAL;
    if (op == EVM_OP_READ) {
        const uint8_t size = evm_piece_size(argument, EVM_LINKED_BYTES);
        evm_reply(EVM_IS_DONE, 0, size != 0 ? state + (size_t)argument * EVM_PIECE : state, size);
        return true;
    }
    if (op == EVM_OP_LOAD) {
        return evm_take_piece(argument, evm_link.x, sizeof evm_link.x);
    }
    if (op == EVM_OP_TRIAL) {
#if EVM_STORED
        if (evm_store_unsaved()) {
            return false; /* there is no room for a copy, so the store has to be the way back */
        }
#endif
        evm_link.mode = EVM_ON_TRIAL;
        return true;
    }
    if (op == EVM_OP_WRITE) {
        if (!on_trial || !evm_take_piece(argument, state, EVM_LINKED_BYTES)) {
            return false;
        }
        evm_link.rewritten = true;
        return true;
    }
    if (op == EVM_OP_KEEP) {
        if (!on_trial || !evm_request_holds(evm_state_crc())
            || !evm_state_is_sound(evm_link.model)) {
            return false;
        }
        evm_link.mode = EVM_HELD;
        evm_link.rewritten = false;
#if EVM_STORED
        evm_will_change(evm_link.model, EVM_LESSON);
        evm_store_request(EVM_FORCED);
#endif
        return true;
    }
    return !evm_link.rewritten && evm_answer_step(op, (int16_t)argument);
}

static void evm_answer(void)
{
    const uint8_t op = evm_line.frame[0];
    uint16_t argument;
    bool done = true;
    evm_copy_bytes(&argument, evm_line.frame + 3, sizeof argument);
    evm_line.expected++;
    if (op == EVM_OP_OPEN) {
        evm_answer_open();
    } else if (op == EVM_OP_HOLD) {
        evm_release();
        done = evm_request_holds(EVM_FINGERPRINT);
        evm_link.mode = done ? EVM_HELD : EVM_FREE;
        evm_link.steps = 0;
        evm_link.digest = 0;
    } else if (op == EVM_OP_RELEASE) {
        evm_release();
    } else if (op == EVM_OP_STATUS) {
        evm_answer_status();
    } else if (op == EVM_OP_SAVE) {
        done = evm_link.mode != EVM_ON_TRIAL;
#if EVM_STORED
        if (done && evm_store_unsaved()) {
            evm_store_request(EVM_FORCED);
        }
#endif
    } else if (op == EVM_OP_WATCH) {
        evm_link.wanted = (uint8_t)argument;
    } else {
        done = evm_link.mode != EVM_FREE && evm_answer_held(op, argument);
    }
    if (evm_line.waiting != 0) {
        evm_reply_only(done ? EVM_IS_DONE : EVM_IS_REFUSED);
    }
}

/* Leaves a new request waiting only if it is the next to carry out. */
static void evm_admit(void)
{
    const uint8_t op = evm_line.frame[0], sequence = evm_line.frame[2], slot = evm_line.frame[3];
    if (op >= EVM_IS_DONE) {
        evm_line.waiting = 0; /* an echo of a reply */
    } else if (op == EVM_OP_OPEN && slot != 0 && slot <= evm_line.models) {
        evm_line.chosen = slot;
        evm_line.expected = sequence;
    } else if (op == EVM_OP_OPEN || evm_line.chosen == 0) {
        evm_reply_only(EVM_IS_CLOSED);
    } else if (sequence != evm_line.expected) {
        evm_reply_only(EVM_IS_SKIPPED);
    }
}

/* Answers all that has come and advances a save. It stays for as long as the PC holds the model. */
static void evm_poll(void)
{
    evm_arrival_t arrival;
    do {
        arrival = evm_line.waiting != 0 ? EVM_NO_FRAME : evm_receive();
        if (arrival == EVM_WHOLE_FRAME) {
            evm_admit();
        } else if (arrival == EVM_DAMAGED_FRAME && evm_line.chosen != 0) {
            evm_reply_only(EVM_IS_DAMAGED);
        }
        const bool chosen = evm_line.chosen == evm_link.slot;
        if (evm_line.waiting != 0 && chosen) {
            evm_answer();
            arrival = EVM_WHOLE_FRAME;
        }

        const uint32_t now = evm_port_millis();
        if (arrival == EVM_WHOLE_FRAME) {
            evm_line.heard = (uint16_t)now;
        }
        const uint16_t silence = (uint16_t)((uint16_t)now - evm_line.heard);
        if (silence > EVM_HOLD_MS || !chosen) {
            evm_release();
        }
        if (silence > EVM_FORSAKEN_MS) {
            evm_line.waiting = 0;
        }
#if EVM_STORED
        if (evm_link.mode != EVM_ON_TRIAL) {
            evm_store_poll(&evm_link.model->memory, now);
        }
#endif
        if (evm_link.mode != EVM_FREE) {
            evm_port_idle();
        }
    } while (arrival != EVM_NO_FRAME || evm_link.mode != EVM_FREE);
}
