executable('generate', 'generate.c', dependencies: database)
executable('frames', 'frames.c', dependencies: query)
executable('simulate', 'simulate.c', dependencies: record)
