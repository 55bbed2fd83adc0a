decoders = {
  'x86_64': {
    'source': files('decoder-x86_64.c'),
    'library': cc.find_library('Zydis', required: cpu == 'x86_64'),
  },
  'aarch64': {
    'source': files('decoder-aarch64.c'),
    'library': dependency('capstone', required: cpu == 'aarch64', include_type: 'system'),
  },
}

structure_dependencies = [base, dependency('libdw'), cc.find_library('iberty'),
                          decoders[cpu]['library']]
structure = declare_dependency(
  link_with: static_library('structure',
    'binary.c', 'code.c', 'debug-info.c', 'debug-names.c', 'flow-graph.c', 'frame-index.c',
    'function.c', 'inline-tree.c', 'loops.c', 'names.c', 'structure.c', 'symbols.c',
    decoders[cpu]['source'],
    dependencies: structure_dependencies),
  dependencies: structure_dependencies,
)
