# Bash completion for graze. It asks the program for its commands, options and components.

# The names of the components whose kind matches $2.
_graze_components() {
    "$1" list --json 2>/dev/null | grep -o "\"name\": \"[^\"]*\", \"kind\": \"$2" | cut -d'"' -f4
}

_graze() {
    local program=${1/#\~/$HOME} word=$2 previous=$3 command=${COMP_WORDS[1]} choices=
    if ((COMP_CWORD == 1)); then
        choices=$("$program" --help | sed -n 's/^  \([a-z]\+\) .*/\1/p')
    elif [[ $word == -* ]]; then
        choices=$("$program" "$command" --help 2>/dev/null | sed -n 's/^  \(--[a-z-]\+\).*/\1/p')
    elif [[ $previous == --broad-phase ]]; then
        choices=$(_graze_components "$program" "broad phase")
    elif [[ $previous == describe ]]; then
        choices=$(_graze_components "$program" "")
    elif [[ $previous == plugin ]]; then
        choices="new verify"
    fi
    mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}

# Where it offers nothing, file names are completed.
complete -o default -F _graze graze
