#compdef faultline
# Completion for zsh. `faultline complete` does the work, so this script never changes.

_faultline() {
  local line
  local -a asked described
  asked=("${(@Q)words[2,CURRENT-1]}")
  compset -P 1 '--*=' && asked+=("${IPREFIX%=}")
  for line in "${(@f)$(${(Q)~words[1]} complete "${asked[@]}" "$PREFIX" 2>/dev/null)}"; do
    case $line in
      :files) _files ;;
      :directories) _files -/ ;;
      :commands) _command_names -e ;;
      ?*) described+=("${line/$'\t'/:}") ;;
    esac
  done
  _describe faultline described
}

# Loaded from $fpath, this file is the function. Sourced, it only registers it.
if [[ ${funcstack[1]} == _faultline ]]; then _faultline "$@"; else compdef _faultline faultline; fi
