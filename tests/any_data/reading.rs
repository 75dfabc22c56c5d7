//! Values that a kernel reads through a shared reference.

use std::borrow::Cow;
use std::collections::{BinaryHeap, HashMap, HashSet, VecDeque};
use std::convert::Infallible;
use std::sync::{Arc, OnceLock, Weak};

use omp::prelude::*;

use crate::support::{agrees, digest};

struct Life {
    name: String,
    side: usize,
    cells: Vec<bool>,
    rules: Arc<[[bool; 9]; 2]>,
}

impl Life {
    fn fate(&self, cell: usize) -> bool {
        let (y, x, n) = (cell / self.side, cell % self.side, self.side);
        let around = (0..9)
            .filter(|&k| k != 4)
            .map(|k| (y + n + k / 3 - 1) % n * n + (x + n + k % 3 - 1) % n);
        let living = around.filter(|&other| self.cells[other]).count();
        self.rules[usize::from(self.cells[cell])][living] && self.name.starts_with("Con")
    }

    #[target]
    fn step(&self, out: &mut [bool]) {
        for i in 0..out.len() {
            out[i] = self.fate(i);
        }
    }
}

#[test]
fn a_method_of_self() {
    for side in [0, 1, 37, 600] {
        let cells = Vec::from_iter((0..side * side).map(|i| i * i % 7 < 3));
        let rules = [0, 1].map(|alive| std::array::from_fn(|n| n == 3 || n == 2 && alive == 1));
        let life = Life { name: "Conway".into(), side, cells, rules: rules.into() };
        let mut next = vec![false; side * side];
        life.step(&mut next);
        assert_eq!(next, Vec::from_iter((0..side * side).map(|i| life.fate(i))));
    }
}

#[test]
fn small_rows_of_any_alignment() {
    #[target]
    fn sums(rows: &[(Vec<u8>, Box<[u128]>, String)], out: &mut [u128]) {
        for ((bytes, words, text), out) in rows.iter().zip(out) {
            *out = words.iter().sum::<u128>()
                + u128::from(digest(bytes.iter().copied().chain(text.bytes())));
        }
    }
    let row =
        |i: usize| (vec![i as u8; i * i % 5000], vec![i as u128; i % 3].into(), "x".repeat(i % 7));
    let (rows, mut out) = (Vec::from_iter((0..300).map(row)), [0; 300]);
    sums(&rows, &mut out);
    for (i, (bytes, _, text)) in rows.iter().enumerate() {
        assert_eq!(
            out[i],
            (i * (i % 3)) as u128 + u128::from(digest([bytes, text.as_bytes()].concat()))
        );
    }
}

#[test]
fn text_and_other_things_without_a_size() {
    let owned = (String::from("größe"), Box::<str>::from("box"), Arc::<str>::from("arc"));
    let cows: [Cow<'_, str>; 3] = ["static".into(), owned.0.clone().into(), owned.0[2..].into()];
    let slices = (Arc::<[u16]>::from([1, 2, 3]), Box::<[u8]>::default(), Vec::<()>::from([(); 5]));
    agrees(3, |i| digest([&*owned.0, &*owned.1, &*owned.2][i].bytes().chain(cows[i].bytes())));
    agrees(3, |i| usize::from(slices.0[i]) + slices.1.len() + slices.2.len());
}

#[test]
fn maps_sets_and_queues() {
    for count in [0, 1, 3, 14, 15, 1000] {
        let mut names = HashMap::<_, _>::from_iter((0..2 * count).map(|i| (i, i.to_string())));
        names.retain(|key, _| key % 2 == 0);
        let words = HashSet::<_>::from_iter(names.values().cloned());
        let mut queue = VecDeque::with_capacity(count);
        (0..count).for_each(|i| {
            if i % 2 == 0 { queue.push_front(vec![i]) } else { queue.push_back(vec![i, i]) }
        });
        let heap = BinaryHeap::from_iter(0..count);
        agrees(2 * count + 1, |i| {
            names.get(&i).map(|name| (digest(name.bytes()), words.contains(name)))
        });
        agrees(count + 1, |i| {
            (queue.get(i).map(|it| it.iter().sum::<usize>()), heap.peek().copied())
        });
        agrees(2, |_| names.iter().map(|(key, name)| key * name.len()).sum::<usize>());
    }
}

#[test]
fn enums_with_tags_and_niches() {
    #[allow(dead_code)]
    enum Flagged {
        Some(bool, Box<u32>),
        Never(Infallible),
        None,
    }
    #[repr(i8)]
    enum Signed {
        Low(Vec<u8>) = -3,
        High(u64, &'static str) = 100,
    }
    let options = [None, Some(None), Some(Some(Vec::new())), Some(Some(vec![1u8, 2]))];
    let results = [Ok(Box::new(1u8)), Err(String::from("no")), Ok(Box::new(2)), Err(String::new())];
    let flags = [
        Flagged::Some(true, 1.into()),
        Flagged::None,
        Flagged::Some(false, 2.into()),
        Flagged::None,
    ];
    let signed = [Signed::Low(vec![9]), Signed::High(4, "high")];
    agrees(4, |i| options[i].as_ref().map(|it| it.as_ref().map(|it| digest(it.iter().copied()))));
    agrees(4, |i| {
        results[i].as_ref().map_or_else(|text| digest(text.bytes()), |it| u64::from(**it))
    });
    agrees(4, |i| {
        if let Flagged::Some(flag, boxed) = &flags[i] { **boxed + u32::from(*flag) } else { 0 }
    });
    agrees(2, |i| match &signed[i] {
        Signed::Low(bytes) => bytes[0].into(),
        Signed::High(number, text) => number + digest(text.bytes()),
    });
}

#[test]
fn packed_and_aligned_and_large_values() {
    #[repr(C, packed)]
    struct Packed(u8, &'static [u32]);
    #[repr(align(128))]
    struct Aligned(Vec<u8>);
    struct Large([u64; 500], Vec<u64>);
    #[target]
    fn run(packed: &Packed, aligned: &Aligned, large: &Large, out: &mut [u64]) {
        for (i, out) in out.iter_mut().enumerate() {
            *out = value(packed, aligned, large, i);
        }
    }
    fn value(packed: &Packed, aligned: &Aligned, large: &Large, i: usize) -> u64 {
        assert!(std::ptr::from_ref(aligned).is_aligned());
        u64::from({ packed.1 }[i] + u32::from(packed.0 + aligned.0[i])) + large.0[499] * large.1[i]
    }
    let mut out = [0; 2];
    run(&Packed(1, &[10, 20]), &Aligned(vec![2, 3]), &Large([100; 500], vec![4, 5]), &mut out);
    assert_eq!(out, [413, 524]);
}

#[test]
fn a_list_a_million_nodes_deep() {
    struct Node(u32, Option<Box<Node>>);
    let list = (0..1_000_000).fold(None, |next, i| Some(Box::new(Node(i, next))));
    let nodes = || std::iter::successors(list.as_deref(), |node| node.1.as_deref());
    agrees(1, |_| nodes().map(|node| u64::from(node.0)).sum::<u64>());
    let mut rest = list;
    while let Some(node) = rest {
        rest = node.1;
    }
}

#[test]
fn cycles_of_arcs() {
    struct Ring(u32, OnceLock<Arc<Ring>>);
    let ring = [1, 2, 3, 4].map(|value| Arc::new(Ring(value, OnceLock::new())));
    (0..3).for_each(|i| _ = ring[i].1.set(ring[(i + 1) % 3].clone()));
    agrees(40, |i| {
        let last = (0..i / 4).try_fold(&ring[i % 4], |node, _| node.1.get());
        last.map(|node| (node.0, Arc::ptr_eq(node, &ring[0])))
    });

    struct Tree(u32, Weak<Tree>, Vec<Arc<Tree>>);
    let gone = Arc::downgrade(&Arc::new(Tree(0, Weak::new(), vec![])));
    let root = Arc::new_cyclic(|root| {
        let children =
            [root.clone(), gone.clone(), Weak::new()].map(|up| Tree(2, up, vec![]).into());
        Tree(1, Weak::new(), children.into())
    });
    agrees(3, |i| root.2[i].1.upgrade().map(|parent| parent.0 + parent.2[i].0));
    assert_eq!((Arc::strong_count(&root), Arc::weak_count(&root)), (1, 1));
}

#[test]
fn many_references_into_one_array_share_its_copy() {
    let all = Vec::from_iter(0..100_000u32);
    let tails = Vec::from_iter((0..50_000).map(|i| &all[i..]));
    agrees(tails.len(), |i| (tails[i][7], std::ptr::eq(&tails[i][0], &all[i])));
}

#[test]
fn values_that_borrow_and_generics_without_static() {
    #[derive(Clone, Copy)]
    struct View<'a>(&'a [f64], usize);
    impl View<'_> {
        fn at(&self, x: usize, y: usize) -> f64 {
            self.0[y * self.1 + x]
        }
    }
    #[target(collapse(2))]
    fn transpose(from: &[f64], to: &mut [f64], n: usize) {
        let from = View(from, n);
        for y in 0..n {
            for x in 0..n {
                to[x * n + y] = from.at(x, y);
            }
        }
    }
    #[target(reduction(+: sum))]
    fn total<T: Sync, S: Copy + Send + Sync + std::ops::Add<Output = S>>(
        all: &[T],
        mut sum: S,
        weigh: impl Fn(&T) -> S + Sync,
    ) -> S {
        for item in all {
            sum = sum + weigh(item);
        }
        sum
    }
    let mut to = [0.0; 4];
    transpose(&[1.0, 2.0, 3.0, 4.0], &mut to, 2);
    assert_eq!(to, [1.0, 3.0, 2.0, 4.0]);
    let text = String::from("one two three");
    assert_eq!(total(&Vec::from_iter(text.split(' ')), 100, |word| word.len() + text.len()), 150);
}

#[test]
fn a_closure_over_a_slice_parameter_and_a_struct_with_a_buffer() {
    #[target]
    fn pairs(a: &[u32], out: &mut [u32]) {
        let at = std::convert::identity(|i: usize| a[i % a.len()]);
        for (i, out) in out.iter_mut().enumerate() {
            *out = at(i) + at(i + 1);
        }
    }
    let (mut first, mut second) = (Buffer::zeroed(3), Buffer::zeroed(3));
    omp::batch(|| {
        pairs(&[1, 2, 4], &mut first);
        pairs(first.slice(1..), &mut second);
    });
    let both = (first, second);
    agrees(3, |i| (both.0.read()[i], both.1.read_range(i..)[0]));
    assert_eq!((both.0.read(), both.1.read()), (&[3, 6, 5][..], &[11; 3][..]));
}

#[test]
fn rows_of_different_lengths_in_teams_and_tasks() {
    #[target(nowait)]
    fn sums(rows: &[Vec<u32>], out: &mut [u32]) {
        #[teams]
        for (row, out) in rows.iter().zip(out) {
            let mut sum = 0;
            #[parallel(reduction(+: sum))]
            for x in row {
                sum += x;
            }
            *out = sum;
        }
    }
    let rows = Vec::from_iter((0..70).map(|n| Vec::from_iter(0..n * 5)));
    let mut out = Buffer::zeroed(70);
    sums(&rows, &mut out).wait();
    assert_eq!(out.read(), Vec::from_iter(rows.iter().map(|row| row.iter().sum::<u32>())));
}
