#[omp::target]
fn three(keys: &[usize], bins: &mut [u32], a: &mut [f64]) -> f64 {
    let mut sum = 0.0;
    for &key in keys {
        bins[key] += 1;
        sum += key as f64;
    }
    for i in 1..a.len() {
        a[i] += a[i - 1];
    }
    sum
}

fn main() {}
