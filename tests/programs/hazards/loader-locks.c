// Samples land while the loader's and the allocator's locks are held.
#include "hazard.h"

#include <dlfcn.h>
#include <link.h>

static int visit_module(struct dl_phdr_info *, size_t, void *) {
  return 0;
}

NOINLINE static void *churn(void *unused) {
  Budget budget = new_budget(0.3);
  while (lasts(&budget)) {
    void *library = dlopen("libresolv.so.2", RTLD_NOW);
    REQUIRE(library);
    for (size_t i = 0; i < 200; i++) {
      dl_iterate_phdr(visit_module, NULL);
      void *volatile block = malloc(2000 + 64 * i);
      free(block);
    }
    dlclose(library);
  }
  truth("churn", "CPU time", budget.spent);
  return unused;
}

int main(void) {
  pthread_t thread;
  pthread_create(&thread, NULL, churn, NULL);
  churn(NULL);
  pthread_join(thread, NULL);
}
