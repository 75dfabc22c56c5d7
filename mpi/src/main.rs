//! Heat in a plate across MPI ranks. Each keeps a strip of rows on its own GPU, and trades only halo
//! rows with its neighbours.

mod plate;
mod strip;

use std::hash::{DefaultHasher, Hasher};
use std::process::ExitCode;

use clap::Parser;
use indicatif::{ProgressBar, ProgressIterator};
use mpi::Threading;
use mpi::collective::SystemOperation;
use mpi::topology::SimpleCommunicator;
use mpi::traits::{Communicator, CommunicatorCollectives, Destination, Source};
use strip::{Strip, share};

/// Simulates heat in a plate; start it with `mpirun`.
#[derive(Parser)]
struct Args {
    /// Cells along a side
    #[arg(long, default_value_t = 256, value_parser = clap::value_parser!(u32).range(1..))]
    size: u32,
    /// The most steps to take
    #[arg(long, default_value_t = 10_000, value_parser = clap::value_parser!(u64).range(1..))]
    steps: u64,
    /// Stop when no cell changes by more than this
    #[arg(long, default_value_t = 3e-5)]
    tolerance: f64,
    /// Skip the comparison with a serial run, for which rank 0 gathers the whole plate
    #[arg(long)]
    no_check: bool,
}

/// The ranks on one machine take its GPUs in turn. Without any, the number is the host's.
///
/// Counting the GPUs opens none, whereas `default_device` would open GPU 0 in every rank.
fn choose_device(world: &SimpleCommunicator) -> usize {
    let local_rank = world.split_shared(0).rank() as usize;
    let gpu = local_rank.checked_rem(omp::num_devices());
    match gpu {
        Some(number) => println!("rank {} runs on GPU {number}", world.rank()),
        None => println!("rank {} runs on {}", world.rank(), omp::default_device()),
    }
    gpu.unwrap_or(omp::num_devices())
}

/// Steps until the whole plate settles, and returns the number of steps and the last change.
fn settle(strip: &mut Strip, world: &SimpleCommunicator, args: &Args) -> (u64, f64) {
    let bar = if world.rank() == 0 { ProgressBar::new(args.steps) } else { ProgressBar::hidden() };
    let (mut taken, mut change) = (0, f64::INFINITY);
    while taken < args.steps && change > args.tolerance {
        world.all_reduce_into(&strip.step(world), &mut change, SystemOperation::max());
        taken += 1;
        bar.inc(1);
    }
    bar.finish_and_clear();
    (taken, change)
}

/// The whole plate, on rank 0.
fn gather(strip: &Strip, world: &SimpleCommunicator) -> Option<Vec<f64>> {
    if world.rank() > 0 {
        world.process_at_rank(0).send(strip.cells());
        return None;
    }
    let others = (1..world.size()).flat_map(|rank| world.process_at_rank(rank).receive_vec().0);
    Some(strip.cells().iter().copied().chain(others).collect())
}

fn run(world: &SimpleCommunicator, args: &Args) -> Result<(), String> {
    let (size, rank, ranks) = (args.size as usize, world.rank(), world.size());
    if size < ranks as usize {
        return Err(format!("{ranks} ranks need a row each, but --size is {size}"));
    }
    let mut strip = Strip::new(size, share(size, rank, ranks), choose_device(world));
    let (steps, change) = settle(&mut strip, world, args);
    if rank == 0 {
        println!("result: {steps} steps; the last change was {change:e}");
    }
    if !args.no_check
        && let Some(cells) = gather(&strip, world)
    {
        let mut hasher = DefaultHasher::new();
        cells.iter().for_each(|cell| hasher.write_u64(cell.to_bits()));
        println!("result: the plate's hash is {:016x}", hasher.finish());
        if cells != plate::serial(size, (0..steps as usize).progress()) {
            return Err("the plate differs from the serial run's".into());
        }
        println!("result: all cells match the serial run");
    }
    Ok(())
}

fn main() -> ExitCode {
    let args = Args::parse();
    // Regions use other threads, but only this one calls MPI.
    let (universe, _) =
        mpi::initialize_with_threading(Threading::Funneled).expect("the first call");
    let world = universe.world();
    match std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| run(&world, &args))) {
        Ok(Ok(())) => ExitCode::SUCCESS,
        Ok(Err(message)) => {
            if world.rank() == 0 {
                eprintln!("error: {message}");
            }
            ExitCode::FAILURE
        }
        // The other ranks would wait for this one for ever.
        Err(_) => world.abort(1),
    }
}
