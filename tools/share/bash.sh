# shellcheck shell=bash
# Completion for bash. `faultline complete` does the work, so this script never changes.

_faultline() {
  local line word at words=()
  COMPREPLY=()
  # Bash makes three words of --log=debug, and of KEY=VALUE, for which there is nothing to offer.
  for at in "$COMP_CWORD" $((COMP_CWORD - 1)); do
    [[ ${COMP_WORDS[at]} != = || ${COMP_WORDS[at - 1]} == --* ]] || return 0
  done
  for word in "${COMP_WORDS[@]:1:COMP_CWORD}"; do
    [[ $word == = ]] || words+=("$word")
  done
  [[ ${COMP_WORDS[COMP_CWORD]} != = ]] || words+=("")

  while IFS= read -r line; do
    case $line in
      :files | :directories | :commands)
        compopt -o filenames 2>/dev/null
        mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen "-${line:1:1}" -- "${words[-1]}")
        ;;
      *) COMPREPLY+=("${line%%$'\t'*}") ;;
    esac
  done < <("${COMP_WORDS[0]/#\~/$HOME}" complete "${words[@]}" 2>/dev/null)
}

complete -F _faultline faultline
