# Completion of sensorium and cmake-sensorium for fish. Where they offer nothing, it offers files.
function __sensorium_complete
    set -l words (commandline --current-process --cut-at-cursor --tokenize)
    set -l partial (commandline --current-token --cut-at-cursor)
    set -l offered ($words[1] --complete $words[2..] "$partial" 2>/dev/null)
    string join \n -- $offered
    set -q offered[1]; or __fish_complete_path "$partial"
end
for program in sensorium cmake-sensorium
    complete --command $program --erase
    complete --command $program --no-files --keep-order --arguments '(__sensorium_complete)'
end
