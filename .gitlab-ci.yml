# The jobs are the steps of .ci/run, side by side.
default:
  image: debian:12
  interruptible: true

variables:
  # bin/lint looks at the files of recent commits.
  GIT_DEPTH: 50

include:
  - local: .gitlab-ci/test.yml
  - local: .gitlab-ci/lint.yml
