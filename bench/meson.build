executable('generate', 'generate.c', dependencies: database)
