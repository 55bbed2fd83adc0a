attribute_dependencies = [record, structure, database]
attribute = declare_dependency(
  link_with: static_library('attribute',
    'analysis.c', 'attribution.c', 'audit.c', 'charged-work.c', 'clocks.c', 'context-map.c',
    'counted-metrics.c', 'gpu-work.c', 'landing.c', 'late-ranks.c', 'machine-code.c',
    'measurement-list.c', 'plan.c', 'provenance.c', 'sources.c', 'survey-exchange.c',
    'survey-file.c', 'survey.c', 'team.c', 'teamwork.c',
    dependencies: attribute_dependencies),
  dependencies: attribute_dependencies,
)

# MPICH's interface is also that of Intel MPI, Cray MPI and MVAPICH.
has_mpi = false
foreach name, package : {'sonde-open-mpi': 'ompi-c', 'sonde-mpich': 'mpich'}
  mpi = dependency(package, include_type: 'system',
                   required: get_option('mpi').disabled() ? get_option('mpi') : false)
  if mpi.found()
    has_mpi = true
    shared_module(name, 'transport.c', dependencies: mpi, install: true, install_dir: pkglibdir)
  endif
endforeach
get_option('mpi').require(has_mpi, error_message: 'pkg-config finds neither ompi-c nor mpich')
