# Copy into your repository, include it from .gitlab-ci.yml, and set DEBRIEF_URL.

.debrief:
  stage: .post # after the jobs whose artifacts it reads
  image: buildpack-deps:bookworm
  variables:
    GIT_DEPTH: '0'
    DEBRIEF_URL: https://example.com/OWNER/debrief.git
    DEBRIEF_REF: main
    DEBRIEF_FAIL_ON: error
    DEBRIEF_NEW_ONLY: 'true'
    # DEBRIEF_STORE: origin # pushes every job's facts to refs/debrief/ci there
    # DEBRIEF_PATHS: junit*.xml
  script:
    - checkout=$(mktemp -d)
    - git init -q "$checkout"
    - git -C "$checkout" fetch -q --depth 1 "$DEBRIEF_URL" "$DEBRIEF_REF"
    - git -C "$checkout" checkout -q FETCH_HEAD
    - '"$checkout/packaging/ci/gitlab-job.sh"'
  artifacts:
    when: always
    paths: [debrief-report/]
    reports:
      junit: debrief-report/junit.xml
      codequality: debrief-report/gl-code-quality-report.json

# GitLab keeps a protected branch's caches from other branches. So the default branch has the
# baseline to itself, and publishes a copy that it never reads back.
debrief:
  extends: .debrief
  rules:
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
      when: always
  # variables: {DEBRIEF_SCOPE: full}
  resource_group: debrief # two at once would start from the same baseline
  cache:
    - {key: debrief-baseline, paths: [.debrief/kept/], policy: pull-push, when: always}
    - {key: debrief-copy, paths: [.debrief/kept/], policy: push, when: always, unprotect: true}

debrief-branch:
  extends: .debrief
  rules:
    - if: $CI_COMMIT_BRANCH != $CI_DEFAULT_BRANCH
      when: always
  # variables: {DEBRIEF_SCOPE: targeted}
  cache:
    - {key: debrief-copy, paths: [.debrief/kept/], policy: pull, unprotect: true}
