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
      uses: actions/cache/restore@v5
      with:
        path: .debrief/kept/${{ inputs.name }}
        key: debrief:${{ inputs.name }}:newest
        restore-keys: 'debrief:${{ inputs.name }}:'

    - name: Get debrief and the history
      id: prepare
      shell: bash
      run: '"$GITHUB_ACTION_PATH/packaging/ci/action.sh" prepare'
      env:
        INPUT_NAME: ${{ inputs.name }}
        KEPT: .debrief/kept/${{ inputs.name }}

    - name: Run debrief
      id: run
      shell: bash
      run: '"$GITHUB_ACTION_PATH/packaging/ci/action.sh" run'
      env:
        INPUT_PATHS: ${{ inputs.paths }}
        INPUT_TURN_LIMIT: ${{ inputs.turn-limit }}
        INPUT_FAIL_ON: ${{ inputs.fail-on }}
        INPUT_NEW_ONLY: ${{ inputs.new-only }}
        INPUT_FORMAT: ${{ inputs.format }}
        DEFAULT_BRANCH: ${{ github.event.repository.default_branch }}
        KEPT: .debrief/kept/${{ inputs.name }}
        WORK: ${{ steps.prepare.outputs.work }}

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
      shell: bash
      run: '"$GITHUB_ACTION_PATH/packaging/ci/action.sh" finish'
      env:
        EXIT_CODE: ${{ steps.run.outputs.exit-code }}
        REPORT_URL: ${{ steps.upload.outputs.artifact-url }}
