PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT NOT NULL);
INSERT INTO meta VALUES('trace_format','4');
INSERT INTO meta VALUES('argv','["/tmp/shop/build.sensorium/shop"]');
INSERT INTO meta VALUES('audit_errors','0');
INSERT INTO meta VALUES('build_dir','"/tmp/shop/build"');
INSERT INTO meta VALUES('build_type','""');
INSERT INTO meta VALUES('calls_stored','17');
INSERT INTO meta VALUES('calls_total','17');
INSERT INTO meta VALUES('capabilities','{"children":true,"err_flow":true,"line":true,"locals":true,"object_identity":true,"output":true,"refocus":true,"return_value":true,"stdin":true,"tasks":true,"threads":true}');
INSERT INTO meta VALUES('caps','{"depth":3,"sample":8,"str":200}');
INSERT INTO meta VALUES('children','[]');
INSERT INTO meta VALUES('compiler','"clang 19.1.7"');
INSERT INTO meta VALUES('cwd','"/tmp/shop/build"');
INSERT INTO meta VALUES('driver_command','["cmake-sensorium","run","--focus","Cart::Total","shop"]');
INSERT INTO meta VALUES('driver_cwd','"/tmp/shop/build"');
INSERT INTO meta VALUES('driver_version','"0.1.0"');
INSERT INTO meta VALUES('end_ts','1798214022.359318');
INSERT INTO meta VALUES('env','{"PATH":"/tmp/shop/bin:/usr/bin:/bin","SENSORIUM_CONTROL":"/tmp/shop/store/spools/20261225-155338-2a461b/control","SENSORIUM_DIR":"/tmp/shop/store","SENSORIUM_SPOOL":"/tmp/shop/store/spools/20261225-155338-2a461b/launch-0000003946553287-15008"}');
INSERT INTO meta VALUES('env_hash','"f1ee0113f48e3601"');
INSERT INTO meta VALUES('event_counts','{"CALL":17,"HANDLED":2,"LINE":7,"RAISE":2,"RESUME":0,"RETURN":15,"YIELD":0}');
INSERT INTO meta VALUES('exclude','[]');
INSERT INTO meta VALUES('exe','"/tmp/shop/build.sensorium/shop"');
INSERT INTO meta VALUES('exit_signal','null');
INSERT INTO meta VALUES('exit_status','0');
INSERT INTO meta VALUES('exit_status_basis','"waited"');
INSERT INTO meta VALUES('failed','false');
INSERT INTO meta VALUES('fingerprint_algorithm','"fold64-v2"');
INSERT INTO meta VALUES('fingerprint_basis','"per-task"');
INSERT INTO meta VALUES('focus','["Cart::Total"]');
INSERT INTO meta VALUES('focus_counts','[{"code_id":7,"statements":7,"stored":7}]');
INSERT INTO meta VALUES('focus_matched','["shop.h:shop::Cart::Total"]');
INSERT INTO meta VALUES('include','[]');
INSERT INTO meta VALUES('incomplete','false');
INSERT INTO meta VALUES('invocation','"20261225-155338-2a461b"');
INSERT INTO meta VALUES('lang','"cpp"');
INSERT INTO meta VALUES('launch_seconds','0.012589454650878906');
INSERT INTO meta VALUES('live_threads','[]');
INSERT INTO meta VALUES('losses','[]');
INSERT INTO meta VALUES('main_thread_ident','1');
INSERT INTO meta VALUES('max_bytes','4294967296');
INSERT INTO meta VALUES('pid','15011');
INSERT INTO meta VALUES('place','"shop#1"');
INSERT INTO meta VALUES('ppid','15008');
INSERT INTO meta VALUES('recorder','"sensorium-cpp 0.1.0"');
INSERT INTO meta VALUES('redaction','{"allow":[],"by":"converter","env":{},"key_id":"269e41d0","keyed":true,"mode":"on","names":[],"rule":"v1","values":1}');
INSERT INTO meta VALUES('retain','"auto"');
INSERT INTO meta VALUES('root','"/tmp/shop/src"');
INSERT INTO meta VALUES('run_id','"20261225-155342-566333"');
INSERT INTO meta VALUES('source_hashes','{"main.cc":"3482ecaddc2d7940cb01193e7113ea4d4e6b348dfca4f97f1ff67c8f06e0f121","shop.h":"970b07f4a7fb48af061bc959e3be02513cd31b2d2d55e8d95735a41e88f6820f"}');
INSERT INTO meta VALUES('spawn_syscalls','0');
INSERT INTO meta VALUES('start_ts','1798214022.3538437');
INSERT INTO meta VALUES('stdin_consumed','false');
INSERT INTO meta VALUES('threads_started','1');
INSERT INTO meta VALUES('timeout_scale','4.0');
INSERT INTO meta VALUES('truncated_count','0');
CREATE TABLE code_objects (id INTEGER PRIMARY KEY, file TEXT NOT NULL, qualname TEXT NOT NULL,
  firstlineno INTEGER NOT NULL);
INSERT INTO code_objects VALUES(1,'/tmp/shop/src/main.cc','main',33);
INSERT INTO code_objects VALUES(2,'/tmp/shop/src/main.cc','shop::Checkout',11);
INSERT INTO code_objects VALUES(3,'/tmp/shop/src/shop.h','shop::Cart::Cart',10);
INSERT INTO code_objects VALUES(4,'/tmp/shop/src/shop.h','shop::Load',31);
INSERT INTO code_objects VALUES(5,'/tmp/shop/src/shop.h','shop::ParseCents',26);
INSERT INTO code_objects VALUES(6,'/tmp/shop/src/shop.h','shop::Cart::Add',13);
INSERT INTO code_objects VALUES(7,'/tmp/shop/src/shop.h','shop::Cart::Total',15);
INSERT INTO code_objects VALUES(8,'/tmp/shop/src/shop.h','shop::Cart::~Cart',11);
INSERT INTO code_objects VALUES(9,'/tmp/shop/src/main.cc','shop::Checkout::<lambda#1>',14);
INSERT INTO code_objects VALUES(10,'/tmp/shop/src/main.cc','shop::LogIn',9);
CREATE TABLE frames (id INTEGER PRIMARY KEY, parent_id INTEGER, code_id INTEGER NOT NULL,
  call_event_id INTEGER NOT NULL, return_event_id INTEGER, depth INTEGER NOT NULL,
  thread_id INTEGER NOT NULL, closed_by TEXT, unwind_exc TEXT, kind TEXT);
INSERT INTO frames VALUES(1,NULL,1,1,43,0,1,'return',NULL,'function');
INSERT INTO frames VALUES(2,1,2,2,42,1,1,'return',NULL,'function');
INSERT INTO frames VALUES(3,2,3,3,4,2,1,'return',NULL,'function');
INSERT INTO frames VALUES(4,2,4,5,10,2,1,'return',NULL,'function');
INSERT INTO frames VALUES(5,4,5,6,7,3,1,'return',NULL,'function');
INSERT INTO frames VALUES(6,4,6,8,9,3,1,'return',NULL,'function');
INSERT INTO frames VALUES(7,2,4,11,15,2,1,'return',NULL,'function');
INSERT INTO frames VALUES(8,7,5,12,NULL,3,1,'unwind','{"kind":"throw","type":"std::invalid_argument","serial":1,"msg":"not a number: x7"}','function');
INSERT INTO frames VALUES(9,2,4,16,21,2,1,'return',NULL,'function');
INSERT INTO frames VALUES(10,9,5,17,18,3,1,'return',NULL,'function');
INSERT INTO frames VALUES(11,9,6,19,20,3,1,'return',NULL,'function');
INSERT INTO frames VALUES(12,2,4,22,26,2,1,'return',NULL,'function');
INSERT INTO frames VALUES(13,12,5,23,NULL,3,1,'unwind','{"kind":"throw","type":"std::invalid_argument","serial":2,"msg":"not a number: x9"}','function');
INSERT INTO frames VALUES(14,NULL,9,27,30,0,2,'return',NULL,'function');
INSERT INTO frames VALUES(15,14,10,28,29,1,2,'return',NULL,'function');
INSERT INTO frames VALUES(16,2,7,31,39,2,1,'return',NULL,'function');
INSERT INTO frames VALUES(17,2,8,40,41,2,1,'return',NULL,'function');
CREATE TABLE events (id INTEGER PRIMARY KEY, ts_ns INTEGER NOT NULL, thread_id INTEGER NOT NULL,
  kind TEXT NOT NULL, frame_id INTEGER, code_id INTEGER, line INTEGER, payload TEXT,
  task_id INTEGER);
INSERT INTO events VALUES(1,3946560537460,1,'CALL',NULL,1,33,'{"args":{"argc":{"k":"num","v":1},"argv":{"k":"str","v":"/tmp/shop/build.sensorium/shop"}}}',NULL);
INSERT INTO events VALUES(2,3946560547825,1,'CALL',NULL,2,11,'{"args":{},"at":38}',NULL);
INSERT INTO events VALUES(3,3946560573703,1,'CALL',NULL,3,10,'{"args":{"this":{"k":"unread","why":"uninitialised","type":"shop::Cart","oid":1},"tier":{"k":"num","v":1,"type":"shop::Tier","enum":"shop::Tier::kMember"}},"at":12}',NULL);
INSERT INTO events VALUES(4,3946560574294,1,'RETURN',3,3,NULL,'{"out":{"this":{"k":"obj","type":"shop::Cart","oid":1,"fields":{"tier":{"k":"num","v":1,"type":"shop::Tier","enum":"shop::Tier::kMember"},"prices":{"k":"seq","type":"std::vector<int>","len":0,"sample":[]}}}}}',NULL);
INSERT INTO events VALUES(5,3946560577739,1,'CALL',NULL,4,31,'{"args":{"cart":{"k":"obj","type":"shop::Cart","oid":1,"fields":{"tier":{"k":"num","v":1,"type":"shop::Tier","enum":"shop::Tier::kMember"},"prices":{"k":"seq","type":"std::vector<int>","len":0,"sample":[]}}},"text":{"k":"str","v":"1200"}},"at":13}',NULL);
INSERT INTO events VALUES(6,3946560578019,1,'CALL',NULL,5,26,'{"args":{"text":{"k":"str","v":"1200"}},"at":33}',NULL);
INSERT INTO events VALUES(7,3946560587193,1,'RETURN',5,5,NULL,'{"value":{"k":"num","v":1200}}',NULL);
INSERT INTO events VALUES(8,3946560587703,1,'CALL',NULL,6,13,'{"args":{"this":{"k":"obj","type":"shop::Cart","oid":1,"fields":{"tier":{"k":"num","v":1,"type":"shop::Tier","enum":"shop::Tier::kMember"},"prices":{"k":"seq","type":"std::vector<int>","len":0,"sample":[]}}},"cents":{"k":"num","v":1200}},"at":33}',NULL);
INSERT INTO events VALUES(9,3946560592560,1,'RETURN',6,6,NULL,'{"out":{"this->prices":{"k":"seq","type":"std::vector<int>","len":1,"sample":[{"k":"num","v":1200}]}}}',NULL);
INSERT INTO events VALUES(10,3946560593732,1,'RETURN',4,4,NULL,'{"value":{"k":"bool","v":true},"out":{"cart.prices":{"k":"seq","type":"std::vector<int>","len":1,"sample":[{"k":"num","v":1200}]}}}',NULL);
INSERT INTO events VALUES(11,3946560595525,1,'CALL',NULL,4,31,'{"args":{"cart":{"k":"obj","type":"shop::Cart","oid":1,"fields":{"tier":{"k":"num","v":1,"type":"shop::Tier","enum":"shop::Tier::kMember"},"prices":{"k":"seq","type":"std::vector<int>","len":1,"sample":[{"k":"num","v":1200}]}}},"text":{"k":"str","v":"x7"}},"at":13}',NULL);
INSERT INTO events VALUES(12,3946560595735,1,'CALL',NULL,5,26,'{"args":{"text":{"k":"str","v":"x7"}},"at":33}',NULL);
INSERT INTO events VALUES(13,3946560609555,1,'RAISE',8,5,27,'{"exc":{"kind":"throw","type":"std::invalid_argument","serial":1,"msg":"not a number: x7"},"how":"throw"}',NULL);
INSERT INTO events VALUES(14,3946560678095,1,'HANDLED',7,4,34,'{"exc":{"kind":"throw","type":"std::invalid_argument","serial":1,"msg":"not a number: x7"},"how":"catch","handler":"ignores"}',NULL);
INSERT INTO events VALUES(15,3946560686296,1,'RETURN',7,4,NULL,'{"value":{"k":"bool","v":false}}',NULL);
INSERT INTO events VALUES(16,3946560688009,1,'CALL',NULL,4,31,'{"args":{"cart":{"k":"obj","type":"shop::Cart","oid":1,"fields":{"tier":{"k":"num","v":1,"type":"shop::Tier","enum":"shop::Tier::kMember"},"prices":{"k":"seq","type":"std::vector<int>","len":1,"sample":[{"k":"num","v":1200}]}}},"text":{"k":"str","v":"600"}},"at":13}',NULL);
INSERT INTO events VALUES(17,3946560688239,1,'CALL',NULL,5,26,'{"args":{"text":{"k":"str","v":"600"}},"at":33}',NULL);
INSERT INTO events VALUES(18,3946560688560,1,'RETURN',10,5,NULL,'{"value":{"k":"num","v":600}}',NULL);
INSERT INTO events VALUES(19,3946560689141,1,'CALL',NULL,6,13,'{"args":{"this":{"k":"obj","type":"shop::Cart","oid":1,"fields":{"tier":{"k":"num","v":1,"type":"shop::Tier","enum":"shop::Tier::kMember"},"prices":{"k":"seq","type":"std::vector<int>","len":1,"sample":[{"k":"num","v":1200}]}}},"cents":{"k":"num","v":600}},"at":33}',NULL);
INSERT INTO events VALUES(20,3946560690543,1,'RETURN',11,6,NULL,'{"out":{"this->prices":{"k":"seq","type":"std::vector<int>","len":2,"sample":[{"k":"num","v":1200},{"k":"num","v":600}]}}}',NULL);
INSERT INTO events VALUES(21,3946560691154,1,'RETURN',9,4,NULL,'{"value":{"k":"bool","v":true},"out":{"cart.prices":{"k":"seq","type":"std::vector<int>","len":2,"sample":[{"k":"num","v":1200},{"k":"num","v":600}]}}}',NULL);
INSERT INTO events VALUES(22,3946560692345,1,'CALL',NULL,4,31,'{"args":{"cart":{"k":"obj","type":"shop::Cart","oid":1,"fields":{"tier":{"k":"num","v":1,"type":"shop::Tier","enum":"shop::Tier::kMember"},"prices":{"k":"seq","type":"std::vector<int>","len":2,"sample":[{"k":"num","v":1200},{"k":"num","v":600}]}}},"text":{"k":"str","v":"x9"}},"at":13}',NULL);
INSERT INTO events VALUES(23,3946560692566,1,'CALL',NULL,5,26,'{"args":{"text":{"k":"str","v":"x9"}},"at":33}',NULL);
INSERT INTO events VALUES(24,3946560693247,1,'RAISE',13,5,27,'{"exc":{"kind":"throw","type":"std::invalid_argument","serial":2,"msg":"not a number: x9"},"how":"throw"}',NULL);
INSERT INTO events VALUES(25,3946560698634,1,'HANDLED',12,4,34,'{"exc":{"kind":"throw","type":"std::invalid_argument","serial":2,"msg":"not a number: x9"},"how":"catch","handler":"ignores"}',NULL);
INSERT INTO events VALUES(26,3946560698965,1,'RETURN',12,4,NULL,'{"value":{"k":"bool","v":false}}',NULL);
INSERT INTO events VALUES(27,3946560791780,2,'CALL',NULL,9,14,'{"args":{}}',NULL);
INSERT INTO events VALUES(28,3946560796446,2,'CALL',NULL,10,9,'{"args":{"user":{"k":"str","v":"ann"},"password":{"k":"str","v":"<redacted>","redacted":{"by":"name","digest":"0b58496086e34a6f"}}},"at":14}',NULL);
INSERT INTO events VALUES(29,3946560828573,2,'RETURN',15,10,NULL,'{"value":{"k":"bool","v":true}}',NULL);
INSERT INTO events VALUES(30,3946560828883,2,'RETURN',14,9,NULL,NULL,NULL);
INSERT INTO events VALUES(31,3946560917963,1,'CALL',NULL,7,15,'{"args":{"this":{"k":"obj","type":"shop::Cart","oid":1,"fields":{"tier":{"k":"num","v":1,"type":"shop::Tier","enum":"shop::Tier::kMember"},"prices":{"k":"seq","type":"std::vector<int>","len":2,"sample":[{"k":"num","v":1200},{"k":"num","v":600}]}}},"percent_off":{"k":"num","v":10}},"at":15}',NULL);
INSERT INTO events VALUES(32,3946560919545,1,'LINE',16,7,16,'{"site":1,"deltas":{"sum":{"k":"num","v":0}}}',NULL);
INSERT INTO events VALUES(33,3946560920356,1,'LINE',16,7,17,'{"site":2,"deltas":{"cents":{"k":"num","v":1200}}}',NULL);
INSERT INTO events VALUES(34,3946560920607,1,'LINE',16,7,17,'{"site":3,"deltas":{"sum":{"k":"num","v":1200}}}',NULL);
INSERT INTO events VALUES(35,3946560921228,1,'LINE',16,7,17,'{"site":2,"deltas":{"cents":{"k":"num","v":600}}}',NULL);
INSERT INTO events VALUES(36,3946560921338,1,'LINE',16,7,17,'{"site":3,"deltas":{"sum":{"k":"num","v":1800}}}',NULL);
INSERT INTO events VALUES(37,3946560921858,1,'LINE',16,7,18,'{"site":4,"deltas":{},"unbound":["cents"],"outcome":true}',NULL);
INSERT INTO events VALUES(38,3946560922019,1,'LINE',16,7,18,'{"site":5,"deltas":{"sum":{"k":"num","v":1800}}}',NULL);
INSERT INTO events VALUES(39,3946560922229,1,'RETURN',16,7,NULL,'{"value":{"k":"num","v":1800},"site":6}',NULL);
INSERT INTO events VALUES(40,3946560943460,1,'CALL',NULL,8,11,'{"args":{"this":{"k":"obj","type":"shop::Cart","oid":1,"fields":{"tier":{"k":"num","v":1,"type":"shop::Tier","enum":"shop::Tier::kMember"},"prices":{"k":"seq","type":"std::vector<int>","len":2,"sample":[{"k":"num","v":1200},{"k":"num","v":600}]}}}},"at":17}',NULL);
INSERT INTO events VALUES(41,3946560943890,1,'RETURN',17,8,NULL,NULL,NULL);
INSERT INTO events VALUES(42,3946560944031,1,'RETURN',2,2,NULL,'{"value":{"k":"num","v":0}}',NULL);
INSERT INTO events VALUES(43,3946560944361,1,'RETURN',1,1,NULL,'{"value":{"k":"num","v":0}}',NULL);
CREATE TABLE output (id INTEGER PRIMARY KEY, after_event_id INTEGER NOT NULL,
  stream TEXT NOT NULL, data TEXT NOT NULL);
INSERT INTO output VALUES(1,43,'merged',replace('total 1800\n','\n',char(10)));
CREATE TABLE tasks (id INTEGER PRIMARY KEY, name TEXT, thread_id INTEGER NOT NULL);
CREATE TABLE fingerprints (thread_id INTEGER PRIMARY KEY, hash TEXT NOT NULL,
  n_events INTEGER NOT NULL);
INSERT INTO fingerprints VALUES(1,'32953239f90b5406',32);
INSERT INTO fingerprints VALUES(2,'654513b12a89d244',4);
CREATE TABLE task_fingerprints (task_id INTEGER PRIMARY KEY, name TEXT, hash TEXT NOT NULL,
  n_events INTEGER NOT NULL);
CREATE TABLE strings (id INTEGER PRIMARY KEY, body TEXT NOT NULL);
CREATE TABLE cpp_threads (id INTEGER PRIMARY KEY, name TEXT NOT NULL, starter_thread_id INTEGER,
  starter_frame_id INTEGER, calls INTEGER NOT NULL);
INSERT INTO cpp_threads VALUES(1,'main',NULL,NULL,15);
INSERT INTO cpp_threads VALUES(2,'main/#1',1,2,2);
CREATE TABLE cpp_cases (task_id INTEGER PRIMARY KEY, verdict TEXT, file TEXT, line INTEGER);
CREATE TABLE cpp_segments (id INTEGER PRIMARY KEY, thread_id INTEGER NOT NULL, task_id INTEGER,
  first_event_id INTEGER, last_event_id INTEGER, calls INTEGER NOT NULL,
  stored_calls INTEGER NOT NULL);
INSERT INTO cpp_segments VALUES(1,1,NULL,1,43,15,15);
INSERT INTO cpp_segments VALUES(2,2,NULL,27,30,2,2);
CREATE TABLE cpp_errors (event_id INTEGER PRIMARY KEY, frame_id INTEGER NOT NULL,
  discarded INTEGER NOT NULL);
CREATE TABLE cpp_roots (frame_id INTEGER PRIMARY KEY, segment_id INTEGER NOT NULL);
INSERT INTO cpp_roots VALUES(1,1);
INSERT INTO cpp_roots VALUES(14,2);
CREATE TABLE cpp_gaps (id INTEGER PRIMARY KEY, segment_id INTEGER NOT NULL, frame_id INTEGER,
  after_event_id INTEGER NOT NULL, calls INTEGER NOT NULL);
CREATE TABLE cpp_counts (task_id INTEGER, code_id INTEGER NOT NULL, calls INTEGER NOT NULL,
  stored_calls INTEGER NOT NULL);
INSERT INTO cpp_counts VALUES(NULL,1,1,1);
INSERT INTO cpp_counts VALUES(NULL,2,1,1);
INSERT INTO cpp_counts VALUES(NULL,3,1,1);
INSERT INTO cpp_counts VALUES(NULL,4,4,4);
INSERT INTO cpp_counts VALUES(NULL,5,4,4);
INSERT INTO cpp_counts VALUES(NULL,6,2,2);
INSERT INTO cpp_counts VALUES(NULL,7,1,1);
INSERT INTO cpp_counts VALUES(NULL,8,1,1);
INSERT INTO cpp_counts VALUES(NULL,9,1,1);
INSERT INTO cpp_counts VALUES(NULL,10,1,1);
CREATE TABLE cpp_frame_ends (frame_id INTEGER PRIMARY KEY, line INTEGER,
  last_event_id INTEGER NOT NULL);
INSERT INTO cpp_frame_ends VALUES(8,27,13);
INSERT INTO cpp_frame_ends VALUES(13,27,24);
CREATE TABLE cpp_failures (id INTEGER PRIMARY KEY, kind TEXT NOT NULL, task_id INTEGER,
  thread_id INTEGER NOT NULL, frame_id INTEGER, after_event_id INTEGER NOT NULL, file TEXT,
  line INTEGER, text TEXT NOT NULL);
CREATE TABLE cpp_failure_frames (failure_id INTEGER NOT NULL, frame_id INTEGER NOT NULL,
  line INTEGER, payload TEXT);
CREATE TABLE cpp_objects (oid INTEGER PRIMARY KEY, type TEXT NOT NULL, address INTEGER NOT NULL,
  size INTEGER NOT NULL, constructed_event_id INTEGER, destroyed_event_id INTEGER);
INSERT INTO cpp_objects VALUES(1,'shop::Cart',140730526695184,32,3,41);
CREATE TABLE cpp_statements (id INTEGER PRIMARY KEY, code_id INTEGER NOT NULL,
  line INTEGER NOT NULL, kind TEXT NOT NULL, detail TEXT NOT NULL);
INSERT INTO cpp_statements VALUES(1,7,16,'statement','{"writes":[{"place":"sum"}]}');
INSERT INTO cpp_statements VALUES(2,7,17,'binding','{"writes":[{"place":"cents","reads":["this->prices"]}],"reads":["this->prices"]}');
INSERT INTO cpp_statements VALUES(3,7,17,'statement','{"writes":[{"place":"sum","reads":["sum","cents"]}],"reads":["sum","cents"]}');
INSERT INTO cpp_statements VALUES(4,7,18,'condition','{"reads":["this->tier"]}');
INSERT INTO cpp_statements VALUES(5,7,18,'statement','{"writes":[{"place":"sum","reads":["sum","percent_off"]}],"reads":["sum","percent_off"]}');
INSERT INTO cpp_statements VALUES(6,7,19,'return','{"reads":["sum"]}');
CREATE TABLE cpp_checkpoints (segment_id INTEGER NOT NULL, step INTEGER NOT NULL,
  hash TEXT NOT NULL, after_event_id INTEGER);
INSERT INTO cpp_checkpoints VALUES(1,32,'32953239f90b5406',NULL);
INSERT INTO cpp_checkpoints VALUES(2,4,'654513b12a89d244',NULL);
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
