PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT NOT NULL);
INSERT INTO meta VALUES('trace_format','4');
INSERT INTO meta VALUES('argv','["/tmp/shop/build.sensorium/shop","crash"]');
INSERT INTO meta VALUES('audit_errors','0');
INSERT INTO meta VALUES('build_dir','"/tmp/shop/build"');
INSERT INTO meta VALUES('build_type','""');
INSERT INTO meta VALUES('calls_stored','2');
INSERT INTO meta VALUES('calls_total','2');
INSERT INTO meta VALUES('capabilities','{"children":true,"err_flow":true,"line":true,"locals":true,"object_identity":true,"output":true,"refocus":true,"return_value":true,"stdin":true,"tasks":true,"threads":true}');
INSERT INTO meta VALUES('caps','{"depth":3,"sample":8,"str":200}');
INSERT INTO meta VALUES('children','[]');
INSERT INTO meta VALUES('compiler','"clang 19.1.7"');
INSERT INTO meta VALUES('cwd','"/tmp/shop/build"');
INSERT INTO meta VALUES('driver_command','["cmake-sensorium","run","shop","--","crash"]');
INSERT INTO meta VALUES('driver_cwd','"/tmp/shop/build"');
INSERT INTO meta VALUES('driver_version','"0.1.0"');
INSERT INTO meta VALUES('end_ts','1798214030.5808692');
INSERT INTO meta VALUES('env','{"PATH":"/tmp/shop/bin:/usr/bin:/bin","SENSORIUM_CONTROL":"/tmp/shop/store/spools/20261225-155346-106eb0/control","SENSORIUM_DIR":"/tmp/shop/store","SENSORIUM_SPOOL":"/tmp/shop/store/spools/20261225-155346-106eb0/launch-0000003954764990-15385"}');
INSERT INTO meta VALUES('env_hash','"ac4100a1b697a508"');
INSERT INTO meta VALUES('event_counts','{"CALL":2,"HANDLED":0,"LINE":0,"RAISE":1,"RESUME":0,"RETURN":0,"YIELD":0}');
INSERT INTO meta VALUES('exclude','[]');
INSERT INTO meta VALUES('exe','"/tmp/shop/build.sensorium/shop"');
INSERT INTO meta VALUES('exit_signal','11');
INSERT INTO meta VALUES('exit_status','null');
INSERT INTO meta VALUES('exit_status_basis','"waited"');
INSERT INTO meta VALUES('failed','true');
INSERT INTO meta VALUES('fingerprint_algorithm','"fold64-v2"');
INSERT INTO meta VALUES('fingerprint_basis','"per-task"');
INSERT INTO meta VALUES('focus','[]');
INSERT INTO meta VALUES('include','[]');
INSERT INTO meta VALUES('incomplete','false');
INSERT INTO meta VALUES('invocation','"20261225-155346-106eb0"');
INSERT INTO meta VALUES('lang','"cpp"');
INSERT INTO meta VALUES('launch_seconds','0.022442102432250977');
INSERT INTO meta VALUES('live_threads','[]');
INSERT INTO meta VALUES('losses','[]');
INSERT INTO meta VALUES('main_thread_ident','1');
INSERT INTO meta VALUES('max_bytes','4294967296');
INSERT INTO meta VALUES('pid','15386');
INSERT INTO meta VALUES('place','"shop#1"');
INSERT INTO meta VALUES('ppid','15385');
INSERT INTO meta VALUES('recorder','"sensorium-cpp 0.1.0"');
INSERT INTO meta VALUES('redaction','{"allow":[],"by":"converter","env":{},"key_id":"6bced761","keyed":true,"mode":"on","names":[],"rule":"v1","values":0}');
INSERT INTO meta VALUES('retain','"auto"');
INSERT INTO meta VALUES('root','"/tmp/shop/src"');
INSERT INTO meta VALUES('run_id','"20261225-155350-8bbeaa"');
INSERT INTO meta VALUES('source_hashes','{"main.cc":"3482ecaddc2d7940cb01193e7113ea4d4e6b348dfca4f97f1ff67c8f06e0f121"}');
INSERT INTO meta VALUES('spawn_syscalls','0');
INSERT INTO meta VALUES('start_ts','1798214030.572395');
INSERT INTO meta VALUES('stdin_consumed','false');
INSERT INTO meta VALUES('threads_started','0');
INSERT INTO meta VALUES('timeout_scale','4.0');
INSERT INTO meta VALUES('truncated_count','0');
INSERT INTO meta VALUES('uncaught','{"kind":"signal","msg":"","serial":4294967296,"type":"SIGSEGV"}');
CREATE TABLE code_objects (id INTEGER PRIMARY KEY, file TEXT NOT NULL, qualname TEXT NOT NULL,
  firstlineno INTEGER NOT NULL);
INSERT INTO code_objects VALUES(1,'/tmp/shop/src/main.cc','main',33);
INSERT INTO code_objects VALUES(2,'/tmp/shop/src/main.cc','shop::FirstPrice',19);
CREATE TABLE frames (id INTEGER PRIMARY KEY, parent_id INTEGER, code_id INTEGER NOT NULL,
  call_event_id INTEGER NOT NULL, return_event_id INTEGER, depth INTEGER NOT NULL,
  thread_id INTEGER NOT NULL, closed_by TEXT, unwind_exc TEXT, kind TEXT);
INSERT INTO frames VALUES(1,NULL,1,1,NULL,0,1,'unwind','{"kind":"signal","type":"SIGSEGV","msg":"","serial":4294967296}','function');
INSERT INTO frames VALUES(2,1,2,2,NULL,1,1,'unwind','{"kind":"signal","type":"SIGSEGV","msg":"","serial":4294967296}','function');
CREATE TABLE events (id INTEGER PRIMARY KEY, ts_ns INTEGER NOT NULL, thread_id INTEGER NOT NULL,
  kind TEXT NOT NULL, frame_id INTEGER, code_id INTEGER, line INTEGER, payload TEXT,
  task_id INTEGER);
INSERT INTO events VALUES(1,3954779102358,1,'CALL',NULL,1,33,'{"args":{"argc":{"k":"num","v":2},"argv":{"k":"str","v":"/tmp/shop/build.sensorium/shop"}}}',NULL);
INSERT INTO events VALUES(2,3954779115186,1,'CALL',NULL,2,19,'{"args":{"prices":{"k":"none"}},"at":35}',NULL);
INSERT INTO events VALUES(3,3954779160230,1,'RAISE',2,2,19,'{"exc":{"kind":"signal","type":"SIGSEGV","msg":"","serial":4294967296},"how":"fatal"}',NULL);
CREATE TABLE output (id INTEGER PRIMARY KEY, after_event_id INTEGER NOT NULL,
  stream TEXT NOT NULL, data TEXT NOT NULL);
CREATE TABLE tasks (id INTEGER PRIMARY KEY, name TEXT, thread_id INTEGER NOT NULL);
CREATE TABLE fingerprints (thread_id INTEGER PRIMARY KEY, hash TEXT NOT NULL,
  n_events INTEGER NOT NULL);
INSERT INTO fingerprints VALUES(1,'5f5002ebc63b4f2d',2);
CREATE TABLE task_fingerprints (task_id INTEGER PRIMARY KEY, name TEXT, hash TEXT NOT NULL,
  n_events INTEGER NOT NULL);
CREATE TABLE strings (id INTEGER PRIMARY KEY, body TEXT NOT NULL);
CREATE TABLE cpp_threads (id INTEGER PRIMARY KEY, name TEXT NOT NULL, starter_thread_id INTEGER,
  starter_frame_id INTEGER, calls INTEGER NOT NULL);
INSERT INTO cpp_threads VALUES(1,'main',NULL,NULL,2);
CREATE TABLE cpp_cases (task_id INTEGER PRIMARY KEY, verdict TEXT, file TEXT, line INTEGER);
CREATE TABLE cpp_segments (id INTEGER PRIMARY KEY, thread_id INTEGER NOT NULL, task_id INTEGER,
  first_event_id INTEGER, last_event_id INTEGER, calls INTEGER NOT NULL,
  stored_calls INTEGER NOT NULL);
INSERT INTO cpp_segments VALUES(1,1,NULL,1,3,2,2);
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
CREATE TABLE cpp_frame_ends (frame_id INTEGER PRIMARY KEY, line INTEGER,
  last_event_id INTEGER NOT NULL);
INSERT INTO cpp_frame_ends VALUES(1,35,3);
INSERT INTO cpp_frame_ends VALUES(2,19,3);
CREATE TABLE cpp_failures (id INTEGER PRIMARY KEY, kind TEXT NOT NULL, task_id INTEGER,
  thread_id INTEGER NOT NULL, frame_id INTEGER, after_event_id INTEGER NOT NULL, file TEXT,
  line INTEGER, text TEXT NOT NULL);
INSERT INTO cpp_failures VALUES(1,'fatal',NULL,1,2,3,'/tmp/shop/src/main.cc',19,'SIGSEGV');
CREATE TABLE cpp_failure_frames (failure_id INTEGER NOT NULL, frame_id INTEGER NOT NULL,
  line INTEGER, payload TEXT);
INSERT INTO cpp_failure_frames VALUES(1,2,19,'{"args":{"prices":{"k":"none"}}}');
INSERT INTO cpp_failure_frames VALUES(1,1,35,'{"args":{"argc":{"k":"num","v":2},"argv":{"k":"str","v":"/tmp/shop/build.sensorium/shop"}}}');
CREATE TABLE cpp_objects (oid INTEGER PRIMARY KEY, type TEXT NOT NULL, address INTEGER NOT NULL,
  size INTEGER NOT NULL, constructed_event_id INTEGER, destroyed_event_id INTEGER);
CREATE TABLE cpp_statements (id INTEGER PRIMARY KEY, code_id INTEGER NOT NULL,
  line INTEGER NOT NULL, kind TEXT NOT NULL, detail TEXT NOT NULL);
CREATE TABLE cpp_checkpoints (segment_id INTEGER NOT NULL, step INTEGER NOT NULL,
  hash TEXT NOT NULL, after_event_id INTEGER);
INSERT INTO cpp_checkpoints VALUES(1,2,'5f5002ebc63b4f2d',NULL);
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
