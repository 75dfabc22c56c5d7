//! The `OMP_*` variables.

use omp::prelude::*;

use crate::child::{SIMULATED, has_gpu, passes, run, with_device};
use crate::kernels::{add, increment, sum};

fn show_device() {
    assert_eq!(sum(&[1, 2]).unwrap(), 3);
    eprintln!("device: {}", omp::default_device());
}

#[test]
fn nonsense_is_an_error_that_names_the_variable() {
    for (name, value, accepts) in [
        ("OMP_TARGET_OFFLOAD", "always", "`default`, `mandatory` or `disabled`"),
        ("OMP_DEFAULT_DEVICE", "-1", "a whole number from 0"),
        ("OMP_NUM_THREADS", "0", "from 1 to 4096"),
        ("OMP_NUM_TEAMS", "many", "above zero"),
        ("OMP_TEAMS_THREAD_LIMIT", "1.5", "above zero"),
        ("OMP_SCHEDULE", "fast", "`static`, `dynamic`"),
        ("OMP_STACKSIZE", "1T", "a size such as"),
        ("OMP_INFO", "2", "`true` or `false`"),
        ("OMP_TRACE", "/no such folder/trace.json", "cannot be written"),
    ] {
        let ended = run(&[(name, value)], show_device);
        assert!(
            !ended.succeeded && ended.stderr.contains(&format!("{name} is \"{value}\"")),
            "{}",
            ended.stderr
        );
        assert!(ended.stderr.contains(accepts), "{}", ended.stderr);
    }
}

#[test]
fn what_openmp_allows_is_accepted() {
    for setting in [
        ("OMP_STACKSIZE", "512M"),
        ("OMP_STACKSIZE", " 1 g"),
        ("OMP_STACKSIZE", "20000"),
        ("OMP_SCHEDULE", "nonmonotonic:dynamic,4"),
        ("OMP_SCHEDULE", "auto,1"),
        ("OMP_NUM_THREADS", "n_cores"),
        ("OMP_NUM_TEAMS", "99999999999"),
        ("OMP_DEFAULT_DEVICE", "initial"),
    ] {
        passes(&[&with_device()[..], &[setting]].concat(), show_device);
    }
}

#[test]
fn a_mandatory_gpu_is_not_replaced_by_device_zero() {
    #[target(fallible, device(0))]
    fn mark(a: &mut [u8]) {
        for x in a {
            *x = 1;
        }
    }
    let hidden = [("CUDA_VISIBLE_DEVICES", ""), ("OMP_SIMULATOR", "")];
    let with = |policy| {
        let variables = [hidden[0], hidden[1], ("OMP_TARGET_OFFLOAD", policy)];
        passes(&variables, || eprintln!("{:?}", mark(&mut [0])))
    };
    assert!(with("default").contains("Ok(())"));
    assert!(with("mandatory").contains("Err(OMP_TARGET_OFFLOAD is `mandatory`"));
}

#[test]
fn each_rank_of_a_job_has_its_own_trace() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("trace.json");
    let rank = [("OMPI_COMM_WORLD_RANK", "3"), ("OMPI_COMM_WORLD_SIZE", "4")];
    passes(&[rank[0], rank[1], ("OMP_TRACE", path.to_str().unwrap())], show_device);
    assert!(!path.exists() && folder.path().join("trace.rank3.json").exists());
}

#[test]
fn large_slices_go_in_chunks() {
    let log = passes(&[&with_device()[..], &[("OMP_INFO", "1")]].concat(), || {
        let n = 3 << 20;
        let (a, mut c) = (Vec::from_iter((0..n).map(|i| i as f64)), vec![0.0; n]);
        add(&a, &a, &mut c, n);
        assert!(c.iter().zip(&a).all(|(c, a)| *c == 2.0 * a));
    });
    assert_eq!(log.matches("goes through GPU 0 in 6 chunks").count(), 3, "{log}");
    assert_eq!(log.matches(": launch ").count(), 6, "{log}");
}

#[test]
fn the_policy_chooses_and_says_why() {
    let shown = passes(&[("OMP_TARGET_OFFLOAD", " Disabled\r\n")], show_device);
    assert!(
        shown.contains("device: the host, because OMP_TARGET_OFFLOAD is `disabled`"),
        "{shown}"
    );
    let hidden = [("CUDA_VISIBLE_DEVICES", ""), ("OMP_SIMULATOR", "")];
    let shown = passes(&[hidden[0], hidden[1], ("OMP_TARGET_OFFLOAD", "")], show_device);
    let reason = shown.split_once("device: the host, because ").expect(&shown).1.trim();
    let ended = run(&[hidden[0], hidden[1], ("OMP_TARGET_OFFLOAD", "MANDATORY")], show_device);
    assert!(
        !ended.succeeded && ended.stderr.contains(&format!("is `mandatory`, but {reason}")),
        "{}",
        ended.stderr
    );
}

#[test]
fn the_default_device_is_a_number() {
    let with = |number| {
        run(&[SIMULATED[0], SIMULATED[1], ("OMP_DEFAULT_DEVICE", number)], show_device).stderr
    };
    assert!(with("1").contains("device: GPU 1"));
    assert!(with("2").contains("device: the host"));
    assert!(with("3").contains("OMP_DEFAULT_DEVICE asks for device 3, but the last GPU is 1"));
}

#[test]
fn counts_and_the_schedule_apply_on_both_sides() {
    #[target(schedule(runtime))]
    fn owners(owners: &mut [[usize; 3]]) {
        for owner in owners {
            *owner = [omp::num_teams(), omp::num_threads(), omp::thread_num()];
        }
    }
    let counts = [
        ("OMP_NUM_TEAMS", "1"),
        ("OMP_TEAMS_THREAD_LIMIT", "3"),
        ("OMP_NUM_THREADS", "5,1"),
        ("OMP_SCHEDULE", "STATIC, 2"),
    ];
    for side in [with_device(), vec![("OMP_TARGET_OFFLOAD", "disabled")]] {
        passes(&[&side[..], &counts].concat(), || {
            let mut got = [[0; 3]; 500];
            owners(&mut got);
            assert_eq!(got, std::array::from_fn(|i| [1, 3, i / 2 % 3]));
        });
    }
}

#[test]
fn the_log_shows_that_only_what_is_needed_moves() {
    #[target]
    fn relax(u: &mut [f32]) -> f32 {
        let mut next = vec![0.0; u.len()];
        #[host]
        for _ in 0..10 {
            for i in 0..u.len() {
                next[i] = u[i] + 1.0;
            }
            for i in 0..u.len() {
                u[i] = next[i];
            }
        }
        u[0]
    }
    let log = passes(&[&with_device()[..], &[("OMP_INFO", "1")]].concat(), || {
        assert_eq!(relax(&mut [0.0; 100]), 10.0);
        let mut values = Buffer::zeroed(1000);
        sum(&values).unwrap();
        values.write_range(10..13).fill(2);
        assert_eq!(sum(&values).unwrap(), 6);
    });
    let transfers =
        log.lines().filter(|line| line.starts_with("omp: `") && !line.contains(": launch "));
    let words = |line: &str| {
        line.split(' ')
            .enumerate()
            .filter(|(at, _)| [1, 6, 7].contains(at))
            .map(|(_, word)| word.to_owned())
            .collect::<Vec<_>>()
            .join(" ")
    };
    let want = [
        "`u` upload 400",
        "`next` download 400",
        "`u` download 400",
        "`values` fill 8000",
        "`values` upload 24",
    ];
    assert_eq!(Vec::from_iter(transfers.map(words)), want, "{log}");
    assert_eq!(log.matches("omp: `relax` at tests/runtime/variables.rs:").count(), 20, "{log}");
}

#[test]
fn the_trace_has_a_lane_for_each_stream() {
    #[target(nowait, fallible)]
    fn delay(a: &mut [u64], steps: u32) {
        for x in a {
            *x = (0..steps).fold(*x | 1, |y, _| y ^ y << 13 ^ y >> 7);
        }
    }
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a \"trace\".json");
    passes(&[&with_device()[..], &[("OMP_TRACE", path.to_str().unwrap())]].concat(), || {
        let (from, mut to) = (Buffer::from(vec![1; 64]), Buffer::zeroed(64));
        let mut other = Buffer::zeroed(64);
        // Loading a kernel may wait for those that run.
        increment(&from, &mut to).wait().unwrap();
        // The first task is still running when the second starts, so it still has its stream.
        let held = omp_host::simulator::GATE.write();
        let tasks =
            [delay(&mut other, if has_gpu() { 1 << 26 } else { 1 }), increment(&from, &mut to)];
        drop(held);
        assert!(tasks.into_iter().all(|task| task.wait().is_ok()));
        (0..1500).for_each(|_| assert_eq!(sum(&to).unwrap(), 128));
    });
    let events: Vec<serde_json::Value> =
        serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap();
    let named = |name: &'static str| events.iter().filter(move |event| event["name"] == name);
    assert_eq!(
        [named("upload from").count(), named("increment").count(), named("sum").count()],
        [1, 2, 1500]
    );
    let sums = Vec::from_iter(named("sum").map(|event| event["ts"].as_f64().unwrap()));
    assert!(sums[0] > 0.0 && sums[0] < sums[700] && sums[700] < sums[1499]);
    let tasks = ["delay", "increment"].map(|name| named(name).next_back().unwrap());
    assert_ne!(tasks[0]["tid"], tasks[1]["tid"]);
    for kernel in tasks {
        let lane = named("thread_name")
            .find(|lane| lane["tid"] == kernel["tid"] && lane["pid"] == kernel["pid"])
            .unwrap();
        assert!(lane["args"]["name"].as_str().unwrap().starts_with("stream "));
    }
}

#[test]
fn a_failure_that_nothing_waited_for_is_reported_at_exit() {
    let stderr =
        passes(&with_device(), || drop(increment(&Buffer::zeroed(1), &mut Buffer::zeroed(2))));
    assert!(
        stderr.contains("a task that nothing waited for failed")
            && stderr.contains("the index is 1"),
        "{stderr}"
    );
}
