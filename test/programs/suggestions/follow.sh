#!/bin/bash
# follow.sh FILE: runs each command that the answers in FILE suggest, exactly as printed and from
# another directory, and prints its exit status. A command line that is only reported has a label.
grep -vE '^(command|cmd|invocation [^ ]*): ' "$1" |
  sed -nE 's/^( +|[^`]*: )((cd .* && )?(cmake-)?sensorium [a-z]+( .*)?)$/\2/p' | sort -u |
  while IFS= read -r command; do
    answer=$(cd / && bash -c "$command" 2>&1 < /dev/null)
    status=$?
    echo "exit $status: $command"
    [[ $status == 2 ]] && echo "$answer"
  done
exit 0
