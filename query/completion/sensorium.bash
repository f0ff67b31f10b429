# shellcheck shell=bash
# Completion of sensorium and cmake-sensorium for Bash. Where they offer nothing, it offers files.
_sensorium() {
  mapfile -t COMPREPLY < <("${1/#\~\//$HOME/}" --complete "${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null)
}
complete -o default -F _sensorium sensorium cmake-sensorium
