/* A board for libFuzzer, whose input is a script of what happens to it. Besides the sanitizers'
 * checks, the memory may change only by a step or a kept push, a boot never invents one, and the
 * state is always sound.
 *
 * STORE_BYTES, MEMORY_BYTES and the store's switches come from the compiler's flags. */
#include "m.c"

#include <assert.h>
#include <setjmp.h>
#include <string.h>

#include "sound.h" /* states that the PC would push; the first is the exported one */
#if STORE_BYTES
#include "store_sdk/power.h"
#endif

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define MOST_ACTIONS 64

static m_t model;
static const uint8_t *script, *script_end;

static struct {
    uint8_t line[512], image[STORE_BYTES + 1], expected[MEMORY_BYTES + 1];
    size_t sent, taken;
    uint32_t now, writes_left, past[4 * MOST_ACTIONS], pasts;
    bool framing; /* whether evm_send is making a request, not a reply */
    bool forged;  /* whether the store has been given a memory that may be unsound */
    size_t blob;  /* the size of what NVS holds */
    bool mixed;   /* whether the journal has saved part of a backlog */
} board;

static jmp_buf paused;

static uint8_t next(void)
{
    return script < script_end ? *script++ : 0;
}

static uint16_t next_word(void)
{
    const uint8_t low = next();
    return (uint16_t)(low | next() << 8);
}

static void fill(void *bytes, size_t size)
{
    for (size_t at = 0; at < size; at++) {
        ((uint8_t *)bytes)[at] = next();
    }
}

static void spoil(uint8_t *bytes, size_t size)
{
    size_t at = next_word();
    for (unsigned left = next() % 32u; left != 0 && size != 0; left--) {
        bytes[at++ % size] ^= next();
    }
}

/* The port and the part. */

void evm_port_begin(void)
{
}

int evm_port_read(void)
{
    return board.taken < board.sent ? board.line[board.taken++] : -1;
}

void evm_port_write(uint8_t byte)
{
    if (board.framing) {
        board.line[board.sent++] = byte;
    }
}

uint32_t evm_port_millis(void)
{
    return board.now;
}

void evm_port_idle(void)
{
    if (board.taken == board.sent) {
        longjmp(paused, 1); /* a poll does not return during a hold */
    }
}

static uint8_t *part(uint32_t address, uint32_t size)
{
    assert(address + size <= STORE_BYTES);
    return board.image + address;
}

static bool powered(void)
{
#if EVM_STORE_JOURNAL
    board.mixed |= !evm_chosen.all;
#endif
    return board.writes_left != 0 && board.writes_left--;
}

bool evm_eeprom_ready(void)
{
    return true;
}

uint8_t evm_eeprom_read(uint16_t address)
{
    return *part(address, 1);
}

void evm_eeprom_write(uint16_t address, uint8_t byte)
{
    *part(address, 1) = powered() ? byte : *part(address, 1);
}

uint32_t evm_flash_read(uint32_t address)
{
    uint32_t word;
    memcpy(&word, part(address, 4), 4);
    return word;
}

void evm_flash_erase(uint32_t address)
{
    memset(part(address, SECTOR), 0xFF, powered() ? SECTOR : 0);
}

void evm_flash_program(uint32_t address, const uint32_t *words, uint32_t size)
{
    for (uint32_t at = 0; at < size && powered(); at++) {
        *part(address + at, 1) &= ((const uint8_t *)words)[at];
    }
}

#if EVM_STORE_NVS
esp_err_t nvs_flash_init(void)
{
    return ESP_OK;
}

esp_err_t nvs_open(const char *name, nvs_open_mode_t mode, nvs_handle_t *handle)
{
    return ESP_OK;
}

esp_err_t nvs_get_blob(nvs_handle_t handle, const char *key, void *value, size_t *length)
{
    if (board.blob == 0 || board.blob > *length) {
        return board.blob == 0 ? ESP_ERR_NVS_NOT_FOUND : ESP_ERR_NVS_INVALID_LENGTH;
    }
    memcpy(value, board.image, *length = board.blob);
    return ESP_OK;
}

esp_err_t nvs_set_blob(nvs_handle_t handle, const char *key, const void *value, size_t length)
{
    if (!powered()) {
        return ESP_FAIL;
    }
    memcpy(part(0, length), value, board.blob = length);
    return ESP_OK;
}

esp_err_t nvs_erase_all(nvs_handle_t handle)
{
    board.blob = powered() ? 0 : board.blob;
    return ESP_OK;
}

esp_err_t nvs_commit(nvs_handle_t handle)
{
    return ESP_OK;
}
#endif

/* What must hold. */

static void expect_this_memory(void)
{
    memcpy(board.expected, &model, MEMORY_BYTES);
    board.past[board.pasts++ % COUNT(board.past)] = evm_crc(0, &model, MEMORY_BYTES);
}

static void check_memory(void)
{
    assert(evm_link.mode >= EVM_ON_TRIAL || memcmp(board.expected, &model, MEMORY_BYTES) == 0);
    assert(evm_link.rewritten || evm_state_is_sound(&model));
}

static bool had_this_memory(void)
{
    const uint32_t crc = evm_crc(0, &model, MEMORY_BYTES);
    bool had = board.mixed || board.forged;
    for (uint32_t i = 0; i < board.pasts; i++) {
        had |= board.past[i] == crc;
    }
    return had;
}

/* What can happen. */

static void run(void)
{
    if (setjmp(paused) == 0) {
        m_poll(&model);
    }
    board.sent = board.taken = 0;
}

/* Sends a request with a true CRC and sequence number, and says whether it was done. */
static bool ask(uint8_t op, uint16_t argument, const void *data, size_t size)
{
    const uint8_t head[] = {op, 0, evm_line.expected, (uint8_t)argument, (uint8_t)(argument >> 8)};
    board.framing = true;
    evm_send(head, sizeof head, data, size);
    board.framing = false;
    run();
    const bool done = op < EVM_IS_DONE && size <= EVM_PIECE && evm_line.frame[0] == EVM_IS_DONE;
    if (done && (op < EVM_OP_OPEN || op == EVM_OP_KEEP) && evm_link.mode == EVM_HELD) {
        expect_this_memory();
    }
    check_memory();
    return done;
}

static void hold(void)
{
    const uint32_t fingerprint = M_FINGERPRINT;
    assert(ask(EVM_OP_OPEN, 1, "", 0) && ask(EVM_OP_HOLD, 0, &fingerprint, 4));
}

static void save(void)
{
#if STORE_BYTES
    hold();
    ask(EVM_OP_SAVE, 0, "", 0);
    for (uint32_t polls = 0; evm_store_unsaved() && !evm_store_failed(); polls++) {
        assert(polls < 100000);
        board.now += 10000;
        run();
    }
    assert(!evm_store_failed() || board.writes_left == 0 || board.blob > MEMORY_BYTES);
#endif
}

static void boot(void)
{
#if STORE_BYTES
    lose_the_stores_ram();
#endif
    memset(&evm_line, 0, sizeof evm_line);
    memset(&evm_link, 0, sizeof evm_link);
    memset(&model, 0xA5, sizeof model);
#if STORE_BYTES
    /* No cut may leave a memory that the board then drops as unsound. */
    assert(board.forged || !evm_load((uint8_t *)&model) || evm_is_sound(&model.memory));
    lose_the_stores_ram();
#endif
    board.writes_left = UINT32_MAX;
    m_begin(&model);
}

static void cut_power(bool spoiling)
{
#if STORE_BYTES
    const bool safe = !evm_store_unsaved() && !spoiling;
#else
    const bool safe = false;
#endif
    if (spoiling) {
        spoil(board.image, STORE_BYTES);
#if EVM_STORE_NVS /* its own CRC is out of sight, so a blob may have any bytes and any size */
        board.blob = next() < 200 ? board.blob : next_word() % STORE_BYTES;
        board.forged = true;
#endif
    }
    boot();
    assert(had_this_memory());
    if (!safe) {
        expect_this_memory();
    }
}

/* A sketch that has run out of RAM overwrites its memory, and the store seals that. */
static void forge(void)
{
#if STORE_BYTES
    ask(EVM_OP_OPEN, 1, "", 0);
    evm_will_change(&model, EVM_LESSON);
    spoil((uint8_t *)&model, MEMORY_BYTES);
    board.forged = true;
    m_save(&model);
    boot();
    expect_this_memory();
#endif
}

static void send_any_request(void)
{
    static const size_t sizes[] = {0, 4, 48, 49, 255, sizeof evm_link.x % 48, EVM_LINKED_BYTES % 48};
    uint8_t data[255];
    const uint8_t op = next(), choice = next();
    const uint16_t argument = next_word();
    const size_t size = choice < 128 ? sizes[choice % COUNT(sizes)] : choice % 50u;
    fill(data, size);
    ask(op < 128 ? op % 32 : op, argument, data, size);
}

static void take_step(void)
{
    const size_t last = (sizeof evm_link.x - 1) / EVM_PIECE * EVM_PIECE;
    const uint8_t verb = next() % 5, choice = next();
    evm_result_t result = {0, choice < 128 ? choice % 8 : (int16_t)next_word(), 0};
    m_input_t x[M_INPUTS];
    for (size_t i = 0; i < M_INPUTS; i++) {
        x[i] = (m_input_t)(lows[i] + spans[i] * (next() - 28) / 200);
    }
    if (evm_link.mode != EVM_FREE) {
        memcpy(evm_link.x, x, last);
        ask(verb, (uint16_t)result.label, (uint8_t *)x + last, sizeof x - last);
    } else { /* the sketch's own */
        evm_carry_out(&model, verb, x, &result);
        expect_this_memory();
    }
}

/* The state may be spoilt, the pieces cut short, and the keep false or missing. */
static void push(void)
{
    uint8_t state[EVM_LINKED_BYTES + 1];
    const uint8_t faults = next();
    memcpy(state, sound[next() % COUNT(sound)], EVM_LINKED_BYTES);
    if (faults & 1) {
        spoil(state, EVM_LINKED_BYTES);
    }
    save();
    hold();
    ask(EVM_OP_TRIAL, 0, "", 0);
    const size_t end = faults & 2 ? next_word() % sizeof state : EVM_LINKED_BYTES;
    for (size_t at = 0; at < end; at += EVM_PIECE) {
        const size_t size = end - at < EVM_PIECE ? end - at : EVM_PIECE;
        ask(EVM_OP_WRITE, (uint16_t)(at / EVM_PIECE), state + at, size);
    }
    if (!(faults & 4)) {
        const uint32_t crc = evm_crc(0, state, EVM_LINKED_BYTES) + (faults & 8);
        const bool kept = ask(EVM_OP_KEEP, 0, &crc, 4);
        assert(kept || faults % 16 != 0 || evm_link.mode != EVM_ON_TRIAL);
        assert(!kept || (!(faults & 8) && memcmp(state, &model, EVM_LINKED_BYTES) == 0));
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    script = data;
    script_end = data + size;
    memset(&board, 0, sizeof board);
    memset(board.image, 0xFF, sizeof board.image);
    board.now = UINT32_MAX - 30000;
    boot();
    expect_this_memory();
    for (int actions = 0; actions < MOST_ACTIONS && script < script_end; actions++) {
        switch (next() % 13) {
        case 0:
            fill(board.line, board.sent = next());
            run();
            break;
        case 1:
            board.now += next_word();
            run();
            break;
        case 2:
            hold();
            break;
        case 3:
            save();
            break;
        case 4:
            push();
            break;
        case 5:
            board.writes_left = board.writes_left ? next_word() % 1024u : 0;
            break;
        case 6:
            cut_power(next() & 1);
            break;
        case 7:
            forge();
            break;
        case 8:
        case 9:
            send_any_request();
            break;
        default:
            take_step();
        }
        check_memory();
    }
    return 0;
}
