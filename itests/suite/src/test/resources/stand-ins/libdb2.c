/*
 * Stands in for IBM's client library, and fetches its answers from a test's server on loopback. The structs are declared
 * by their fields alone; the build defines the Java side's offsets as macros, and the compiler compares the two.
 */
#include <arpa/inet.h>
#include <netinet/tcp.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct { uint64_t type, part1, part2; } Lri;

typedef struct {
    Lri initial, firstRead, nextStart, firstReused;
    uint32_t records, bytes, timeOfReuse;
    struct { uint32_t seconds, accuracy; } currentTime;
    uint32_t unused;
    uint64_t oldestInFlight;
    Lri final;
} Info;

typedef struct {
    uint32_t action;
    Lri *start, *end;
    char *buffer;
    uint32_t bufferSize, filter;
    Info *info;
    Lri *minRequired;
    char *startTime;
} Request;

typedef struct { Lri byFlush, byStream; uint32_t realLength; int32_t sqlcode; } Prefix;

typedef struct {
    char id[8];
    int32_t size, code;
    int16_t tokensLength;
    char tokens[70], product[8];
    int32_t details[6];
    char warnings[11], state[5];
} Sqlca;

#define SIZE(type, java) _Static_assert(sizeof(type) == java, #java)
#define AT(type, field, java) _Static_assert(offsetof(type, field) == java, #java)
SIZE(Lri, LRI_SIZE);
AT(Lri, type, LRI_TYPE);
AT(Lri, part1, LRI_PART1);
AT(Lri, part2, LRI_PART2);
SIZE(Request, REQUEST_SIZE);
AT(Request, action, REQUEST_ACTION);
AT(Request, start, REQUEST_START);
AT(Request, end, REQUEST_END);
AT(Request, buffer, REQUEST_BUFFER);
AT(Request, bufferSize, REQUEST_BUFFER_SIZE);
AT(Request, filter, REQUEST_FILTER);
AT(Request, info, REQUEST_INFO);
SIZE(Info, INFO_SIZE);
AT(Info, initial, INFO_INITIAL);
AT(Info, nextStart, INFO_NEXT_START);
AT(Info, records, INFO_RECORDS);
AT(Info, bytes, INFO_BYTES);
AT(Info, oldestInFlight, INFO_OLDEST_IN_FLIGHT);
SIZE(Prefix, PREFIX_SIZE);
AT(Prefix, sqlcode, PREFIX_SQLCODE);
SIZE(Sqlca, SQLCA_SIZE);
AT(Sqlca, code, SQLCA_CODE);
AT(Sqlca, tokensLength, SQLCA_TOKENS_LENGTH);
AT(Sqlca, tokens, SQLCA_TOKENS);
AT(Sqlca, state, SQLCA_STATE);

enum { ENVIRONMENT = 11, CONNECTION = 22, LINK_LOST = -30081, OUT_OF_HEAP = -973, CRASH = 999, HANG = 998 };

static int server = -1, refusal, autocommit;
static FILE *answers;

static int receive(void *into, size_t size) { return size == 0 || fread(into, size, 1, answers) == 1; }

static short open_link(int port, const char *password, size_t length) {
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
    server = socket(AF_INET, SOCK_STREAM, 0);
    setsockopt(server, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    answers = fdopen(server, "r");
    if (connect(server, (struct sockaddr *) &address, sizeof address) != 0
        || dprintf(server, "L%.*s\n", (int) length, password) < 0 || !receive(&refusal, sizeof refusal)) {
        refusal = LINK_LOST;
    }
    return refusal == 0 ? 0 : -1;
}

short SQLAllocHandle(short type, int parent, int *handle) {
    *handle = type == 1 ? ENVIRONMENT : CONNECTION;
    return parent == (type == 1 ? 0 : ENVIRONMENT) ? 0 : -2;
}

short SQLSetEnvAttr(int handle, int attribute, void *value, int length) {
    return handle == ENVIRONMENT && attribute == 200 && value == (void *) 3 && length == 0 ? 0 : -1;
}

short SQLSetConnectAttr(int handle, int attribute, void *value, int length) {
    autocommit = handle == CONNECTION && attribute == 102 && value == (void *) 1 && length == 0;
    return autocommit ? 0 : -1;
}

/* An alias is a letter and the port. */
short SQLConnect(int handle, char *alias, short aliasLength, char *user, short userLength, char *password, short length) {
    refusal = -1013;
    int proper = handle == CONNECTION && aliasLength == -3 && userLength == -3 && length == -3 && *user && *alias == 'P';
    return proper ? open_link(atoi(alias + 1), password, strlen(password)) : -1;
}

short SQLDriverConnect(int handle, void *window, char *text, short length, char *out, short room, short *written, short prompt) {
    char *port = strstr(text, "PORT="), *password = strstr(text, "PWD=");
    int proper = handle == CONNECTION && !window && length == -3 && !out && !room && written && !prompt && port && password;
    return proper ? open_link(atoi(port + 5), password + 4, strcspn(password + 4, ";")) : -1;
}

short SQLEndTran(short type, int handle, short how) { return type == 2 && handle == CONNECTION && how == 0 ? 0 : -2; }

short SQLGetDiagRec(short type, int handle, short number, char *state, int *code, char *text, short room, short *length) {
    strcpy(state, "08001");
    *code = refusal;
    *length = snprintf(text, room, "SQL%dN as the stand-in was told", -refusal);
    return type == 2 && handle == CONNECTION && number == 1 ? 0 : -2;
}

static int fetch(Request *request, Sqlca *ca) {
    Info *info = request->info;
    Lri from = request->start ? *request->start : (Lri){0};
    uint64_t question[] = {request->action, from.part1, from.part2, request->bufferSize};
    int64_t head[8];
    if (send(server, question, sizeof question, MSG_NOSIGNAL) < 0 || !receive(head, sizeof head)) return LINK_LOST;
    if (head[0] == CRASH) *(volatile int *) NULL = 0;
    while (head[0] == HANG) pause();
    ca->tokensLength = head[1] ? sprintf(ca->tokens, "%02d", (int) head[1]) : 0;
    memcpy(ca->state, head[0] == OUT_OF_HEAP ? "57011" : "00000", sizeof ca->state);
    *info = (Info){.initial = {1, head[2], head[3]}, .nextStart = {1, head[4], head[5]}, .oldestInFlight = head[6]};
    for (; info->records < head[7]; info->records++) {
        int64_t entry[4];
        if (!receive(entry, sizeof entry)) return LINK_LOST;
        /* The length on disk is not the record's, as with a row that was expanded. */
        Prefix prefix = {{1, entry[0], entry[1]}, {2, 0, entry[1] * 100}, entry[3] / 2, entry[2]};
        if (info->bytes + sizeof prefix + entry[3] > request->bufferSize) abort();
        memcpy(request->buffer + info->bytes, &prefix, sizeof prefix);
        if (!receive(request->buffer + info->bytes + sizeof prefix, entry[3])) return LINK_LOST;
        info->bytes += sizeof prefix + entry[3];
    }
    return head[0];
}

int db2ReadLog(uint32_t version, Request *request, Sqlca *ca) {
    int query = request->action == 3 && !request->start && !request->end && !request->buffer && !request->bufferSize;
    int read = request->action == 1 && request->start && request->start->type == 1 && request->end
        && request->end->type == 1 && request->end->part1 == UINT64_MAX && request->end->part2 == UINT64_MAX;
    int proper = version == 10010000 && autocommit && request->filter == 1 && !request->minRequired && !request->startTime;
    ca->code = proper && (query || read) ? fetch(request, ca) : -2032;
    return 0;
}
