PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT NOT NULL);
INSERT INTO meta VALUES('trace_format','4');
INSERT INTO meta VALUES('argv','["/tmp/shop/build.sensorium/shop_test"]');
INSERT INTO meta VALUES('audit_errors','0');
INSERT INTO meta VALUES('build_dir','"/tmp/shop/build"');
INSERT INTO meta VALUES('build_type','""');
INSERT INTO meta VALUES('calls_stored','7');
INSERT INTO meta VALUES('calls_total','7');
INSERT INTO meta VALUES('capabilities','{"children":true,"err_flow":true,"line":true,"locals":true,"object_identity":true,"output":true,"refocus":true,"return_value":true,"stdin":true,"tasks":true,"threads":true}');
INSERT INTO meta VALUES('caps','{"depth":3,"sample":8,"str":200}');
INSERT INTO meta VALUES('children','[]');
INSERT INTO meta VALUES('compiler','"clang 19.1.7"');
INSERT INTO meta VALUES('ctest_test','"shop_test"');
INSERT INTO meta VALUES('ctest_verdict','"failed"');
INSERT INTO meta VALUES('cwd','"/tmp/shop/build.sensorium"');
INSERT INTO meta VALUES('driver_command','["cmake-sensorium","test","--target","shop_test"]');
INSERT INTO meta VALUES('driver_cwd','"/tmp/shop/build"');
INSERT INTO meta VALUES('driver_version','"0.1.0"');
INSERT INTO meta VALUES('end_ts','1798214085.3793178');
INSERT INTO meta VALUES('env','{"CTEST_INTERACTIVE_DEBUG_MODE":"1","PATH":"/tmp/shop/bin:/usr/bin:/bin","SENSORIUM_CONTROL":"/tmp/shop/store/spools/20261225-155426-a08e49/control","SENSORIUM_DIR":"/tmp/shop/store","SENSORIUM_SPOOL":"/tmp/shop/store/spools/20261225-155426-a08e49/launch-0000004009571200-17030"}');
INSERT INTO meta VALUES('env_hash','"416db551e3376331"');
INSERT INTO meta VALUES('event_counts','{"CALL":7,"HANDLED":1,"LINE":0,"RAISE":1,"RESUME":0,"RETURN":6,"YIELD":0}');
INSERT INTO meta VALUES('exclude','[]');
INSERT INTO meta VALUES('exe','"/tmp/shop/build.sensorium/shop_test"');
INSERT INTO meta VALUES('exit_signal','null');
INSERT INTO meta VALUES('exit_status','1');
INSERT INTO meta VALUES('exit_status_basis','"waited"');
INSERT INTO meta VALUES('failed','true');
INSERT INTO meta VALUES('fingerprint_algorithm','"fold64-v2"');
INSERT INTO meta VALUES('fingerprint_basis','"per-task"');
INSERT INTO meta VALUES('focus','[]');
INSERT INTO meta VALUES('include','[]');
INSERT INTO meta VALUES('incomplete','false');
INSERT INTO meta VALUES('invocation','"20261225-155426-a08e49"');
INSERT INTO meta VALUES('lang','"cpp"');
INSERT INTO meta VALUES('launch_seconds','0.014688253402709961');
INSERT INTO meta VALUES('live_threads','[]');
INSERT INTO meta VALUES('losses','[]');
INSERT INTO meta VALUES('main_thread_ident','1');
INSERT INTO meta VALUES('max_bytes','4294967296');
INSERT INTO meta VALUES('pid','17031');
INSERT INTO meta VALUES('place','"shop_test#1"');
INSERT INTO meta VALUES('ppid','17030');
INSERT INTO meta VALUES('recorder','"sensorium-cpp 0.1.0"');
INSERT INTO meta VALUES('redaction','{"allow":[],"by":"converter","env":{},"key_id":"65d34bf4","keyed":true,"mode":"on","names":[],"rule":"v1","values":0}');
INSERT INTO meta VALUES('retain','"auto"');
INSERT INTO meta VALUES('root','"/tmp/shop/src"');
INSERT INTO meta VALUES('run_id','"20261225-155445-5aa777"');
INSERT INTO meta VALUES('source_hashes','{"shop.h":"970b07f4a7fb48af061bc959e3be02513cd31b2d2d55e8d95735a41e88f6820f","shop_test.cc":"564751984c9670f44327d3da4327e6d6cfc62c29a8cc316f4e82ae8bc5418617"}');
INSERT INTO meta VALUES('spawn_syscalls','0');
INSERT INTO meta VALUES('start_ts','1798214085.3713195');
INSERT INTO meta VALUES('stdin_consumed','false');
INSERT INTO meta VALUES('threads_started','0');
INSERT INTO meta VALUES('timeout_scale','4.0');
INSERT INTO meta VALUES('truncated_count','0');
CREATE TABLE code_objects (id INTEGER PRIMARY KEY, file TEXT NOT NULL, qualname TEXT NOT NULL,
  firstlineno INTEGER NOT NULL);
INSERT INTO code_objects VALUES(1,'/tmp/shop/src/shop_test.cc','Parse_RejectsLetters_Test::TestBody',5);
INSERT INTO code_objects VALUES(2,'/tmp/shop/src/shop.h','shop::ParseCents',26);
INSERT INTO code_objects VALUES(3,'/tmp/shop/src/shop_test.cc','Cart_TakesTenPercentOff_Test::TestBody',7);
INSERT INTO code_objects VALUES(4,'/tmp/shop/src/shop.h','shop::Cart::Cart',10);
INSERT INTO code_objects VALUES(5,'/tmp/shop/src/shop.h','shop::Cart::Add',13);
INSERT INTO code_objects VALUES(6,'/tmp/shop/src/shop.h','shop::Cart::Total',15);
INSERT INTO code_objects VALUES(7,'/tmp/shop/src/shop.h','shop::Cart::~Cart',11);
CREATE TABLE frames (id INTEGER PRIMARY KEY, parent_id INTEGER, code_id INTEGER NOT NULL,
  call_event_id INTEGER NOT NULL, return_event_id INTEGER, depth INTEGER NOT NULL,
  thread_id INTEGER NOT NULL, closed_by TEXT, unwind_exc TEXT, kind TEXT);
INSERT INTO frames VALUES(1,NULL,1,1,5,0,1,'return',NULL,'function');
INSERT INTO frames VALUES(2,1,2,2,NULL,1,1,'unwind','{"kind":"throw","type":"std::invalid_argument","serial":1,"msg":"not a number: x1"}','function');
INSERT INTO frames VALUES(3,NULL,3,6,15,0,1,'return',NULL,'function');
INSERT INTO frames VALUES(4,3,4,7,8,1,1,'return',NULL,'function');
INSERT INTO frames VALUES(5,3,5,9,10,1,1,'return',NULL,'function');
INSERT INTO frames VALUES(6,3,6,11,12,1,1,'return',NULL,'function');
INSERT INTO frames VALUES(7,3,7,13,14,1,1,'return',NULL,'function');
CREATE TABLE events (id INTEGER PRIMARY KEY, ts_ns INTEGER NOT NULL, thread_id INTEGER NOT NULL,
  kind TEXT NOT NULL, frame_id INTEGER, code_id INTEGER, line INTEGER, payload TEXT,
  task_id INTEGER);
INSERT INTO events VALUES(1,4009578251193,1,'CALL',NULL,1,5,'{"args":{"this":{"k":"obj","type":"Parse_RejectsLetters_Test","oid":1,"fields":{}}}}',1);
INSERT INTO events VALUES(2,4009578252716,1,'CALL',NULL,2,26,'{"args":{"text":{"k":"str","v":"x1"}},"at":5}',1);
INSERT INTO events VALUES(3,4009578296350,1,'RAISE',2,2,27,'{"exc":{"kind":"throw","type":"std::invalid_argument","serial":1,"msg":"not a number: x1"},"how":"throw"}',1);
INSERT INTO events VALUES(4,4009578340715,1,'HANDLED',1,1,5,'{"exc":{"kind":"throw","type":"std::invalid_argument","serial":1,"msg":"not a number: x1"},"how":"catch","handler":"test_framework"}',1);
INSERT INTO events VALUES(5,4009578345001,1,'RETURN',1,1,NULL,NULL,1);
INSERT INTO events VALUES(6,4009578360734,1,'CALL',NULL,3,7,'{"args":{"this":{"k":"obj","type":"Cart_TakesTenPercentOff_Test","oid":1,"fields":{}}}}',2);
INSERT INTO events VALUES(7,4009578361075,1,'CALL',NULL,4,10,'{"args":{"this":{"k":"unread","why":"uninitialised","type":"shop::Cart","oid":2},"tier":{"k":"num","v":1,"type":"shop::Tier","enum":"shop::Tier::kMember"}},"at":8}',2);
INSERT INTO events VALUES(8,4009578361385,1,'RETURN',4,4,NULL,'{"out":{"this":{"k":"obj","type":"shop::Cart","oid":2,"fields":{"tier":{"k":"num","v":1,"type":"shop::Tier","enum":"shop::Tier::kMember"},"prices":{"k":"seq","type":"std::vector<int>","len":0,"sample":[]}}}}}',2);
INSERT INTO events VALUES(9,4009578362216,1,'CALL',NULL,5,13,'{"args":{"this":{"k":"obj","type":"shop::Cart","oid":2,"fields":{"tier":{"k":"num","v":1,"type":"shop::Tier","enum":"shop::Tier::kMember"},"prices":{"k":"seq","type":"std::vector<int>","len":0,"sample":[]}}},"cents":{"k":"num","v":1800}},"at":9}',2);
INSERT INTO events VALUES(10,4009578363138,1,'RETURN',5,5,NULL,'{"out":{"this->prices":{"k":"seq","type":"std::vector<int>","len":1,"sample":[{"k":"num","v":1800}]}}}',2);
INSERT INTO events VALUES(11,4009578364149,1,'CALL',NULL,6,15,'{"args":{"this":{"k":"obj","type":"shop::Cart","oid":2,"fields":{"tier":{"k":"num","v":1,"type":"shop::Tier","enum":"shop::Tier::kMember"},"prices":{"k":"seq","type":"std::vector<int>","len":1,"sample":[{"k":"num","v":1800}]}}},"percent_off":{"k":"num","v":10}},"at":10}',2);
INSERT INTO events VALUES(12,4009578364379,1,'RETURN',6,6,NULL,'{"value":{"k":"num","v":1800}}',2);
INSERT INTO events VALUES(13,4009578392250,1,'CALL',NULL,7,11,'{"args":{"this":{"k":"obj","type":"shop::Cart","oid":2,"fields":{"tier":{"k":"num","v":1,"type":"shop::Tier","enum":"shop::Tier::kMember"},"prices":{"k":"seq","type":"std::vector<int>","len":1,"sample":[{"k":"num","v":1800}]}}}},"at":11}',2);
INSERT INTO events VALUES(14,4009578392511,1,'RETURN',7,7,NULL,NULL,2);
INSERT INTO events VALUES(15,4009578392651,1,'RETURN',3,3,NULL,NULL,2);
CREATE TABLE output (id INTEGER PRIMARY KEY, after_event_id INTEGER NOT NULL,
  stream TEXT NOT NULL, data TEXT NOT NULL);
INSERT INTO output VALUES(1,15,'merged',replace('Running main() from ./googletest/src/gtest_main.cc\n[==========] Running 2 tests from 2 test suites.\n[----------] Global test environment set-up.\n[----------] 1 test from Parse\n[ RUN      ] Parse.RejectsLetters\n[       OK ] Parse.RejectsLetters (0 ms)\n[----------] 1 test from Parse (0 ms total)\n\n[----------] 1 test from Cart\n[ RUN      ] Cart.TakesTenPercentOff\n/tmp/shop/src/shop_test.cc:10: Failure\nExpected equality of these values:\n  cart.Total(10)\n    Which is: 1800\n  1620\n[  FAILED  ] Cart.TakesTenPercentOff (0 ms)\n[----------] 1 test from Cart (0 ms total)\n\n[----------] Global test environment tear-down\n[==========] 2 tests from 2 test suites ran. (0 ms total)\n[  PASSED  ] 1 test.\n[  FAILED  ] 1 test, listed below:\n[  FAILED  ] Cart.TakesTenPercentOff\n\n 1 FAILED TEST\n','\n',char(10)));
CREATE TABLE tasks (id INTEGER PRIMARY KEY, name TEXT, thread_id INTEGER NOT NULL);
INSERT INTO tasks VALUES(1,'Parse.RejectsLetters',1);
INSERT INTO tasks VALUES(2,'Cart.TakesTenPercentOff',1);
CREATE TABLE fingerprints (thread_id INTEGER PRIMARY KEY, hash TEXT NOT NULL,
  n_events INTEGER NOT NULL);
INSERT INTO fingerprints VALUES(1,'0000000000000000',0);
CREATE TABLE task_fingerprints (task_id INTEGER PRIMARY KEY, name TEXT, hash TEXT NOT NULL,
  n_events INTEGER NOT NULL);
INSERT INTO task_fingerprints VALUES(1,'Parse.RejectsLetters','fe210c6ec0408628',5);
INSERT INTO task_fingerprints VALUES(2,'Cart.TakesTenPercentOff','bc1fbb5aca84fd08',10);
CREATE TABLE strings (id INTEGER PRIMARY KEY, body TEXT NOT NULL);
CREATE TABLE cpp_threads (id INTEGER PRIMARY KEY, name TEXT NOT NULL, starter_thread_id INTEGER,
  starter_frame_id INTEGER, calls INTEGER NOT NULL);
INSERT INTO cpp_threads VALUES(1,'main',NULL,NULL,7);
CREATE TABLE cpp_cases (task_id INTEGER PRIMARY KEY, verdict TEXT, file TEXT, line INTEGER);
INSERT INTO cpp_cases VALUES(1,'passed','/tmp/shop/src/shop_test.cc',5);
INSERT INTO cpp_cases VALUES(2,'failed','/tmp/shop/src/shop_test.cc',7);
CREATE TABLE cpp_segments (id INTEGER PRIMARY KEY, thread_id INTEGER NOT NULL, task_id INTEGER,
  first_event_id INTEGER, last_event_id INTEGER, calls INTEGER NOT NULL,
  stored_calls INTEGER NOT NULL);
INSERT INTO cpp_segments VALUES(1,1,NULL,NULL,NULL,0,0);
INSERT INTO cpp_segments VALUES(2,1,1,1,5,2,2);
INSERT INTO cpp_segments VALUES(3,1,NULL,NULL,NULL,0,0);
INSERT INTO cpp_segments VALUES(4,1,2,6,15,5,5);
INSERT INTO cpp_segments VALUES(5,1,NULL,NULL,NULL,0,0);
CREATE TABLE cpp_errors (event_id INTEGER PRIMARY KEY, frame_id INTEGER NOT NULL,
  discarded INTEGER NOT NULL);
CREATE TABLE cpp_roots (frame_id INTEGER PRIMARY KEY, segment_id INTEGER NOT NULL);
INSERT INTO cpp_roots VALUES(1,2);
INSERT INTO cpp_roots VALUES(3,4);
CREATE TABLE cpp_gaps (id INTEGER PRIMARY KEY, segment_id INTEGER NOT NULL, frame_id INTEGER,
  after_event_id INTEGER NOT NULL, calls INTEGER NOT NULL);
CREATE TABLE cpp_counts (task_id INTEGER, code_id INTEGER NOT NULL, calls INTEGER NOT NULL,
  stored_calls INTEGER NOT NULL);
INSERT INTO cpp_counts VALUES(1,1,1,1);
INSERT INTO cpp_counts VALUES(1,2,1,1);
INSERT INTO cpp_counts VALUES(2,3,1,1);
INSERT INTO cpp_counts VALUES(2,4,1,1);
INSERT INTO cpp_counts VALUES(2,5,1,1);
INSERT INTO cpp_counts VALUES(2,6,1,1);
INSERT INTO cpp_counts VALUES(2,7,1,1);
CREATE TABLE cpp_frame_ends (frame_id INTEGER PRIMARY KEY, line INTEGER,
  last_event_id INTEGER NOT NULL);
INSERT INTO cpp_frame_ends VALUES(2,27,3);
CREATE TABLE cpp_failures (id INTEGER PRIMARY KEY, kind TEXT NOT NULL, task_id INTEGER,
  thread_id INTEGER NOT NULL, frame_id INTEGER, after_event_id INTEGER NOT NULL, file TEXT,
  line INTEGER, text TEXT NOT NULL);
INSERT INTO cpp_failures VALUES(1,'assertion',2,1,3,12,'/tmp/shop/src/shop_test.cc',10,replace('Expected equality of these values:\n  cart.Total(10)\n    Which is: 1800\n  1620','\n',char(10)));
INSERT INTO cpp_failures VALUES(2,'exit',NULL,1,NULL,15,NULL,NULL,'exit 1');
CREATE TABLE cpp_failure_frames (failure_id INTEGER NOT NULL, frame_id INTEGER NOT NULL,
  line INTEGER, payload TEXT);
INSERT INTO cpp_failure_frames VALUES(1,3,10,'{"args":{"this":{"k":"obj","type":"Cart_TakesTenPercentOff_Test","oid":1,"fields":{}}}}');
CREATE TABLE cpp_objects (oid INTEGER PRIMARY KEY, type TEXT NOT NULL, address INTEGER NOT NULL,
  size INTEGER NOT NULL, constructed_event_id INTEGER, destroyed_event_id INTEGER);
INSERT INTO cpp_objects VALUES(2,'shop::Cart',140724912363928,32,7,14);
CREATE TABLE cpp_statements (id INTEGER PRIMARY KEY, code_id INTEGER NOT NULL,
  line INTEGER NOT NULL, kind TEXT NOT NULL, detail TEXT NOT NULL);
CREATE TABLE cpp_checkpoints (segment_id INTEGER NOT NULL, step INTEGER NOT NULL,
  hash TEXT NOT NULL, after_event_id INTEGER);
INSERT INTO cpp_checkpoints VALUES(1,0,'0000000000000000',NULL);
INSERT INTO cpp_checkpoints VALUES(2,5,'fe210c6ec0408628',NULL);
INSERT INTO cpp_checkpoints VALUES(3,0,'0000000000000000',NULL);
INSERT INTO cpp_checkpoints VALUES(4,10,'bc1fbb5aca84fd08',NULL);
INSERT INTO cpp_checkpoints VALUES(5,0,'0000000000000000',NULL);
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
