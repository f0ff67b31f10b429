PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT NOT NULL);
INSERT INTO meta VALUES('trace_format','4');
INSERT INTO meta VALUES('argv','["/tmp/shop/build.sensorium/shop","uncaught"]');
INSERT INTO meta VALUES('audit_errors','0');
INSERT INTO meta VALUES('build_dir','"/tmp/shop/build"');
INSERT INTO meta VALUES('build_type','""');
INSERT INTO meta VALUES('calls_stored','3');
INSERT INTO meta VALUES('calls_total','3');
INSERT INTO meta VALUES('capabilities','{"children":true,"err_flow":true,"line":true,"locals":true,"object_identity":true,"output":true,"refocus":true,"return_value":true,"stdin":true,"tasks":true,"threads":true}');
INSERT INTO meta VALUES('caps','{"depth":3,"sample":8,"str":200}');
INSERT INTO meta VALUES('children','[]');
INSERT INTO meta VALUES('compiler','"clang 19.1.7"');
INSERT INTO meta VALUES('cwd','"/tmp/shop/build"');
INSERT INTO meta VALUES('driver_command','["cmake-sensorium","run","shop","--","uncaught"]');
INSERT INTO meta VALUES('driver_cwd','"/tmp/shop/build"');
INSERT INTO meta VALUES('driver_version','"0.1.0"');
INSERT INTO meta VALUES('end_ts','1798214162.5215454');
INSERT INTO meta VALUES('env','{"PATH":"/tmp/shop/bin:/usr/bin:/bin","SENSORIUM_CONTROL":"/tmp/shop/store/spools/20261225-155554-e90c28/control","SENSORIUM_DIR":"/tmp/shop/store","SENSORIUM_SPOOL":"/tmp/shop/store/spools/20261225-155554-e90c28/launch-0000004086702848-20221"}');
INSERT INTO meta VALUES('env_hash','"6420ba4bb99a0249"');
INSERT INTO meta VALUES('event_counts','{"CALL":3,"HANDLED":1,"LINE":0,"RAISE":3,"RESUME":0,"RETURN":0,"YIELD":0}');
INSERT INTO meta VALUES('exclude','[]');
INSERT INTO meta VALUES('exe','"/tmp/shop/build.sensorium/shop"');
INSERT INTO meta VALUES('exit_signal','6');
INSERT INTO meta VALUES('exit_status','null');
INSERT INTO meta VALUES('exit_status_basis','"waited"');
INSERT INTO meta VALUES('failed','true');
INSERT INTO meta VALUES('fingerprint_algorithm','"fold64-v2"');
INSERT INTO meta VALUES('fingerprint_basis','"per-task"');
INSERT INTO meta VALUES('focus','[]');
INSERT INTO meta VALUES('include','[]');
INSERT INTO meta VALUES('incomplete','false');
INSERT INTO meta VALUES('invocation','"20261225-155554-e90c28"');
INSERT INTO meta VALUES('lang','"cpp"');
INSERT INTO meta VALUES('launch_seconds','0.02526116371154785');
INSERT INTO meta VALUES('live_threads','[]');
INSERT INTO meta VALUES('losses','[]');
INSERT INTO meta VALUES('main_thread_ident','1');
INSERT INTO meta VALUES('max_bytes','4294967296');
INSERT INTO meta VALUES('pid','20222');
INSERT INTO meta VALUES('place','"shop#1"');
INSERT INTO meta VALUES('ppid','20221');
INSERT INTO meta VALUES('recorder','"sensorium-cpp 0.1.0"');
INSERT INTO meta VALUES('redaction','{"allow":[],"by":"converter","env":{},"key_id":"3146a0af","keyed":true,"mode":"on","names":[],"rule":"v1","values":0}');
INSERT INTO meta VALUES('retain','"auto"');
INSERT INTO meta VALUES('root','"/tmp/shop/src"');
INSERT INTO meta VALUES('run_id','"20261225-155602-7c2d7e"');
INSERT INTO meta VALUES('source_hashes','{"main.cc":"1210e8a6b81ae11bbecd63af7fb2585341a35934e887b1ac4f1fa84431ac8cb7","shop.h":"970b07f4a7fb48af061bc959e3be02513cd31b2d2d55e8d95735a41e88f6820f"}');
INSERT INTO meta VALUES('spawn_syscalls','0');
INSERT INTO meta VALUES('start_ts','1798214162.5086312');
INSERT INTO meta VALUES('stdin_consumed','false');
INSERT INTO meta VALUES('threads_started','0');
INSERT INTO meta VALUES('timeout_scale','4.0');
INSERT INTO meta VALUES('truncated_count','0');
INSERT INTO meta VALUES('uncaught','{"kind":"throw","msg":"import failed","serial":2,"type":"std::runtime_error"}');
CREATE TABLE code_objects (id INTEGER PRIMARY KEY, file TEXT NOT NULL, qualname TEXT NOT NULL,
  firstlineno INTEGER NOT NULL);
INSERT INTO code_objects VALUES(1,'/tmp/shop/src/main.cc','main',33);
INSERT INTO code_objects VALUES(2,'/tmp/shop/src/main.cc','shop::Import',21);
INSERT INTO code_objects VALUES(3,'/tmp/shop/src/shop.h','shop::ParseCents',26);
CREATE TABLE frames (id INTEGER PRIMARY KEY, parent_id INTEGER, code_id INTEGER NOT NULL,
  call_event_id INTEGER NOT NULL, return_event_id INTEGER, depth INTEGER NOT NULL,
  thread_id INTEGER NOT NULL, closed_by TEXT, unwind_exc TEXT, kind TEXT);
INSERT INTO frames VALUES(1,NULL,1,1,NULL,0,1,'unwind','{"kind":"signal","type":"SIGABRT","msg":"std::terminate","serial":4294967296,"cause":2}','function');
INSERT INTO frames VALUES(2,1,2,2,NULL,1,1,'unwind','{"kind":"signal","type":"SIGABRT","msg":"std::terminate","serial":4294967296,"cause":2}','function');
INSERT INTO frames VALUES(3,2,3,3,NULL,2,1,'unwind','{"kind":"throw","type":"std::invalid_argument","serial":1,"msg":"not a number: x3"}','function');
CREATE TABLE events (id INTEGER PRIMARY KEY, ts_ns INTEGER NOT NULL, thread_id INTEGER NOT NULL,
  kind TEXT NOT NULL, frame_id INTEGER, code_id INTEGER, line INTEGER, payload TEXT,
  task_id INTEGER);
INSERT INTO events VALUES(1,4086715338666,1,'CALL',NULL,1,33,'{"args":{"argc":{"k":"num","v":2},"argv":{"k":"str","v":"/tmp/shop/build.sensorium/shop"}}}',NULL);
INSERT INTO events VALUES(2,4086715351275,1,'CALL',NULL,2,21,'{"args":{"text":{"k":"str","v":"x3"}},"at":36}',NULL);
INSERT INTO events VALUES(3,4086715382621,1,'CALL',NULL,3,26,'{"args":{"text":{"k":"str","v":"x3"}},"at":23}',NULL);
INSERT INTO events VALUES(4,4086715401429,1,'RAISE',3,3,27,'{"exc":{"kind":"throw","type":"std::invalid_argument","serial":1,"msg":"not a number: x3"},"how":"throw"}',NULL);
INSERT INTO events VALUES(5,4086715455338,1,'HANDLED',2,2,24,'{"exc":{"kind":"throw","type":"std::invalid_argument","serial":1,"msg":"not a number: x3"},"how":"catch","handler":"ignores"}',NULL);
INSERT INTO events VALUES(6,4086715460836,1,'RAISE',2,2,25,'{"exc":{"kind":"throw","type":"std::runtime_error","serial":2,"msg":"import failed"},"how":"throw"}',NULL);
INSERT INTO events VALUES(7,4086724890324,1,'RAISE',2,2,25,'{"exc":{"kind":"signal","type":"SIGABRT","msg":"std::terminate","serial":4294967296,"cause":2},"how":"fatal"}',NULL);
CREATE TABLE output (id INTEGER PRIMARY KEY, after_event_id INTEGER NOT NULL,
  stream TEXT NOT NULL, data TEXT NOT NULL);
INSERT INTO output VALUES(1,6,'merged',replace('terminate called after throwing an instance of ''std::runtime_error''\n','\n',char(10)));
INSERT INTO output VALUES(2,6,'merged',replace('  what():  import failed\n','\n',char(10)));
CREATE TABLE tasks (id INTEGER PRIMARY KEY, name TEXT, thread_id INTEGER NOT NULL);
CREATE TABLE fingerprints (thread_id INTEGER PRIMARY KEY, hash TEXT NOT NULL,
  n_events INTEGER NOT NULL);
INSERT INTO fingerprints VALUES(1,'dd789273e08237d3',6);
CREATE TABLE task_fingerprints (task_id INTEGER PRIMARY KEY, name TEXT, hash TEXT NOT NULL,
  n_events INTEGER NOT NULL);
CREATE TABLE strings (id INTEGER PRIMARY KEY, body TEXT NOT NULL);
CREATE TABLE cpp_threads (id INTEGER PRIMARY KEY, name TEXT NOT NULL, starter_thread_id INTEGER,
  starter_frame_id INTEGER, calls INTEGER NOT NULL);
INSERT INTO cpp_threads VALUES(1,'main',NULL,NULL,3);
CREATE TABLE cpp_cases (task_id INTEGER PRIMARY KEY, verdict TEXT, file TEXT, line INTEGER);
CREATE TABLE cpp_segments (id INTEGER PRIMARY KEY, thread_id INTEGER NOT NULL, task_id INTEGER,
  first_event_id INTEGER, last_event_id INTEGER, calls INTEGER NOT NULL,
  stored_calls INTEGER NOT NULL);
INSERT INTO cpp_segments VALUES(1,1,NULL,1,7,3,3);
CREATE TABLE cpp_errors (event_id INTEGER PRIMARY KEY, frame_id INTEGER NOT NULL,
  discarded INTEGER NOT NULL);
CREATE TABLE cpp_roots (frame_id INTEGER PRIMARY KEY, segment_id INTEGER NOT NULL);
INSERT INTO cpp_roots VALUES(1,1);
CREATE TABLE cpp_gaps (id INTEGER PRIMARY KEY, segment_id INTEGER NOT NULL, frame_id INTEGER,
  after_event_id INTEGER NOT NULL, calls INTEGER NOT NULL);
CREATE TABLE cpp_counts (task_id INTEGER, code_id INTEGER NOT NULL, calls INTEGER NOT NULL,
  stored_calls INTEGER NOT NULL);
INSERT INTO cpp_counts VALUES(NULL,1,1,1);
INSERT INTO cpp_counts VALUES(NULL,2,1,1);
INSERT INTO cpp_counts VALUES(NULL,3,1,1);
CREATE TABLE cpp_frame_ends (frame_id INTEGER PRIMARY KEY, line INTEGER,
  last_event_id INTEGER NOT NULL);
INSERT INTO cpp_frame_ends VALUES(1,36,7);
INSERT INTO cpp_frame_ends VALUES(2,25,7);
INSERT INTO cpp_frame_ends VALUES(3,27,4);
CREATE TABLE cpp_failures (id INTEGER PRIMARY KEY, kind TEXT NOT NULL, task_id INTEGER,
  thread_id INTEGER NOT NULL, frame_id INTEGER, after_event_id INTEGER NOT NULL, file TEXT,
  line INTEGER, text TEXT NOT NULL);
INSERT INTO cpp_failures VALUES(1,'fatal',NULL,1,2,7,'/tmp/shop/src/main.cc',25,'SIGABRT: std::terminate');
CREATE TABLE cpp_failure_frames (failure_id INTEGER NOT NULL, frame_id INTEGER NOT NULL,
  line INTEGER, payload TEXT);
INSERT INTO cpp_failure_frames VALUES(1,2,25,'{"args":{"text":{"k":"str","v":"x3"}}}');
INSERT INTO cpp_failure_frames VALUES(1,1,36,'{"args":{"argc":{"k":"num","v":2},"argv":{"k":"str","v":"/tmp/shop/build.sensorium/shop"}}}');
CREATE TABLE cpp_objects (oid INTEGER PRIMARY KEY, type TEXT NOT NULL, address INTEGER NOT NULL,
  size INTEGER NOT NULL, constructed_event_id INTEGER, destroyed_event_id INTEGER);
CREATE TABLE cpp_statements (id INTEGER PRIMARY KEY, code_id INTEGER NOT NULL,
  line INTEGER NOT NULL, kind TEXT NOT NULL, detail TEXT NOT NULL);
CREATE TABLE cpp_checkpoints (segment_id INTEGER NOT NULL, step INTEGER NOT NULL,
  hash TEXT NOT NULL, after_event_id INTEGER);
INSERT INTO cpp_checkpoints VALUES(1,6,'dd789273e08237d3',NULL);
CREATE TABLE cpp_initialisers (site TEXT NOT NULL, segment_id INTEGER NOT NULL,
  hash TEXT NOT NULL, n_events INTEGER NOT NULL);
CREATE INDEX idx_events_inner ON events (frame_id) WHERE kind <> 'CALL' AND kind <> 'RETURN';
CREATE INDEX idx_frames_parent ON frames (parent_id);
CREATE INDEX idx_frames_code ON frames (code_id);
CREATE INDEX idx_roots_segment ON cpp_roots (segment_id);
CREATE INDEX idx_gaps_frame ON cpp_gaps (frame_id, after_event_id);
CREATE INDEX idx_gaps_segment ON cpp_gaps (segment_id, ifnull(frame_id, 0));
CREATE INDEX idx_failure_frames ON cpp_failure_frames (frame_id);
COMMIT;
