//! Where the matrix comes from: a Matrix Market file, or Poisson's equation.

use std::path::Path;

use anyhow::{Result, bail, ensure};
use nalgebra_sparse::io::load_coo_from_matrix_market_str as parse;
use nalgebra_sparse::{CooMatrix, CsrMatrix};

/// The five-point Laplacian on a square grid.
pub fn poisson(side: usize) -> CsrMatrix<f64> {
    let mut matrix = CooMatrix::new(side * side, side * side);
    for i in 0..side * side {
        matrix.push(i, i, 4.0);
        for j in [(i % side > 0).then(|| i - 1), i.checked_sub(side)].into_iter().flatten() {
            matrix.push(i, j, -1.0);
            matrix.push(j, i, -1.0);
        }
    }
    CsrMatrix::from(&matrix)
}

/// Reads a real or integer matrix, or a pattern, and checks that it is symmetric.
pub fn read(path: &Path) -> Result<CsrMatrix<f64>> {
    let text = tidy(&String::from_utf8_lossy(&std::fs::read(path)?));
    let banner = text.lines().find(|line| !line.is_empty()).unwrap_or_default();
    ensure!(banner.starts_with("%%matrixmarket"), "it does not start with `%%MatrixMarket`");
    ensure!(!banner.contains("complex"), "the matrix is complex, and the solver is for real ones");
    let entries = if banner.contains("pattern") { weigh(&parse(&text)?)? } else { parse(&text)? };

    let (rows, columns) = (entries.nrows(), entries.ncols());
    ensure!(rows == columns, "the matrix is {rows} by {columns}, not square");
    ensure!(rows > 0, "the matrix has no rows");
    ensure!(rows <= entries.nnz(), "the matrix is singular: it has fewer entries than rows");
    let matrix = CsrMatrix::from(&entries);
    for (row, column, &value) in matrix.triplet_iter() {
        let (i, j, mirror) = (row + 1, column + 1, matrix.index_entry(column, row).into_value());
        ensure!(value.is_finite(), "entry ({i}, {j}) is {value}");
        if (value - mirror).abs() > 1e-12 * value.abs() {
            bail!("the matrix is not symmetric: ({i}, {j}) is {value}, but ({j}, {i}) is {mirror}");
        }
    }
    Ok(matrix)
}

/// A pattern has no values, so it stands for its graph's Laplacian plus the identity.
fn weigh(pattern: &CooMatrix<()>) -> Result<CooMatrix<f64>> {
    let (rows, columns) = (pattern.nrows(), pattern.ncols());
    ensure!(rows == columns, "the matrix is {rows} by {columns}, not square");
    println!("the file has no values; using its graph's Laplacian plus the identity");
    let mut matrix = CooMatrix::new(rows, rows);
    (0..rows).for_each(|i| matrix.push(i, i, 1.0));
    for (i, j, ()) in pattern.triplet_iter() {
        matrix.push(i, i, 1.0);
        matrix.push(i, j, -1.0);
    }
    Ok(matrix)
}

/// Evens out case, spacing and comments, about which the parser is strict, and has it read integers
/// as reals. Lines keep their numbers.
fn tidy(text: &str) -> String {
    let (mut tidied, mut has_banner, mut has_size) = (String::new(), false, false);
    for line in text.trim_start_matches('\u{feff}').replace("\r\n", "\n").split(['\n', '\r']) {
        let line = Vec::from_iter(line.split_whitespace()).join(" ").to_lowercase();
        let data = line.split('%').next().unwrap_or_default();
        if !has_banner {
            has_banner = !line.is_empty();
            tidied += &line.replace(" integer ", " real ");
        } else {
            has_size |= !data.is_empty();
            tidied += if has_size { data } else { "%" };
        }
        tidied.push('\n');
    }
    tidied
}
