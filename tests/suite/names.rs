//! Names that mean something other than they seem to: spelt in two ways, bound or used by a macro,
//! or shared with a method of the expansion.

use omp::prelude::*;

use crate::support::{assert_panics, integers};

#[test]
fn a_macro_reads_an_array_that_the_loop_only_measures() {
    #[target]
    fn run(a: &[u32], out: &mut [u32]) {
        for (i, o) in out.iter_mut().enumerate() {
            macro_rules! element {
                ($index:expr) => {
                    a[$index]
                };
            }
            let last = a.len() - 1;
            *o = element!(last - i);
        }
    }
    let (a, mut got) = (integers(5000, 100, 1), [0; 10]);
    run(&a, &mut got);
    assert_eq!(got, std::array::from_fn(|i| a[4999 - i]));
}

#[test]
fn a_raw_name_hides_the_counter() {
    #[target]
    fn run(a: &[u32], out: &mut [u32]) {
        for (i, o) in out.iter_mut().enumerate() {
            let r#i = i + 4000;
            *o = a[i];
        }
    }
    let (a, mut got) = (integers(5000, 100, 2), [0; 10]);
    run(&a, &mut got);
    assert_eq!(got, a[4000..4010]);
}

#[test]
fn a_macro_called_like_a_check_binds_a_name() {
    macro_rules! todo {
        ($name:ident) => {
            $name
        };
    }
    #[target]
    fn run(a: &[u32], out: &mut [u32]) {
        for (i, o) in out.iter_mut().enumerate() {
            let todo!(i) = i + 4000;
            *o = a[i];
        }
    }
    let (a, mut got) = (integers(5000, 100, 3), [0; 10]);
    run(&a, &mut got);
    assert_eq!(got, a[4000..4010]);
}

#[test]
fn a_macro_rebinds_the_stride_of_an_inner_loop() {
    macro_rules! increase {
        ($name:ident) => {
            let $name = $name + 1;
        };
    }
    #[target]
    fn run(rows: &mut [usize], stride: usize) {
        for row in rows.chunks_mut(4) {
            increase!(stride);
            #[parallel]
            for j in 0..4 {
                row[j * stride] += j + stride;
            }
        }
    }
    let mut got = [0; 8];
    run(&mut got, 0);
    assert_eq!(got, [1, 2, 3, 4, 1, 2, 3, 4]);
}

#[test]
fn a_trait_of_every_type_has_methods_like_the_expansions() {
    #[allow(dead_code)]
    trait Everything: Sized {
        fn require_own_elements(self, _: &str) {}
        fn own_rows(self, _: &str) {}
        fn capture(self) {}
        fn usage(self) {}
        fn value(self) {}
        fn length(self) {}
        fn view(self) {}
        fn memory(self) {}
        fn elements(self) {}
        fn handle(self) {}
        fn finish(self) {}
    }
    impl<T> Everything for T {}
    #[target]
    fn run(a: &[u8], out: &mut [u8], stride: usize) {
        for (i, x) in a.iter().enumerate() {
            let mut sum = 0;
            #[parallel(reduction(+: sum))]
            for y in a {
                sum += x * y;
            }
            out[i * stride + a.len()] = sum;
        }
    }
    let mut got = [0; 4];
    run(&[1, 2], &mut got, 1);
    assert_eq!(got, [0, 0, 3, 6]);
    assert_panics("two iterations would write", || run(&[1, 2], &mut got, 0));
}

#[test]
#[allow(non_snake_case)]
fn a_capital_in_a_pattern_hides_another() {
    #[target]
    fn run(a: &[u32], out: &mut [u32], start: Option<usize>) {
        let Some(N) = start else { return };
        for (i, o) in out.iter_mut().enumerate() {
            if let Some(N) = N.checked_mul(2) {
                *o = a[i + N];
            }
        }
    }
    let (a, mut got) = (integers(5000, 100, 4), [0; 10]);
    run(&a, &mut got, Some(2000));
    assert_eq!(got, a[4000..4010]);
}

#[test]
fn a_field_is_spelt_like_a_path() {
    struct Products {
        u: Vector,
        u_dot_v: u32,
    }
    struct Vector {
        v: u32,
    }
    #[target]
    fn run(products: &Products, out: &mut [u32]) {
        for o in out {
            *o = products.u.v * 10 + products.u_dot_v;
        }
    }
    let mut got = [0];
    run(&Products { u: Vector { v: 1 }, u_dot_v: 2 }, &mut got);
    assert_eq!(got, [12]);
}

#[test]
fn a_parameters_type_is_called_data() {
    struct Data<T>(T);
    mod web {
        pub(super) type Data<T> = (T,);
    }
    #[target]
    fn run(first: &Data<u32>, second: &web::Data<u32>, out: &mut [u32]) {
        for o in out {
            *o = first.0 + second.0;
        }
    }
    let mut got = [0];
    run(&Data(1), &(2,), &mut got);
    assert_eq!(got, [3]);
}
