/* Compiles single shaders as separable programs in a surfaceless OpenGL context.
 *
 * Job:     GL_SHADER_TYPE REPEAT ENTRY     (ENTRY "-": the input is GLSL, not SPIR-V)
 * Replies: time NS | message TEXT | block KIND INDEX BINDING NAME | error TEXT */
#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GL/glcorearb.h>

#include "protocol.h"

#define GL_FUNCTIONS(X)                                        \
  X(PFNGLATTACHSHADERPROC, glAttachShader)                     \
  X(PFNGLCOMPILESHADERPROC, glCompileShader)                   \
  X(PFNGLCREATEPROGRAMPROC, glCreateProgram)                   \
  X(PFNGLCREATESHADERPROC, glCreateShader)                     \
  X(PFNGLDEBUGMESSAGECALLBACKPROC, glDebugMessageCallback)     \
  X(PFNGLDEBUGMESSAGECONTROLPROC, glDebugMessageControl)       \
  X(PFNGLDELETEPROGRAMPROC, glDeleteProgram)                   \
  X(PFNGLDELETESHADERPROC, glDeleteShader)                     \
  X(PFNGLENABLEPROC, glEnable)                                 \
  X(PFNGLGETPROGRAMINFOLOGPROC, glGetProgramInfoLog)           \
  X(PFNGLGETPROGRAMINTERFACEIVPROC, glGetProgramInterfaceiv)   \
  X(PFNGLGETPROGRAMIVPROC, glGetProgramiv)                     \
  X(PFNGLGETPROGRAMRESOURCEIVPROC, glGetProgramResourceiv)     \
  X(PFNGLGETPROGRAMRESOURCENAMEPROC, glGetProgramResourceName) \
  X(PFNGLGETSHADERINFOLOGPROC, glGetShaderInfoLog)             \
  X(PFNGLGETSHADERIVPROC, glGetShaderiv)                       \
  X(PFNGLGETSTRINGPROC, glGetString)                           \
  X(PFNGLLINKPROGRAMPROC, glLinkProgram)                       \
  X(PFNGLPROGRAMPARAMETERIPROC, glProgramParameteri)           \
  X(PFNGLSHADERBINARYPROC, glShaderBinary)                     \
  X(PFNGLSHADERSOURCEPROC, glShaderSource)                     \
  X(PFNGLSPECIALIZESHADERARBPROC, glSpecializeShaderARB)

#define DECLARE(type, name) static type name;
GL_FUNCTIONS(DECLARE)

static EGLDisplay display;
static EGLContext context;
/* The last statistics line from the driver's compiler. */
static char statistics[512];

static void APIENTRY on_message(GLenum source, GLenum type, GLuint id, GLenum severity,
                                GLsizei length, const GLchar* text, const void* user) {
  (void)id, (void)length, (void)user;
  if (source == GL_DEBUG_SOURCE_SHADER_COMPILER && type == GL_DEBUG_TYPE_OTHER &&
      severity == GL_DEBUG_SEVERITY_NOTIFICATION)
    snprintf(statistics, sizeof statistics, "%s", text);
}

static void open_driver(void) {
  static const EGLint attributes[] = {
      EGL_CONTEXT_MAJOR_VERSION,
      4,
      EGL_CONTEXT_MINOR_VERSION,
      3,
      EGL_CONTEXT_OPENGL_PROFILE_MASK,
      EGL_CONTEXT_OPENGL_CORE_PROFILE_BIT,
      EGL_CONTEXT_OPENGL_DEBUG,
      EGL_TRUE,
      EGL_NONE,
  };
  display = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, EGL_DEFAULT_DISPLAY, NULL);
  if (!eglInitialize(display, NULL, NULL) || !eglBindAPI(EGL_OPENGL_API))
    die("cannot initialise EGL");
  context = eglCreateContext(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, attributes);
  if (!context || !eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, context))
    die("cannot create the context");

#define LOAD(type, name) name = (type)eglGetProcAddress(#name);
  GL_FUNCTIONS(LOAD)
  glEnable(GL_DEBUG_OUTPUT);
  glEnable(GL_DEBUG_OUTPUT_SYNCHRONOUS);
  glDebugMessageControl(GL_DONT_CARE, GL_DONT_CARE, GL_DONT_CARE, 0, NULL, GL_TRUE);
  glDebugMessageCallback(on_message, NULL);
  reply("device\t%s\t%s", glGetString(GL_RENDERER), glGetString(GL_VERSION));
  reply_end();
}

/* Also waits for the shader cache's writer thread. */
static void close_driver(void) {
  eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
  eglDestroyContext(display, context);
  eglTerminate(display);
}

static void reply_text(const char* key, char* text) {
  for (char* c = text; *c; c++)
    if (*c == '\n' || *c == '\t') *c = ' ';
  reply("%s\t%s", key, text);
}

static bool load_shader(GLuint shader, const char* entry) {
  size_t size;
  char* input = read_input(&size);
  if (strcmp(entry, "-") == 0) {
    glShaderSource(shader, 1, (const char*[]){input}, NULL);
    glCompileShader(shader);
  } else {
    glShaderBinary(1, &shader, GL_SHADER_BINARY_FORMAT_SPIR_V, input, (GLsizei)size);
    glSpecializeShaderARB(shader, entry, 0, NULL, NULL);
  }
  free(input);

  GLint compiled;
  glGetShaderiv(shader, GL_COMPILE_STATUS, &compiled);
  if (!compiled) {
    char log[1024] = "";
    glGetShaderInfoLog(shader, sizeof log, NULL, log);
    reply_text("error", log);
  }
  return compiled;
}

static void report_blocks(GLuint program, GLenum interface, const char* kind) {
  GLint count = 0;
  glGetProgramInterfaceiv(program, interface, GL_ACTIVE_RESOURCES, &count);
  for (GLuint i = 0; i < (GLuint)count; i++) {
    GLint binding = 0;
    char name[256] = "";
    glGetProgramResourceiv(program, interface, i, 1, &(GLenum){GL_BUFFER_BINDING}, 1, NULL,
                           &binding);
    glGetProgramResourceName(program, interface, i, sizeof name, NULL, name);
    reply("block\t%s\t%u\t%d\t%s", kind, i, binding, name);
  }
}

static bool link_program(GLuint shader, bool report) {
  const GLuint program = glCreateProgram();
  glProgramParameteri(program, GL_PROGRAM_SEPARABLE, GL_TRUE);
  glAttachShader(program, shader);
  statistics[0] = '\0';

  const uint64_t start = now_ns();
  glLinkProgram(program);
  const uint64_t elapsed_ns = now_ns() - start;

  GLint linked;
  glGetProgramiv(program, GL_LINK_STATUS, &linked);
  if (linked) {
    reply("time\t%" PRIu64, elapsed_ns);
    if (report) {
      reply_text("message", statistics);
      report_blocks(program, GL_UNIFORM_BLOCK, "uniform_block");
      report_blocks(program, GL_SHADER_STORAGE_BLOCK, "storage_block");
    }
  } else {
    char log[1024] = "";
    glGetProgramInfoLog(program, sizeof log, NULL, log);
    reply_text("error", log);
  }
  glDeleteProgram(program);
  return linked;
}

int main(void) {
  unsigned type, repeat;
  char entry[1024];
  protocol_open();
  open_driver();
  while (scanf("%u %u %1023[^\n]", &type, &repeat, entry) == 3) {
    const GLuint shader = glCreateShader(type);
    if (load_shader(shader, entry))
      for (unsigned i = 0; i < repeat && link_program(shader, i == 0); i++) continue;
    glDeleteShader(shader);
    reply_end();
  }
  close_driver();
  return EXIT_SUCCESS;
}
