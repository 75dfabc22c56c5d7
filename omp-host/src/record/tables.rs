//! A profile as text.

use std::cmp::Reverse;
use std::time::Duration;

use super::profile::Profile;
use crate::base::log::Label;

/// The table of the kernels and that of the arrays, each with the costliest first.
pub(super) fn of(profile: &Profile) -> String {
    let place = |label: &Label| format!("{}:{}", label.file, label.line);
    let milliseconds = |time: Duration| format!("{:.3}", time.as_secs_f64() * 1e3);
    let kernels = profile.kernels.iter().map(|(label, kernel)| {
        let [time, compile_time] = [kernel.time, kernel.compile_time].map(milliseconds);
        let [calls, offloaded] = [kernel.calls, kernel.offloaded].map(|count| count.to_string());
        (kernel.time, [label.function.into(), place(label), calls, offloaded, time, compile_time])
    });
    let arrays = profile.arrays.iter().map(|(label, array)| {
        let name = match label.variable {
            "" => label.function.into(),
            variable => format!("{variable} in {}", label.function),
        };
        let ([up, down], moves) = (array.bytes.map(|it| it.to_string()), array.moves.iter().sum());
        (
            array.time,
            [name, place(label), u64::to_string(&moves), up, down, milliseconds(array.time)],
        )
    });
    table(["kernel", "at", "calls", "on a GPU", "ms", "compile ms"], kernels.collect())
        + &table(["array", "at", "moves", "bytes up", "bytes down", "ms"], arrays.collect())
}

/// The first two columns are text, and the others numbers.
fn table(heads: [&str; 6], mut rows: Vec<(Duration, [String; 6])>) -> String {
    if rows.is_empty() {
        return String::new();
    }
    rows.sort_by_key(|(time, _)| Reverse(*time));
    let heads = heads.map(String::from);
    let rows = Vec::from_iter(std::iter::once(&heads).chain(rows.iter().map(|(_, cells)| cells)));
    let widths: [usize; 6] = std::array::from_fn(|column| {
        rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0)
    });
    let mut text = String::from("\n");
    for row in rows {
        let cells =
            row.iter().zip(widths).enumerate().map(|(column, (cell, width))| match column {
                ..2 => format!("{cell:<width$}"),
                _ => format!("{cell:>width$}"),
            });
        text += &(Vec::from_iter(cells).join("  ") + "\n");
    }
    text
}
