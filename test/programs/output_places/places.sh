#!/bin/sh
# Each line of the newest trace's output that starts with `after`, and the steps made before it.
sqlite3 "$(ls -t "$SENSORIUM_DIR"/traces/*.db | head -1)" "
  SELECT substr(data, 1, 7) || ' follows ' ||
    (SELECT count(*) FROM events WHERE kind = 'RETURN' AND id <= after_event_id
       AND code_id = (SELECT id FROM code_objects WHERE qualname = 'step'))
  FROM output WHERE data GLOB 'after *' ORDER BY after_event_id"
