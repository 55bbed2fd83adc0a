// One thread works in a library while another opens and closes its neighbour, and so frees the
// loader's records that a sample would read. On glibc 2.28 both lie in a gap of the loader itself.
#include "hazard.h"

#include <dlfcn.h>
#include <stdatomic.h>

static atomic_bool is_done;

static void *churn(void *unused) {
  while (!is_done) {
    void *library = dlopen("plugin_two.so", RTLD_NOW);
    REQUIRE(library);
    ((double (*)(double))dlsym(library, "plugin_two"))(0);
    dlclose(library);
  }
  return unused;
}

int main(void) {
  pthread_t thread;
  REQUIRE(pthread_create(&thread, NULL, churn, NULL) == 0);
  for (int i = 0; i < 3; i++) {
    void *library = dlopen("plugin_one.so", RTLD_NOW);
    REQUIRE(library);
    truth("plugin_one", "CPU time", ((double (*)(double))dlsym(library, "plugin_one"))(0.1));
    dlclose(library);
  }
  is_done = 1;
  pthread_join(thread, NULL);
}
