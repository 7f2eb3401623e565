name: debrief
description: Diagnose what AI coding-agent workflows leave behind, and keep the facts between runs.
branding: {icon: activity, color: blue}

inputs:
  paths:
    description: Files, folders or patterns to import beside the usual places, one a line.
    default: ''
  turn-limit:
    description: The turn limit of the runs in `paths` that record none.
    default: ''
  scope:
    description: How much of the suite the test reports cover (full, targeted).
    default: ''
  fail-on:
    description: Fail on an open finding of this level or worse (info, warning, error, never).
    default: ''
  new-only:
    description: If true, fail only on findings that the default branch's last run did not have.
    default: ''
  format:
    description: The formats to write.
    default: html,markdown,json,github
  name:
    description: Names the database and the artifact. Give each job of a matrix its own.
    default: debrief
  mode:
    description: >-
      report; setup, to give later steps debrief and its database; or keep, to push the facts of a
      finished workflow run to refs/debrief/ci. Only keep writes to the repository.
    default: report

outputs:
  exit-code:
    description: debrief's exit code.
    value: ${{ steps.run.outputs.exit-code }}
  report:
    description: The report's folder; empty if there was nothing to report on.
    value: ${{ steps.run.outputs.report }}
  report-url:
    description: Where to download the report.
    value: ${{ steps.upload.outputs.artifact-url }}
  database:
    description: What became of the earlier database (restored, missing, damaged).
    value: ${{ steps.prepare.outputs.database }}

runs:
  using: composite
  steps:
    # A cache entry cannot be changed, so each run saves its own and the newest is restored.
    - name: Restore the database
      if: inputs.mode != 'keep'
      uses: actions/cache/restore@v5
      with:
        path: .debrief/kept/${{ inputs.name }}
        key: debrief:${{ inputs.name }}:newest
        restore-keys: 'debrief:${{ inputs.name }}:'

    - name: Get debrief and the history
      id: prepare
      if: inputs.mode != 'keep'
      shell: bash
      run: '"$GITHUB_ACTION_PATH/packaging/ci/action.sh" prepare'
      env:
        INPUT_NAME: ${{ inputs.name }}
        INPUT_MODE: ${{ inputs.mode }}
        KEPT: .debrief/kept/${{ inputs.name }}

    - name: Run debrief
      id: run
      if: inputs.mode == 'report'
      shell: bash
      run: '"$GITHUB_ACTION_PATH/packaging/ci/action.sh" run'
      env:
        INPUT_PATHS: ${{ inputs.paths }}
        INPUT_TURN_LIMIT: ${{ inputs.turn-limit }}
        INPUT_SCOPE: ${{ inputs.scope }}
        INPUT_NAME: ${{ inputs.name }}
        INPUT_FAIL_ON: ${{ inputs.fail-on }}
        INPUT_NEW_ONLY: ${{ inputs.new-only }}
        INPUT_FORMAT: ${{ inputs.format }}
        DEFAULT_BRANCH: ${{ github.event.repository.default_branch }}
        KEPT: .debrief/kept/${{ inputs.name }}
        WORK: ${{ steps.prepare.outputs.work }}

    - name: Publish the facts
      if: steps.run.outputs.facts != ''
      uses: actions/upload-artifact@v6
      with:
        name: debrief-facts-${{ inputs.name }}-${{ steps.run.outputs.facts-id }}
        path: ${{ steps.run.outputs.facts }}
        retention-days: 7
        overwrite: true

    - name: Keep the database
      if: steps.run.outputs.keep != ''
      uses: actions/cache/save@v5
      with:
        path: .debrief/kept/${{ inputs.name }}
        key: debrief:${{ inputs.name }}:${{ github.run_id }}-${{ github.run_attempt }}-${{ github.job }}

    - name: Publish the report
      id: upload
      if: steps.run.outputs.report != ''
      uses: actions/upload-artifact@v6
      with:
        name: ${{ inputs.name }}-report
        path: ${{ steps.run.outputs.report }}
        overwrite: true

    - name: Pass or fail
      if: inputs.mode == 'report'
      shell: bash
      run: '"$GITHUB_ACTION_PATH/packaging/ci/action.sh" finish'
      env:
        EXIT_CODE: ${{ steps.run.outputs.exit-code }}
        REPORT_URL: ${{ steps.upload.outputs.artifact-url }}

    # Outside the checkout, because a fork chooses what its artifacts hold.
    - name: Collect the facts
      if: inputs.mode == 'keep'
      uses: actions/download-artifact@v7
      with:
        pattern: debrief-facts-*
        path: ${{ runner.temp }}/debrief-inbox
        run-id: ${{ github.event.workflow_run.id }}
        github-token: ${{ github.token }}

    - name: Add them to the store
      if: inputs.mode == 'keep'
      shell: bash
      run: '"$GITHUB_ACTION_PATH/packaging/ci/action.sh" keep'
      env:
        INBOX: ${{ runner.temp }}/debrief-inbox
        RUN_ID: ${{ github.event.workflow_run.id }}
        RUN_EVENT: ${{ github.event.workflow_run.event }}
        RUN_TIME: ${{ github.event.workflow_run.run_started_at }}
        RUN_COMMIT: ${{ github.event.workflow_run.head_sha }}
        RUN_BRANCH: ${{ github.event.workflow_run.head_branch }}
        RUN_REPOSITORY: ${{ github.event.workflow_run.head_repository.full_name }}
