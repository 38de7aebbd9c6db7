# Bash completion for bakeprop. Every word comes from the program's own --help.
_bakeprop() {
    local program=${1/#\~/$HOME} current=$2 previous=$3 words
    if ((COMP_CWORD == 1)); then
        words="--help --version $("$program" --help | sed -n 's/^  \([a-z]\+\) .*/\1/p')"
    elif [[ $previous == --isa || $previous == --dump ]]; then
        words=$("$program" check --help |
            sed -n "s/^  $previous [A-Z]* *\(.*: \)\?//p" | sed 's/,\| or / /g')
    elif [[ $current == -* ]]; then
        words=$("$program" "${COMP_WORDS[1]}" --help 2>/dev/null |
            sed -n 's/^  \(-h, \)\?\(-[-a-z0-9]*\).*/\2/p')
    fi
    mapfile -t COMPREPLY < <(compgen -W "${words-}" -- "$current")
}

# Where there is no such word, the names of files are offered.
complete -o default -F _bakeprop bakeprop
