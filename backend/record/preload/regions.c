#include "regions.h"

#include "modules.h"
#include "sample.h"

enum { N_SLOTS = 4096, MAX_PROBES = 64, MAX_NAME_BYTES = 120 };

typedef struct {
  atomic_bool claimed;
  _Atomic uint16_t module; // Set last: 0 until the name is there.
  _Atomic uint32_t announced;
  char name[MAX_NAME_BYTES];
} Region;

static Region table[N_SLOTS];

// Two threads may enter one name twice. The supervisor joins them.
static Region *find_region(const char *name, size_t length) {
  uint64_t hash = 0;
  for (size_t i = 0; i < length; i++)
    hash = (hash + (uint8_t)name[i]) * 0x9e3779b97f4a7c15;
  for (uint64_t i = 0; i < MAX_PROBES; i++) {
    Region *region = &table[((hash >> 32) + i) % N_SLOTS];
    if (region->module && !memcmp(region->name, name, length) && !region->name[length])
      return region;
    if (!region->claimed && !atomic_exchange(&region->claimed, true)) {
      memcpy(region->name, name, length);
      region->module = sonde_modules_reserve_id();
      return region;
    }
  }
  return NULL;
}

static void announce(Region *region) {
  SondeModuleMessage message = {.id = region->module, .kind = SONDE_MODULE_REGION};
  if (sonde_send_masked(SONDE_MESSAGE_MODULE, &message, sizeof message, region->name,
                        strlen(region->name) + 1))
    region->announced = sonde_process.generation;
}

void sonde_regions_restart_in_child(void) {
  const SondeRegionStack *open = sonde_thread ? &sonde_thread->surroundings.regions : NULL;
  for (size_t i = 0; open && open->depth && i < N_SLOTS; i++)
    if (table[i].module)
      announce(&table[i]);
}

void sonde_hook_region_begin(const char *name, size_t length) {
  SondeThread *thread = sonde_thread;
  if (!thread)
    return;
  sonde_sample_collect_copies(thread);
  Region *region = find_region(name, length < MAX_NAME_BYTES ? length : MAX_NAME_BYTES - 1);
  if (region && region->module && region->announced != sonde_process.generation)
    announce(region);
  if (thread->surroundings.regions.depth < SONDE_MAX_REGION_DEPTH)
    thread->surroundings.regions.modules[thread->surroundings.regions.depth] =
        region ? region->module : 0;
  atomic_signal_fence(memory_order_seq_cst);
  thread->surroundings.regions.depth++;
}

void sonde_hook_region_end(void) {
  if (!sonde_thread || !sonde_thread->surroundings.regions.depth)
    return;
  sonde_sample_collect_copies(sonde_thread);
  sonde_thread->surroundings.regions.depth--;
}

void sonde_hook_set_sampling(int on) {
  if (!sonde_process_is_measured())
    return;
  if (sonde_thread)
    sonde_sample_collect_copies(sonde_thread);
  sonde_process.may_be_paused = true;
  sonde_process.channel->paused = !on;
  sonde_process.channel->pauses += !on;
}

void hpctoolkit_sampling_start(void) {
  sonde_hook_set_sampling(true);
}

void hpctoolkit_sampling_stop(void) {
  sonde_hook_set_sampling(false);
}

void hpctoolkit_sampling_start_(void) {
  sonde_hook_set_sampling(true);
}

void hpctoolkit_sampling_stop_(void) {
  sonde_hook_set_sampling(false);
}

int hpctoolkit_sampling_is_active(void) {
  return sonde_process_is_measured() && !sonde_process.channel->paused;
}
