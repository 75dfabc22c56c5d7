//! The physics: a square plate inside a ring of halo cells, with a heater above, cold below, and
//! insulated sides.

use std::ops::Range;

/// These `rows` before the first step. Row 0 is the upper halo.
pub fn start(size: usize, rows: Range<usize>) -> Vec<f64> {
    let pitch = size + 2;
    let mut cells = vec![0.0; rows.len() * pitch];
    if rows.start == 0 {
        cells[pitch / 4..pitch - pitch / 4].fill(1.0);
    }
    cells
}

/// The next value of cell `i`.
pub fn relaxed(old: &[f64], i: usize, pitch: usize) -> f64 {
    0.25 * (old[i - 1] + old[i + 1] + old[i - pitch] + old[i + pitch])
}

/// Makes a row's halo cells mirror their neighbours.
pub fn insulate(row: &mut [f64]) {
    let last = row.len() - 1;
    (row[0], row[last]) = (row[1], row[last - 1]);
}

/// The plate after `steps` steps on one thread, without its upper and lower halos.
pub fn serial(size: usize, steps: impl Iterator) -> Vec<f64> {
    let (pitch, mut old) = (size + 2, start(size, 0..size + 2));
    let mut new = old.clone();
    for _ in steps {
        for i in (1..=size).flat_map(|y| y * pitch + 1..=y * pitch + size) {
            new[i] = relaxed(&old, i, pitch);
        }
        new.chunks_mut(pitch).for_each(insulate);
        std::mem::swap(&mut old, &mut new);
    }
    old[pitch..(size + 1) * pitch].to_vec()
}
