//! Error types that could come from the operating system, in kernels that never ask it.

use std::backtrace::Backtrace;
use std::io::{self, BufRead, Cursor, Read, Write};
use std::path::Path;

use anyhow::{Context, ensure};
use omp::prelude::*;

use crate::support::{agrees, on_gpu};

#[test]
fn readers_and_writers_of_memory_give_their_errors() {
    agrees(200, |i| {
        let (mut short, mut reader) = ([0; 2], Cursor::new(b"one\n\xff\n".split_at(i % 7).0));
        let written = write!(&mut short[..], "{i}").map_err(|error| error.to_string());
        let read = reader.read_exact(&mut short).map_err(|error| error.kind());
        let lines = reader.lines().collect::<io::Result<Vec<_>>>();
        format!("{written:?} {read:?} {lines:?}")
    });
}

#[test]
fn anyhow_keeps_an_errors_causes() {
    fn parse(i: usize) -> anyhow::Result<u8> {
        ensure!(!i.is_multiple_of(3), "{i} is a multiple of 3");
        i.to_string().parse().with_context(|| format!("cannot read item {i}"))
    }
    agrees(300, |i| parse(i).map_or_else(|error| format!("{error:#}"), |it| it.to_string()));
}

#[test]
fn a_kernels_backtrace_reads_as_a_disabled_one() {
    agrees(2, |_| {
        let trace = if cfg!(omp_device) { Backtrace::capture() } else { Backtrace::disabled() };
        format!("{trace} {trace:?} {:?}", trace.status())
    });
}

#[test]
fn a_path_is_only_text() {
    agrees(20, |i| Path::new("/a/b.rs").join(i.to_string()).with_extension("o").as_os_str().len());
}

#[test]
fn an_error_number_has_no_text_on_a_gpu() {
    #[target(fallible)]
    fn describe(lengths: &mut [usize]) {
        for length in lengths {
            *length = io::Error::from_raw_os_error(*length as i32).to_string().len();
        }
    }
    let mut lengths = [2];
    match describe(&mut lengths) {
        Ok(()) => assert_eq!(lengths, [io::Error::from_raw_os_error(2).to_string().len()]),
        Err(error) => assert!(on_gpu() && error.to_string().contains("cannot look up"), "{error}"),
    }
}
