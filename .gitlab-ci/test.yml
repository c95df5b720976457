.test:
  artifacts:
    when: always
    reports:
      junit:
        - build/meson-logs/testlog.junit.xml
        - build-ndebug/results.junit.xml

test:
  extends: .test
  script:
    - bin/install-packages piglit
    - bin/test

test-ndebug:
  extends: .test
  script: .ci/test-ndebug

test-long:
  extends: .test
  script:
    - bin/install-packages piglit
    - bin/test --suite long
  timeout: 3h
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule"
