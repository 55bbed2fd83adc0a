event_sources = files(
  'core-types.c', 'counter-access.c', 'events.c', 'tick-choice.c')
