//! The chart of docs/performance.md.

use std::path::Path;

use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

/// Draws a bar for each workload's ratio.
pub fn draw(path: &Path, device: &str, ratios: &[(String, f64)]) -> anyhow::Result<()> {
    let rows = ratios.len() as f64;
    let area = SVGBackend::new(path, (720, 90 + 24 * ratios.len() as u32)).into_drawing_area();
    area.fill(&WHITE)?;
    let most = ratios.iter().map(|(_, ratio)| *ratio).fold(1.0, f64::max);
    let mut chart = ChartBuilder::on(&area)
        .caption(
            format!("Time / hand-written CUDA's time on {device}; less is faster"),
            ("sans-serif", 16),
        )
        .margin(10)
        .margin_left(130)
        .x_label_area_size(24)
        .build_cartesian_2d(0.0..most * 1.1, 0.0..rows)?;
    chart.configure_mesh().disable_mesh().disable_y_axis().draw()?;
    let font = |side| TextStyle::from(("sans-serif", 14)).pos(Pos::new(side, VPos::Center));
    for (row, (name, ratio)) in ratios.iter().rev().enumerate() {
        let (middle, blue) = (row as f64 + 0.5, RGBColor(52, 101, 164));
        chart.draw_series([Rectangle::new(
            [(0.0, middle - 0.35), (*ratio, middle + 0.35)],
            blue.filled(),
        )])?;
        let (x, y) = chart.backend_coord(&(0.0, middle));
        area.draw_text(name, &font(HPos::Right), (x - 8, y))?;
        area.draw_text(&format!("{ratio:.2}"), &font(HPos::Left).color(&WHITE), (x + 6, y))?;
    }
    chart.draw_series([PathElement::new([(1.0, 0.0), (1.0, rows)], BLACK)])?;
    Ok(area.present()?)
}
