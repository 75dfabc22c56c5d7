//! Random programs of calls, batches, tasks, views, host accesses and failures, against a serial model.

use std::ops::Range;

use omp::prelude::*;
use omp::{ErrorKind, View};
use rand::Rng;
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::support::rng;

const BUFFERS: usize = 4;
const LEN: usize = 48;

macro_rules! kernels {
    ($($name:ident($($clauses:tt)*);)*) => {$(
        /// Fails in every iteration or in none, so that the model knows what a failure leaves.
        #[target($($clauses)*)]
        fn $name(from: &[u32], to: &mut [u32], salt: u32, fails: bool) {
            for i in 0..to.len() {
                assert!(!fails, "told to");
                to[i] = to[i].wrapping_mul(3) ^ from[i].wrapping_add(salt);
            }
        }
    )*};
}

kernels! {
    mix();
    mix_nowait(nowait, fallible);
    mix_fallible(fallible);
}

#[target(reduction(^: all))]
fn digest(a: &[u32]) -> u32 {
    let mut all = 0;
    for x in a {
        all ^= x;
    }
    all
}

/// Some elements of a buffer.
#[derive(Clone, Debug)]
struct Part(usize, Range<usize>);

/// `to` comes to depend on `from`.
#[derive(Clone, Debug)]
struct Call {
    from: Part,
    to: Part,
    salt: u32,
    fails: bool,
}

#[derive(Clone, Debug)]
enum Action {
    Mix(Call),
    Task(Call),
    Copy(Call),
    Fill(Part, u32),
    /// These wait.
    Digest(Part),
    Read(Part),
    Write(Part, u32),
}

/// Each element, unless it is poisoned; and whether a call of the batch has failed.
struct Model(Vec<Vec<Option<u32>>>, bool);

impl Model {
    fn read(&self, Part(buffer, range): &Part) -> Option<Vec<u32>> {
        self.0[*buffer][range.clone()].iter().copied().collect()
    }

    /// Stores `values`, or else poisons. Gives whether it stored.
    fn store(&mut self, to: &Part, values: Option<Vec<u32>>) -> bool {
        let values = values.filter(|_| !self.1 && self.read(to).is_some());
        for (at, element) in self.0[to.0][to.1.clone()].iter_mut().enumerate() {
            *element = values.as_ref().map(|values| values[at]);
        }
        values.is_some()
    }

    fn mixed(&self, Call { from, to, salt, fails }: &Call) -> Option<Vec<u32>> {
        let pairs = self.read(from).filter(|_| !fails)?.into_iter().zip(self.read(to)?);
        Some(pairs.map(|(from, to)| to.wrapping_mul(3) ^ from.wrapping_add(*salt)).collect())
    }

    /// Runs a batch, and gives what it saw, and whether it ended well.
    fn batch(&mut self, actions: &[Action], seen: &mut Vec<u32>) -> bool {
        let ended = actions.iter().try_for_each(|action| {
            let stored = match action {
                Action::Mix(call) => self.store(&call.to, self.mixed(call)),
                Action::Task(call) => {
                    // Its failure is not the batch's.
                    self.store(&call.to, self.mixed(call));
                    true
                }
                Action::Copy(call) => self.store(&call.to, self.read(&call.from)),
                Action::Fill(to, value) => self.store(to, Some(vec![*value; to.1.len()])),
                Action::Digest(part) | Action::Read(part) | Action::Write(part, _) => {
                    let values = self.read(part).filter(|_| !self.1)?;
                    seen.push(values.into_iter().fold(0, |all, x| all ^ x));
                    let Action::Write(_, value) = action else { return Some(()) };
                    self.store(part, Some(vec![*value; part.1.len()]))
                }
            };
            self.1 |= !stored;
            Some(())
        });
        !std::mem::take(&mut self.1) && ended.is_some()
    }
}

fn views<'a>(
    buffers: &'a mut [Buffer<u32>],
    Call { from, to, .. }: &Call,
) -> (&'a View<u32>, &'a mut View<u32>) {
    if from.0 != to.0 {
        let [a, b] = buffers.get_disjoint_mut([from.0, to.0]).unwrap();
        return (a.slice(from.1.clone()), b.slice_mut(to.1.clone()));
    }
    let (low, high) = buffers[to.0].split_at_mut(to.1.start);
    (low.slice(from.1.clone()), high.slice_mut(..to.1.len()))
}

fn perform(action: &Action, buffers: &mut [Buffer<u32>], seen: &mut Vec<u32>) {
    let xor = |values: &[u32]| values.iter().fold(0, |all, x| all ^ x);
    match action.clone() {
        Action::Mix(call) | Action::Task(call) | Action::Copy(call) => {
            let (from, to) = views(buffers, &call);
            match action {
                Action::Mix(_) => mix(from, to, call.salt, call.fails),
                Action::Task(_) => drop(mix_nowait(from, to, call.salt, call.fails)),
                _ => to.copy_from(from),
            }
        }
        Action::Fill(Part(buffer, range), value) => buffers[buffer].slice_mut(range).fill(value),
        Action::Digest(Part(buffer, range)) => seen.push(digest(buffers[buffer].slice(range))),
        Action::Read(Part(buffer, range)) => seen.push(xor(buffers[buffer].read_range(range))),
        Action::Write(Part(buffer, range), value) => {
            let elements = buffers[buffer].slice_mut(range).write();
            seen.push(xor(elements));
            elements.fill(value);
        }
    }
}

fn call(rng: &mut Xoshiro256PlusPlus, failure_rate: f64) -> Call {
    let [from, to] = [(); 2].map(|()| rng.random_range(0..BUFFERS));
    let len = if from != to && rng.random() { LEN } else { rng.random_range(1..=LEN / 2) };
    let (first, second) = match from == to {
        true => (rng.random_range(0..=LEN / 2 - len), rng.random_range(LEN / 2..=LEN - len)),
        false => (rng.random_range(0..=LEN - len), rng.random_range(0..=LEN - len)),
    };
    let (from, to) = (Part(from, first..first + len), Part(to, second..second + len));
    Call { from, to, salt: rng.random(), fails: rng.random_bool(failure_rate) }
}

/// A few actions, repeated often enough to become graphs, with a failure now and then.
fn actions(rng: &mut Xoshiro256PlusPlus, are_tasks: bool) -> Vec<Action> {
    let kinds = if rng.random() { 13 } else { 16 };
    let step = Vec::from_iter((0..rng.random_range(1..6)).map(|_| {
        let call = call(rng, 0.0);
        match rng.random_range(0..kinds) {
            _ if are_tasks => Action::Task(call),
            0..10 => Action::Mix(call),
            10 => Action::Copy(call),
            11 | 12 if kinds == 13 => Action::Fill(call.to, call.salt),
            11 | 12 => Action::Task(call),
            13 => Action::Digest(call.to),
            14 => Action::Read(call.to),
            _ => Action::Write(call.to, call.salt),
        }
    }));
    let mut all = Vec::from_iter(step.into_iter().cycle().take(rng.random_range(1..200)));
    let (fatal, is_numbered) = (rng.random_range(0..3 * all.len()), rng.random());
    for (number, action) in all.iter_mut().enumerate() {
        if let Action::Mix(call) | Action::Task(call) = action {
            call.fails = number == fatal;
            call.salt ^= if is_numbered { number as u32 } else { 0 };
        }
    }
    all
}

#[test]
fn they_match_a_serial_model() {
    for seed in 0..12 {
        let mut rng = rng(seed);
        let mut model = Model(vec![vec![Some(0); LEN]; BUFFERS], false);
        let mut buffers = Vec::from_iter((0..BUFFERS).map(|_| Buffer::zeroed(LEN)));
        for round in 0..12 {
            let place = format!("seed {seed}, round {round}");
            let (mut want, mut got) = (Vec::new(), Vec::new());
            if rng.random_ratio(1, 4) {
                let tasks = actions(&mut rng, true);
                tasks.iter().for_each(|action| perform(action, &mut buffers, &mut got));
                model.batch(&tasks, &mut want);
            }
            let actions = actions(&mut rng, false);
            let all = || actions.iter().for_each(|it| perform(it, &mut buffers, &mut got));
            assert_eq!(omp::try_batch(all).is_ok(), model.batch(&actions, &mut want), "{place}");
            assert_eq!(got, want, "{place}");

            // A plain call that fails leaves everything as it was.
            let call = call(&mut rng, 0.3);
            let ((from, to), values) = (views(&mut buffers, &call), model.mixed(&call));
            let outcome = mix_fallible(from, to, call.salt, call.fails);
            assert_eq!(
                outcome.is_ok(),
                values.is_some() && model.store(&call.to, values),
                "{place}"
            );

            for (buffer, elements) in buffers.iter_mut().zip(&mut model.0) {
                let element = |at| match buffer.slice(at..=at).wait() {
                    Ok(()) => Some(buffer.read_range(at..=at)[0]),
                    Err(error) => (*error.kind() != ErrorKind::Poisoned).then(|| panic!("{error}")),
                };
                assert_eq!(Vec::from_iter((0..LEN).map(element)), *elements, "{place}");
                if elements.contains(&None) && rng.random_ratio(9, 10) {
                    (*buffer, *elements) = (Buffer::filled(LEN, round), vec![Some(round); LEN]);
                }
            }
        }
        let _ = std::panic::catch_unwind(omp::taskwait);
    }
}
