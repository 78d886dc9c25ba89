# Bash completion for nearfit. Commands, options and their words are read from its help.

# The names in the first line of the first file on the command line. They are offered only if
# they are plain words, since the shell would act on anything else.
_nearfit_columns() {
    local word
    for word in "${COMP_WORDS[@]:2}"; do
        if [[ -f $word ]]; then
            head -c 65536 -- "$word" | head -n 1 | tr ',;\t' '\n' | tr -d '"\r\0' |
                LC_ALL=C grep -a -x '[A-Za-z_][A-Za-z0-9_.-]*'
            return
        fi
    done
}

_nearfit() {
    local program=${COMP_WORDS[0]} current=${COMP_WORDS[COMP_CWORD]} offers help arguments
    local option=${COMP_WORDS[COMP_CWORD - 1]}
    [[ $option == = ]] && option=${COMP_WORDS[COMP_CWORD - 2]}
    [[ $current == = ]] && current=

    if ((COMP_CWORD == 1)); then
        offers="--help --version $("$program" --help | sed -n 's/^  \([a-z]*\)  .*/\1/p')"
    else
        help=$("$program" "${COMP_WORDS[1]}" --help 2>/dev/null)
        if [[ $option =~ ^--?[a-z-]+$ ]]; then
            arguments=$(sed -n -E "s/^  (-., )?$option ([^ ]+).*/\2/p" <<<"$help")
        fi
        if [[ $arguments == COLUMN* ]]; then
            offers=$(_nearfit_columns)
        elif [[ -n $arguments ]]; then
            offers=$(tr '|[]' '\n' <<<"$arguments" | LC_ALL=C grep -x '[a-z][a-z0-9_]*')
        elif [[ $current == -* ]]; then
            offers=$(sed -n -E 's/^  (-., )?(--[a-z-]+).*/\2/p' <<<"$help" | sort -u)
        fi
    fi
    mapfile -t COMPREPLY < <(compgen -W "$offers" -- "$current")
}

complete -o default -F _nearfit nearfit
