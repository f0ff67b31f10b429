PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT NOT NULL);
INSERT INTO meta VALUES('trace_format','4');
INSERT INTO meta VALUES('argv','["/tmp/shop/build.sensorium/shop","killed"]');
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
INSERT INTO meta VALUES('driver_command','["cmake-sensorium","run","shop","--","killed"]');
INSERT INTO meta VALUES('driver_cwd','"/tmp/shop/build"');
INSERT INTO meta VALUES('driver_version','"0.1.0"');
INSERT INTO meta VALUES('end_ts','1798214054.3791354');
INSERT INTO meta VALUES('env','{"PATH":"/tmp/shop/bin:/usr/bin:/bin","SENSORIUM_CONTROL":"/tmp/shop/store/spools/20261225-155405-6aa6db/control","SENSORIUM_DIR":"/tmp/shop/store","SENSORIUM_SPOOL":"/tmp/shop/store/spools/20261225-155405-6aa6db/launch-0000003978531899-16065"}');
INSERT INTO meta VALUES('env_hash','"5006b208cabec8a6"');
INSERT INTO meta VALUES('event_counts','{"CALL":3,"HANDLED":0,"LINE":0,"RAISE":0,"RESUME":0,"RETURN":1,"YIELD":0}');
INSERT INTO meta VALUES('exclude','[]');
INSERT INTO meta VALUES('exe','"/tmp/shop/build.sensorium/shop"');
INSERT INTO meta VALUES('exit_signal','9');
INSERT INTO meta VALUES('exit_status','null');
INSERT INTO meta VALUES('exit_status_basis','"waited"');
INSERT INTO meta VALUES('failed','true');
INSERT INTO meta VALUES('fingerprint_algorithm','"fold64-v2"');
INSERT INTO meta VALUES('fingerprint_basis','"per-task"');
INSERT INTO meta VALUES('focus','[]');
INSERT INTO meta VALUES('include','[]');
INSERT INTO meta VALUES('incomplete','true');
INSERT INTO meta VALUES('invocation','"20261225-155405-6aa6db"');
INSERT INTO meta VALUES('lang','"cpp"');
INSERT INTO meta VALUES('launch_seconds','0.05379748344421387');
INSERT INTO meta VALUES('live_threads','[]');
INSERT INTO meta VALUES('losses','[]');
INSERT INTO meta VALUES('main_thread_ident','1');
INSERT INTO meta VALUES('max_bytes','4294967296');
INSERT INTO meta VALUES('pid','16066');
INSERT INTO meta VALUES('place','"shop#1"');
INSERT INTO meta VALUES('ppid','16065');
INSERT INTO meta VALUES('recorder','"sensorium-cpp 0.1.0"');
INSERT INTO meta VALUES('redaction','{"allow":[],"by":"converter","env":{},"key_id":"065f68a3","keyed":true,"mode":"on","names":[],"rule":"v1","values":0}');
INSERT INTO meta VALUES('retain','"auto"');
INSERT INTO meta VALUES('root','"/tmp/shop/src"');
INSERT INTO meta VALUES('run_id','"20261225-155414-55bf72"');
INSERT INTO meta VALUES('source_hashes','{"main.cc":"3482ecaddc2d7940cb01193e7113ea4d4e6b348dfca4f97f1ff67c8f06e0f121","shop.h":"970b07f4a7fb48af061bc959e3be02513cd31b2d2d55e8d95735a41e88f6820f"}');
INSERT INTO meta VALUES('spawn_syscalls','0');
INSERT INTO meta VALUES('start_ts','1798214054.3512232');
INSERT INTO meta VALUES('stdin_consumed','false');
INSERT INTO meta VALUES('threads_started','0');
INSERT INTO meta VALUES('timeout_scale','4.0');
INSERT INTO meta VALUES('truncated_count','0');
CREATE TABLE code_objects (id INTEGER PRIMARY KEY, file TEXT NOT NULL, qualname TEXT NOT NULL,
  firstlineno INTEGER NOT NULL);
INSERT INTO code_objects VALUES(1,'/tmp/shop/src/main.cc','main',33);
INSERT INTO code_objects VALUES(2,'/tmp/shop/src/shop.h','shop::ParseCents',26);
INSERT INTO code_objects VALUES(3,'/tmp/shop/src/main.cc','shop::AwaitPayment',29);
CREATE TABLE frames (id INTEGER PRIMARY KEY, parent_id INTEGER, code_id INTEGER NOT NULL,
  call_event_id INTEGER NOT NULL, return_event_id INTEGER, depth INTEGER NOT NULL,
  thread_id INTEGER NOT NULL, closed_by TEXT, unwind_exc TEXT, kind TEXT);
INSERT INTO frames VALUES(1,NULL,1,1,NULL,0,1,NULL,NULL,'function');
INSERT INTO frames VALUES(2,1,2,2,3,1,1,'return',NULL,'function');
INSERT INTO frames VALUES(3,1,3,4,NULL,1,1,NULL,NULL,'function');
CREATE TABLE events (id INTEGER PRIMARY KEY, ts_ns INTEGER NOT NULL, thread_id INTEGER NOT NULL,
  kind TEXT NOT NULL, frame_id INTEGER, code_id INTEGER, line INTEGER, payload TEXT,
  task_id INTEGER);
INSERT INTO events VALUES(1,3978557921932,1,'CALL',NULL,1,33,'{"args":{"argc":{"k":"num","v":2},"argv":{"k":"str","v":"/tmp/shop/build.sensorium/shop"}}}',NULL);
INSERT INTO events VALUES(2,3978557935085,1,'CALL',NULL,2,26,'{"args":{"text":{"k":"str","v":"7"}},"at":37}',NULL);
INSERT INTO events VALUES(3,3978557971262,1,'RETURN',2,2,NULL,'{"value":{"k":"num","v":7}}',NULL);
INSERT INTO events VALUES(4,3978557972102,1,'CALL',NULL,3,29,'{"args":{"order":{"k":"num","v":7}},"at":37}',NULL);
CREATE TABLE output (id INTEGER PRIMARY KEY, after_event_id INTEGER NOT NULL,
  stream TEXT NOT NULL, data TEXT NOT NULL);
CREATE TABLE tasks (id INTEGER PRIMARY KEY, name TEXT, thread_id INTEGER NOT NULL);
CREATE TABLE fingerprints (thread_id INTEGER PRIMARY KEY, hash TEXT NOT NULL,
  n_events INTEGER NOT NULL);
INSERT INTO fingerprints VALUES(1,'dd59e5fae71078c3',4);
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
INSERT INTO cpp_segments VALUES(1,1,NULL,1,4,3,3);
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
INSERT INTO cpp_frame_ends VALUES(1,37,4);
INSERT INTO cpp_frame_ends VALUES(3,29,4);
CREATE TABLE cpp_failures (id INTEGER PRIMARY KEY, kind TEXT NOT NULL, task_id INTEGER,
  thread_id INTEGER NOT NULL, frame_id INTEGER, after_event_id INTEGER NOT NULL, file TEXT,
  line INTEGER, text TEXT NOT NULL);
INSERT INTO cpp_failures VALUES(1,'killed',NULL,1,3,4,'/tmp/shop/src/main.cc',29,'signal 9');
CREATE TABLE cpp_failure_frames (failure_id INTEGER NOT NULL, frame_id INTEGER NOT NULL,
  line INTEGER, payload TEXT);
INSERT INTO cpp_failure_frames VALUES(1,3,29,NULL);
INSERT INTO cpp_failure_frames VALUES(1,1,37,NULL);
CREATE TABLE cpp_objects (oid INTEGER PRIMARY KEY, type TEXT NOT NULL, address INTEGER NOT NULL,
  size INTEGER NOT NULL, constructed_event_id INTEGER, destroyed_event_id INTEGER);
CREATE TABLE cpp_statements (id INTEGER PRIMARY KEY, code_id INTEGER NOT NULL,
  line INTEGER NOT NULL, kind TEXT NOT NULL, detail TEXT NOT NULL);
CREATE TABLE cpp_checkpoints (segment_id INTEGER NOT NULL, step INTEGER NOT NULL,
  hash TEXT NOT NULL, after_event_id INTEGER);
INSERT INTO cpp_checkpoints VALUES(1,4,'dd59e5fae71078c3',NULL);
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
