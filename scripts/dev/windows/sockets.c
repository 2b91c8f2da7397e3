/* Wine 8 refuses the options that tune TCP keep-alive, and Node then fails every fetch(). This accepts them. */
#include <windows.h>

enum { TCP_LEVEL = 6, KEEP_IDLE = 3, KEEP_COUNT = 16, KEEP_INTERVAL = 17 };
typedef int (*SetOption)(UINT_PTR, int, int, const char *, int);

int set_option(UINT_PTR socket, int level, int option, const char *value, int size) {
  if (level == TCP_LEVEL && (option == KEEP_IDLE || option == KEEP_COUNT || option == KEEP_INTERVAL)) return 0;
  SetOption real = (SetOption)GetProcAddress(LoadLibraryA("ws2_32"), "setsockopt");
  return real(socket, level, option, value, size);
}
