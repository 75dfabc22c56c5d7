//! Which chains are kernels. This file imports nothing from rayon, but where it says so.

use omp::prelude::*;

/// Whether a chain runs on a GPU, here. A simulator without the GPU's code leaves chains to the host.
#[target]
fn offloads() -> bool {
    (0..1).into_par_iter().all(|_| !omp::is_initial_device())
}

#[test]
fn a_chain_runs_where_loops_do() {
    let is_simulated =
        std::env::var_os("OMP_SIMULATOR").is_some() && !omp_host::simulator::runs_device_code();
    assert_eq!(offloads(), omp::default_device().is_gpu() && !is_simulated);
}

#[test]
fn beside_a_loop_a_chain_needs_its_attribute() {
    use rayon::prelude::*;

    #[target]
    #[expect(deprecated, reason = "that is the warning for the first chain")]
    fn levels(all: &mut [usize]) -> [usize; 4] {
        for x in all.iter_mut() {
            *x = 1;
        }
        let warned = all.par_iter().map(|_| omp::level()).sum();
        #[host]
        let kept = all.par_iter().map(|_| omp::level()).sum();
        #[parallel]
        let asked = all.par_iter().map(|x| x * omp::level()).sum();
        #[parallel]
        let serial =
            all.iter().zip(2..9).map(|(x, k)| k * x * omp::level()).reduce(|a, b| a + b).unwrap();
        [warned, kept, asked, serial]
    }
    assert_eq!(levels(&mut [0; 3]), [0, 0, 3, 9]);
}

#[test]
fn closures_see_their_variables_as_they_are() {
    struct Table {
        names: Vec<String>,
        offset: usize,
    }

    #[allow(clippy::ptr_arg)]
    fn first(all: &Vec<String>) -> usize {
        all[0].len()
    }

    impl Table {
        #[target]
        fn lengths(&self, scale: usize, extra: &[usize]) -> Vec<usize> {
            let mut all = Vec::new();
            for round in 0..2 {
                let each = |i: usize| self.names[i].len() * scale;
                all.extend(extra.par_iter().copied().map(each).collect::<Vec<_>>());
                all.push(
                    (0..2)
                        .into_par_iter()
                        .map(move |i| {
                            assert!(scale > 0, "{scale} in {round}");
                            vec![first(&self.names); self.offset].len() + extra[i] + round
                        })
                        .sum(),
                );
            }
            all
        }
    }
    let table = Table { names: vec!["one".into(), "three".into()], offset: 4 };
    assert_eq!(table.lengths(2, &Buffer::from(vec![1, 0])), [10, 6, 9, 10, 6, 11]);
}

#[test]
fn chains_take_part_in_a_batch() {
    #[target]
    fn add(to: &mut [u32], from: &[u32]) {
        to.par_iter_mut().zip(from).for_each(|(to, from)| *to += from);
    }
    let (mut a, mut b) = (Buffer::filled(1000, 1), Buffer::filled(1000, 0));
    omp::batch(|| {
        for _ in 0..20 {
            add(&mut b, &a);
            std::mem::swap(&mut a, &mut b);
        }
    });
    assert_eq!(a.read(), [10_946; 1000]);
}
