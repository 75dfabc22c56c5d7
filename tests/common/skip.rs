//! Lets a test say what it leaves out.

use std::io::Write;

/// Says why the calling test, or a part of it, does not run. The harness hides `eprintln!`'s output.
pub fn skip(reason: &str) {
    let line = format!("skipped in {}: {reason}\n", std::thread::current().name().unwrap());
    std::io::stderr().write_all(line.as_bytes()).unwrap();
}
