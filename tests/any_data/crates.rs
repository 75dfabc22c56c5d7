//! Other crates' types, which know nothing of this one.

use image::{Rgb, RgbImage};
use nalgebra::DMatrix;
use nalgebra_sparse::{CooMatrix, CsrMatrix};
use ndarray::{Array, ArrayD, CowArray, IxDyn, ShapeBuilder, s};
use petgraph::graph::{NodeIndex, UnGraph};

use crate::support::agrees;

#[test]
fn image() {
    let picture = RgbImage::from_fn(40, 30, |x, y| Rgb([x as u8, y as u8, (x * y) as u8]));
    agrees(1200, |i| picture.get_pixel(i as u32 % 40, i as u32 / 40).0);
}

#[test]
fn nalgebra_dense_and_sparse() {
    let dense = DMatrix::from_fn(20, 30, |i, j| ((i * j) % 5) as f64);
    let sparse = CsrMatrix::from(&CooMatrix::from(&dense));
    agrees(20, |i| dense.row(i).iter().sum::<f64>() + dense[(i, 3)]);
    agrees(20, |i| {
        let row = sparse.row(i);
        row.col_indices().iter().zip(row.values()).map(|(&j, v)| j as f64 * v).sum::<f64>()
    });
}

#[test]
fn petgraph() {
    let mut graph = UnGraph::<String, u32>::default();
    let nodes = Vec::from_iter((0..50).map(|i| graph.add_node("n".repeat(i))));
    (0..200).for_each(|i| _ = graph.add_edge(nodes[i % 50], nodes[i * i % 49], i as u32));
    agrees(50, |i| graph.neighbors(NodeIndex::new(i)).map(|it| graph[it].len()).sum::<usize>());
}

#[test]
fn ndarray_in_any_layout() {
    let rows = Array::from_shape_fn((6, 8), |(i, j)| (10 * i + j) as f32);
    let mut cut = Array::from_shape_fn((6, 8).f(), |(i, j)| vec![i; j]);
    cut.slice_collapse(s![2..;-1, 1..]);
    let views = [rows.t(), rows.slice(s![..;-2, 1..;3]), rows.slice(s![..0, ..])];
    let others = (rows.to_shared(), CowArray::from(rows.row(2)), cut.slice(s![.., ..;-2]), &cut);
    let any_rank = ArrayD::from_elem(IxDyn(&[1, 2, 1, 2, 2]), 1.5f32);
    agrees(3, |i| views[i].indexed_iter().map(|((y, x), v)| v * (y + 2 * x) as f32).sum::<f32>());
    agrees(4, |i| (others.0[[i, 1]], others.1[i], others.2[[i, 0]].len(), others.3[[i, 2]][0]));
    let boxed = (any_rank,);
    agrees(2, |i| boxed.0[[0, i, 0, 1, 1]]);
}
