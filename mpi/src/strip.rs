//! One rank's rows of the plate.

use std::ops::Range;

use mpi::point_to_point::send_receive_into;
use mpi::topology::SimpleCommunicator;
use mpi::traits::Communicator;
use omp::prelude::*;

use crate::plate;

/// Some rows of the plate, between two halo rows. They stay on the rank's device.
pub struct Strip {
    old: Buffer<f64>,
    new: Buffer<f64>,
    rows: usize,
    columns: usize,
    device: usize,
}

/// The rows that `rank` owns, counted from 0 without the plate's halo.
pub fn share(size: usize, rank: i32, ranks: i32) -> Range<usize> {
    let start = |rank: i32| size * rank as usize / ranks as usize;
    start(rank)..start(rank + 1)
}

impl Strip {
    /// The `owned` rows of a plate with `size` cells along a side, before the first step.
    pub fn new(size: usize, owned: Range<usize>, device: usize) -> Self {
        let start = plate::start(size, owned.start..owned.end + 2);
        let (old, new) = (start.clone().into(), start.into());
        Self { old, new, rows: owned.len(), columns: size, device }
    }

    /// Takes one step, and returns the largest change in this strip.
    pub fn step(&mut self, world: &SimpleCommunicator) -> f64 {
        let change = self.sweep();
        self.exchange_halos(world);
        std::mem::swap(&mut self.old, &mut self.new);
        change
    }

    /// The rows that this rank owns, with their side halos.
    pub fn cells(&self) -> &[f64] {
        self.old.read_range(self.row(1).start..self.row(self.rows).end)
    }

    #[target(device(self.device))]
    fn sweep(&mut self) -> f64 {
        let (n, pitch, mut change) = (self.columns, self.columns + 2, 0.0f64);
        #[parallel(collapse(2), reduction(max: change))]
        for y in 1..=self.rows {
            for x in 1..=n {
                let i = y * pitch + x;
                self.new[i] = plate::relaxed(&self.old, i, pitch);
                change = change.max((self.new[i] - self.old[i]).abs());
            }
        }
        for row in self.new.chunks_mut(pitch) {
            plate::insulate(row);
        }
        change
    }

    /// Trades edge rows with both neighbours. Only those rows move between device and host.
    fn exchange_halos(&mut self, world: &SimpleCommunicator) {
        let rank = world.rank();
        let mut sides = [(rank - 1, 1, 0), (rank + 1, self.rows, self.rows + 1)];
        // Even ranks start below and odd ones above, so all pairs trade at the same time.
        if rank % 2 == 0 {
            sides.reverse();
        }
        for (neighbour, edge, halo) in sides {
            if (0..world.size()).contains(&neighbour) {
                let neighbour = world.process_at_rank(neighbour);
                let (edge, halo) = (self.new.read_range(self.row(edge)).to_vec(), self.row(halo));
                send_receive_into(&edge[..], &neighbour, self.new.write_range(halo), &neighbour);
            }
        }
    }

    fn row(&self, y: usize) -> Range<usize> {
        let pitch = self.columns + 2;
        y * pitch..(y + 1) * pitch
    }
}
