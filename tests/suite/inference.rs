//! Depending on this crate changes nothing in code that does not use it.

#[test]
fn comparisons_still_infer_their_types() {
    let (_, values) = (omp::num_devices(), [1i64, 2, 3]);
    assert_eq!(6i64, values.iter().sum());
    assert_eq!(Vec::<u8>::new(), []);
}
