lint:
  script: bin/lint

lint-all:
  script: bin/lint --all
  timeout: 3h
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule"
