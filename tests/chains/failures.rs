//! A panic in a chain names the user's line, and ends every kind of kernel.

use omp::ErrorKind;
use omp::prelude::*;

const LINE: u32 = line!() + 3;

fn check(x: u32) -> u32 {
    assert!(x != 777, "seven");
    x
}

#[target(fallible)]
fn run(all: &mut [u32], kind: u8) -> usize {
    match kind {
        0 => all.par_iter().filter(|&&x| check(x) > 5).copied().collect::<Vec<_>>().len(),
        1 => all.par_iter().map(|&x| x as usize).reduce(|| 0, |a, b| check(b as u32) as usize | a),
        _ => {
            all.par_chunks_mut(100).for_each(|row| row.iter_mut().for_each(|x| *x = check(*x)));
            0
        }
    }
}

#[test]
fn a_panic_has_its_line() {
    for kind in 0..3 {
        let error = run(&mut Vec::from_iter(0..5000), kind).unwrap_err();
        let ErrorKind::Panic { file, line, message, .. } = error.kind() else { panic!("{error}") };
        assert_eq!((file.as_str(), *line, message.as_str()), (file!(), LINE, "seven"));
        assert!(run(&mut [1, 2], kind).is_ok());
    }
}
