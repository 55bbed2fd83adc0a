insight = declare_dependency(
  link_with: static_library('insight',
    'assessment.c', 'evidence.c', 'findings.c', 'hot-code.c', 'overview.c', 'queueing.c',
    'ranking.c', 'sampled-code.c', 'suspects.c', 'verdict.c', 'web-page.c',
    'rules/allocation-churn.c', 'rules/binding.c', 'rules/divisions.c', 'rules/imbalance.c',
    'rules/late-sender.c', 'rules/leak.c', 'rules/library-calls.c', 'rules/lock-contention.c',
    'rules/oversubscription.c', 'rules/repeated-io.c', 'rules/serial.c', 'rules/small-io.c',
    'rules/stalls.c', 'rules/tiny-messages.c', 'rules/unoptimised.c', 'rules/vectors.c',
    'rules/gpu-copies.c', 'rules/gpu-idle.c', 'rules/tiny-kernels.c',
    'study/building.c', 'study/comparison.c', 'study/hindrance.c', 'study/matching.c',
    'study/scaling.c', 'study/significance.c', 'study/study.c',
    dependencies: query),
  dependencies: query,
)
