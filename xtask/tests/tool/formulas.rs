//! The formulas of this release's standard library get their stand-ins.

use crate::project::{Project, Run};

/// Each method or formula, and whether it is to keep an exact root or division.
const CASES: [(&str, bool); 5] = [
    ("x.asinh()", false),
    ("x.acosh()", false),
    ("x.atanh()", false),
    ("(*x + (*x - 2.0).sqrt() * (*x + 1.0).sqrt()).ln()", true),
    ("(2.0 * *x / (2.0 - *x)).ln_1p()", true),
];

#[test]
fn the_inverse_hyperbolic_methods_are_recognised_and_their_likes_are_not() {
    let project = Project::new("vector-add");
    for (code, is_exact) in CASES {
        let kernel = format!("fn each(all: &mut [f32]) {{ for x in all {{ *x = {code}; }} }}");
        let main = "fn main() { each(&mut [0.5]); }";
        project.write("src/main.rs", &format!("#[omp::target] {kernel} {main}"));
        let listing = project.omp("ptx --out-dir out").succeeds().stdout;
        let ptx = project.read(listing.lines().last().unwrap().trim());
        assert_eq!(ptx.contains("sqrt.rn") || ptx.contains("div.rn"), is_exact, "{code}");
    }
}
