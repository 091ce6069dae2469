#pragma once

#include <fmt/format.h>

#include <string>

namespace scalelab::fuzz {

/// A record of a workload, with nearly every key.
inline std::string workload_record_seed(int ranks, std::string_view device) {
  return fmt::format(
      R"({{"schema":1,"workload":"nbody","status":"ok","device":"{1}","precision":"f64","size":64,
"parameters":{{"dt":0.5,"shape":[1,2],"on":true}},"inputs":[{{"path":"a","bytes":9,"digest":"1"}}],"seed":1,"steps":2,
"ranks":{0},"threads":1,"nodes":1,"gpus":{2},"transport":"mpi","seconds":[0.5,0.6,0.7],"work":4096,
"rate":{{"value":9e3,"unit":"interactions/s"}},"other_rates":[{{"value":2,"unit":"ns/day"}}],
"transfers":{{"upload_seconds":0.1}},"cost":{{"flop":8e4,"units":"f64","memory_bytes":99,"working_set_bytes":99}},
"energy":{{"watts":{{"cpu":90}},"window_seconds":2,"seconds_per_step":0.3}},
"check":{{"passed":true,"error":1e-15,"limit":1e-9}},"results":{{"e":-1}},"details":{{"a":"b"}},
"warnings":[{{"code":"noisy","message":"m"}}],"per_rank":[{{"host":"h","node":0,"cpus":"0-1",
"compute_seconds":[0.4,0.4,0.4],"wait_seconds":[0.1,0.2,0.3],"phase_seconds":{{"p":[0.1,0.1,0.1]}},"bytes_sent":8,
"peak_host_bytes":7}}],"hardware":{{"cpu_model":"c","cores_per_node":4,"gpus_per_node":2}},
"provenance":{{"command":["x"],"started":"2026-01-01T00:00:00Z","libraries":{{"mpi":"1"}}}},
"case":{{"id":"a{0}","study":"s","series":"n","curve_id":"c","scaling":"strong","swept":{{"size":64}}}}}})",
      ranks, device, device == "gpu" ? ranks : 0);
}

/// A record of a user's program.
inline std::string program_record_seed(int ranks, std::string_view status) {
  return fmt::format(R"({{"schema":1,"workload":"command","status":"{1}","device":"cpu","steps":1,"ranks":{0},
"seconds":[2],"work":{0},"results":{{"result":1}},"program":{{"command":["p"],"kind":"time","unit":"s",
"metric":{{"pattern":"(.) s"}},"tolerance":0.1}},"case":{{"id":"a{0}","series":"p","scaling":"weak","launch":1,
"nodes":{0},"best_of":{{"b":"1"}},"slot":{{"node":0}},"timeout_seconds":9}}}})",
                     ranks, status);
}

}  // namespace scalelab::fuzz
