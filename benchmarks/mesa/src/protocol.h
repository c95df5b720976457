/* What both runners share. A runner reads one job per line from stdin, finds the
 * shader in the file "input" of its working directory, and answers with
 * tab-separated lines followed by the line "end". */
#ifndef PEERS_PROTOCOL_H
#define PEERS_PROTOCOL_H

#include <stddef.h>
#include <stdint.h>

/* Keeps stdout for replies; anything the driver prints goes to stderr. */
void protocol_open(void);
void reply(const char* format, ...) __attribute__((format(printf, 1, 2)));
void reply_end(void);
_Noreturn void die(const char* message);

void* allocate(size_t size);
/* Returns the file "input" with a zero byte appended. The caller frees it. */
void* read_input(size_t* size);
void write_file(const char* name, const void* data, size_t size);
uint64_t now_ns(void);

#endif
