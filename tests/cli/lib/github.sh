# shellcheck shell=bash
# A stand-in for GitHub's runner. The steps of action.yml and of the recipes run as written, with
# folders for the cache and the artifacts. The caller sets RUNNER (the job's own folder), ARTIFACTS
# (with a folder for each run), CACHE, GitHub's variables and the context.

declare -A context yaml

# read_yaml NAME FILE: sets yaml[NAME.path.to.key] for each value, and lists each map's keys there.
# shellcheck disable=SC2016 # jq's variables
read_yaml() {
    local entry
    while IFS= read -r -d '' entry; do
        yaml[$1.${entry%%=*}]=${entry#*=}
    done < <(yq -j 'paths as $path | getpath($path) |
        "\($path | map(tostring) | join("."))=\(scalars // (keys? | join(" ")) // false)\u0000"' "$2")
}

# expand KEY: sets $value, with the context's values in place of each expression.
expand() {
    local pattern='\$\{\{ ([A-Za-z._-]+) \}\}'
    value=${yaml[$1]:-}
    while [[ $value =~ $pattern ]]; do
        value=${value/"${BASH_REMATCH[0]}"/"${context[${BASH_REMATCH[1]}]:-}"}
    done
}

# is_due STEP STATUS: whether the step runs, given how the earlier ones ended.
is_due() {
    local condition=${yaml[$1.if]:-} pattern="^([a-z._-]+) ([!=])= '([a-z_]*)'$" actual
    [[ $condition != *hashFiles* ]] || [ -e "$(cut -d "'" -f 2 <<<"$condition")" ] || return 1
    [[ $condition != *'!cancelled() }}' ]] || return 0
    [ "$2" = 0 ] || return 1
    [ -n "$condition" ] || return 0
    [[ $condition =~ $pattern ]] || fail "the runner cannot judge '$condition'"
    actual=${context[${BASH_REMATCH[1]}]:-}
    case ${BASH_REMATCH[2]} in
    =) [ "$actual" = "${BASH_REMATCH[3]}" ] ;;
    *) [ "$actual" != "${BASH_REMATCH[3]}" ] ;;
    esac
}

newest_cache() {
    find "$CACHE" -mindepth 1 -maxdepth 1 -name "$1*" | sort -V | tail -n 1
}

run_script() {
    local key variables=()
    for key in ${yaml[$1.env]:-}; do
        expand "$1.env.$key"
        variables+=("$key=$value")
    done
    mapfile -t -O ${#variables[@]} variables <"$GITHUB_ENV"
    env "${variables[@]}" PATH="$PATH:$(<"$GITHUB_PATH")" bash -e -o pipefail -c "${yaml[$1.run]}"
}

# copy_into FOLDER PATH: a file, or what a folder holds.
copy_into() {
    mkdir -p "$1"
    if [ -d "$2" ]; then cp -R "$2/." "$1"; else cp "$2" "$1"; fi
}

run_step() {
    local key found of_run inputs=()
    local -A with
    for key in ${yaml[$1.with]:-}; do
        expand "$1.with.$key"
        with[$key]=$value
        inputs+=("$key=$value")
    done
    of_run=$ARTIFACTS/${with[run-id]:-${context[github.run_id]}}
    case ${yaml[$1.uses]:-} in
    actions/checkout@*) check_out_for_job ;;
    actions/cache/restore@*)
        found=$(newest_cache "${with[restore-keys]}")
        [ -z "$found" ] || copy_into "${with[path]}" "$found"
        ;;
    actions/cache/save@*) copy_into "$CACHE/${with[key]}" "${with[path]}" ;;
    actions/upload-artifact@*)
        copy_into "$of_run/${with[name]}" "${with[path]}"
        echo artifact-url=https://example.com/artifact >"$GITHUB_OUTPUT"
        ;;
    actions/download-artifact@*)
        for found in "$of_run"/${with[pattern]}; do
            key=${found##*/}
            [ -z "${with[merge-multiple]:-}" ] || key=.
            [ ! -d "$found" ] || copy_into "${with[path]:-.}/$key" "$found"
        done
        ;;
    OWNER/debrief@*) run_action "${inputs[@]}" ;;
    *) run_script "$1" ;;
    esac
}

# run_steps LIST: fails as the last step that failed did.
run_steps() {
    local index entry status=0
    mkdir -p "$RUNNER/temp"
    export GITHUB_ACTION_PATH=${ACTION_PATH:-$ROOT} GITHUB_OUTPUT=$RUNNER/output GITHUB_ENV=$RUNNER/env \
        GITHUB_PATH=$RUNNER/path GITHUB_STEP_SUMMARY=$RUNNER/summary.md RUNNER_TEMP=$RUNNER/temp
    context[runner.temp]=$RUNNER_TEMP
    touch "$GITHUB_ENV" "$GITHUB_PATH"
    for index in ${yaml[$1]}; do
        is_due "$1.$index" "$status" || continue
        : >"$GITHUB_OUTPUT"
        run_step "$1.$index" </dev/null || status=$?
        while read -r entry; do
            context["steps.${yaml[$1.$index.id]:-}.outputs.${entry%%=*}"]=${entry#*=}
        done <"$GITHUB_OUTPUT"
    done
    return "$status"
}

# run_action [INPUT=VALUE...]
run_action() (
    local entry
    for entry in ${yaml[action.inputs]}; do
        context[inputs.$entry]=${yaml[action.inputs.$entry.default]}
    done
    for entry; do
        context[inputs.${entry%%=*}]=${entry#*=}
    done
    run_steps action.runs.steps
)

read_yaml action "$ROOT/action.yml"
