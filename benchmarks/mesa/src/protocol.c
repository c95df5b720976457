#include "protocol.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

static FILE* replies;

void protocol_open(void) {
  replies = fdopen(dup(STDOUT_FILENO), "w");
  if (!replies || dup2(STDERR_FILENO, STDOUT_FILENO) < 0) die("cannot redirect stdout");
  setvbuf(stdout, NULL, _IONBF, 0);
  setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
}

void reply(const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  vfprintf(replies, format, arguments);
  va_end(arguments);
  fputc('\n', replies);
}

void reply_end(void) {
  fputs("end\n", replies);
  fflush(replies);
}

void die(const char* message) {
  fprintf(stderr, "runner: %s\n", message);
  exit(EXIT_FAILURE);
}

void* allocate(size_t size) {
  void* memory = calloc(1, size ? size : 1);
  if (!memory) die("out of memory");
  return memory;
}

void* read_input(size_t* size) {
  FILE* file = fopen("input", "rb");
  if (!file || fseek(file, 0, SEEK_END)) die("cannot open the input");
  *size = (size_t)ftell(file);
  rewind(file);
  void* data = allocate(*size + 1);
  if (fread(data, 1, *size, file) != *size) die("cannot read the input");
  fclose(file);
  return data;
}

void write_file(const char* name, const void* data, size_t size) {
  FILE* file = fopen(name, "wb");
  if (!file || fwrite(data, 1, size, file) != size || fclose(file))
    die("cannot write an output file");
}

uint64_t now_ns(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (uint64_t)time.tv_sec * 1000000000u + (uint64_t)time.tv_nsec;
}
