// The loader's last message stays whole through a program's first calls of all kinds.
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <dlfcn.h>
#include <string>
#include <thread>

int main() {
  if (dlopen("/a library that is nowhere to be found.so", RTLD_NOW))
    return 1;
  const char *message = dlerror();
  std::string copy(message);
  puts(copy.c_str());
  struct sigaction action;
  sigaction(SIGINT, nullptr, &action);
  std::thread([] {}).join();
  if (system("true") != 0)
    return 1;
  puts(message);
  if (dlopen("/another one that is missing.so", RTLD_NOW))
    return 1;
  char *volatile block = new (std::nothrow) char[100];
  delete[] block;
  message = dlerror();
  puts(message ? message : "The message has gone");
}
