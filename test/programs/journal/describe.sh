# Records the program with --retain $1 and the argument $2, and prints what must not depend on $1.
export SENSORIUM_DIR=$PWD/store-$1-$2
cmake-sensorium run --retain "$1" app -- "$2" >/dev/null 2>&1
for trace in "$SENSORIUM_DIR"/traces/*.db; do
  sqlite3 "$trace" "
    SELECT 'hash', * FROM fingerprints;
    SELECT 'by', callee.qualname, caller.qualname, calls FROM cpp_callers
      JOIN code_objects callee ON callee.id = code_id
      LEFT JOIN code_objects caller ON caller.id = caller_code_id;"
done | sort
[[ $2 == fork ]] && exit
sensorium tail last --limit 3900 |
  sed -nE 's/^e[0-9]+ ((CALL|RETURN) [^[<]*[^[< ]).*/\1/p'
sqlite3 "$SENSORIUM_DIR"/traces/*.db "SELECT 'line', payload ->> 'at' FROM (SELECT * FROM events ORDER BY id DESC LIMIT 3900)
  JOIN code_objects ON code_objects.id = code_id WHERE kind = 'CALL' AND qualname IN ('leaf', 'tree')"
sensorium doctor last | sed -nE 's/^  f[0-9]+ (.*) at (journal.cc:[0-9]+).*/stack \2/p'
