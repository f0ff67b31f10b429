#compdef sensorium cmake-sensorium
# Completion for Zsh. Where the programs offer nothing, it offers files.
_sensorium() {
  local -a offered=(${(f)"$(${~words[1]} --complete "${(@)words[2,CURRENT-1]}" "$PREFIX" 2>/dev/null)"})
  compadd -V offered -a offered || _files
}
# Zsh runs this file as the function if it finds it on $fpath; otherwise it is being sourced.
if [[ $zsh_eval_context[-1] == loadautofunc ]]; then
  _sensorium "$@"
else
  compdef _sensorium sensorium cmake-sensorium
fi
