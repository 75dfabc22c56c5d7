//! `omp::println!`. Each test runs itself again as a child, and reads what that prints.

use std::process::Command;

use omp::prelude::*;

const CHILD: &str = "ANY_RUST_CHILD";

/// The lines that `print` writes, from their `>` on, in sorted order; `None` in the child.
fn lines_of(test: &str, print: impl FnOnce()) -> Option<Vec<String>> {
    if std::env::var_os(CHILD).is_some() {
        print();
        return None;
    }
    let mut child = Command::new(std::env::current_exe().unwrap());
    child.args(["--exact", &format!("printing::{test}"), "--nocapture"]).env(CHILD, "1");
    let output = child.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let text = String::from_utf8(output.stdout).unwrap();
    let marked = text.lines().filter_map(|line| line.find('>').map(|at| line[at..].to_owned()));
    Some(sorted(marked))
}

fn sorted(lines: impl Iterator<Item = String>) -> Vec<String> {
    let mut lines: Vec<_> = lines.collect();
    lines.sort();
    lines
}

#[test]
fn numbers_and_literals_look_as_on_the_host() {
    #[target]
    fn print(values: &[f64]) {
        for (i, &x) in values.iter().enumerate() {
            omp::println!("> {i:03} {x} {x:8.2} {:e} {:?}", x as f32, x);
            omp::println!(
                "> {:#x} {} {} {} {name:>6}",
                i,
                -(i as i128) << 90,
                i > 3,
                'ß',
                name = "é"
            );
            if i == 0 {
                omp::println!("> only {{text}}");
            }
        }
    }
    let values: Vec<_> = (0..70).map(|i| f64::from(i) / 7.0 - 2.0).chain([f64::NAN]).collect();
    let Some(got) = lines_of("numbers_and_literals_look_as_on_the_host", || print(&values)) else {
        return;
    };
    let serial = values.iter().enumerate().flat_map(|(i, &x)| {
        [
            format!("> {i:03} {x} {x:8.2} {:e} {:?}", x as f32, x),
            format!("> {:#x} {} {} {} {name:>6}", i, -(i as i128) << 90, i > 3, 'ß', name = "é"),
        ]
    });
    assert_eq!(got, sorted(serial.chain(["> only {text}".into()])));
}

#[test]
fn a_line_before_a_panic_is_printed() {
    #[target(fallible)]
    fn print(n: u32) {
        for i in 0..n {
            if i == 5 {
                omp::println!("> about to fail at {i}");
                panic!("failed");
            }
        }
    }
    if let Some(got) = lines_of("a_line_before_a_panic_is_printed", || assert!(print(9).is_err())) {
        assert_eq!(got, ["> about to fail at 5"]);
    }
}
